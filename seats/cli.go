package seats

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"pullcept/vterm"
)

// UserHome returns the home folder that a CLI sees in an environment.
func UserHome(env []string) string {
	if runtime.GOOS == "windows" {
		return vterm.Getenv(env, "USERPROFILE")
	}
	return vterm.Getenv(env, "HOME")
}

var plainPath = regexp.MustCompile(`^[A-Za-z0-9_./:-]+$`)

// HookCommand returns a command that relays a report, for whatever shell a CLI
// runs its hooks in. Those of Windows agree on no way to quote a program, so
// there one whose path needs quotes is found on the seat's PATH.
func (l Launch) HookCommand() string {
	if runtime.GOOS != "windows" {
		return "'" + strings.ReplaceAll(l.Self, "'", `'\''`) + "' hook"
	}
	if path := filepath.ToSlash(l.Self); plainPath.MatchString(path) {
		return path + " hook"
	}
	return "pullcept hook"
}

// IsRule reports whether a row is a line across the whole screen, as CLIs draw
// above and below their input box.
func IsRule(screen vterm.Screen, y int) bool {
	return screen.Cell(0, y).Content == "─" && screen.Cell(screen.Cols-1, y).Content == "─"
}

// Tail follows a transcript as its CLI adds to it.
type Tail struct {
	Path   string
	offset int64
}

// Read hands take each whole line that has been added since the last time.
func (t *Tail) Read(take func(line []byte)) error {
	file, err := os.Open(t.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		t.offset += int64(len(line))
		take(line)
	}
}
