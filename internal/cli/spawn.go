package cli

import (
	"os"
	"os/exec"
)

// spawnHost starts this program again with args, detached from our terminal so
// that it outlives a closed tab or ssh connection. It runs in dir with env (nil
// for ours), and writes to output (nil for nowhere).
func spawnHost(args, env []string, dir string, output *os.File) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(self, args...)
		cmd.Env, cmd.Dir = env, dir
		if output != nil {
			cmd.Stdout, cmd.Stderr = output, output
		}
		return cmd
	})
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // leaves no zombie if the host ends first
	return nil
}
