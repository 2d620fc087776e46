package e2e

import (
	"fmt"
	"strings"
	"time"

	"pullcept/vterm"
)

// Screen is a terminal that a person sits at. The embedded Terminal gives its
// cells, modes and cursor, resizes it, and by Close drops it like a closed window.
type Screen struct {
	*vterm.Terminal
	home *Home
}

// Attach runs pullcept in a new terminal. With no arguments it opens the room. A
// host that it starts outlives the terminal, as it does a user's.
func (h *Home) Attach(cols, rows int, args ...string) *Screen {
	h.t.Helper()
	return h.open(vterm.Command{Path: Binary(h.t), Args: args, Cols: cols, Rows: rows, MayDetach: true})
}

// Terminal runs any program, such as ssh or tmux, in a new terminal. All that it
// starts ends with it.
func (h *Home) Terminal(cols, rows int, path string, args ...string) *Screen {
	h.t.Helper()
	return h.open(vterm.Command{Path: path, Args: args, Cols: cols, Rows: rows})
}

func (h *Home) open(c vterm.Command) *Screen {
	h.t.Helper()
	c.Env, c.Dir = h.Env(), h.Work
	term, err := vterm.Start(vterm.Options{Command: c})
	check(h.t, err)
	s := &Screen{Terminal: term, home: h}
	h.track(func() string { return fmt.Sprintf("the terminal of %s %q:\n%s", c.Path, c.Args, s.Text()) }, func() { term.Close() })
	return s
}

// Text returns what the screen shows, a line per row.
func (s *Screen) Text() string { return s.Snapshot().String() }

// Type sends text as typed characters, or any bytes as they are.
func (s *Screen) Type(text string) {
	s.home.t.Helper()
	_, err := s.Write([]byte(text))
	check(s.home.t, err)
}

// Paste pastes text, in brackets if the program asked for them.
func (s *Screen) Paste(text string) {
	s.home.t.Helper()
	s.Type(string(s.EncodePaste(text)))
}

// Press presses keys by tmux's names, such as "Enter", "C-q" or "x". After
// "Escape", expect its effect before the next key, or the two may read as one.
func (s *Screen) Press(keys ...string) {
	s.home.t.Helper()
	for _, name := range keys {
		key, ok := vterm.ParseKey(name)
		if !ok {
			s.home.t.Fatalf("no key is named %q", name)
		}
		s.Type(string(s.EncodeKey(key)))
	}
}

// Expect waits until the screen shows all the texts at once.
func (s *Screen) Expect(texts ...string) {
	s.home.t.Helper()
	s.Until(fmt.Sprintf("%q on the screen", texts), func(now vterm.Screen) bool { return holdsAll(now.String(), texts) })
}

// ExpectGone waits until the screen does not show text.
func (s *Screen) ExpectGone(text string) {
	s.home.t.Helper()
	s.Until(fmt.Sprintf("%q to leave the screen", text), func(now vterm.Screen) bool { return !strings.Contains(now.String(), text) })
}

// Until waits for a screen that ok accepts, and returns it.
func (s *Screen) Until(what string, ok func(vterm.Screen) bool) vterm.Screen {
	s.home.t.Helper()
	wake := make(chan struct{}, 1)
	defer s.Watch(wake)()
	timeout := time.After(Patience)
	for ended := false; ; {
		if now := s.Snapshot(); ok(now) {
			return now
		}
		if ended {
			s.home.t.Fatalf("the program exited %d while the test waited for %s", s.ExitCode(), what)
		}
		select {
		case <-wake:
		case <-s.Done():
			ended = true
		case <-timeout:
			s.home.t.Fatalf("waited %v for %s", Patience, what)
		}
	}
}

// ExpectExit waits for the program to end with the code.
func (s *Screen) ExpectExit(code int) {
	s.home.t.Helper()
	select {
	case <-s.Done():
	case <-time.After(Patience):
		s.home.t.Fatalf("waited %v for the program to exit", Patience)
	}
	if got := s.ExitCode(); got != code {
		s.home.t.Fatalf("the program exited %d, want %d", got, code)
	}
}
