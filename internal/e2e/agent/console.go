package agent

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"pullcept/vterm"
)

// ProgramVariable tells the stand-in for Windows' console which program to run.
const ProgramVariable = "PULLCEPT_E2E_PROGRAM"

// BuildConhost builds the stand-in for Windows' console in dir, and returns its
// path. On Windows, which has the real one, the path is empty.
func BuildConhost(dir string) (string, error) {
	if runtime.GOOS == "windows" {
		return "", nil
	}
	path := filepath.Join(dir, "conhost")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", path, "pullcept/internal/e2e/conhost").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build conhost: %w\n%s", err, out)
	}
	return path, nil
}

// PutBehind has the account's command run behind one of Windows' consoles.
// conhost is what BuildConhost returned.
func (a *Account) PutBehind(console vterm.Console, conhost string) {
	a.Env = append(a.Env, vterm.ConsoleVariable+"="+string(console))
	if conhost != "" {
		a.Env = append(a.Env, ProgramVariable+"="+a.Command)
		a.Command = conhost
	}
}
