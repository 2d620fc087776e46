package collision

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"pullcept/internal/git"
	"pullcept/internal/project"
)

// maxWaiting bounds the edits that have yet to be looked at. One more goes unnoticed.
const maxWaiting = 4096

// Edits finds the files that two seats edit in one folder.
type Edits struct {
	list     func() []Seat
	reported chan edit
	// last holds each seat's last edit of each file. Only Run's goroutine uses it.
	last map[editor]map[string]time.Time
}

type editor struct{ topic, account string }

func (s Seat) editor() editor { return editor{s.Topic.ID(), s.Account} }

type edit struct {
	by   Seat
	path string
	at   time.Time
}

// NewEdits returns Edits for the seats that list returns. Run has to be called.
func NewEdits(list func() []Seat) *Edits {
	return &Edits{list, make(chan edit, maxWaiting), map[editor]map[string]time.Time{}}
}

// Report notes that a seat has just edited the file at an absolute path. It never blocks.
func (e *Edits) Report(by Seat, path string) {
	select {
	case e.reported <- edit{by, path, time.Now()}:
	default:
	}
}

// Run looks at the reports until ctx ends.
func (e *Edits) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-e.reported:
			e.look(ctx, next)
		}
	}
}

func (e *Edits) look(ctx context.Context, next edit) {
	seats, path := e.list(), project.RealPath(next.path)
	maps.DeleteFunc(e.last, func(who editor, _ map[string]time.Time) bool {
		return !slices.ContainsFunc(seats, func(s Seat) bool { return s.editor() == who })
	})
	who := next.by.editor()
	if e.last[who] == nil {
		e.last[who] = map[string]time.Time{}
	}
	e.last[who][path] = next.at
	for _, other := range seats {
		edited, ok := e.last[other.editor()][path]
		if !ok || other.is(next.by) {
			continue
		}
		commit, committed := lastCommit(ctx, path)
		isCommitted := committed >= edited.Unix()
		if name := nameInFolder(path, next.by, other); name != "" && !isCommitted {
			tell(next.by, other, notice{Files: []string{name}, InFolder: true, After: commit})
		}
	}
}

// lastCommit returns the last commit that changed a file, and its time in seconds.
// Outside git there is none.
func lastCommit(ctx context.Context, path string) (id string, seconds int64) {
	out, _ := git.Look(ctx, filepath.Dir(path), "log", "--max-count=1", "--format=%H %ct", "--", ":(literal)"+filepath.Base(path))
	_, _ = fmt.Sscan(out, &id, &seconds)
	return id, seconds
}

// nameInFolder returns a path as seen from either seat's folder, or "" if it is in neither.
func nameInFolder(path string, a, b Seat) string {
	a, b = inOrder(a, b)
	for _, dir := range []string{a.Dir, b.Dir} {
		if name, err := filepath.Rel(project.RealPath(dir), path); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return ""
}
