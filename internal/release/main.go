// Command release writes the files that ship beside the binary into a folder:
// the shell completions, the licences of all that is linked into it, and
// Microsoft's console for the Windows archives.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/release FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "completions"), 0o755); err != nil {
		return err
	}
	for shell, name := range map[string]string{
		"bash": "pullcept.bash", "zsh": "_pullcept", "fish": "pullcept.fish", "powershell": "pullcept.ps1",
	} {
		// With a release's flags, so that this build and that one share their work.
		script, err := goTool(nil, "run", "-trimpath", "pullcept", "completion", shell)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "completions", name), script, 0o644); err != nil {
			return err
		}
	}
	if err := writeConpty(filepath.Join(dir, "conpty")); err != nil {
		return err
	}
	text, err := notices("pullcept")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "THIRD-PARTY-NOTICES.txt"), text, 0o644)
}

// goTool runs the go command with env added, and returns its output.
func goTool(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}
