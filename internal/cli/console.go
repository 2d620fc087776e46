package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"pullcept/internal/wake"
	"pullcept/tui/tty"
)

var errNoTerminal = errors.New("input or output is not a terminal")

// console is the user's terminal in raw mode. It reads and writes UTF-8 and VT
// sequences on every system.
type console struct {
	io.Reader
	// resized gets a value after the size may have changed. On Windows that is
	// noticed only while someone is in Read.
	resized chan struct{}
	// restore gives the terminal back as it was found. Defer it; it also runs
	// when a signal ends the process, and does its work once.
	restore func()

	out       *os.File
	frames    io.Writer   // out, or a quicker way to the same terminal
	polled    bool        // no read of the Reader blocks a thread
	altScreen atomic.Bool // the host has taken the screen and not given it back
}

// isTerminal reports whether f is a terminal.
func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// openConsole puts the terminal into raw mode, or returns errNoTerminal.
func openConsole(in, out *os.File) (*console, error) {
	if !isTerminal(in) || !isTerminal(out) {
		return nil, errNoTerminal
	}
	// Signals are caught first, so that none can end us between raw mode and its undoing.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	c := &console{out: out, frames: out, resized: make(chan struct{}, 1)}
	undo, err := c.makeRaw(in)
	if err != nil {
		signal.Stop(signals)
		return nil, err
	}
	c.restore = sync.OnceFunc(func() {
		if c.altScreen.Load() {
			// CAN comes first, in case the output broke off inside a sequence.
			_, _ = out.WriteString("\x18" + tty.Leave)
		}
		undo()
		signal.Stop(signals)
		close(signals)
	})
	go func() {
		if s, ok := (<-signals).(syscall.Signal); ok {
			exit := func() { os.Exit(128 + int(s)) }
			time.AfterFunc(time.Second, exit) // a frozen terminal must not make us unkillable
			c.restore()
			exit()
		}
	}()
	return c, nil
}

// Write shows the host's output.
func (c *console) Write(p []byte) (int, error) {
	const prefix = "\x1b[?1049"
	if i := bytes.LastIndex(p, []byte(prefix)); i >= 0 && i+len(prefix) < len(p) {
		c.altScreen.Store(p[i+len(prefix)] == 'h')
	}
	return c.frames.Write(p)
}

func (c *console) noteResize() {
	wake.Send(c.resized)
}
