package disk

import (
	"path/filepath"
	"strings"
)

// Relative returns a path from dir if it lies within dir, and else as it is. The path
// may start with dir or with where its links lead, since CLIs report either.
func Relative(dir, path string) string {
	realDir, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, realDir} {
		if rest, ok := strings.CutPrefix(path, base+string(filepath.Separator)); ok && base != "" && filepath.IsLocal(rest) {
			return rest
		}
	}
	return path
}
