package copilot

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

func sight(output string) seats.Sight {
	term := vterm.NewEmulator(70, 20, vterm.EmulatorOptions{})
	_, _ = term.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	return seats.Sight{Screen: term.Snapshot(), ToolsListed: true}
}

// box draws the input box, and leaves the cursor in its column x.
func box(text, footer string, x int) string {
	return fmt.Sprintf("╻%s\n┃ %s\n╹%s\n %s\x1b[2;%dH", strings.Repeat("▄", 69), text, strings.Repeat("▀", 69), footer, x+1)
}

var idle = box("", "Interactive · / commands · ? help", 2)

func choices(focus int) (rows string) {
	for i, choice := range []string{"Yes", "Yes, and don't ask again", "No, and tell Copilot what to do differently"} {
		pointer := " "
		if i+1 == focus {
			pointer = "❯"
		}
		rows += fmt.Sprintf("│ %s %d. %s │\n", pointer, i+1, choice)
	}
	return rows + "│ enter to select · esc to cancel │\n╰──╯"
}

func shellDialog(command string) string {
	return "╭──╮\n│ │ " + command + " │ │\n" + choices(1)
}

// seat notes what it is told, and answers each request with the next of answers.
type seat struct {
	seats.Link
	told    []string
	usage   seats.Usage
	answers chan seats.Decision
}

func (*seat) Changed()                          {}
func (*seat) Session(seats.Session)             {}
func (*seat) Answered()                         {}
func (s *seat) Receipt(text string)             { s.told = append(s.told, "receipt "+text) }
func (s *seat) TurnEnded()                      { s.told = append(s.told, "ended") }
func (s *seat) Failed(f seats.Failure)          { s.told = append(s.told, "failed "+string(f.Kind)) }
func (s *seat) Edited(paths []string)           { s.told = append(s.told, "edited "+paths[0]) }
func (s *seat) Usage(change func(*seats.Usage)) { change(&s.usage) }

func (s *seat) Ask(ctx context.Context, _ seats.Request) seats.Decision {
	select {
	case decision := <-s.answers:
		return decision
	case <-ctx.Done():
		return seats.Unanswered
	}
}

// start returns an adapter, and a function that adds an event to its file.
func start(t *testing.T) (*adapter, *seat, func(eventType, data string)) {
	s := &seat{answers: make(chan seats.Decision, 1)}
	a := &adapter{Launch: seats.Launch{Link: s, Env: []string{vterm.ConsoleVariable + "=windows11"}, Log: slog.New(slog.DiscardHandler)}, launched: time.Now()}
	path := filepath.Join(t.TempDir(), eventsFile)
	a.follow(seats.Session{ID: "one", Transcript: path})
	var lines string
	return a, s, func(eventType, data string) {
		lines += fmt.Sprintf(`{"type":%q,"data":%s,"timestamp":%q}`+"\n", eventType, data, time.Now().Format(time.RFC3339Nano))
		if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestScreens(t *testing.T) {
	rule := strings.Repeat("─", 70)
	for _, c := range []struct {
		name, output string
		state        seats.State
		box          seats.Box
	}{
		{"idle", idle, seats.Idle, seats.BoxEmpty},
		{"with no colours", rule + "\n❯\n" + rule + "\n Interactive\x1b[2;3H", seats.Idle, seats.BoxEmpty},
		{"a draft after Home", box("mine", "Interactive · @ files", 2), seats.Idle, seats.BoxFilled},
		{"shell mode", box("Execute shell command", "Shell · Manual Approval · ? help", 2), seats.Idle, seats.BoxFilled},
		{"an intent of its own", box("", "◎ Exploring the code", 2), seats.Working, seats.BoxEmpty},
		{"the cursor is elsewhere", idle + "\x1b[9;1H", seats.Unknown, seats.BoxHidden},
		{"a dialog", shellDialog("ls"), seats.Asking, seats.BoxHidden},
	} {
		a, _, _ := start(t)
		if view := a.Look(sight(c.output)); view.State != c.state || view.Box != c.box {
			t.Errorf("%s: %+v", c.name, view)
		}
	}
}

func TestAKeyGoesOnlyToItsOwnRequestsDialog(t *testing.T) {
	shell := func(command string) *request {
		return newRequest(command, json.RawMessage(`{"kind":"shell","fullCommandText":"`+command+`"}`))
	}
	ls, rm, unknown := shell("ls src"), shell("rm src"), newRequest("new", json.RawMessage(`{"kind":"new"}`))
	for _, c := range []struct {
		name, output string
		open         []*request
		want         *request
	}{
		{"the second of two", shellDialog("rm src"), []*request{ls, rm}, rm},
		{"another's", shellDialog("rm src"), []*request{ls}, nil},
		{"both are named", shellDialog("ls src; rm src"), []*request{ls, rm}, nil},
		{"beside one of a new kind", shellDialog("ls src"), []*request{ls, unknown}, nil},
		{"a small pane", choices(1), []*request{ls}, ls},
		{"a small pane and two", choices(1), []*request{ls, rm}, nil},
		{"the focus takes text", choices(3), []*request{ls}, nil},
	} {
		if got := findRequest(readDialog(sight(c.output).Screen), c.open); got != c.want {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestAlwaysCoversThatCommandAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, s, add := start(t)
		s.answers <- seats.Always
		for i, c := range []struct{ command, key string }{{"touch a", "1"}, {"touch a", "1"}, {"touch a; rm b", ""}} {
			add("permission.requested", fmt.Sprintf(`{"requestId":"%d","permissionRequest":{"kind":"shell","fullCommandText":%q}}`, i, c.command))
			var pressed string
			for range 3 {
				pressed += a.Look(sight(shellDialog(c.command))).Press
				time.Sleep(time.Second)
			}
			if pressed != c.key {
				t.Errorf("request %d got the keys %q, want %q", i, pressed, c.key)
			}
			add("permission.completed", fmt.Sprintf(`{"requestId":"%d"}`, i))
			a.Look(sight(idle))
		}
	})
}

func TestTheEventFileStandsInForHooks(t *testing.T) {
	a, s, add := start(t)
	add("user.message", `{"content":"hello"}`)
	add("session.usage_record", `{"usage":{"model":"m","interactionType":"conversation-agent","inputTokens":90,"outputTokens":10,"maxPromptTokens":400}}`)
	add("tool.execution_start", `{"toolName":"bash"}`)
	if view := a.Look(sight(idle)); view.State != seats.Working || view.Activity.Tool != "bash" || view.Problem.Code != seats.ProblemNoHooks {
		t.Errorf("in the turn: %+v", view)
	}
	add("session.error", `{"errorType":"query","statusCode":529}`)
	if view := a.Look(sight(idle)); view.State != seats.Idle || !slices.Equal(s.told, []string{"receipt hello", "failed overload", "ended"}) {
		t.Errorf("after it: %+v, and the seat was told %q", view, s.told)
	}
	if u := s.usage; u.Model != "m" || u.Tokens != 100 || *u.Context != 25 {
		t.Errorf("%+v", u)
	}
}

func TestASecondEscFollowsOnlyWhenTheFooterAsksForIt(t *testing.T) {
	a, _, add := start(t)
	add("user.message", `{"content":"hello"}`)
	for footer, wantsSecond := range map[string]bool{"◎ Working": false, "esc again to interrupt": true, "Interactive · ? help": false} {
		if view := a.Look(sight(box("", footer, 2))); view.State != seats.Working || view.NeedsTwoPresses == wantsSecond {
			t.Errorf("%s: %+v", footer, view)
		}
	}
}

func TestNoMentionAttachesAFile(t *testing.T) {
	const text, want = `@a \@b 。@c @.@d @@e me@example.com @@ -1 @`, `@ a \@ b 。@ c @ .@ d @@ e me@example.com @@ -1 @`
	if got := escape(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAnEditThatSucceededIsReported(t *testing.T) {
	a, s, add := start(t)
	add("tool.execution_complete", `{"success":false,"fileEdits":[{"path":"/src/a.go"}]}`)
	add("tool.execution_complete", `{"success":true,"fileEdits":[{"path":"/src/b.go"}]}`)
	if a.Look(sight(idle)); !slices.Equal(s.told, []string{"edited /src/b.go"}) {
		t.Errorf("the seat was told %q", s.told)
	}
}
