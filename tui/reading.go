package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/tui/internal/ui"
)

// readingTime is how long a request has to be on the screen before a key can
// answer it. It is longer than a key takes that was meant for what was there before.
const readingTime = 500 * time.Millisecond

// afterReadingTime counts from when its command runs. For a command that a frame
// returns, that is after the terminal has taken the frame. Tests replace it.
var afterReadingTime = func(then ui.Then) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(readingTime)
		return then
	}
}

// readingTimer says whether something has been in view for readingTime without a break.
type readingTimer struct {
	elapsed *bool // nil while it is out of view
}

// update is called after each whole frame.
func (t *readingTimer) update(inView bool) tea.Cmd {
	if !inView {
		t.reset()
	}
	if !inView || t.elapsed != nil {
		return nil
	}
	elapsed := new(false) // a timer from before a reset sets its own
	t.elapsed = elapsed
	return afterReadingTime(do(func() { *elapsed = true }))
}

func (t *readingTimer) reset() { t.elapsed = nil }

func (t *readingTimer) done() bool { return t.elapsed != nil && *t.elapsed }
