package host

import (
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/tui/tty"
)

// What the local client and the host say to each other on top of plain ssh.
// Any other ssh client gets by without it.
const (
	// WireVersion is the version of all that this file and host.json describe.
	// Releases that share it work together, since the host alone runs commands.
	WireVersion = 1

	// RequestVariable is the ssh environment variable that carries a Request as JSON.
	RequestVariable = "PULLCEPT_REQUEST"

	// InputRequest is the channel request by which the host asks for standard
	// input. The client reads none before it, so a command that needs no input
	// leaves it to the rest of a script.
	InputRequest = "input@pullcept"

	// ReattachRequest is the channel request by which a host that restarts asks a client
	// to open its screen again on the next one. It carries a Reattach.
	ReattachRequest = "reattach@pullcept"

	// ExitLeaving is the status of a command that was not run because the host
	// is on its way out. It is safe to run on the next host.
	ExitLeaving = 75
)

// Ciphers are those that the local client offers. AES-GCM is done in hardware
// on every system that we run on, and needs no separate MAC.
var Ciphers = []string{"aes128-gcm@openssh.com"}

// Request is a command as the local client sends it.
type Request struct {
	Args []string `json:"args"`
	// Env holds the variables that TerminalEnv lets through.
	Env []string `json:"env"`
	// Dir is the folder from which relative paths are read.
	Dir string `json:"dir"`
	// MessageID is the same on every try, so that a command posts at most once.
	MessageID string `json:"message_id"`
	// Terminal says that a person is at both the input and the output.
	Terminal bool `json:"terminal"`
	// Program and Release are the file and the version that `restart` replaces the host with.
	Program string `json:"program,omitempty"`
	Release string `json:"release,omitempty"`
}

// Reattach describes a screen that has ended for a restart.
type Reattach struct {
	Topic    string // its id, or empty if none was open
	ReadOnly bool
}

// terminalVariables describe a terminal and its user's language and time zone.
var terminalVariables = []string{
	"TERM", "COLORTERM", "COLORFGBG", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE",
	"TERM_PROGRAM", "TERM_PROGRAM_VERSION", "WT_SESSION", "KITTY_WINDOW_ID", "VTE_VERSION", "TMUX", "STY",
	"__CFBundleIdentifier", tty.NoMouseVariable,
	"LANG", "LC_ALL", "LC_MESSAGES", "LC_CTYPE", "LC_TERMINAL", i18n.SystemLanguage, "TZ",
}

// desktopVariables name things on the client's machine, so a guest's are ignored.
var desktopVariables = []string{
	"EDITOR", "VISUAL", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "SSH_CONNECTION", "SSH_TTY", panes.HostVariable,
}

// TerminalEnv returns the part of an environment that a screen needs.
func TerminalEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(terminalVariables, name) && !slices.Contains(desktopVariables, name)
	})
}
