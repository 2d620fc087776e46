package gemini

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	homeVariable = "GEMINI_CLI_HOME"
	folder       = ".gemini"
	settingsFile = "settings.json"
	// sharedSuffix names an empty file beside each login that came from the user's home.
	sharedSuffix = ".shared"
)

// loginFiles hold the user's sign-in. When Gemini renews a token it replaces our
// link with a file, which would outlive the user's sign-out.
var loginFiles = []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json"}

// userHome returns the folder in which Gemini would look for its own.
func (a *adapter) userHome() string {
	return cmp.Or(vterm.Getenv(a.Env, homeVariable), seats.UserHome(a.Env))
}

// expandHome spells out the user's home in paths that start with ~ or %USERPROFILE%,
// which Gemini would take for the seat's home.
func (a *adapter) expandHome(paths []string) []string {
	expanded := slices.Clone(paths)
	for i, path := range paths {
		path = strings.TrimSpace(path)
		first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		if first == "~" || strings.EqualFold(first, "%USERPROFILE%") {
			expanded[i] = a.userHome() + path[len(first):]
		}
	}
	return expanded
}

// mirror fills seatHome with links to all that Gemini reads in userHome, except the
// files that we write ourselves. So logins, memory and chats are shared with it.
func mirror(userHome, seatHome string) error {
	if err := errors.Join(os.MkdirAll(filepath.Join(seatHome, folder), 0o700), dropSharedLogins(seatHome)); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(userHome, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names := []string{".env", ".agents"}
	for _, e := range entries {
		name := filepath.Join(folder, e.Name())
		if e.Name() != settingsFile && e.Name() != keybindingsFile {
			names = append(names, name)
		}
		if slices.Contains(loginFiles, e.Name()) {
			if err := os.WriteFile(filepath.Join(seatHome, name+sharedSuffix), nil, 0o600); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if err := relink(filepath.Join(userHome, name), filepath.Join(seatHome, name)); err != nil {
			return err
		}
	}
	return nil
}

// dropSharedLogins removes the logins that came from the user's home, renewed or not.
// One that was made in the seat, by a user who had none, stays.
func dropSharedLogins(seatHome string) error {
	for _, name := range loginFiles {
		path := filepath.Join(seatHome, folder, name)
		if _, err := os.Lstat(path + sharedSuffix); err != nil {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		if err := os.Remove(path + sharedSuffix); err != nil {
			return err
		}
	}
	return nil
}

// relink makes path a link to target. What Gemini has put at path instead stays,
// if it is a folder or a file newer than the user's.
func relink(target, path string) error {
	users, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if ours, err := os.Lstat(path); err == nil {
		newerFile := ours.Mode().IsRegular() && ours.ModTime().After(users.ModTime())
		if ours.IsDir() || newerFile {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	err = link(target, path, users.IsDir())
	if err != nil && users.Mode().IsRegular() { // as when Windows cannot link across volumes
		return copyFile(target, path, users)
	}
	return err
}

// copyFile keeps the time of the original, so that the next launch copies it again
// unless Gemini has changed the copy.
func copyFile(from, to string, info fs.FileInfo) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
