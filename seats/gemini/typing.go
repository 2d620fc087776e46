package gemini

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/internal/disk"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

const (
	// settle keeps Enter from being read as a line of the paste before it.
	settle = 250 * time.Millisecond
	// maxTypedAsKeys bounds an input that arrives key by key. Gemini lays its whole
	// box out again for each.
	maxTypedAsKeys = 16 << 10

	keybindingsFile = "keybindings.json"
	// ourKeybindings are added for a user who has changed the input keys. Terminals
	// keep F11 for themselves, so nobody binds it. Ctrl+J is a newline typed as a key.
	ourKeybindings = `[{"command": "input.submit", "key": "f11"}, {"command": "input.newline", "key": "ctrl+j"}]`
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
	if adapt.PastesAsKeys(a.Env) {
		typing.Escape = func(text string, _ vterm.Screen) string { return adapt.ExpandTabs(escape(text)) }
		typing.Paste = func(text string, screen vterm.Screen) string {
			if inVimNormalMode(screen) { // where keys would be commands
				return "i" + seats.Bracketed(text)
			}
			return seats.Bracketed(text)
		}
		typing.Limit = func(vterm.Screen) int { return maxTypedAsKeys }
	}
	return typing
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
