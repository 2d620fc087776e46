package seats

import (
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pullcept/internal/i18n"
	"pullcept/vterm"
)

// terminalTraces describe the terminal or the seat that the host was started
// from. A CLI that saw them would use features of a terminal that it is not in.
var terminalTraces = []string{
	"TERM", "TERM_*", "TERMCAP", "TERMINAL_EMULATOR", "COLORTERM", "COLORFGBG", "NO_COLOR", "COLUMNS", "LINES", "LC_TERMINAL*",
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID", "ZELLIJ*", "SSH_TTY", "GPG_TTY", "INSIDE_EMACS", "NVIM",
	"WT_*", "CONEMU*", "KITTY_*", "ITERM_*", "WEZTERM_*", "ALACRITTY_*", "GHOSTTY_*", "KONSOLE_*", "GNOME_TERMINAL_*", "VTE_VERSION", "VSCODE_*",
	"PULLCEPT_ROOM_ID", "PULLCEPT_TOKEN",
}

// environment returns the host's environment as a seat inherits it, with the
// account's own variables, and with bin, which holds pullcept, first on PATH.
func (m *Manager) environment(own []string, bin string) []string {
	traces := slices.Clone(terminalTraces)
	for _, kind := range m.options.Kinds {
		traces = append(traces, kind.Traces...)
	}
	env := slices.DeleteFunc(slices.Clone(m.options.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(traces, func(trace string) bool {
			matched, _ := path.Match(trace, strings.ToUpper(name))
			return matched
		})
	})
	env = append(append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=pullcept"), own...)
	env = append(env, "PATH="+strings.TrimSuffix(bin+string(os.PathListSeparator)+vterm.Getenv(env, "PATH"), string(os.PathListSeparator)))
	// A proxy must not catch the seat's calls to its host.
	if bypass := strings.Trim(vterm.Getenv(env, "NO_PROXY")+","+vterm.Getenv(env, "no_proxy"), ","); !slices.Contains(strings.Split(bypass, ","), "*") {
		bypass = strings.TrimPrefix(bypass+",127.0.0.1,localhost", ",")
		env = append(env, "no_proxy="+bypass, "NO_PROXY="+bypass)
	}
	return lastWins(env)
}

// lastWins drops the entries that a later one overrides, by the system's rules.
func lastWins(env []string) []string { return (&exec.Cmd{Env: env}).Environ() }

// keepProgram returns a function that puts the running program in dir, once, and
// returns its path there. Seats run it for hours, in which time the original may
// be upgraded, or be deleted as `go run` does; so it is opened now.
func keepProgram(self, dir string) func() (string, error) {
	source, err := os.Open(self)
	var mu sync.Mutex
	target, kept := filepath.Join(dir, "pullcept"), false
	if runtime.GOOS == "windows" {
		target += ".exe"
	}
	return func() (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if kept {
			return target, nil
		}
		failure := err
		if failure == nil {
			failure = placeProgram(source, target)
		}
		if failure != nil {
			return "", i18n.Errorf("pullcept could not put a copy of itself in %s: %w", dir, failure)
		}
		kept = true
		return target, source.Close()
	}
}

func placeProgram(source *os.File, target string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	isCurrent := func() bool {
		placed, err := os.Stat(target)
		return err == nil && placed.Size() == info.Size() && placed.ModTime().Equal(info.ModTime())
	}
	if isCurrent() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	_ = os.Remove(target) // if it stays, creating it fails below
	if os.Link(source.Name(), target) == nil {
		if isCurrent() {
			return nil
		}
		_ = os.Remove(target)
	}
	copied, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700) //nolint:gosec // it is a program
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(source, 0, info.Size()))
	if closeErr := copied.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}
