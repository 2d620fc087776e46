package cli

import (
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startDetached starts a command on a console of its own that has no window, so
// closing our tab does not reach it. With no console at all (DETACHED_PROCESS),
// each git that it ran would open one. It gets no process group of its own,
// because that would turn Ctrl+C off for every seat.
//
// OpenSSH ends a connection's job object on logout, but lets a process break
// away from it. Under a job that does not, we start inside the job.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	start := func(flags uint32) (*exec.Cmd, error) {
		cmd := command()
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | flags}
		return cmd, cmd.Start()
	}
	cmd, err := start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return start(0)
	}
	return cmd, err
}
