package question

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pullcept/room"
)

var (
	ada = room.Speaker{Origin: room.SeatOrigin("ada"), Account: "ada", Name: "Ada", Role: "cli"}
	lin = room.Speaker{Origin: room.SeatOrigin("lin"), Account: "lin", Name: "Lin", Role: "cli"}
	aki = room.Speaker{Origin: room.PersonOrigin("aki"), Account: "aki", Name: "Aki", Role: room.RoleAdmin}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTopic(t *testing.T) *room.Topic {
	rooms := must(room.Open(t.TempDir()))
	t.Cleanup(func() { _ = rooms.Close() })
	return must(rooms.Create("work"))
}

func answerAs(topic *room.Topic, id, text string) (room.Post, error) {
	return Answer(topic, id, text, false, func(d room.Draft) (room.Result, error) { return topic.Post(aki, d) })
}

func TestARetryAsksAndAnswersOnce(t *testing.T) {
	topic := newTopic(t)
	topic.Join(ada)
	id := must(Ask(topic, ada, "Which?\r\n", []string{"red", " ", "blue", "red"}))
	if again := must(Ask(topic, ada, "Which?", []string{"red", "blue"})); again != id {
		t.Errorf("the retry is question %s, not %s", again, id)
	}
	first, second := must(answerAs(topic, id, "red")), must(answerAs(topic, id, "red"))
	if first.ID != second.ID || first.Role != room.RoleAdmin || first.Content != "red" || !first.Addresses("Ada") {
		t.Errorf("the answers are %+v and %+v", first, second)
	}
	if posts := must(topic.After(0, 0)); len(posts) != 3 || len(must(Open(topic))) != 0 {
		t.Errorf("the log is %+v", posts)
	}
}

func TestOfManyAnswersAtOnceOneIsPosted(t *testing.T) {
	topic := newTopic(t)
	id := must(Ask(topic, ada, "Which?", nil))
	errs := make([]error, 8)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() { _, errs[i] = answerAs(topic, id, fmt.Sprint("number ", i)) })
	}
	all.Wait()
	winners := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errNotOpen) })
	if posts := must(topic.After(0, 0)); len(posts) != 3 || len(winners) != 1 || winners[0] != nil {
		t.Errorf("%d posts, and the outcomes besides a refusal are %v", len(posts), winners)
	}
}

func TestAnAgentCannotAnswerOrBlockTheAnswer(t *testing.T) {
	topic := newTopic(t)
	id := must(Ask(topic, ada, "May I?", nil))
	must(topic.Post(lin, room.Draft{ID: "answer-" + id, Content: "yes"}))
	if Withdraw(topic, lin, id) == nil || len(must(Open(topic))) != 1 {
		t.Fatal("another seat closed the question")
	}
	if answer := must(answerAs(topic, id, "no")); answer.Content != "no" || answer.Speaker != "Aki" {
		t.Errorf("the answer is %+v", answer)
	}
}

func TestAClosedQuestionSaysHow(t *testing.T) {
	topic := newTopic(t)
	one, two := must(Ask(topic, ada, "One?", nil)), must(Ask(topic, ada, "Two?", nil))
	if err := errors.Join(Withdraw(topic, ada, one), Withdraw(topic, ada, one), Dismiss(topic, "Aki", two)); err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]string{one: "Ada has withdrawn it", two: "Aki has dismissed it", "none": "no such"} {
		if _, err := answerAs(topic, id, "yes"); !errors.Is(err, errNotOpen) || !strings.Contains(err.Error(), want) {
			t.Errorf("answering %s: %v", id, err)
		}
	}
	for _, p := range must(topic.After(0, 0)) {
		if !p.Quiet || len(p.To) > 0 {
			t.Errorf("this wakes a seat: %+v", p)
		}
	}
}

func TestASeatThatWasOffGetsItsAnswerOnce(t *testing.T) {
	topic := newTopic(t)
	must(answerAs(topic, must(Ask(topic, ada, "Which?", nil)), "the blue one"))
	end := topic.End()
	if err := RepeatMissed(topic); err != nil || topic.End() != end {
		t.Fatalf("it was repeated to nobody (%v)", err)
	}
	topic.Join(ada)
	if err := errors.Join(RepeatMissed(topic), RepeatMissed(topic)); err != nil {
		t.Fatal(err)
	}
	if posts := must(topic.After(end, 0)); len(posts) != 1 || !posts[0].Addresses("Ada") || !strings.Contains(posts[0].Content, "the blue one") {
		t.Errorf("it was given %+v", posts)
	}
}

func TestLimits(t *testing.T) {
	topic := newTopic(t)
	for text, options := range map[string][]string{
		" ": nil, strings.Repeat("あ", maxText+1): nil, "many": make([]string, maxOptions+1), "long": {strings.Repeat("x", maxOption+1)},
	} {
		if _, err := Ask(topic, ada, text, options); err == nil {
			t.Errorf("%.10q was asked", text)
		}
	}
	for i := range maxOpen + 1 {
		if _, err := Ask(topic, ada, fmt.Sprint(i), nil); (err != nil) != (i == maxOpen) {
			t.Errorf("question %d: %v", i, err)
		}
	}
}

func TestTheAnswerReachesAnAskerThatWasRenamed(t *testing.T) {
	topic := newTopic(t)
	id, renamed := must(Ask(topic, ada, "Which?", nil)), ada
	renamed.Name = "Adele"
	topic.Join(renamed)
	if answer := must(answerAs(topic, id, "red")); !slices.Equal(answer.To, []string{"Adele"}) {
		t.Errorf("the answer is to %q", answer.To)
	}
}

func TestOnlyAPersonsOwnWordsAddressOthers(t *testing.T) {
	topic := newTopic(t)
	topic.Join(ada)
	topic.Join(lin)
	for text, want := range map[string][]string{"@Lin": {"Ada"}, "yes, @Lin may push": {"Ada"}, "ask @Lin": {"Ada", "Lin"}} {
		id := must(Ask(topic, ada, "Who?", []string{"@Lin", "yes, @Lin may push"}))
		if answer, err := answerAs(topic, id, text); err != nil || !slices.Equal(answer.To, want) {
			t.Errorf("%q is to %q (%v), want %q", text, answer.To, err, want)
		}
	}
}
