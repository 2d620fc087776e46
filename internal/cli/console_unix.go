//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

func (c *console) makeRaw(in *os.File) (undo func(), err error) {
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	c.Reader = in
	// Linux lets us open the terminal anew, and so wait for keys in Go's poller
	// without making the shell's own descriptor non-blocking. That saves a
	// change of thread on each key.
	if again, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", in.Fd()), os.O_RDONLY|syscall.O_NOCTTY, 0); err == nil {
		c.Reader = again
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

// consoleEnv is our environment, from which the host learns the terminal's
// abilities and the user's language.
func consoleEnv() []string { return os.Environ() }
