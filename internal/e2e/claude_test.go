package e2e_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestClaudeWaitsForDraftsAndMenus(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()

	ada.Type("my own thought")
	ada.Expect("my own thought")
	room.Say("please review")
	ada.ExpectHeld("typing")
	ada.Press("Enter")
	ada.ExpectTurns("my own thought", "please review")

	ada.Press("Up")
	ada.Expect("History")
	room.Say("after the recall")
	ada.ExpectHeld("typing")
	ada.Press("Down")
	ada.ExpectTurns("my own thought", "please review", "after the recall")

	ada.Type("/model")
	ada.Expect("/model")
	ada.Press("Enter")
	ada.ExpectState("asking")
	room.Say("after the menu")
	ada.ExpectHeld("dialog")
	ada.Press("Escape")
	ada.ExpectOnce("my own thought", "please review", "after the recall", "after the menu")
}

// claudeTranscripts returns the paths of the conversations that Claude Code has saved.
func claudeTranscripts(a *e2e.Agent) []string {
	paths, _ := filepath.Glob(filepath.Join(a.Home, ".claude", "projects", "*", "*.jsonl"))
	return paths
}

func TestClaudeAsksToTrustANewFolder(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Untrusted: true})
	ada.Launch()
	room.Say("sent at once")
	ada.ExpectState("asking")
	ada.ExpectHeld("dialog")
	ada.Expect("No, exit")
	expectComplaint(t, room.Try("seat", "start", "Ada", "--wait", "--timeout", "1s"), 4, "trust the folder", "pullcept attach --seat Ada")
	// The dialog ignores keys for its first moment, so they are repeated. One Down too
	// many would go round to "No", and PageDown stops at the end.
	e2e.Wait(t, "the folder to be trusted", func() bool {
		switch text := ada.Text(); {
		case strings.Contains(text, "❯ No, exit"):
			ada.Press("PageDown")
		case regexp.MustCompile(`❯ .*Yes`).MatchString(text):
			ada.Press("Enter")
		default:
			return !strings.Contains(text, "No, exit")
		}
		return false
	})
	ada.ExpectTurns("sent at once")
}

func TestClaudeTakesTextAsText(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	room.WriteFile("secret.txt", "the content of the file")
	picture := room.WriteFile("a.png", "\x89PNG\r\n\x1a\n")
	var lines []string
	for i := range 150 {
		lines = append(lines, fmt.Sprintf("  line %03d は長い文章です。", i))
	}
	posts := []struct{ sent, seen string }{
		{"!touch ran", "\n!touch ran\n"},
		{"/exit", "\n/exit\n"},
		{"見て。@secret.txt and @secret.txt", `and \@secret.txt`},
		{"a\x1b[201~\r\x03b\u202e\u200b\u00adc\\", "a[201~\nbc\\\n"},
		{picture + "\n" + picture, picture + "\n" + picture + "\n"},
		{"👨‍👩‍👧 葛\U000E0100 a\u200db \U000E0041 \u3164 end", " end"},
		{strings.Join(lines, "\n"), strings.Join(lines[1:], "\n")},
		{strings.Repeat("0123456789 ", 1500) + "last", strings.Repeat("0123456789 ", 1500) + "last"},
		{strings.Repeat("too large to type\n", 6000), "For the rest, call read_room_history"},
	}
	var want []string
	for _, post := range posts {
		room.Pipe(post.sent, "say", "-")
		want = append(want, post.seen)
		ada.ExpectTurns(want...)
	}
	if last := ada.Model.Last(); room.Exists("ran") || strings.Contains(last.Conversation, "the content of the file") ||
		strings.Contains(last.Conversation, "pasted_content") || strings.Contains(last.Conversation, "[Image") {
		t.Errorf("text was taken for more than text:\n%.3000s", last.Conversation)
	}
}

func TestClaudeIsInterruptedOnlyByName(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	first, second, third := model.NewGate(), model.NewGate(), model.NewGate()
	ada.Model.On("the big job", model.Tool("my_usage", nil).After(first), model.Tool("my_usage", nil).After(second),
		model.Say("changing course"), model.Text("done").After(third))

	room.Say("the big job")
	ada.ExpectSeen("the big job")
	room.Say("for everyone")
	ada.ExpectHeld("busy")
	first.Open()
	ada.ExpectRequest("a tool result", func(r model.Request) bool { return len(r.Results) > 0 })
	room.Say("stop, wrong file", "Ada")
	second.Open()
	if news := ada.ExpectSeen("stop, wrong file"); len(news.Results) == 0 || !strings.Contains(news.News, "for everyone") {
		t.Errorf("the posts did not come with a tool result: %s", news.News)
	}
	room.ExpectPost("Ada", "changing course") // the floor knows that it has them

	room.Say("as the turn ends")
	room.Say("and once more")
	third.Open()
	ada.ExpectOnce("the big job", "for everyone", "stop, wrong file", "as the turn ends", "and once more")
	if turns := ada.Model.Prompts(); len(turns) != 2 {
		t.Errorf("turns: %q", turns)
	}
}

func TestClaudeApprovals(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	turn := 0
	request := func(command string) string {
		turn++
		cue := fmt.Sprintf("task %d.", turn)
		ada.Model.On(cue, model.Shell(command))
		room.Say(cue)
		open := room.ExpectApproval(command)
		ada.Expect("Do you want to proceed?")
		if open.Tool != "Bash" || open.Detail != command || open.Account != "Ada" {
			t.Errorf("the request is %+v", open)
		}
		return open.ID
	}
	closed := func(id string) {
		t.Helper()
		ada.ExpectSettled()
		if late := room.Try("approve", id); late.Code != 1 || len(room.Approvals()) > 0 {
			t.Errorf("a second answer: %s", late)
		}
	}

	id := request("touch denied")
	room.Say("while the dialog is up")
	ada.ExpectHeld("dialog")
	room.Run("deny", id)
	ada.ExpectResult("denied this")
	ada.ExpectOnce("while the dialog is up")
	closed(id)

	id = request("touch once")
	room.Run("approve", id)
	closed(id)

	id = request("touch once")
	ada.Press("Escape")
	closed(id)

	id = request("touch pane && while [ ! -e go ]; do sleep 0.1; done")
	e2e.Wait(t, "the card to close while the tool runs", func() bool {
		if strings.Contains(ada.Text(), "Do you want to proceed?") {
			ada.Press("Enter")
		}
		return len(room.Approvals()) == 0
	})
	room.WriteFile("go", "")
	closed(id)

	id = request("mkfifo always")
	room.Run("approve", id, "--always")
	closed(id)
	ada.Model.On("unasked", model.Shell("mkfifo always"))
	room.Say("unasked")
	ada.ExpectResult("exists")

	if room.Exists("denied") || !room.Exists("once") || !room.Exists("pane") || room.Exists(".claude") {
		t.Error("the wrong tools ran, or a file was written into the project")
	}
	for _, outcome := range []string{`decision=deny by=\S+ how=command`, `decision=once`, `decision=always`, `by=\S+ how="in the pane"`} {
		if !regexp.MustCompile(outcome).MatchString(room.HostLog()) {
			t.Errorf("the log lacks %s", outcome)
		}
	}
}

func TestClaudeKeepsTheUsersOwnSetUp(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	hook := func(file string) string {
		return `"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch ` + file + `"}]}]}`
	}
	token := strings.TrimSpace(room.Run("token", "helper"))
	ada := room.Agent("claude", "Ada", e2e.Setup{Subscription: true, Args: []string{
		"--settings", "{" + hook("by-flag") + "}", "--append-system-prompt", "Own words of mine.",
		"--mcp-config", fmt.Sprintf(`{"mcpServers":{"mine":{"type":"http","url":"${PULLCEPT_MCP_URL}","alwaysLoad":true,"headers":{"Authorization":"Bearer %s"}}}}`, token),
	}})
	room.WriteFile(filepath.Join(ada.Home, ".claude", "settings.json"),
		"{"+hook("by-file")+`,"statusLine":{"type":"command","command":"grep -q session_id && echo my own status"}}`)
	ada.Model.SetUsage(model.Usage{Tokens: 20000, FiveHour: model.Window{Percent: 42, Resets: time.Now().Add(time.Hour)}})
	ada.Start()

	room.Say("hello")
	request := ada.ExpectSeen("hello")
	ada.Expect("my own status")
	e2e.Wait(t, "the user's hooks", func() bool { return room.Exists("by-flag") && room.Exists("by-file") })
	if !strings.Contains(request.System, "Own words of mine.") || !strings.Contains(request.System, "say_to_room") {
		t.Error("the system prompt lacks the user's words or the room's")
	}
	e2e.Wait(t, "the user's server and the seat's figures", func() bool {
		ada.Model.On("figures", model.Tool("pullcept-room__my_usage", nil))
		room.Say("figures")
		ada.ExpectSettled()
		last := ada.Model.Last()
		return strings.Contains(strings.Join(last.Tools, " "), "mcp__mine__") &&
			regexp.MustCompile(`(?s)5h: 42% used.*weekly: not reported`).MatchString(strings.Join(last.Results, ""))
	})
}

func TestClaudeResumesAndFollowsItsConversation(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	room.Say("before the clear")
	ada.ExpectTurns("before the clear")
	ada.Type("/clear")
	ada.Expect("/clear")
	ada.Press("Enter")
	ada.ExpectGone("before the clear")
	room.Say("after the clear")
	ada.ExpectOnce("after the clear")

	ada.Stop()
	room.Say("while it was off")
	ada.Start()
	room.Say("after the restart")
	ada.ExpectOnce("after the clear", "after the restart")
	if last := ada.Model.Last(); strings.Contains(last.Conversation, "before the clear") || strings.Contains(last.Conversation, "while it was off") ||
		!strings.Contains(last.Prompt, "read_room_history") {
		t.Errorf("the conversation: %s", last.Conversation)
	}

	ada.Stop()
	room.Run("account", "edit", "Ada", "--dir", filepath.Dir(room.WriteFile("moved/file", "")))
	ada.Start()
	room.Say("after the move")
	ada.ExpectOnce("after the clear", "after the move")

	ada.Stop()
	for _, path := range claudeTranscripts(ada) {
		room.WriteFile(path, "")
	}
	ada.Launch()
	room.ExpectPost("", "Ada starts fresh")
}
