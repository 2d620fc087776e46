package vterm

import (
	"image/color"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/wake"
)

// updateTimeout is how long a synchronised update may hide the screen. After
// that the program is taken to have died or forgotten to end it.
const updateTimeout = time.Second

// EmulatorOptions are an Emulator's ways back to its owner. Either may be nil.
// They are called with no lock held, before the call that caused them returns.
type EmulatorOptions struct {
	// Reply receives the answers to the program's queries.
	Reply func([]byte)
	// OnStatus receives each OSC 7501 report, in order.
	OnStatus func(Status)
}

// Emulator turns a program's output into a screen. It has no process of its
// own. All methods are safe for concurrent use.
type Emulator struct {
	options EmulatorOptions

	mu sync.Mutex // guards all below
	parser
	cols, rows  int
	screen      *buffer
	main        []Line  // the main screen, put away; not nil while the alternate one shows
	mainCur     *cursor // its cursor, when that last happened
	history     history
	epoch       uint64
	cur, saved  cursor
	last        rune // the character just printed, or 0
	top, bottom int  // the scroll region, both included
	tabs        *uv.TabStops
	modes       modes
	cursorStyle int // as in DECSCUSR

	title                  string
	titles                 []string
	foreground, background color.Color
	clipboard              string
	copies                 uint64
	alerts                 Alerts
	alertWatchers          wake.Set

	frozen      *Screen // what readers get during a synchronised update
	updateTimer *time.Timer
	updateEnded bool // an update has ended since watchers were woken
	replies     []byte
	statuses    []Status

	follower  *follower
	watchers  wake.Set
	favored   chan<- struct{} // the watcher that is woken ahead of the others, or nil
	othersDue bool            // a timer will wake them
}

// cursor is the state that DECSC saves.
type cursor struct {
	x, y     int // x equals the width while a wrap is pending
	pen      style
	origin   bool
	graphics [2]bool // whether G0 and G1 are the line drawing set
	charset  int
}

// NewEmulator returns an empty screen of the given size.
func NewEmulator(cols, rows int, options EmulatorOptions) *Emulator {
	cols, rows = fitSize(cols, rows)
	e := &Emulator{
		options:    options,
		cols:       cols,
		rows:       rows,
		screen:     newBuffer(cols, rows),
		foreground: ansi.White,
		background: ansi.Black,
	}
	e.reset()
	return e
}

// Write takes the program's output, split anywhere. It never fails.
func (e *Emulator) Write(p []byte) (int, error) {
	e.change(func() {
		e.parse(p)
		e.forward(p)
	})
	return len(p), nil
}

// change runs f under the lock, then passes on what came of it.
func (e *Emulator) change(f func()) {
	replies, statuses := e.locked(f)
	if len(replies) > 0 && e.options.Reply != nil {
		e.options.Reply(replies)
	}
	if e.options.OnStatus != nil {
		for _, s := range statuses {
			e.options.OnStatus(s)
		}
	}
}

func (e *Emulator) locked(f func()) (replies []byte, statuses []Status) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
	if e.frozen == nil || e.updateEnded {
		e.wake()
	}
	replies, statuses = e.replies, e.statuses
	e.replies, e.statuses, e.updateEnded = nil, nil, false
	return replies, statuses
}

// beginUpdate keeps the screen as it is now for readers, until endUpdate.
func (e *Emulator) beginUpdate() {
	if e.frozen != nil {
		return
	}
	frame := e.frame()
	e.frozen, e.updateEnded = &frame, true // what came before the update is still to be shown
	e.updateTimer = time.AfterFunc(updateTimeout, func() {
		e.change(func() {
			if e.frozen == &frame {
				e.endUpdate()
			}
		})
	})
}

func (e *Emulator) endUpdate() {
	if e.frozen != nil {
		e.updateTimer.Stop()
		e.frozen, e.updateEnded = nil, true
	}
}

// Size returns the columns and rows.
func (e *Emulator) Size() (cols, rows int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.cols, e.rows
}

// Bells returns how often the program has rung the bell, as in [Screen.Bells],
// for a reader that does not want the screen.
func (e *Emulator) Bells() uint64 { return e.Alerts().Bells }

// Clipboard returns the text that the program last copied by OSC 52, and how
// many copies it has made, as in [Screen.Copies].
func (e *Emulator) Clipboard() (text string, copies uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.clipboard, e.copies
}
