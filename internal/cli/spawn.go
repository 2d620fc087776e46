package cli

import (
	"os"
	"os/exec"
	"runtime"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
)

// hostProgram returns the file to start the host from. Windows cannot delete a
// running program, as `go run` does with its own when the client ends, so there
// the host runs from a copy in the home folder.
func hostProgram(self string, home config.Home) string {
	if runtime.GOOS != "windows" || !strings.Contains(self, `\go-build`) {
		return self
	}
	copied := home.Path("bin", "pullcept-host.exe")
	program, err := os.ReadFile(self)
	if err != nil || home.Ensure() != nil || disk.WriteFile(copied, program) != nil {
		return self
	}
	return copied
}

// spawnHost starts program with args, detached from our terminal so that it
// outlives a closed tab or ssh connection. It runs in dir with env (nil for
// ours), and writes to output (nil for nowhere).
func spawnHost(program string, args, env []string, dir string, output *os.File) error {
	cmd, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(program, args...)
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
