//go:build unix

package cli

import (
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
