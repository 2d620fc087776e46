package room

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pullcept/internal/disk"
)

// Import appends posts as they are, with one sync: no floor, no mentions, and none
// of a draft's limits. It returns how many were new, so it can be run again. Call it
// with some thousands at a time.
//
// A post is skipped if the log has one with its id, speaker, time and text. One that
// shares only its id with another gets "~2" added to it. Of each attachment only the
// name is kept: bring the file with ImportAttachment.
func (t *Topic) Import(posts []Post) (added int, err error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	var fresh []Post
	byID := make(map[string]*Post, len(posts))
	for _, p := range posts {
		if p.ID == "" {
			return 0, errors.New("a post to import has no message_id")
		}
		known, err := t.makeIDUnique(&p, byID)
		if err != nil {
			return 0, err
		}
		if !known {
			fresh, byID[p.ID] = append(fresh, p), &p
		}
	}
	if err := t.writeAll(fresh); err != nil {
		return 0, err
	}
	return len(fresh), nil
}

// makeIDUnique gives p an id that no other post has, or reports that p is there already.
func (t *Topic) makeIDUnique(p *Post, unwritten map[string]*Post) (known bool, err error) {
	for id, n := p.ID, 2; ; n++ {
		old := unwritten[p.ID]
		if old == nil {
			logged, err := t.Locate(p.ID)
			if errors.Is(err, ErrNoPost) {
				return false, nil
			}
			if err != nil {
				return false, err
			}
			old = &logged
		}
		// A time is left out of the comparison if an earlier import could not read it.
		sameTime := old.TS == p.TS || old.Time().IsZero() && !p.Time().IsZero()
		if old.Speaker == p.Speaker && sameTime && old.Content == p.Content {
			return true, nil
		}
		p.ID = fmt.Sprintf("%s~%d", id, n)
	}
}

// ImportAttachment copies a file under the topic unless it is there already, and
// returns the copy's path. It keeps its name, or is numbered if another file has that.
func (t *Topic) ImportAttachment(path string) (saved string, added bool, err error) {
	name := safeName(filepath.Base(path))
	saved = filepath.Join(t.AttachmentsDir(), name)
	for n := 2; ; n++ {
		there, err := disk.Digest(saved)
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		ours, readErr := disk.Digest(path)
		if err := errors.Join(err, readErr); err != nil || there == ours {
			return saved, false, err
		}
		saved = filepath.Join(t.AttachmentsDir(), fitName(name, fmt.Sprintf(" (%d)", n)))
	}
	partial, err := t.attach(path, func(string) (*os.File, error) { return os.CreateTemp(t.AttachmentsDir(), disk.TempPrefix) })
	if err != nil {
		return "", false, err
	}
	if err := disk.Rename(partial, saved); err != nil {
		_ = os.Remove(partial)
		return "", false, err
	}
	disk.SyncDir(t.AttachmentsDir())
	return saved, true, nil
}
