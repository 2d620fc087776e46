package seats

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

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
	var bypass []string
	for host := range strings.SplitSeq(vterm.Getenv(env, "NO_PROXY")+","+vterm.Getenv(env, "no_proxy")+",127.0.0.1,localhost", ",") {
		if host != "" && !slices.Contains(bypass, host) {
			bypass = append(bypass, host)
		}
	}
	if bypass[0] != "*" { // which only means "all" when it stands alone
		env = append(env, "no_proxy="+strings.Join(bypass, ","), "NO_PROXY="+strings.Join(bypass, ","))
	}
	return lastWins(env)
}

// lastWins drops the entries that a later one overrides, by the system's rules.
func lastWins(env []string) []string { return (&exec.Cmd{Env: env}).Environ() }
