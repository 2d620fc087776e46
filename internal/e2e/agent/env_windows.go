package agent

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// System returns the variables that stand for a machine with no agent CLI of
// its own. Its PATH is the system's folders, Git's, and dir, where it puts a copy
// of Node.js: npm may have put a user's real CLIs beside the original.
func System(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if node, err := exec.LookPath("node.exe"); err == nil {
		program, err := os.ReadFile(node)
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, "node.exe"), program, 0o755); err != nil {
			return nil, err
		}
	}
	system := filepath.Join(os.Getenv("SystemRoot"), "System32")
	path := []string{dir, system, filepath.Join(system, "WindowsPowerShell", "v1.0")}
	if out, err := exec.CommandContext(context.Background(), "git", "--exec-path").Output(); err == nil {
		// Git's usr\bin has the sh, touch and sleep that the scripted models run.
		git := filepath.Join(strings.TrimSpace(string(out)), "..", "..", "..")
		path = append(path, filepath.Join(git, "cmd"), filepath.Join(git, "usr", "bin"))
	}
	env := []string{"PATH=" + strings.Join(path, ";")}
	for _, name := range []string{"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "TEMP", "TMP"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env, nil
}
