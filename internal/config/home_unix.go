//go:build !windows

package config

import "os"

const onWindows = false

func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, info.Mode()&^0o077)
}

// Private reports whether the home folder is closed to other users.
func (h Home) Private() (bool, error) {
	info, err := os.Stat(string(h))
	return err == nil && info.Mode().Perm()&0o077 == 0, err
}
