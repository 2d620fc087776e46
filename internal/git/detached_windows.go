package git

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives git a console of its own, which closing the host's does not end.
func detach(cmd *exec.Cmd, _ *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// isOpen reports whether a process still writes to an output, which cannot be removed until then.
func isOpen(path string) bool { return errors.Is(os.Remove(path), windows.ERROR_SHARING_VIOLATION) }
