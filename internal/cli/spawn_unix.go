//go:build unix

package cli

import (
	"os/exec"
	"syscall"
)

// startDetached starts a command in a session of its own, which no hang-up reaches.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}
