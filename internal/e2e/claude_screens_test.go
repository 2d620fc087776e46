package e2e_test

import (
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestClaudeTakesPostsHoweverItDraws(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ size, settings string }{
		"narrow":   {"24x8", `{}`},
		"low":      {"60x4", `{}`},
		"inline":   {"80x12", `{"tui":"default"}`},
		"vim":      {"80x24", `{"editorMode":"vim"}`},
		"no hooks": {"80x24", `{"disableAllHooks":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			room := e2e.Start(t)
			ada := room.Agent("claude", "Ada", e2e.Setup{Args: []string{"--settings", c.settings}}).Start("--size", c.size)
			if name == "vim" {
				ada.Expect("INSERT")
				ada.Press("Escape")
				ada.ExpectGone("INSERT")
			}
			long := strings.Repeat("一行です\n", 30) + "the end"
			room.Say("short")
			ada.ExpectTurns("short")
			room.Say(long)
			ada.ExpectTurns("short", long)
		})
	}
}

func TestClaudeQuestionsAndSubagents(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	type option struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	}
	type question struct {
		Question    string   `json:"question"`
		Header      string   `json:"header"`
		Options     []option `json:"options"`
		MultiSelect bool     `json:"multiSelect"`
	}
	ada.Model.On("ask me", model.Tool("AskUserQuestion", map[string][]question{
		"questions": {{"Which one?", "Pick", []option{{"A", "a"}, {"B", "b"}}, false}},
	}))
	room.Say("ask me")
	ada.Expect("Which one?")
	room.Say("not an answer")
	ada.ExpectHeld("dialog")
	if open := room.Approvals(); len(open) > 0 {
		t.Errorf("a question became a card: %+v", open)
	}
	ada.Press("Escape")
	ada.ExpectOnce("ask me", "not an answer")

	working := model.NewGate()
	ada.Model.On("delegate", model.Tool("Agent", map[string]string{"description": "look", "prompt": "the errand", "subagent_type": "general-purpose"}))
	ada.Model.On("the errand", model.Text("found").After(working))
	screen := room.Attach(200, 50)
	room.Say("delegate")
	screen.Expect("subagent")
	working.Open()
	screen.ExpectGone("subagent")
	room.Say("after it")
	ada.ExpectSeen("after it")
}
