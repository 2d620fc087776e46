package disk

import "os"

// Exists reports whether anything is at path. A link counts, even one that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
