package e2e_test

import (
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestAPersonSupervisesASeatFromTheScreen(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	screen := room.Attach(120, 36)
	ada.Model.On("paint it", model.Tool("ask_person", map[string]any{"question": "Which colour?", "options": []string{"crimson", "teal"}}))
	room.Say("paint it")
	screen.Expect("Ada needs you")
	screen.Press("C-q", "e")
	screen.Expect("Inbox", "has a question")
	screen.Press("Enter")
	screen.Expect("1-2 choose")
	ada.Model.On("teal", model.Shell("touch wall"))
	screen.Press("2")

	screen.Expect("Ada asks to use Bash")
	screen.Press("C-q", "a")
	screen.Expect("y once")
	screen.Press("N")
	screen.Type("the door first")
	ada.Model.On("the door first", model.Text("never").After(model.NewGate()))
	screen.Press("Enter")
	ada.ExpectSeen("the door first")

	ada.Model.On("leave the door", model.Text("Left it. Shall I tidy up?"))
	screen.Type("leave the door")
	screen.Press("C-t")
	screen.Expect("asks in its pane", "Ada needs you")
	screen.Press("C-q", "V")
	screen.Expect("Overview", "> Left it. Shall I tidy up?", "k in")
	screen.Press("b")
	screen.Type("1000 tokens")
	screen.Press("Enter")
	screen.Expect("Budget: 1000 tokens")
	screen.Press("Escape")
	screen.Expect("has used its budget")
	e2e.Wait(t, "the turn to count as seen", func() bool { return !strings.Contains(room.Run("inbox"), " finished ") })

	room.Say("over the budget")
	ada.ExpectHeld("paused")
	if result := room.Try("unlock"); result.Code != 1 {
		t.Errorf("an unlock ended a budget's pause: %s", result)
	}
	room.Run("budget", "1M", "tokens")
	ada.ExpectOnce("over the budget")
}
