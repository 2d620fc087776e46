package gemini

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	homeVariable = "GEMINI_CLI_HOME"
	folder       = ".gemini"
	settingsFile = "settings.json"
)

// userHome returns the folder in which Gemini would look for its own.
func (a *adapter) userHome() string {
	return cmp.Or(vterm.Getenv(a.Env, homeVariable), seats.UserHome(a.Env))
}

// mirror fills the home ours with links to all that Gemini reads in the user's,
// but for the settings. So logins, memory and chats are shared with it.
func mirror(users, ours string) error {
	if err := os.MkdirAll(filepath.Join(ours, folder), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(users, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names := []string{".env", ".agents"}
	for _, e := range entries {
		if e.Name() != settingsFile {
			names = append(names, filepath.Join(folder, e.Name()))
		}
	}
	for _, name := range names {
		if err := relink(filepath.Join(users, name), filepath.Join(ours, name)); err != nil {
			return err
		}
	}
	return nil
}

// relink makes path a link to target. What Gemini has put at path instead stays,
// if it is a folder or a file newer than the user's.
func relink(target, path string) error {
	theirs, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if there, err := os.Lstat(path); err == nil {
		if there.IsDir() || there.Mode().IsRegular() && there.ModTime().After(theirs.ModTime()) {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return link(target, path, theirs.IsDir())
}
