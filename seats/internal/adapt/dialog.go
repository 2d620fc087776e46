package adapt

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// ErrLeftToPane is the cause with which a card is closed while its dialog may still be open.
var ErrLeftToPane = errors.New("left to the pane")

// MayAnswer reports whether a person's keys may have answered a dialog. Arrows and
// the like, which start with CSI, answer nothing.
func MayAnswer(keys []byte) bool {
	return !strings.HasPrefix(string(keys), "\x1b[") || strings.ContainsAny(string(keys), "u~\r")
}

// DiffPatch returns the patch for the unified diff of one file that is yet to be changed.
func DiffPatch(path, diff string) *seats.Patch {
	change := seats.FileChange{Path: path, Hunks: seats.CutHunks(diff)}
	if _, err := os.Lstat(path); os.IsNotExist(err) && filepath.IsAbs(path) {
		change.Kind = seats.CreateFile
	}
	return &seats.Patch{Files: []seats.FileChange{change}}
}

// ConsoleProblem holds a typed seat's posts behind a console that turns a paste into keys.
func ConsoleProblem(env []string) seats.Problem {
	if !vterm.ConsoleFor(env).StripsPasteMarks() {
		return seats.Problem{}
	}
	return seats.Problem{
		Code: seats.ProblemConsole, Holds: true,
		Cause: i18n.Errorf("The console of Windows 10 turns a paste into key presses, with which a post could run a command. So its posts wait."),
		Cure:  i18n.Errorf("Use pullcept from its Windows archive, which has a newer console."),
	}
}
