package actions

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"pullcept/internal/i18n"
	"pullcept/room"
)

// IsFar reports whether the caller is a seat on another machine, whose paths are that one's.
func (s *caller) IsFar() bool { return s.seat != nil && s.seat.IsFar() }

// fetchAttachments gives a far seat's draft copies of the files that it names, so that
// no path of its choosing is opened on this machine. remove deletes the copies.
func (s *caller) fetchAttachments(draft *room.Draft) (remove func(), err error) {
	if !s.IsFar() || len(draft.Attachments) == 0 {
		return func() {}, nil
	}
	dir, err := os.MkdirTemp("", "pullcept-attach-")
	if err != nil {
		return nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	copies := make([]string, len(draft.Attachments))
	for i, path := range draft.Attachments {
		copies[i], err = s.seat.Remote().Fetch(context.Background(), s.dir, path, filepath.Join(dir, strconv.Itoa(i)))
		if err != nil {
			remove()
			return nil, i18n.Errorf("cannot attach %s: %w", path, err)
		}
	}
	draft.Attachments = copies
	return remove, nil
}
