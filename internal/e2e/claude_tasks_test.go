package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestClaudeTakesPostsWhileAServerRunsInTheBackground(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	ada.Model.On("serve", model.Tool("Bash", map[string]any{"command": "sleep 600", "run_in_background": true}))
	room.Say("serve")
	ada.Expect("1 shell")
	ada.ExpectSettled()

	never := model.NewGate()
	ada.Model.On("a long job", model.Tool("my_usage", nil), model.Text("done").After(never))
	room.Say("a long job")
	ada.ExpectResult("5h")
	room.Say("after the interrupt")
	ada.ExpectHeld("busy")
	ada.Press("Escape")
	ada.ExpectOnce("a long job", "after the interrupt")
}

func TestClaudeWithASubagentInTheBackground(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	errand := model.NewGate()
	ada.Model.On("delegate", model.Tool("Agent", map[string]any{"description": "look", "prompt": "the errand", "run_in_background": true}))
	ada.Model.Otherwise(func(r model.Request) model.Reply {
		switch {
		case strings.Contains(r.Prompt, "the errand"):
			return model.Say("from the subagent").After(errand)
		case strings.Contains(r.News, "Only the main conversation"):
			return model.Shell("touch errand")
		}
		return model.Text("ok")
	})
	room.Say("delegate")
	ada.ExpectSeen("the errand")
	ada.ExpectSettled()
	room.Say("while it is away")
	ada.ExpectSeen("while it is away")
	ada.ExpectSettled()

	errand.Open()
	open := room.ExpectApproval("touch errand")
	room.Say("while it asks")
	ada.ExpectHeld("dialog")
	room.Run("deny", open.ID)
	ada.ExpectSeen("while it asks")
	if room.Exists("errand") || len(room.Log()) != 4 { // three posts, and the denial
		t.Errorf("the subagent ran its tool, or spoke: %+v", room.Log())
	}
}

func TestClaudeHasACardForEachParallelCall(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	read := func(name string) model.Reply {
		return model.Tool("Read", map[string]string{"file_path": room.WriteFile(filepath.Join(room.Root, "outside", name), "inside "+name)})
	}
	ada.Model.On("read both", read("one.txt").And(read("two.txt")))
	room.Say("read both")
	one, two := room.ExpectApproval("one.txt"), room.ExpectApproval("two.txt")
	room.Run("approve", two.ID)
	room.Run("deny", one.ID)
	if results := ada.ExpectResult("inside two.txt"); strings.Contains(results, "inside one.txt") {
		t.Errorf("the denied call ran: %s", results)
	}
}

func TestClaudeIsFollowedPastSuggestionsAndIntoAnOldConversation(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--env", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=true"}}).Start()
	for _, post := range []string{"first post", "second post"} {
		room.Say(post)
		ada.ExpectOnce(post)
	}
	ada.Expect("carry on")
	room.Say("over the suggestion")
	ada.ExpectTurns("first post", "second post", "over the suggestion")

	ada.Type("/clear")
	ada.Expect("/clear")
	ada.Press("Enter")
	ada.ExpectGone("over the suggestion")
	ada.Type("/resume")
	ada.Expect("/resume")
	ada.Press("Enter")
	ada.Expect("A scripted talk")
	room.Say("during the choice")
	ada.ExpectHeld("dialog")
	ada.Press("Enter")
	ada.ExpectOnce("first post", "during the choice")
	ada.Stop()
	ada.Start()
	room.Say("after the restart")
	ada.ExpectOnce("first post", "during the choice", "after the restart")
}
