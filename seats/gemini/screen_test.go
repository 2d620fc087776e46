package gemini

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/vterm"
)

const (
	ready    = "\x1b]0;◇  Ready (work)\a"
	emptyRow = " > \x1b[7m \x1b[m Type your message or @path/to/file"
)

func box(row string) string {
	rule := strings.Repeat("─", 60)
	return " > a past prompt\n" + rule + "\n" + row + "\n" + rule + "\n workspace"
}

func shellDialog(command string) string {
	return "╭──╮\n│ ? Shell │\n│ ╭──╮ │\n│ │ " + command + " │ │\n│ ╰──╯ │\n" +
		"│ ● 1. Allow once │\n│   2. Allow for this session │\n│   3. No, suggest changes (esc) │\n╰──╯"
}

func sight(output string) seats.Sight {
	term := vterm.NewEmulator(60, 20, vterm.EmulatorOptions{})
	_, _ = term.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	return seats.Sight{Screen: term.Snapshot(), ToolsListed: true}
}

func TestTheScreenOutranksTheTitle(t *testing.T) {
	for _, c := range []struct {
		name, output string
		state        seats.State
		box          seats.Box
	}{
		{"empty", ready + box(emptyRow), seats.Idle, seats.BoxEmpty},
		{"the hint's words, typed", ready + box(" >   Type your message or @path/to/file\x1b[7m \x1b[m"), seats.Idle, seats.BoxFilled},
		{"empty, after the pane lost the focus", ready + box(" >   Type your message or @path/to/file"), seats.Idle, seats.BoxEmpty},
		{"a draft, after the pane lost the focus", ready + box(" > my own"), seats.Idle, seats.BoxFilled},
		{"a narrow pane", ready + box(" > \x1b[7m \x1b[m Type your message\n   or @path/to/file"), seats.Idle, seats.BoxEmpty},
		{"shell mode", ready + box(" ! \x1b[7m \x1b[m Type your shell command"), seats.Idle, seats.BoxFilled},
		{"a draft like a dialog", ready + box(" > x\n│ ● 1. Allow once │"), seats.Idle, seats.BoxFilled},
		{"trust", ready + "╭──╮\n│ ● 1. Trust folder │\n╰──╯", seats.Asking, seats.BoxHidden},
		{"a limit", "\x1b]0;✦  Working…\a╭──╮\n│ ● 1. Keep trying │\n╰──╯", seats.Asking, seats.BoxHidden},
		{"a box in old output", ready + box(emptyRow) + "\n╭──╮\n│ Settings │\n╰──╯", seats.Unknown, seats.BoxHidden},
		{"no title", box(emptyRow), seats.Idle, seats.BoxEmpty},
		{"vim's normal mode", ready + box(" > \x1b[7m \x1b[m Press 'i' for INSERT mode."), seats.Idle, seats.BoxEmpty},
		{"a box with a background", ready + "▄▄▄▄▄▄\n" + emptyRow + "\n▀▀▀▀▀▀\n workspace", seats.Idle, seats.BoxEmpty},
	} {
		if view := started(&recorder{}).Look(sight(c.output)); view.State != c.state || view.Box != c.box {
			t.Errorf("%s: %+v", c.name, view)
		}
	}
}

// cards is a room in which the test answers.
type cards struct {
	seats.Link
	answers chan seats.Decision
}

func (cards) Changed() {}

func (c cards) Ask(ctx context.Context, _ seats.Request) seats.Decision {
	select {
	case decision := <-c.answers:
		return decision
	case <-ctx.Done():
		return seats.Unanswered
	}
}

func TestAnAnswerIsPressedOnceAndOnlyInItsOwnDialog(t *testing.T) {
	for _, c := range []struct {
		name       string
		decision   seats.Decision
		keys, then string
		want       string
	}{
		{"once", seats.Once, "", shellDialog("ls"), "1"},
		{"always", seats.Always, "\x1b[B", shellDialog("ls"), "2"},
		{"deny", seats.Deny, "", shellDialog("ls"), "3"},
		{"not answered in time", seats.Unanswered, "", shellDialog("ls"), ""},
		{"another command", seats.Once, "", shellDialog("ls; rm x"), ""},
		{"in a small pane", seats.Once, "", strings.Replace(shellDialog(""), "Shell", "Shell l…", 1), "1"},
		{"another command in a small pane", seats.Once, "", strings.Replace(shellDialog(""), "Shell", "Shell ls; r…", 1), ""},
		{"the dialog has gone", seats.Once, "", box(emptyRow), ""},
		{"a person was first", seats.Once, "\r", shellDialog("ls"), ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			room := cards{answers: make(chan seats.Decision)}
			a := &adapter{Launch: seats.Launch{Link: room, Log: slog.New(slog.DiscardHandler)}}
			a.Hook(t.Context(), hooks.Event{Name: "Notification", Notice: "ToolPermission", Raw: []byte(`{"details":{"type":"exec","command":"ls"}}`)})
			a.Look(sight(shellDialog("ls")))
			room.answers <- c.decision
			synctest.Wait()
			if c.keys != "" {
				a.Keys([]byte(c.keys))
			}
			if got := a.Look(sight(c.then)).Press + a.Look(sight(shellDialog("ls"))).Press; got != c.want {
				t.Errorf("%s: pressed %q, want %q", c.name, got, c.want)
			}
			told, again := a.restoreContext(hooks.Event{}).Output, a.restoreContext(hooks.Event{}).Output
			if (told != nil && strings.Contains(told.Context, `denied your call of run_shell_command: "ls"`)) != (c.decision == seats.Deny) || again != nil {
				t.Errorf("%s: the next two prompts carry %+v and %+v", c.name, told, again)
			}
		})
	}
}

func FuzzNoAtSignAttachesAFile(f *testing.F) {
	f.Add(`@a b@c \@d \\@e @@`)
	bare := regexp.MustCompile(`(^|[^\\])@`)
	f.Fuzz(func(t *testing.T, text string) {
		if escaped := escape(text); bare.MatchString(escaped) {
			t.Errorf("%q became %q", text, escaped)
		}
	})
}

func FuzzScreen(f *testing.F) {
	f.Add(ready + box(emptyRow))
	f.Add(shellDialog("ls"))
	f.Fuzz(func(t *testing.T, output string) {
		if view := started(&recorder{}).Look(sight(output)); view.State == seats.Idle && view.Box == seats.BoxHidden {
			t.Errorf("%+v", view)
		}
	})
}
