package e2e

import (
	"fmt"
	"slices"
	"strings"
)

// Seat is an account's seat in the current topic, worked by commands.
type Seat struct {
	Name string
	home *Home
}

// Seat returns the seat of an account that exists.
func (h *Home) Seat(name string) *Seat {
	s := &Seat{Name: name, home: h}
	h.track(func() string {
		if status, err := h.status(); err != nil || !status.Running {
			return name + " has no host"
		}
		return fmt.Sprintf("%s's pane:\n%s", name, tail(h.Try("seat", "screen", name).Stdout, 100))
	}, func() {})
	return s
}

// Launch starts the seat and does not wait for it. The flags are further ones
// of "seat start".
func (s *Seat) Launch(flags ...string) {
	s.home.t.Helper()
	s.home.Run(append([]string{"seat", "start", s.Name}, flags...)...)
}

// Start starts or resumes the seat, and waits until it can take a post.
func (s *Seat) Start(flags ...string) *Seat {
	s.home.t.Helper()
	s.Launch(append([]string{"--wait"}, flags...)...)
	return s
}

// Stop ends the seat.
func (s *Seat) Stop() {
	s.home.t.Helper()
	s.home.Run("seat", "stop", s.Name)
}

// Status returns the seat's status, or a zero one if the host lists none.
func (s *Seat) Status() SeatStatus {
	s.home.t.Helper()
	all := s.home.Status().Seats
	if at := slices.IndexFunc(all, func(st SeatStatus) bool { return st.Account == s.Name }); at >= 0 {
		return all[at]
	}
	return SeatStatus{}
}

// Until waits for a status that ok accepts, and returns it.
func (s *Seat) Until(what string, ok func(SeatStatus) bool) (status SeatStatus) {
	s.home.t.Helper()
	Wait(s.home.t, s.Name+" to be "+what, func() bool {
		status = s.Status()
		return ok(status)
	})
	return status
}

// ExpectState waits for a state, such as "working" or "asking".
func (s *Seat) ExpectState(state string) {
	s.home.t.Helper()
	s.Until(state, func(st SeatStatus) bool { return st.State == state })
}

// ExpectHeld waits until the seat's posts wait for the reason, such as "typing".
func (s *Seat) ExpectHeld(reason string) {
	s.home.t.Helper()
	s.Until("held for "+reason, func(st SeatStatus) bool { return st.Held == reason })
}

// ExpectSettled waits until the seat is idle and is owed nothing.
func (s *Seat) ExpectSettled() {
	s.home.t.Helper()
	s.Until("idle and owed nothing", func(st SeatStatus) bool { return st.State == "idle" && st.Pending == 0 })
}

// Type types text into the pane, as a person would.
func (s *Seat) Type(text string) {
	s.home.t.Helper()
	s.home.Run("seat", "keys", s.Name, "--literal", "--", text)
}

// Draft types text into an agent CLI's input box, so that the next Enter sends it.
// Codex takes keys this quick for a paste, and an Enter soon after for part of it,
// unless another kind of key comes between.
func (s *Seat) Draft(text string) {
	s.home.t.Helper()
	s.Type(text)
	s.Expect(text)
	s.Press("End")
}

// Press presses keys in the pane, by tmux's names.
func (s *Seat) Press(keys ...string) {
	s.home.t.Helper()
	s.home.Run(append([]string{"seat", "keys", s.Name}, keys...)...)
}

// Text returns what the pane shows. The flags are those of "seat screen".
func (s *Seat) Text(flags ...string) string {
	s.home.t.Helper()
	return s.home.Run(append([]string{"seat", "screen", s.Name}, flags...)...)
}

// Expect waits until the pane shows all the texts at once.
func (s *Seat) Expect(texts ...string) {
	s.home.t.Helper()
	Wait(s.home.t, fmt.Sprintf("%q in %s's pane", texts, s.Name), func() bool { return holdsAll(s.Text(), texts) })
}

// ExpectGone waits until the pane does not show text.
func (s *Seat) ExpectGone(text string) {
	s.home.t.Helper()
	Wait(s.home.t, fmt.Sprintf("%q to leave %s's pane", text, s.Name), func() bool { return !strings.Contains(s.Text(), text) })
}

func holdsAll(s string, texts []string) bool {
	for _, text := range texts {
		if !strings.Contains(s, text) {
			return false
		}
	}
	return true
}
