package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/vterm"
)

// fakeLink records what an adapter tells its seat.
type fakeLink struct {
	seats.Link
	failures          []seats.Failure
	answers, limits   int
	interjectionAsked bool
	session           seats.Session
}

func (*fakeLink) Changed()                  {}
func (l *fakeLink) Session(s seats.Session) { l.session = s }
func (*fakeLink) Receipt(string)            {}
func (*fakeLink) TurnEnded()                {}
func (l *fakeLink) Answered()               { l.answers++ }
func (l *fakeLink) Limited(time.Time, bool) { l.limits++ }
func (l *fakeLink) Failed(f seats.Failure)  { l.failures = append(l.failures, f) }
func (l *fakeLink) Interject(int) (seats.Input, bool) {
	l.interjectionAsked = true
	return seats.Input{}, false
}

func (*fakeLink) Ask(ctx context.Context, _ seats.Request) seats.Decision {
	<-ctx.Done()
	return seats.Unanswered
}

const (
	testSession = "5b1e3a90-8c8b-4caa-a01f-d9e02efde60d"
	caret       = "\x1b[2;3H"
	dialog      = "Do you want to proceed?\r\n❯ 1. Yes\r\nesc to cancel"
)

// box draws the input box on the first three rows of 40 columns.
func box(text, footer string) string {
	rule := "\x1b[90m" + strings.Repeat("─", 40) + "\x1b[m\r\n"
	return rule + "❯\u00a0" + text + "\x1b[m\r\n" + rule + footer
}

// fakeCLI sends an adapter the signals of a Claude Code that has started.
type fakeCLI struct {
	*adapter
	t               *testing.T
	terminal        *vterm.Emulator
	launched, drawn time.Time
}

func startCLI(t *testing.T) *fakeCLI {
	c := &fakeCLI{adapter: testAdapter(t), t: t, terminal: vterm.NewEmulator(40, 12, vterm.EmulatorOptions{}), launched: time.Now()}
	if _, err := c.Plan(); err != nil {
		t.Fatal(err)
	}
	c.Hook(t.Context(), hooks.Event{Name: "SessionStart", Session: testSession, Env: map[string]string{socketVariable: "socket"}})
	c.draw(box("", "") + caret)
	c.expect(seats.Idle)
	return c
}

func (c *fakeCLI) look() seats.View {
	return c.Look(seats.Sight{Screen: c.terminal.Snapshot(), ToolsListed: true, Age: time.Since(c.launched), Quiet: time.Since(c.drawn)})
}

func (c *fakeCLI) print(text string) {
	_, _ = c.terminal.Write([]byte(text))
	c.drawn = time.Now()
	c.look()
}

func (c *fakeCLI) draw(frame string) { c.print("\x1b[2J\x1b[H" + frame) }
func (c *fakeCLI) title(text string) { c.print("\x1b]0;" + text + "\a") }

func (c *fakeCLI) file(status fileStatus) {
	write(c.t, filepath.Join(c.statusFile.folder, "7.json"),
		fmt.Sprintf(`{"sessionId":%q,"startedAt":%d,"status":%q}`, testSession, c.launched.UnixMilli(), status))
}

func (c *fakeCLI) hook(name, fields string) hooks.Reply {
	event := hooks.Event{Name: name, Raw: []byte("{" + fields + "}")}
	if err := json.Unmarshal(event.Raw, &event); err != nil {
		c.t.Error(err)
	}
	return c.Hook(c.t.Context(), event)
}

func (c *fakeCLI) expect(state seats.State) seats.View {
	c.t.Helper()
	view := c.look()
	if view.State != state {
		c.t.Fatalf("the state is %s, want %s: %v", view.State, state, c.Signals())
	}
	return view
}

// settle looks whenever the adapter asks for it, and returns the last view and when
// its state began.
func (c *fakeCLI) settle() (view seats.View, after time.Duration) {
	start := time.Now()
	for view = c.look(); view.Again > 0; {
		time.Sleep(view.Again)
		next := c.look()
		if next.State != view.State {
			after = time.Since(start)
		}
		view = next
	}
	return view, after
}

func TestNoStateRestsOnOneSignal(t *testing.T) {
	prompt := func(c *fakeCLI) { c.hook("UserPromptSubmit", "") }
	for name, story := range map[string]struct {
		play  func(*fakeCLI)
		want  seats.State
		after time.Duration
	}{
		"an interrupt shows in the status file":  {func(c *fakeCLI) { prompt(c); c.file(fileIdle) }, seats.Idle, lagWait},
		"an interrupt shows in the title":        {func(c *fakeCLI) { prompt(c); c.title("◐ x"); c.title("✳ x") }, seats.Idle, lagWait},
		"an interrupt shows on the screen alone": {prompt, seats.Idle, stillWait},
		"a title that never spins says nothing":  {func(c *fakeCLI) { prompt(c); c.title("✳ x") }, seats.Idle, stillWait},
		"a title stops on a spinner":             {func(c *fakeCLI) { c.title("◐ x") }, seats.Idle, stillWait},
		"the file stops on busy":                 {func(c *fakeCLI) { prompt(c); c.file(fileBusy) }, seats.Idle, stillWait},
		"the file stops on waiting":              {func(c *fakeCLI) { c.file(fileWaiting) }, seats.Idle, stillWait},
		"the last report is lost":                {func(c *fakeCLI) { c.Status(vterm.Status{State: "working"}) }, seats.Idle, stillWait},
		"a dialog's end is not reported":         {func(c *fakeCLI) { c.Status(vterm.Status{State: "blocked"}); c.file(fileIdle) }, seats.Idle, lagWait},
		"a report is of a new kind":              {func(c *fakeCLI) { c.Status(vterm.Status{State: "dreaming"}) }, seats.Idle, stillWait},
		"a hook comes after its turn":            {func(c *fakeCLI) { c.Status(vterm.Status{State: "idle"}); prompt(c) }, seats.Idle, stillWait},
		"a failed sign-in is no dialog":          {func(c *fakeCLI) { c.Status(vterm.Status{State: "blocked", Kind: "auth"}) }, seats.Idle, 0},
		"a still turn offers to interrupt":       {func(c *fakeCLI) { prompt(c); c.draw(box("", "esc to interrupt") + caret) }, seats.Working, 0},
		"a frozen turn is still one":             {func(c *fakeCLI) { c.file(fileBusy); c.title("◐ x") }, seats.Working, 0},
		"a dialog outlasts any wait":             {func(c *fakeCLI) { c.file(fileIdle); c.draw(dialog) }, seats.Asking, 0},
		"a dialog of a new look does too":        {func(c *fakeCLI) { c.file(fileWaiting); c.draw("Sure?") }, seats.Asking, 0},
		"a reported dialog of a new look too":    {func(c *fakeCLI) { c.Status(vterm.Status{State: "blocked"}); c.file(fileIdle); c.draw("Sure?") }, seats.Asking, 0},
		"a dialog with the box open below it":    {func(c *fakeCLI) { c.file(fileWaiting); c.draw(box("", "esc to cancel") + caret) }, seats.Asking, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := startCLI(t)
				story.play(c)
				view, after := c.settle()
				if view.State != story.want || after != story.after || view.Fallback != (story.want == seats.Idle) {
					t.Errorf("it is %s after %v, want %s after %v; the socket may be used: %t", view.State, after, story.want, story.after, view.Fallback)
				}
				c.print("") // as when a post is typed
				c.expect(story.want)
			})
		})
	}
}

func TestTheSocketIsUsedOnAStrangeScreenOnlyIfADialogIsRuledOut(t *testing.T) {
	c := startCLI(t)
	c.draw("something new")
	if c.expect(seats.Unknown).Fallback {
		t.Error("with no word about dialogs, it may be used")
	}
	c.file(fileIdle)
	if !c.expect(seats.Unknown).Fallback {
		t.Error("on an idle seat it may not be used")
	}
}

func TestTheStatusFileOfAnEarlierRunIsNotRead(t *testing.T) {
	c := startCLI(t)
	c.launched = c.launched.Add(-time.Hour)
	c.file(fileWaiting)
	c.expect(seats.Idle)
}

func TestWithoutHooksTheConversationIsFollowedByTheStatusFile(t *testing.T) {
	c := startCLI(t)
	c.hooks.command = false
	c.file(fileIdle)
	c.look()
	write(t, c.statusFile.path, `{"sessionId":"after /clear","status":"idle"}`)
	c.look()
	if got := c.link.(*fakeLink).session.ID; got != "after /clear" {
		t.Errorf("the conversation is %q", got)
	}
}

func TestWithoutReportsACardClosesWithItsDialog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startCLI(t)
		c.hook("UserPromptSubmit", "")
		go c.hook("PermissionRequest", `"tool_name":"Bash","tool_input":{}`)
		synctest.Wait()
		c.draw(dialog)
		c.draw("") // half a frame
		c.expect(seats.Asking)
		c.draw(box("", "esc to interrupt") + caret)
		c.expect(seats.Working)
	})
}

func TestTheBoxIsRead(t *testing.T) {
	const readerMode = "[Screen Reader Mode: on via flag]\r\n"
	plain := func(frame string) string { return strings.ReplaceAll(frame, "\x1b[90m", "") }
	for name, c := range map[string]struct {
		frames []string
		want   seats.Box
	}{
		"a lost cursor, at an inverse cell":       {[]string{box("\x1b[7m ", "")}, seats.BoxEmpty},
		"a lost cursor, after a draft":            {[]string{box("ab\x1b[7m ", "")}, seats.BoxFilled},
		"no caret at all":                         {[]string{box("", "")}, seats.BoxHidden},
		"a faint hint":                            {[]string{box("c\x1b[2marry on", "") + caret}, seats.BoxEmpty},
		"a draft with the caret at its start":     {[]string{box("carry on", "") + caret}, seats.BoxFilled},
		"a letter with the caret on it":           {[]string{box("c", "") + caret}, seats.BoxFilled},
		"a hint without colours":                  {[]string{plain(box("carry on", "")) + caret}, seats.BoxEmpty},
		"a draft that stayed behind our paste":    {[]string{plain(box("[pullcept] {carry on", "")) + "\x1b[2;15H", plain(box("carry on", "")) + caret}, seats.BoxFilled},
		"a screen reader's empty prompt":          {[]string{readerMode + "$"}, seats.BoxEmpty},
		"a screen reader's draft":                 {[]string{readerMode + "$\u00a0 one\r\ntwo"}, seats.BoxFilled},
		"a screen reader's dialog":                {[]string{readerMode + "$\u00a0 one\r\n" + dialog}, seats.BoxHidden},
		"a dollar sign in any other mode":         {[]string{"$"}, seats.BoxHidden},
		"the end of an input too tall to be seen": {[]string{"  (end of delivery 2ceb43f3944f)"}, seats.BoxFilled},
	} {
		var reader boxReader
		var got seats.Box
		for _, frame := range c.frames {
			terminal := vterm.NewEmulator(40, 12, vterm.EmulatorOptions{})
			_, _ = terminal.Write([]byte(frame))
			got, _ = reader.read(terminal.Snapshot())
		}
		if got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestFailedTurns(t *testing.T) {
	for _, want := range []struct {
		code, message string
		kind          seats.FailureKind
	}{
		{"authentication_failed", "Please run /login · API Error: 401 no", seats.FailedSignIn},
		{"server_error", "API Error: 529 busy", seats.FailedOverload},
		{"unknown", "API Error: API returned an empty or malformed response (HTTP 200), which failed with: stream_truncated", seats.FailedOverload},
		{"unknown", "API Error: Unable to connect to API", seats.FailedOverload},
		{"unknown", "API Error: 400 stream must be false", seats.FailedOther},
		{"billing_error", "Credit balance is too low", seats.FailedOther},
	} {
		hooked, unhooked := startCLI(t), startCLI(t)
		hooked.hook("UserPromptSubmit", "")
		hooked.hook("StopFailure", fmt.Sprintf(`"error":%q,"last_assistant_message":%q`, want.code, want.message))
		for _, c := range []*fakeCLI{hooked, unhooked} {
			c.Status(vterm.Status{State: "error", Message: want.message})
			c.expect(seats.Idle)
			if link := c.link.(*fakeLink); len(link.failures) != 1 || link.failures[0].Kind != want.kind || link.answers > 0 {
				t.Errorf("%q, with hooks %t: %+v", want.message, c == hooked, link)
			}
		}
	}
}

func TestASubagentThatFailsIsGoneAndFailsNoTurn(t *testing.T) {
	c := startCLI(t)
	c.hook("SubagentStart", `"agent_id":"a"`)
	c.hook("StopFailure", `"agent_id":"a","error":"server_error"`)
	if view := c.look(); view.Activity.Subagents != 0 || len(c.link.(*fakeLink).failures) > 0 {
		t.Errorf("%+v, %+v", view.Activity, c.link)
	}
}

func TestWithoutATranscriptNothingGoesOutMidTurn(t *testing.T) {
	c := startCLI(t)
	c.setup.noTranscript = true
	c.hook("PostToolUse", "")
	if c.link.(*fakeLink).interjectionAsked {
		t.Error("posts were to go where nothing can confirm them")
	}
}

func TestHooksThatDoNotComeAreAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startCLI(t)
		if view, _ := c.settle(); view.Problem.Code != "" {
			t.Errorf("a healthy seat has the problem %v", view.Problem)
		}
		write(t, filepath.Join(c.userFile("projects"), "any", testSession+".jsonl"),
			`{"type":"user","message":{"content":"mark"}}`+"\n"+`{"type":"assistant","message":{"content":[{"text":"my last words"}]}}`+"\n")
		if found, err := c.Landed(t.Context(), c.session, "mark"); !found || c.look().Problem.Code != seats.ProblemNoHooks {
			t.Errorf("after a prompt that no hook reported: %t, %v, %v", found, err, c.look().Problem)
		}
		if words, err := c.LastWords(t.Context(), c.session); words != "my last words" {
			t.Errorf("its last words were %q, %v", words, err)
		}

		c = startCLI(t)
		c.hooks.command = false
		if early := c.look().Problem; early.Code != "" {
			t.Errorf("told too early: %v", early)
		}
		if view, _ := c.settle(); view.Problem.Code != seats.ProblemNoHooks {
			t.Errorf("with no SessionStart the problem is %v", view.Problem)
		}
	})
}
