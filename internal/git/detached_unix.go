//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// detach gives git a session of its own, so that signals to the host do not reach it. It
// also locks the output, which then stays locked for as long as git has it open.
func detach(cmd *exec.Cmd, output *os.File) {
	_ = syscall.Flock(int(output.Fd()), syscall.LOCK_EX) // where there are no locks, AwaitDetached does not wait
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}

// isOpen reports whether a process still writes to an output.
func isOpen(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
