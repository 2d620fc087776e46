//go:build unix

package cli

import (
	"fmt"
	"syscall"
	"testing"
)

func TestAConsoleFollowsItsSizeAndIsRestoredOnASignal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		terminal := startShell(t)
		var pid int
		if _, err := fmt.Sscanf(waitToShow(t, terminal, "size=90x20").Row(0), "pid=%d.", &pid); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(terminal, "\x03") // a key like any other
		waitToShow(t, terminal, "U+0003")
		terminal.Resize(50, 15)
		waitToShow(t, terminal, "size=50x15")
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
		expectRestored(t, terminal, 128+int(signal))
	}
}
