package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// TestAPersonAndTwoClaudeSeatsTalk is pullcept's main job from end to end.
func TestAPersonAndTwoClaudeSeatsTalk(t *testing.T) {
	t.Parallel()
	const question = "来週の予定を決めましょう"
	answers := []string{"月曜が良いです", "火曜はどうですか"}
	room := e2e.Start(t)
	seats := []*e2e.Agent{room.Claude("Ada").Start(), room.Claude("Lin").Start()}
	together := model.NewGate()
	for i, seat := range seats {
		seat.Model.On(question, model.Say(answers[i]).After(together))
		seat.Model.On("Not posted", model.Say(""))
	}

	screen := room.Attach(200, 50)
	screen.Expect("Ada", "Lin", "Claude Code")
	screen.Type(question)
	screen.Expect(question)
	screen.Press("Enter")
	for _, seat := range seats {
		seat.ExpectSeen(question)
	}
	together.Open()

	room.ExpectPost("Ada", answers[0])
	room.ExpectPost("Lin", answers[1])
	posts := room.Log()
	later := slices.Index(answers, posts[len(posts)-1].Content)
	if len(posts) != 3 || posts[0].Content != question || later < 0 {
		t.Fatalf("the log: %+v", posts)
	}
	if refusal := seats[later].ExpectResult("Not posted"); !strings.Contains(refusal, answers[1-later]) {
		t.Errorf("the refusal does not show the first answer: %s", refusal)
	}
	for i, seat := range seats {
		seat.ExpectOnce(question, answers[1-i])
		if strings.Contains(seat.Model.Last().Conversation, answers[i]) {
			t.Errorf("%s was given its own answer", seat.Name)
		}
	}
	screen.Expect(question, answers[0], answers[1])

	room.Run("stop")
	room.Attach(200, 50).Expect(question, answers[0], answers[1])
	if again := room.Log(); !slices.EqualFunc(again, posts, func(a, b e2e.Post) bool { return a.ID == b.ID && a.Content == b.Content }) {
		t.Errorf("after a restart the log is %+v", again)
	}
}
