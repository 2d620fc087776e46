// Package tui is what a person sees and presses. Run serves one terminal from
// inside the host; the parts of the screen are its subpackages.
//
// Three goroutines work on a screen, one at a time under one lock:
//
//	read   decodes the terminal's bytes and handles each event at once
//	paint  waits for changes, draws them, and writes with the lock released
//	tea    runs the parts' commands, and hands back their results
//
// So a key reaches a pane without waiting for a frame, its echo costs the rows
// that changed, and a terminal that stops reading holds up only its own paint,
// which sends the newest picture when it can go on.
package tui

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/tui/tty"
)

// The largest window that is drawn in full; a larger one has a blank margin.
const (
	maxCols = 1000
	maxRows = 500
)

// restoreTimeout is how long a terminal gets to take the bytes that restore it.
const restoreTimeout = 2 * time.Second

// Size is a terminal's size in cells.
type Size struct{ Cols, Rows int }

// Options describe one attached terminal.
type Options struct {
	Session *actions.Session
	// In and Out are the terminal in raw mode. Close them after Run, which may
	// leave a read or a stalled write behind.
	In  io.Reader
	Out io.Writer
	// Env is the environment at the terminal's end.
	Env        []string
	Cols, Rows int
	Resize     <-chan Size
	// Topic is the id of the topic to open, or empty for the usual one. Seat is
	// the id of an account whose pane is to be zoomed.
	Topic, Seat string
	// Dir is the working folder for seats whose account names none.
	Dir string
	// Closed, if set, is told the id of the topic that was open at the end, or nothing.
	Closed func(topic string)
}

// errDetached ends a screen that ended as it should.
var errDetached = errors.New("left")

// driver connects a screen to its terminal.
type driver struct {
	program *tea.Program
	end     context.CancelCauseFunc

	mu      sync.Mutex
	screen  *screen // nil once it is closed
	decoder tty.Decoder
	reads   int // counts them, so that a timer knows if it is late
}

// Run shows the screen until the person leaves, the terminal goes away or ctx
// ends, and then restores the terminal. A panic ends only this screen.
func Run(ctx context.Context, o Options) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	d := &driver{end: end, screen: newScreen(o, func() { end(errDetached) })}
	d.program = tea.NewProgram(d, tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(io.Discard),
		tea.WithEnvironment([]string{}), tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithFPS(1))

	first := d.with(func(s *screen) tea.Cmd { return s.start(o.Topic, o.Seat) })
	wakes, painted := d.screen.Wakes, make(chan struct{})
	go func() {
		defer close(painted)
		d.paint(ctx, o.Out, wakes)
	}()
	go d.read(o.In)
	go forEach(ctx, o.Resize, func(size Size) { d.with(func(s *screen) tea.Cmd { s.resize(size); return nil }) })
	go forEach(ctx, wakes.Alert, func(struct{}) {
		d.run(d.with(func(s *screen) tea.Cmd { return s.alerts.passOn() }))
		time.Sleep(time.Second / 4) // so that a flood of bells costs next to nothing
	})
	go d.run(first)
	if _, err := d.program.Run(); errors.Is(err, tea.ErrProgramPanic) {
		end(errFault(err))
	}
	end(errDetached)

	expected := false
	d.with(func(s *screen) tea.Cmd {
		d.screen, expected = nil, s.stopping
		if o.Closed != nil {
			o.Closed(s.TopicID())
		}
		s.close()
		return nil
	})
	select {
	case <-painted:
	case <-time.After(restoreTimeout):
	}
	if err := context.Cause(ctx); !expected && !errors.Is(err, errDetached) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func errFault(cause any) error {
	return i18n.Errorf("this screen met a fault and closed (%v); the seats are still running, so attach again. host.log has the details", cause)
}

// recoverPanic, deferred, turns a panic into the end of the screen.
func (d *driver) recoverPanic() {
	if cause := recover(); cause != nil {
		slog.Error("a screen panicked", "cause", cause, "stack", string(debug.Stack()))
		d.end(errFault(cause))
	}
}

// with calls f under the lock, unless the screen is closed.
func (d *driver) with(f func(*screen) tea.Cmd) tea.Cmd {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.recoverPanic()
	if d.screen == nil {
		return nil
	}
	return f(d.screen)
}

// run starts a command. The lock must not be held.
func (d *driver) run(cmd tea.Cmd) {
	if cmd != nil {
		d.program.Send(tea.BatchMsg{cmd})
	}
}

func (d *driver) read(in io.Reader) {
	defer d.end(errDetached)
	buf := make([]byte, 32<<10)
	for open := true; open; {
		n, err := in.Read(buf)
		open = false
		d.run(d.with(func(s *screen) tea.Cmd {
			open = err == nil
			d.reads++
			events, wait := d.decoder.Feed(buf[:n], time.Now())
			if wait > 0 {
				d.expireAfter(wait, d.reads)
			}
			return s.input(events)
		}))
	}
}

func (d *driver) expireAfter(wait time.Duration, reads int) {
	time.AfterFunc(wait, func() {
		d.run(d.with(func(s *screen) tea.Cmd {
			var events []uv.Event
			if d.reads == reads {
				events = d.decoder.Expire()
			}
			return s.input(events)
		}))
	})
}

// forEach calls do with each value of c, until c is closed or ctx ends.
func forEach[T any](ctx context.Context, c <-chan T, do func(T)) {
	for {
		select {
		case value, open := <-c:
			if !open {
				return
			}
			do(value)
		case <-ctx.Done():
			return
		}
	}
}

// Init implements tea.Model.
func (d *driver) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (d *driver) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	return d, d.with(func(s *screen) tea.Cmd { return s.update(msg) })
}

// View implements tea.Model. The screen is drawn by paint.
func (d *driver) View() tea.View { return tea.View{} }
