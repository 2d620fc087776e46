package panes

import (
	"cmp"
	"runtime"

	"pullcept/vterm"
)

// Shell returns the user's shell: the first of $SHELL and the system's usual ones
// that can be run. On Windows, Git Bash leaves a $SHELL that cannot.
func Shell(env []string) string {
	usual, last := []string{"bash"}, "/bin/sh"
	if runtime.GOOS == "windows" {
		usual, last = []string{"pwsh", "powershell"}, cmp.Or(vterm.Getenv(env, "ComSpec"), "cmd")
	}
	for _, name := range append([]string{vterm.Getenv(env, "SHELL")}, usual...) {
		if path, err := vterm.LookPath(name, env); err == nil {
			return path
		}
	}
	return last
}
