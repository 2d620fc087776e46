package gemini

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/hooks"
	"pullcept/seats"
)

// recorder is a seat that notes what it is told.
type recorder struct {
	seats.Link
	told []string
}

func (*recorder) Changed()                 {}
func (*recorder) Session(seats.Session)    {}
func (*recorder) Receipt(string)           {}
func (*recorder) Usage(func(*seats.Usage)) {}
func (r *recorder) Answered()              { r.told = append(r.told, "answered") }
func (r *recorder) TurnEnded()             { r.told = append(r.told, "ended") }
func (r *recorder) Failed(f seats.Failure) { r.told = append(r.told, "failed "+string(f.Kind)) }

// started returns an adapter whose first hook has fired.
func started(link seats.Link) *adapter {
	return &adapter{Launch: seats.Launch{Link: link, Log: slog.New(slog.DiscardHandler)}, startup: startup{hookFired: true}}
}

func TestNoSingleSignalKeepsASeatBusy(t *testing.T) {
	const working, powerShell = "\x1b]0;✦  Working…\a", "\x1b]0;Windows PowerShell\a"
	idle := box(emptyRow)
	spinning := " ⠹ Thinking... (esc to cancel, 1s)\n" + idle
	for _, c := range []struct {
		name, screen string
		hooks        []string
		want         seats.State
	}{
		{"the Ready title is lost", working + idle, []string{"BeforeAgent", "AfterAgent"}, seats.Idle},
		{"cancelled, and the title is lost", working + idle, []string{"BeforeAgent", "BeforeTool"}, seats.Idle},
		{"cancelled under PowerShell's title", powerShell + idle, []string{"BeforeAgent"}, seats.Idle},
		{"the title asks, with no dialog", "\x1b]0;✋  Action Required\a" + idle, []string{"BeforeAgent"}, seats.Idle},
		{"an answer ends like the status line", ready + spinning, []string{"BeforeAgent"}, seats.Idle},
		{"frozen in a turn", working + spinning, []string{"BeforeAgent"}, seats.Working},
		{"frozen under PowerShell's title", powerShell + spinning, []string{"BeforeAgent"}, seats.Working},
		{"frozen, with no hook", working + spinning, nil, seats.Working},
		{"a command has the keyboard", working + "│ vim (Shift+Tab to unfocus) │\n" + idle, []string{"BeforeAgent"}, seats.Working},
	} {
		synctest.Test(t, func(t *testing.T) {
			link := &recorder{}
			a := started(link)
			a.Look(sight(working + spinning))
			for _, name := range c.hooks {
				a.Hook(t.Context(), hooks.Event{Name: name})
			}
			still := sight(c.screen)
			view := a.Look(still)
			for view.Again > 0 {
				time.Sleep(view.Again)
				still.Quiet += view.Again
				view = a.Look(still)
			}
			// Our own typing is output too, and must not bring the stale signal back.
			typedInto := a.Look(sight(c.screen))
			if view.State != c.want || typedInto.State != c.want || slices.Contains(link.told, "ended") != (c.want == seats.Idle) {
				t.Errorf("%s: %s, then %s; the seat was told %q", c.name, view.State, typedInto.State, link.told)
			}
		})
	}
}

func TestAFailedTurnIsReadFromTheChat(t *testing.T) {
	const (
		prompt = `{"id":"p","type":"user","content":[{"text":"hi"}]}`
		answer = `{"id":"a","timestamp":"2026-03-01T09:00:00Z","type":"gemini","content":"ok","tokens":{"total":9}}`
		rewind = `{"$rewindTo":"p"}`
	)
	failure := func(text string) string { return `{"id":"e","type":"error","content":"` + text + `"}` }
	for want, lines := range map[string][]string{
		"failed sign-in, ended":  {prompt, rewind, failure("API key not valid")},
		"failed overload, ended": {prompt, answer, rewind, failure("Model stream ended without a finish reason.")},
		"answered, ended":        {prompt, failure("a warning of its own"), answer, failure("Unknown command")},
		"ended":                  {prompt, rewind},
	} {
		link, path := &recorder{}, filepath.Join(t.TempDir(), "chat.jsonl")
		write(t, path, strings.Join(lines, "\n")+"\n")
		started(link).Hook(t.Context(), hooks.Event{Name: "AfterAgent", Transcript: path})
		if got := strings.Join(link.told, ", "); got != want {
			t.Errorf("the seat was told %q, want %q", got, want)
		}
	}
}

func TestOnlyTheOverloadDialogIsDismissedAndOnlyOnce(t *testing.T) {
	const choices = "\n│ ● 1. Keep trying │\n│   2. Stop │\n╰──╯"
	a := started(&recorder{})
	overload := sight("╭──╮\n│ We are currently experiencing high demand. │" + choices)
	limit := sight("╭──╮\n│ Usage limit reached. │" + choices)
	if keys := a.Look(limit).Press + "," + a.Look(overload).Press + "," + a.Look(overload).Press; keys != ",2," {
		t.Errorf("pressed %q", keys)
	}
}

func TestAStartThatFallsShortNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		screen      string
		toolsListed bool
		startup     startup
		state       seats.State
		cause       string
	}{
		{"ℹ This folder is untrusted, project settings\n" + box(emptyRow), false, startup{}, seats.Unknown, "does not trust"},
		{box(emptyRow), false, startup{hookFired: true}, seats.Unknown, "has not fetched"},
		{box(emptyRow), true, startup{}, seats.Idle, "hooks"},
		{"User: Type your message", true, startup{hookFired: true, screenReader: true}, seats.Unknown, "screen-reader"},
		{"╭──╮\n│ How would you like to authenticate? │\n│ ● 1. Sign in │\n╰──╯", false, startup{}, seats.Asking, "not signed in"},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, s := started(&recorder{}), sight(c.screen)
			a.startup, s.ToolsListed = c.startup, c.toolsListed
			time.Sleep(a.Look(s).Again)
			if view := a.Look(s); view.State != c.state || view.Problem.Cause == nil || !strings.Contains(view.Problem.Cause.Error(), c.cause) {
				t.Errorf("%s: %+v", c.cause, view)
			}
		})
	}
}

func TestAnOldNodeOnWindowsHoldsPosts(t *testing.T) {
	for installed, holds := range map[string]bool{"20.20.2": true, "22.9.0": true, "22.17.0": false, "24.1.0": false} {
		a := started(&recorder{})
		a.startup.paste = nodeProblem(installed)
		if problem := a.Look(sight(ready + box(emptyRow))).Problem; problem.Holds != holds {
			t.Errorf("%s: %+v", installed, problem)
		}
	}
}

func TestARoomToolIsShownByItsOwnName(t *testing.T) {
	a := &adapter{}
	a.Link = &recorder{}
	a.turn.tools = []hooks.Event{{Tool: "mcp_pullcept-room_task"}}
	if view, _ := a.look(seats.Sight{}); view.Activity.Tool != "task" {
		t.Errorf("the activity is %q", view.Activity.Tool)
	}
}
