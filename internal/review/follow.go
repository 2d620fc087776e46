package review

import (
	"context"
	"slices"
	"time"

	"pullcept/internal/git"
	"pullcept/internal/wake"
)

const (
	// firstLines is enough of a diff to fill a screen.
	firstLines = 100
	// The most of a whole diff that is kept. Later files are only counted.
	maxLines = 500_000
	maxBytes = 64 << 20
	// minRest is the least time between two readings while a seat keeps writing.
	minRest = 200 * time.Millisecond
)

// Changes is a diff, or its start.
type Changes struct {
	Files   []*File
	Partial bool // more files are being read
	LeftOut int  // see Checkout.Diff
	Err     error
}

// Totals returns the lines added and removed in all files.
func (c Changes) Totals() (added, removed int) {
	for _, f := range c.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return added, removed
}

// Read returns the whole diff. If progress is not nil, it gets the start of a long one
// as soon as that fills a screen, and again each time that it has grown tenfold.
func (c Checkout) Read(ctx context.Context, scope Scope, progress func(Changes)) (changes Changes) {
	lines, size, due := 0, 0, firstLines
	changes.LeftOut, changes.Err = c.Diff(ctx, scope, func(patch []byte) error {
		f, err := Parse(patch)
		if err != nil {
			return err
		}
		if len(f.Lines) > 0 && (lines+len(f.Lines) > maxLines || size+len(patch) > maxBytes) {
			f.Lines, f.TooLong = nil, true
		}
		if !f.TooLong {
			lines, size = lines+len(f.Lines), size+len(patch)
		}
		changes.Files = append(changes.Files, f)
		if progress != nil && lines >= due {
			progress(Changes{Files: slices.Clone(changes.Files), Partial: true})
			due = 10 * lines
		}
		return nil
	})
	return changes
}

// Follow shows the diff, and again after each change of the files, until ctx ends.
// A signal on changed also prompts a reading, for folders that cannot be watched.
func (c Checkout) Follow(ctx context.Context, scope Scope, changed chan struct{}, show func(Changes)) {
	watching := c.Far != nil                 // a far seat's files cannot be watched, so only changed prompts a reading
	for progress := show; ; progress = nil { // only the first reading is shown while it grows
		start := time.Now()
		changes := c.Read(ctx, scope, progress)
		if ctx.Err() != nil {
			return
		}
		show(changes)
		if !wake.Sleep(ctx, max(minRest, 3*time.Since(start))) {
			return
		}
		if !watching { // only now, since walking the folders would delay the first screen
			_, err := git.WatchCheckout(ctx, c.Dir, changed) // ends with ctx
			watching = err == nil
			if watching {
				wake.Send(changed) // for what was written meanwhile
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}
