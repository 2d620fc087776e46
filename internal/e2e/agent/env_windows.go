package agent

import (
	"os"
	"os/exec"
	"path/filepath"
)

// System returns the variables that stand for a machine with no agent CLI of
// its own. Its PATH is the system's folders and dir, where it puts a copy of
// Node.js: npm may have put a user's real CLIs beside the original.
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
	env := []string{"PATH=" + dir + ";" + system + ";" + filepath.Join(system, "WindowsPowerShell", "v1.0")}
	for _, name := range []string{"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "TEMP", "TMP"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env, nil
}
