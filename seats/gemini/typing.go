package gemini

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

const (
	// settle keeps Enter from being read as a line of the paste before it.
	settle = 250 * time.Millisecond
	// oldestNodeOnWindows is the first Node.js that keeps a paste's brackets on Windows.
	oldestNodeOnWindows = "22.17.0"

	keybindingsFile = "keybindings.json"
	// ourKeybindings are added for a user who has changed the input keys. Terminals
	// keep F11 for themselves, so nobody binds it.
	ourKeybindings = `[{"command": "input.submit", "key": "f11"}]`
	f11            = "\x1b[23~"
)

func (a *adapter) typing() *seats.Typing {
	typing := &seats.Typing{
		Escape: func(text string, _ vterm.Screen) string { return escape(text) },
		Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) },
		Submit: "\r", Settle: settle,
	}
	if _, rebound := a.usersKeybindings(); rebound {
		typing.Submit = f11
	}
	return typing
}

// pasteProblem returns a problem if a paste would reach Gemini as plain keys. A busy
// Gemini can then take a post's newline for Enter, and its next line for a command.
func (a *adapter) pasteProblem(ctx context.Context) seats.Problem {
	if problem := adapt.ConsoleProblem(a.Env); problem.Code != "" || runtime.GOOS != "windows" {
		return problem
	}
	node, err := vterm.LookPath("node", a.Env)
	if err != nil { // Gemini brings its own, or does not start
		return seats.Problem{}
	}
	output, _ := seats.AskVersion(ctx, seats.Launch{Path: node, Env: a.Env, Dir: a.Dir})
	return nodeProblem(version.Find(output))
}

// nodeProblem returns a problem if this version of Node.js, on Windows, is too old.
func nodeProblem(installed string) seats.Problem {
	if installed == "" || version.Compare(installed, oldestNodeOnWindows) >= 0 {
		return seats.Problem{}
	}
	return seats.Problem{
		Code: seats.ProblemConsole, Holds: true,
		Cause: i18n.Errorf("On Windows, Node.js %s turns a paste into key presses, with which a post could run a command. So its posts wait.", installed),
		Cure:  i18n.Errorf("Install Node.js %s or later, and restart the seat.", oldestNodeOnWindows),
	}
}

// escape puts a backslash before each @ that has none. Gemini inlines the file
// that comes nearest to what follows an @, even in the middle of a word.
func escape(text string) string {
	return strings.NewReplacer(`\@`, `\@`, "@", `\@`).Replace(text)
}

// usersKeybindings returns the user's key bindings, and whether they change what a
// key does in the input box. Gemini ignores a file that it cannot read, as we do.
func (a *adapter) usersKeybindings() (bindings json.RawMessage, rebound bool) {
	type binding struct{ Command string }
	var parsed []binding
	bindings, err := readJSONC(filepath.Join(a.userHome(), folder, keybindingsFile))
	if err != nil || json.Unmarshal(bindings, &parsed) != nil {
		return nil, false
	}
	return bindings, slices.ContainsFunc(parsed, func(b binding) bool {
		return strings.HasPrefix(strings.TrimPrefix(b.Command, "-"), "input.")
	})
}

// writeKeybindings gives the seat's home the user's key bindings, and ours if needed.
func (a *adapter) writeKeybindings() error {
	path := filepath.Join(a.Keep, folder, keybindingsFile)
	// It may be a link to the user's file, which must not be written through.
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	bindings, rebound := a.usersKeybindings()
	if bindings == nil {
		return nil
	}
	if rebound {
		bindings = overlay(bindings, json.RawMessage(ourKeybindings))
	}
	return disk.WriteFile(path, bindings)
}
