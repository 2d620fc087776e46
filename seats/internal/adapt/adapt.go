// Package adapt holds the helpers that several CLI adapters share.
package adapt

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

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

// FindTranscript returns a file that matches pattern under root, was written after
// since, and has a line with mark in it. It returns "" if there is none. This finds
// a seat's conversation when no hook has named it.
func FindTranscript(ctx context.Context, root, pattern string, since time.Time, mark string) (string, error) {
	names, err := fs.Glob(os.DirFS(root), pattern)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		path := filepath.Join(root, name)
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
