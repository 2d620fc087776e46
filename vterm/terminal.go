package vterm

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"pullcept/internal/wake"
)

const (
	// readBytes is the most output taken at once, and so bounds how long a
	// flood keeps a viewer waiting for the lock.
	readBytes = 32 << 10

	// maxBacklog is how much input may wait for a program that does not read.
	// Below it any write is taken whole, so a paste may be larger.
	maxBacklog = 8 << 20

	// drainLimit bounds the wait for the last output of a program that has
	// ended, in case a process outside its tree holds the terminal open.
	drainLimit = 2 * time.Second
)

var (
	errEnded   = errors.New("the program has ended")
	errBacklog = errors.New("the program is not reading its input")
)

// Options say what a Terminal runs.
type Options struct {
	Command
	// MinRows is the least height that the program is given, at the start and by
	// Resize, for one that stops working in a short terminal.
	MinRows int
	// OnStatus, if set, receives each OSC 7501 report in order. Output is not
	// read while it runs, so it must not block or call Close.
	OnStatus func(Status)
}

// program is what a Terminal needs of its process, which may be on another machine.
type program interface {
	io.Writer
	writeAtOnce(p []byte) int
	resize(cols, rows int) error
	pid() int
	wait() (exitCode int)
	kill()
}

// Terminal is a program on a pseudo-terminal, and the Emulator that shows it.
// All methods are safe for concurrent use. The screen stays readable after the
// program has ended.
type Terminal struct {
	*Emulator

	process program
	minRows int
	done    chan struct{}

	resizing sync.Mutex // keeps the sizes of the emulator and the PTY in step

	inputMu sync.Mutex
	input   []byte // not yet handed to the PTY
	writing bool   // a goroutine is handing it over
}

// Start runs a program in a new terminal.
func Start(o Options) (*Terminal, error) {
	t := &Terminal{minRows: o.MinRows, done: make(chan struct{})}
	o.Cols, o.Rows = t.fitSize(o.Cols, o.Rows)
	process, err := startPTY(o.Command)
	if err != nil {
		return nil, err
	}
	t.process = process
	t.Emulator = NewEmulator(o.Cols, o.Rows, EmulatorOptions{
		Reply:    func(p []byte) { _, _ = t.Write(p) }, // lost only on a program that does not read
		OnStatus: o.OnStatus,
	})
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		t.readOutput(process)
	}()
	go func() {
		process.wait()
		select {
		case <-drained:
		case <-time.After(drainLimit):
		}
		process.close()
		<-drained
		t.markDone()
	}()
	return t, nil
}

// markDone wakes the watchers to the last screen and to Done.
func (t *Terminal) markDone() {
	t.change(func() {
		t.endUpdate()
		close(t.done)
	})
}

// readOutput feeds the emulator until the output ends. After a panic it goes on
// reading, unseen, since a program cannot end while its terminal is full.
func (t *Terminal) readOutput(from io.Reader) {
	buf, healthy := make([]byte, readBytes), true
	for {
		n, err := from.Read(buf)
		if n > 0 && healthy {
			healthy = t.runRecovering(func() { _, _ = t.Emulator.Write(buf[:n]) })
		}
		if err != nil {
			return
		}
	}
}

// runRecovering runs f and reports whether it returned. A panic ends this terminal's
// program and prints the error on a fresh screen; other terminals go on.
func (t *Terminal) runRecovering(f func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a terminal failed", "pid", t.PID(), "panic", cause, "stack", string(debug.Stack()))
			t.change(func() {
				t.parser, t.screen, t.main = parser{}, newBuffer(t.cols, t.rows), nil
				t.reset()
				t.parse([]byte(Printable(fmt.Sprint("this terminal failed: ", cause))))
			})
			go t.process.kill()
		}
	}()
	f()
	return true
}

// Write queues input for the program. It never blocks, keeps the order, and
// takes p whole, or not at all if the program has ended or has stopped reading.
func (t *Terminal) Write(p []byte) (int, error) {
	if wake.IsClosed(t.done) {
		return 0, errEnded
	}
	t.inputMu.Lock()
	defer t.inputMu.Unlock()
	if len(t.input) > maxBacklog {
		return 0, errBacklog
	}
	rest := p
	if !t.writing { // a key should not have to wait for another goroutine
		rest = p[t.process.writeAtOnce(p):]
	}
	t.input = append(t.input, rest...)
	if !t.writing && len(t.input) > 0 {
		t.writing = true
		go t.writeInput()
	}
	return len(p), nil
}

// writeInput hands the queue to the PTY and returns when it is empty.
func (t *Terminal) writeInput() {
	for {
		t.inputMu.Lock()
		p := t.input
		t.input, t.writing = nil, len(p) > 0
		t.inputMu.Unlock()
		if len(p) == 0 {
			return
		}
		_, _ = t.process.Write(p) // it fails only once the program has gone
	}
}

func (t *Terminal) fitSize(cols, rows int) (int, int) {
	cols, rows = fitSize(cols, rows)
	return fitSize(cols, max(rows, t.minRows))
}

// Resize changes the size of the screen and tells the program.
func (t *Terminal) Resize(cols, rows int) {
	t.resizing.Lock()
	defer t.resizing.Unlock()
	cols, rows = t.fitSize(cols, rows)
	if oldCols, oldRows := t.Size(); cols == oldCols && rows == oldRows {
		return
	}
	t.runRecovering(func() { t.Emulator.Resize(cols, rows) })
	_ = t.process.resize(cols, rows) // a program that has ended has no size
}

// PID is the process id of the program.
func (t *Terminal) PID() int { return t.process.pid() }

// Done is closed when the program and all that it started are gone, and their
// last output is on the screen.
func (t *Terminal) Done() <-chan struct{} { return t.done }

// ExitCode returns the program's exit code, or -1 before Done.
func (t *Terminal) ExitCode() int {
	if !wake.IsClosed(t.done) {
		return -1
	}
	return t.process.wait()
}

// Close ends the program and all that it started, and returns when they are
// gone. It may be called more than once.
func (t *Terminal) Close() {
	t.process.kill()
	<-t.done
}
