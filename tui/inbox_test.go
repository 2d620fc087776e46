package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/question"
	"pullcept/room"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
)

func (st *stage) ask(t *testing.T, topic *room.Topic, text string, options ...string) {
	_, err := question.Ask(topic, room.Speaker{Origin: "seat:ada", Account: "ada", Name: "Ada"}, text, options)
	parttest.Must(t, err)
	st.room.Inbox.Refresh()
	parttest.Run(st.refresh(), st)
}

func (st *stage) pressKeys(events ...uv.Event) {
	for _, event := range events {
		parttest.Run(st.input([]uv.Event{event}), st)
		parttest.Run(st.refresh(), st)
		st.text()
	}
}

func TestAnOptionAnswersOnlyAQuestionThatHasBeenInView(t *testing.T) {
	st := withClock(t, newStage(t, 60, 14, "en"))
	st.ask(t, st.room.Topic, strings.Repeat("a long preamble\n", 14)+"Which?", "red", "blue")
	isOpen := func() bool { return len(st.Session.Inbox().Items()) == 1 }
	st.pressKeys(prefixKey, letter('a'), letter('2'))
	st.pressKeys(uv.KeyPressEvent{Code: tea.KeyUp}) // which puts the message away
	st.wait(readingTime)
	if st.pressKeys(letter('y'), letter('2')); !isOpen() {
		t.Fatalf("it was answered unread:\n%s", st.text())
	}
	if text := st.wait(readingTime); !strings.Contains(text, "2 blue") || !strings.Contains(text, "1-2 choose") {
		t.Fatalf("the key did not read on:\n%s", text)
	}
	st.pressKeys(letter('3'), letter('2'))
	posts, _ := st.room.Topic.Before(st.room.Topic.End(), 2)
	if answer := posts[0]; isOpen() || answer.Content != "blue" || answer.Role != room.RoleAdmin {
		t.Errorf("the answer is %+v:\n%s", answer, st.text())
	}
}

func TestTheJumpKeyAndTheInboxReachEveryTopic(t *testing.T) {
	st := withClock(t, newStage(t, 80, 24, "en"))
	other, err := st.room.Rooms.Create("the other topic")
	parttest.Must(t, err)
	st.ask(t, st.room.Topic, "Here?")
	st.ask(t, other, "There?")
	for _, want := range []*room.Topic{st.room.Topic, other, st.room.Topic} {
		if st.pressKeys(prefixKey, letter('a')); st.Topic != want || st.Focus.Part() != st.card {
			t.Fatalf("the jump went to:\n%s", st.text())
		}
	}
	st.command(keys.ShowInbox)
	if text := st.text(); !strings.Contains(text, "the other topic") || !strings.Contains(text, "There?") {
		t.Errorf("the inbox is:\n%s", text)
	}
	// Two questions of the same millisecond may be listed either way round.
	if st.Session.Inbox().Items()[1].Topic == other.ID() {
		st.pressKeys(uv.KeyPressEvent{Code: tea.KeyDown})
	}
	st.pressKeys(enterKey)
	if shown, _ := st.card.Question(); st.Dialog != nil || st.Topic != other || shown.Topic != other.ID() {
		t.Errorf("Enter went to:\n%s", st.text())
	}
}

func TestAQuestionIsAnsweredInOwnWordsOrDismissed(t *testing.T) {
	st := withClock(t, newStage(t, 80, 24, "en"))
	for _, c := range []struct {
		keys []uv.Event
		want string
	}{
		{[]uv.Event{letter('r'), letter('n'), letter('o'), enterKey}, "no\nAki answered the question of Ada: May I?"},
		{[]uv.Event{letter('d')}, "Aki dismissed the question of Ada with no answer: May I?"},
	} {
		st.ask(t, st.room.Topic, "May I?")
		end := st.room.Topic.End()
		st.pressKeys(prefixKey, letter('a'))
		st.wait(readingTime)
		st.pressKeys(c.keys...)
		var got []string
		posts, _ := st.room.Topic.After(end, 0)
		for _, p := range posts {
			got = append(got, p.Content)
		}
		if strings.Join(got, "\n") != c.want || len(st.Session.Inbox().Items()) > 0 {
			t.Errorf("the log has %q, want %q:\n%s", got, c.want, st.text())
		}
	}
}

func TestAQuestionStaysInViewWhileItIsAnswered(t *testing.T) {
	st := withClock(t, newStage(t, 80, 24, "en"))
	st.ask(t, st.room.Topic, "Keep the\nold flag?")
	st.pressKeys(prefixKey, letter('a'))
	st.wait(readingTime)
	if st.pressKeys(letter('r')); !strings.Contains(st.text(), "Your answer to Ada: Keep the old flag?") {
		t.Errorf("the screen is\n%s", st.text())
	}
}
