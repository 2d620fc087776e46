// Package config keeps what a person sets up in the home folder: settings,
// accounts and their secrets, local MCP servers, characters and avatars.
//
// The files may be edited by hand at any time. A Store follows them, and keeps
// the last good contents in force while one of them holds a mistake.
package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// Home is the absolute path of the folder that holds all of one host's files.
type Home string

// FindHome returns PULLCEPT_HOME, or else the system's own place for a
// program's data. It creates nothing.
func FindHome(getenv func(string) string) (Home, error) {
	dir := getenv("PULLCEPT_HOME")
	if dir == "" {
		base := xdg.DataHome
		if roaming := getenv("APPDATA"); onWindows && roaming != "" {
			base = roaming
		}
		dir = filepath.Join(base, "pullcept")
	}
	abs, err := filepath.Abs(dir)
	return Home(abs), err
}

// Ensure creates the folder if need be, and closes it to other users.
func (h Home) Ensure() error {
	err := os.MkdirAll(string(h), 0o700)
	if err == nil {
		err = makePrivate(string(h))
	}
	if err != nil {
		return i18n.Errorf("cannot use %s as the home folder: %w; set PULLCEPT_HOME to a folder of your own", string(h), err)
	}
	return nil
}

// Path joins elem to the home folder.
func (h Home) Path(elem ...string) string {
	return filepath.Join(append([]string{string(h)}, elem...)...)
}

// Settings is the path of the settings file.
func (h Home) Settings() string { return h.Path("config.toml") }

// Accounts is the path of the accounts file.
func (h Home) Accounts() string { return h.Path("accounts.toml") }

// Servers is the path of the list of local MCP servers.
func (h Home) Servers() string { return h.Path("mcp-servers.json") }

// KeyFile is where the key for secrets lies on a machine with no keyring.
func (h Home) KeyFile() string { return h.Path("secrets.key") }

// HostLock is the file that the running host keeps locked.
func (h Home) HostLock() string { return h.Path("host.lock") }

// HostInfo is the file that tells clients where the host listens.
func (h Home) HostInfo() string { return h.Path("host.json") }

// HostLog is the host's diagnostic log.
func (h Home) HostLog() string { return h.Path("host.log") }

// SSH is the folder of ssh keys.
func (h Home) SSH() string { return h.Path("ssh") }

// Access is the file of invited keys and issued tokens.
func (h Home) Access() string { return h.Path("access.toml") }

// Topics is the folder of all topics.
func (h Home) Topics() string { return h.Path("topics") }

// Run is the folder of files that last as long as one launch of a seat.
func (h Home) Run() string { return h.Path("run") }

// Worktrees is the folder of the seats' git worktrees.
func (h Home) Worktrees() string { return h.Path("worktrees") }

// Person is the file of one person's preferences.
func (h Home) Person(accountID string) string { return h.Path("people", accountID+".json") }

// ShortenHome writes the user's own folder as ~, in a path that is shown to them.
func ShortenHome(path string) string {
	home, _ := os.UserHomeDir() // without one, no path is within it
	if rest := disk.Relative(home, path); rest != path {
		return filepath.Join("~", rest)
	}
	return path
}

// ExpandHome replaces a leading ~ by the user's own folder, as a shell would. It
// also takes the ～／ of an input method.
func ExpandHome(path string) string {
	typed := filepath.ToSlash(path)
	if rest := strings.TrimLeft(typed, "～〜"); len(typed)-len(rest) == len("～") {
		typed = "~" + strings.ReplaceAll(rest, "／", "/")
	}
	if rest, ok := strings.CutPrefix(typed+"/", "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
