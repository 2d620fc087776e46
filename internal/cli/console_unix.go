//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"pullcept/vterm/direct"
)

func (c *console) makeRaw(in *os.File) (undo func(), err error) {
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	c.Reader = in
	if again := reopen(in, os.O_RDONLY); again != nil {
		c.Reader, c.polled = direct.New(again), true
	}
	if again := reopen(c.out, os.O_WRONLY); again != nil {
		c.frames = direct.New(again)
	}
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	go func() {
		for range changes {
			c.noteResize()
		}
	}()
	return func() {
		signal.Stop(changes)
		close(changes)
		_ = term.Restore(int(in.Fd()), saved) // fails only when the terminal is gone
	}, nil
}

// reopen opens a terminal anew, which Linux allows, or returns nil. Go's poller can
// then serve it without the shell's own descriptor becoming non-blocking, and that
// saves a change of thread on each key.
func reopen(terminal *os.File, mode int) *os.File {
	again, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", terminal.Fd()), mode|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil
	}
	if again.SetDeadline(time.Time{}) != nil { // the poller did not take it
		_ = again.Close()
		return nil
	}
	return again
}

// consoleEnv is our environment, from which the host learns the terminal's
// abilities and the user's language.
func consoleEnv() []string { return os.Environ() }
