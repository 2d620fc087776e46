package e2e_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
	"pullcept/internal/e2e/tools"
)

func writeClaudeFile(room *e2e.Home, a *e2e.Agent, name, text string) {
	room.WriteFile(filepath.Join(a.Home, ".claude", name), text)
}

// bySocket is how Claude Code introduces text that came by its message socket.
const bySocket = "Another Claude session sent a message"

func expectAllTyped(t *testing.T, a *e2e.Agent) {
	t.Helper()
	if strings.Contains(a.Model.Last().Conversation, bySocket) {
		t.Error("a post went by the message socket")
	}
}

// Each of these settings once kept a seat from hearing or from speaking.
func TestClaudeAsPeopleReallyHaveIt(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{
		Flags: []string{"--env", "NO_COLOR=1"},
		Args:  []string{"--permission-mode", "plan", "--agent", "critic"},
	})
	room.WriteFile(".claude/agents/critic.md", "---\nname: critic\ndescription: Use it: always\ntools: Read, Bash\ncolor: red\n---\nFind every fault.\n")
	writeClaudeFile(room, ada, "keybindings.json", `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","meta+enter":"chat:submit"}}]}`)
	proxy := model.Start() // it knows no MCP
	defer proxy.Close()
	writeClaudeFile(room, ada, "settings.json", `{"allowedMcpServers":[{"serverName":"mine"}],"allowedHttpHookUrls":[],"httpHookAllowedEnvVars":[],`+
		`"env":{"http_proxy":"`+proxy.URL+`","no_proxy":"`+strings.TrimPrefix(ada.Model.URL, "http://")+`"}}`)
	ada.Start()

	ada.Model.Then(model.Say("heard you"))
	room.Say("ultracode, and ultrathink")
	seen := ada.ExpectSeen(`ultra\code`)
	if strings.Contains(seen.News, "keyword") || strings.Contains(seen.News, "workflow-authoring</command-name>") || !strings.Contains(seen.System, "Find every fault.") {
		t.Errorf("a keyword was obeyed, or the agent's prompt is missing: %s", seen.News)
	}
	room.ExpectPost("Ada", "heard you")
	ada.ExpectSettled()

	ada.Type("my draft")
	ada.Press("Home")
	ada.Expect("my draft")
	room.Say("after the draft")
	ada.ExpectHeld("typing")
	ada.Press("M-Enter")
	if own := ada.ExpectSeen("my draft"); strings.TrimSpace(own.Prompt) != "my draft" {
		t.Errorf("the draft was sent as %q", own.Prompt)
	}
	ada.ExpectOnce("after the draft")

	ada.Press("Left") // it would move the conversation into the agent view's daemon
	if runtime.GOOS != "windows" {
		ada.Press("C-z")
	}
	room.Say("still there?")
	ada.ExpectOnce("after the draft", "still there?")
	if posts := room.Log(); len(posts) != 4 {
		t.Errorf("the room got a notice: %+v", posts)
	}

	ada.Model.Fail(model.BadKey)
	room.Say("with a bad key")
	ada.Expect("Once fixed, send a message") // a hint, which is not faint here
	ada.Model.Recover()
	room.Say("over the hint")
	ada.ExpectOnce("over the hint")
	expectAllTyped(t, ada)
}

func TestAnOldClaudeTakesAPostAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	pinned, err := tools.Install()
	if err != nil {
		t.Fatal(err)
	}
	c := &conformance{seatKind: seatKinds[0], t: t, room: e2e.Start(t)}
	c.seat = c.room.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--command", pinned.OldClaude}}).Start()
	c.seat.Expect("v2.1.285")
	c.roundTrip()
	c.interrupt()
	c.answerInThePane()
	c.longPost()
}

func TestClaudeInScreenReaderMode(t *testing.T) {
	t.Parallel()
	c := &conformance{seatKind: seatKinds[0], t: t, room: e2e.Start(t)}
	c.seat = c.room.Agent("claude", "Ada", e2e.Setup{Args: []string{"--ax-screen-reader"}}).Start()
	c.roundTrip()
	c.askToTouch("denied")
	c.room.Run("deny", c.room.ExpectApproval("touch denied").ID)
	c.expectAll()
	c.longPost()
	c.halfTypedText()
	expectAllTyped(t, c.seat)
}

func TestClaudeHasASecondWayInAndIsNotWokenWhenCold(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Args: []string{"--allowedTools", "Bash"}})
	ada.Model.SetUsage(model.Usage{Tokens: 60000})
	ada.Start()
	ada.Model.Then(model.Tool("Bash", map[string]any{"command": "until [ -e go ]; do sleep 0.2; done", "run_in_background": true}))
	room.Say("wait for the file")
	ada.Expect("1 shell")
	ada.ExpectSettled()

	ada.Press("C-o") // the transcript takes the place of the input box
	ada.Expect("Showing detailed transcript")
	room.WriteFile("notes.txt", "the text of the notes")
	room.Say("ソケットから ultracode, ultrathink and @notes.txt")
	seen := ada.ExpectSeen("ソケットから")
	if !strings.Contains(seen.Prompt, bySocket) {
		t.Errorf("the post came as %q", seen.Prompt)
	}
	// Such a post is not escaped, since Claude Code obeys these only in what is typed.
	if strings.Contains(seen.News, "keyword") || strings.Contains(seen.Conversation, "the text of the notes") {
		t.Errorf("a keyword or a mention of a file was obeyed: %s", seen.News)
	}
	ada.Press("C-o")
	ada.ExpectSettled()
	room.Say("typed again")
	if seen := ada.ExpectSeen("typed again"); strings.Contains(seen.Prompt, bySocket) {
		t.Errorf("the post came as %q", seen.Prompt)
	}
	ada.ExpectOnce("wait for the file", "ソケットから", "typed again")

	requests := len(ada.Model.Requests())
	room.Settings("[guards]\ncold_after = \"1s\"\n")
	ada.ExpectState("cold")
	room.WriteFile("go", "")
	ada.Expect("the seat is cold")
	ada.ExpectState("cold")
	if len(ada.Model.Requests()) != requests {
		t.Errorf("the task's end woke the model:\n%s", ada.Model)
	}
}

func TestTheRoomIsToldWhatClaudesSettingsForbid(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	room.Agent("claude", "Lin", e2e.Setup{Args: []string{"--safe-mode"}}).Launch()
	room.ExpectPost("", "--safe-mode keeps the room's tools")
	room.Run("seat", "stop", "Lin")

	ada := room.Agent("claude", "Ada", e2e.Setup{Args: []string{"--bare"}}).Start()
	room.ExpectPost("", "--bare turns Claude Code's hooks off")
	ada.Model.Then(model.Say("at once, with no last_seen"))
	room.Say("are you there?")
	room.ExpectPost("Ada", "at once, with no last_seen")
	ada.ExpectOnce("are you there?")
}
