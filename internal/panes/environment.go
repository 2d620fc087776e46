package panes

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// terminalVariables describe the terminal, pane or seat that the host was started
// from. A program that saw them would use features of a terminal that it is not in.
var terminalVariables = []string{
	"TERM", "TERM_*", "TERMCAP", "TERMINAL_EMULATOR", "COLORTERM", "COLORFGBG", "NO_COLOR", "COLUMNS", "LINES", "LC_TERMINAL*",
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID", "ZELLIJ*", "SSH_TTY", "GPG_TTY", "INSIDE_EMACS", "NVIM",
	"WT_*", "CONEMU*", "KITTY_*", "ITERM_*", "WEZTERM_*", "ALACRITTY_*", "GHOSTTY_*", "KONSOLE_*", "GNOME_TERMINAL_*", "VTE_VERSION", "VSCODE_*",
	"PULLCEPT_ROOM_ID", "PULLCEPT_TOKEN", "PULLCEPT_ACCOUNT_ID", "PULLCEPT_MCP_URL", "PULLCEPT_BRIEF", HostVariable, PortVariable,
}

// HostVariable holds, in a shell pane, the process id of the pane's host.
const HostVariable = "PULLCEPT_PANE_HOST"

// HostMark returns HostVariable as the panes of this process have it. A screen that
// was opened in one of them would show itself without end.
func HostMark() string { return HostVariable + "=" + strconv.Itoa(os.Getpid()) }

// Environ returns env as a program in a pane inherits it: it describes our
// terminal and no other. Variables that match a pattern in drop are left out too.
func Environ(env []string, drop ...string) []string {
	drop = slices.Concat(terminalVariables, drop)
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(drop, func(pattern string) bool {
			matched, _ := path.Match(pattern, strings.ToUpper(name))
			return matched
		})
	})
	return append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=pullcept")
}
