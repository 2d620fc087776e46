//go:build unix

package agent

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// System returns the variables that stand for a machine with no agent CLI of
// its own. Its PATH is dir, which it fills with links to Node.js, tmux, git
// and the system's other programs: npm may have put a user's real CLIs among those.
func System(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var programs []string
	for _, name := range []string{"node", "tmux", "git"} { // on macOS these are often Homebrew's
		if path, err := exec.LookPath(name); err == nil {
			programs = append(programs, path)
		}
	}
	for _, pattern := range []string{"/usr/bin/*", "/bin/*"} {
		found, _ := filepath.Glob(pattern)
		programs = append(programs, found...)
	}
	for _, program := range programs {
		name := filepath.Base(program)
		if slices.Contains([]string{"claude", "codex", "gemini", "opencode", "copilot", "qwen", "pi", "pullcept"}, name) {
			continue
		}
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return []string{"PATH=" + dir, "SHELL=/bin/sh"}, nil
}
