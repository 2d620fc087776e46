package review

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
)

const notesVersion = 1

// Notes are what one person keeps about one seat's work in a topic.
type Notes struct {
	Version  int       `json:"version"`
	Comments []Comment `json:"comments,omitempty"` // not yet sent
	Seen     string    `json:"seen,omitempty"`     // the Snapshot of their last look
}

// Put adds a comment, or replaces the one with its id. One with no text is removed.
func (n *Notes) Put(c Comment) {
	if i := slices.IndexFunc(n.Comments, func(other Comment) bool { return other.ID == c.ID }); i >= 0 {
		n.Comments[i] = c
	} else {
		n.Comments = append(n.Comments, c)
	}
	n.Comments = slices.DeleteFunc(n.Comments, func(c Comment) bool { return c.Text == "" })
}

// Key says whose notes, on whose work. Person and Seat are account ids.
type Key struct {
	Topic        *room.Topic
	Person, Seat string
}

// path is under the topic, so that the notes go when it does.
func (k Key) path() string {
	return filepath.Join(k.Topic.Dir(), "people", k.Person+".review."+k.Seat+".json")
}

// Store keeps everyone's notes. The zero value is ready to use.
type Store struct {
	mu       sync.Mutex // a person may review at two terminals
	watchers wake.Set
}

// Watch sends on changed, without blocking, when any notes change.
func (s *Store) Watch(changed chan<- struct{}) (stop func()) { return s.watchers.Watch(changed) }

// Load returns the notes, which may be empty.
func (s *Store) Load(key Key) (Notes, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return readNotes(key.path())
}

// Change saves what change makes of the notes, unless it fails.
func (s *Store) Change(key Key, change func(*Notes) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key.Topic.Closed() {
		return room.ErrClosed
	}
	notes, err := readNotes(key.path())
	if err != nil {
		return err
	}
	if err := change(&notes); err != nil {
		return err
	}
	defer s.watchers.Notify()
	notes.Version = notesVersion
	return disk.WriteJSON(key.path(), notes)
}

// readNotes sets a damaged file aside, since it may still hold someone's words.
func readNotes(path string) (notes Notes, err error) {
	switch err := disk.ReadJSON(path, notesVersion, &notes); {
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return notes, nil
	case disk.IsDamaged(err):
		aside := path + ".damaged"
		return Notes{}, errors.Join(i18n.Errorf("your comments could not be read, and are kept in the topic's folder as %s", filepath.Base(aside)), os.Rename(path, aside))
	default:
		return Notes{}, err
	}
}
