package cli

import (
	"os"
	"os/exec"
)

// spawnHost starts this program again with args, cut loose from our terminal so
// that it outlives a closed tab or ssh connection. It runs in dir with env (nil
// for ours), and writes to output (nil for nowhere). That must be a real file,
// since a pipe would break when we exit. The channel gets the result if the
// host ends while we still run.
func spawnHost(args, env []string, dir string, output *os.File) (exited <-chan error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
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
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }()
	return result, nil
}
