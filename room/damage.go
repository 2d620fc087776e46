package room

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// maxKeptAside bounds the copies made of one log's unreadable lines. The lines
// themselves are never removed, so nothing is lost beyond it.
const maxKeptAside = 100

var (
	errSkipped   = errors.New("a log has unreadable lines, which are skipped and left in place")
	errKeptAside = errors.New("unreadable lines or files were kept aside; look them over, then delete this folder")
)

// recordDamage copies aside a line that is no post. The line stays where it is, since
// taking it out would move every position after it.
func (t *Topic) recordDamage(start Pos, line []byte) {
	if blank(line) {
		return
	}
	t.mu.Lock()
	fresh := !t.damaged[start] && len(t.damaged) < maxKeptAside
	if fresh {
		t.damaged[start] = true
	}
	t.mu.Unlock()
	if fresh {
		_ = t.log.keepAside(start, line) // Problems reports it even with no copy
		t.changed()
	}
}

// Problems returns what the store could not read: topics that it refused, and lines
// or files that it kept aside. Those are reported until their copies are deleted.
func (s *Store) Problems() []error {
	s.mu.Lock()
	var problems []error
	for _, err := range s.refused {
		problems = append(problems, err)
	}
	s.mu.Unlock()
	if err := keptAside(s.dir); err != nil {
		problems = append(problems, err)
	}
	for _, t := range s.all() {
		if err := t.Problem(); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// Problem says what of this topic could not be read and where it is kept, or is nil.
func (t *Topic) Problem() error {
	if err := keptAside(t.dir); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	found := len(t.damaged)
	if t.loaded.Load() && t.log.tornInLog.Load() {
		found++
	}
	if found == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s (%d)", errSkipped, filepath.Join(t.dir, logName), found)
}

func keptAside(dir string) error {
	dir = filepath.Join(dir, damagedName)
	kept, _ := os.ReadDir(dir)
	if len(kept) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s (%d)", errKeptAside, dir, len(kept))
}
