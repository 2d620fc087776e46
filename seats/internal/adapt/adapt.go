// Package adapt holds the helpers that several CLI adapters share.
package adapt

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/vterm"
)

// startWait is how long a CLI that has gone quiet still counts as starting.
const startWait = 30 * time.Second

// Starting returns the view of a CLI that is not ready yet.
func Starting(sight seats.Sight) seats.View {
	if sight.Quiet >= startWait {
		return seats.View{State: seats.Unknown}
	}
	return seats.View{State: seats.Starting, Again: startWait - sight.Quiet}
}

// Change runs f with mu held, and then has the seat look at its CLI again.
func Change(link seats.Link, mu sync.Locker, f func()) {
	defer link.Changed()
	mu.Lock()
	defer mu.Unlock()
	f()
}

// Context returns the reply to a hook that shows the model a text, unless that is empty.
func Context(event hooks.Event, text string) hooks.Reply {
	if text == "" {
		return hooks.Reply{}
	}
	return hooks.Reply{Output: &hooks.Output{Event: event.Name, Context: text}}
}

// Signal makes a signal of a flag, a number or a word.
func Signal(name string, value any) seats.Signal {
	return seats.Signal{Name: name, Value: fmt.Sprint(value)}
}

// JSON encodes a value that always can be, such as a string or what has just been decoded.
func JSON(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// Absolute resolves a path from the account's options against the working folder.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Rows returns the text of a screen from the row first up to the row end.
func Rows(screen vterm.Screen, first, end int) string {
	var rows []string
	for y := first; y < end; y++ {
		rows = append(rows, screen.Row(y))
	}
	return strings.Join(rows, "\n")
}

// DrawnCaret finds the first inverse cell in those rows, which is how a CLI draws its own caret.
func DrawnCaret(screen vterm.Screen, first, end int) (caret uv.Position, found bool) {
	for y := first; y < end; y++ {
		for x, cell := range screen.Lines[y].Cells() {
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				return uv.Pos(x, y), true
			}
		}
	}
	return caret, false
}

// WithoutSpace removes all white space, so that text matches however it is wrapped.
func WithoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// StartsWithSpinner reports whether text starts with a frame of a braille spinner.
func StartsWithSpinner(text string) bool {
	for _, r := range strings.TrimSpace(text) {
		return r > '\u2800' && r <= '\u28ff'
	}
	return false
}

// PastesAsKeys reports whether a paste may reach a CLI as plain keys. Windows 10's
// console strips the brackets. On any Windows, so does Node.js before 22.17, and
// a program that reads the console's key events never sees them.
func PastesAsKeys(env []string) bool {
	return runtime.GOOS == "windows" || vterm.ConsoleFor(env).StripsPasteMarks()
}

// ExpandTabs makes text safe to type as keys, where a tab would complete or submit.
func ExpandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// Glob returns the paths under root that match a well-formed pattern. Unlike
// filepath.Glob, it takes no character of root for a wildcard.
func Glob(root, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(root), pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(root, name)
	}
	return paths
}

// FindTranscript returns a file that matches pattern under root, was written after
// since, and has a line with mark in it. It returns "" if there is none. This finds
// a seat's conversation when no hook has named it.
func FindTranscript(ctx context.Context, root, pattern string, since time.Time, mark string) (string, error) {
	for _, path := range Glob(root, pattern) {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
			continue
		}
		found, err := seats.FindLine(ctx, path, mark, nil)
		if err != nil {
			return "", err
		}
		if found {
			return path, nil
		}
	}
	return "", nil
}
