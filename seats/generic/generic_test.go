package generic

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/seats"
	"pullcept/vterm"
)

func start(t *testing.T, launch seats.Launch) seats.Adapter {
	t.Helper()
	a, err := Kind.New(launch)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func screenOf(output string) vterm.Screen {
	terminal := vterm.NewEmulator(40, 10, vterm.EmulatorOptions{})
	_, _ = terminal.Write([]byte(output))
	return terminal.Snapshot()
}

func sightOf(output string, quietFor time.Duration) seats.Sight {
	return seats.Sight{Screen: screenOf(output), Age: time.Hour, Quiet: quietFor, Wrote: time.Hour}
}

func TestStates(t *testing.T) {
	patterns := config.Account{Ready: `^>\s*\z`, Busy: "thinking", Dialog: `^Allow\?`}
	for _, c := range []struct {
		account  config.Account
		output   string
		quietFor time.Duration
		want     seats.State
	}{
		{config.Account{}, "anything", time.Second, seats.Idle},
		{config.Account{}, "anything", 0, seats.Working},
		{config.Account{}, "Overwrite? [y/N] ", time.Second, seats.Asking},
		{config.Account{}, "Password for aki: ", time.Second, seats.Asking},
		{patterns, "done\r\n> ", 0, seats.Idle},
		{patterns, "thinking\r\n> ", time.Second, seats.Working},
		{patterns, "Allow?\r\n> ", time.Second, seats.Asking},
		{patterns, "> \r\nsomething else", time.Second, seats.Unknown},
	} {
		if got := start(t, seats.Launch{Account: c.account}).Look(sightOf(c.output, c.quietFor)).State; got != c.want {
			t.Errorf("%q: %s, want %s", c.output, got, c.want)
		}
	}
}

func TestALineIsOpenUntilItIsSentOrCleared(t *testing.T) {
	for keys, want := range map[string]seats.Box{
		"日本": seats.BoxFilled, "日本\x7f": seats.BoxFilled, "a\x7f\r": seats.BoxEmpty, "ab\r": seats.BoxEmpty, "ab\x15": seats.BoxEmpty, "ab\rc": seats.BoxFilled,
		"\x1b[A": seats.BoxFilled, "\x1b[200~a\r\x1b[201~": seats.BoxFilled, "a\x1b[13;2u": seats.BoxFilled, "\x1b[I\x1b[<35;2;2M\x1b": seats.BoxEmpty,
	} {
		a := start(t, seats.Launch{})
		a.Keys([]byte(keys))
		if got := a.Look(sightOf("", time.Second)).Box; got != want {
			t.Errorf("%q: box %d, want %d", keys, got, want)
		}
	}
}

func TestErasingALineIsNotWork(t *testing.T) {
	a, sight := start(t, seats.Launch{}), sightOf("> ", 0)
	a.Keys([]byte("日本\x7f\x7f"))
	view := a.Look(sight)
	if view.State != seats.Idle || view.Box != seats.BoxFilled {
		t.Errorf("during the echo: %+v", view)
	}
	sight.Age, sight.Quiet = sight.Age+view.Again, view.Again
	if view = a.Look(sight); view.State != seats.Idle || view.Box != seats.BoxEmpty {
		t.Errorf("after it: %+v", view)
	}
}

func TestTheScreenShowsThatAWordWasDeleted(t *testing.T) {
	a := start(t, seats.Launch{})
	var boxes []seats.Box
	for _, step := range [][2]string{{"", "> "}, {"word", "> word"}, {"\x17", "> "}} {
		a.Keys([]byte(step[0]))
		boxes = append(boxes, a.Look(sightOf(step[1], time.Second)).Box)
	}
	if !slices.Equal(boxes, []seats.Box{seats.BoxEmpty, seats.BoxFilled, seats.BoxEmpty}) {
		t.Errorf("boxes %v", boxes)
	}
}

func TestTextWithoutBracketedPasteIsOneLine(t *testing.T) {
	plain, bracketed := screenOf(""), screenOf("\x1b[?2004h")
	if got := new(adapter).paste(new(adapter).escape("a\n!b\t@c", plain), plain); got != `a\n!b\t\@c ` {
		t.Errorf("plain: %q", got)
	}
	if got := new(adapter).paste(new(adapter).escape("a\nb", bracketed), bracketed); got != "\x1b[200~a\nb\x1b[201~" {
		t.Errorf("bracketed: %q", got)
	}
}

func TestBehindWindows10ALineBreakIsNeverTyped(t *testing.T) {
	plan, _ := start(t, seats.Launch{Env: []string{"PULLCEPT_CONSOLE=windows10"}}).Plan()
	if got := plan.Typing.Escape("a\n!b", screenOf("\x1b[?2004h")); got != `a\n!b ` {
		t.Errorf("typed %q", got)
	}
}

func TestBehindAConsoleThatRepaintsAHiddenCursorDoesNotClearADraft(t *testing.T) {
	a := start(t, seats.Launch{Env: []string{"PULLCEPT_CONSOLE=windows11"}})
	var box seats.Box
	// The cursor stays wherever the console drew last.
	for _, step := range [][2]string{{"", "> \r\nfooter"}, {"word", "\r\nfooter\x1b[H> word"}, {"", "> word\r\nfooter"}} {
		a.Keys([]byte(step[0]))
		box = a.Look(sightOf("\x1b[?25l"+step[1], time.Second)).Box
	}
	if box != seats.BoxFilled {
		t.Errorf("box %d", box)
	}
}

func TestWhatComesBetweenThePasteAndItsEnter(t *testing.T) {
	for _, c := range []struct {
		pasted, output string
		quietFor       time.Duration
		want           seats.State
	}{
		{"hello", "> hello", 300 * time.Millisecond, seats.Idle},
		{"hello", "> ", time.Hour, seats.Working}, // it has not read the paste yet
		{"hello", "> hello\r\nOverwrite? [y/N] ", 300 * time.Millisecond, seats.Asking},
		{"lunch? (y/n)", "> lunch? (y/n)", 300 * time.Millisecond, seats.Idle},
	} {
		a, sight := &adapter{}, sightOf(c.output, c.quietFor)
		a.paste(c.pasted, screenOf("> "))
		sight.Typing, sight.Wrote = true, 400*time.Millisecond
		if got := a.Look(sight).State; got != c.want {
			t.Errorf("%q: %s, want %s", c.output, got, c.want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	launch := seats.Launch{MCPURL: "http://127.0.0.1:1/mcp", Account: config.Account{
		Args: []string{"--mcp={mcp_url}", "{session_id}"}, ResumeArgs: []string{"resume", "{session_id}"},
	}}
	first, _ := start(t, launch).Plan()
	launch.Session = first.Session
	second, _ := start(t, launch).Plan()
	if got := strings.Join(append(first.Args, second.Args...), " "); first.Session.ID == "" || !second.Resumed ||
		got != "--mcp="+launch.MCPURL+" "+first.Session.ID+" resume "+first.Session.ID {
		t.Errorf("launch lines: %s", got)
	}
}

func FuzzKeys(f *testing.F) {
	f.Add([]byte("a\x1b[200~\x1b[13;2u\x1b"))
	f.Fuzz(func(t *testing.T, keys []byte) {
		var l inputLine
		if l.keys(keys); l.typed < 0 {
			t.Errorf("%d characters", l.typed)
		}
	})
}
