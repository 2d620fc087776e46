package room

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"pullcept/internal/disk"
	"pullcept/internal/textmatch"
	"pullcept/internal/wake"
)

// MaxTitle is the most characters in a topic's title.
const MaxTitle = 256

var (
	errListTopics = errors.New("`pullcept topic list --all` shows them")
	errAmbiguous  = errors.New("more than one topic fits; give one of these ids")
	errNotChanged = errors.New("the topics' folder cannot be changed; free some disk space or make it writable")
)

// Store is the folder of all topics.
type Store struct {
	dir      string
	watchers wake.Set
	files    filePool

	// changing is held to create or delete a topic or to write the index. It is taken
	// before any other lock.
	changing sync.Mutex

	mu      sync.Mutex
	topics  map[string]*Topic
	refused map[string]error // by id, the topics that cannot be opened
	closed  bool
}

// Open reads the topics in dir, which it makes if need be. It reads a log only
// where the index is lost or stale.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{dir: dir, topics: map[string]*Topic{}, refused: map[string]error{}}
	if err := s.scan(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close waits for the posts being written and closes every topic.
func (s *Store) Close() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	if again {
		return nil
	}
	var errs []error
	for _, t := range s.all() {
		errs = append(errs, t.close())
	}
	s.saveIndex()
	return errors.Join(errs...)
}

// Watch sends on wake, without blocking, when a topic is made or deleted, and
// whenever the Watch of any topic would.
func (s *Store) Watch(wake chan<- struct{}) (stop func()) { return s.watchers.Watch(wake) }

func (s *Store) all() []*Topic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.topics))
}

// Topics describes every topic, archived ones too, newest first. It does no I/O.
func (s *Store) Topics() []Info {
	var infos []Info
	for _, t := range s.all() {
		infos = append(infos, t.Info())
	}
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return infos
}

// Topic returns the topic with exactly this id, always as the same value.
func (s *Store) Topic(id string) (*Topic, error) {
	t, err := s.lookUp(id)
	if err == nil {
		err = t.load()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (s *Store) lookUp(id string) (*Topic, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.topics[id]; t != nil {
		return t, nil
	}
	return nil, cmp.Or(s.refused[id], fmt.Errorf("%w: %q; %w", ErrNoTopic, id, errListTopics))
}

// Find returns the topic that ref names: by its id, else its title, else its title
// in another letter case or width, else the start of its id.
func (s *Store) Find(ref string) (*Topic, error) {
	ref = strings.TrimSpace(ref)
	infos, title := s.Topics(), OneLine(ref)
	for _, fits := range []func(Info) bool{
		func(i Info) bool { return i.ID == ref },
		func(i Info) bool { return i.Title == title },
		func(i Info) bool { return textmatch.Fold(i.Title) == textmatch.Fold(title) },
		func(i Info) bool { return strings.HasPrefix(strings.ToLower(i.ID), strings.ToLower(ref)) },
	} {
		var ids []string
		for _, info := range infos {
			if ref != "" && fits(info) {
				ids = append(ids, info.ID)
			}
		}
		if len(ids) == 1 {
			return s.Topic(ids[0])
		}
		if len(ids) > 1 {
			return nil, fmt.Errorf("%q: %w: %s", ref, errAmbiguous, strings.Join(ids, ", "))
		}
	}
	return s.Topic(ref)
}

// Create makes a topic. With no title it takes one from its first post.
func (s *Store) Create(title string) (*Topic, error) {
	return s.Ensure(uuid.NewString(), title, time.Now())
}

// Ensure returns the topic with an id, and first makes it if there is none. The id
// must be a name that a folder can have on every system. A zero created is taken
// from the first post.
func (s *Store) Ensure(id, title string, created time.Time) (*Topic, error) {
	if !validTopicID(id) {
		return nil, fmt.Errorf("%q cannot be a topic's id; use a UUID", id)
	}
	title, err := cleanTitle(title)
	if err != nil {
		return nil, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	if t, err := s.Topic(id); !errors.Is(err, ErrNoTopic) {
		return t, err
	}
	if s.closed {
		return nil, ErrClosed
	}
	t := s.newTopic(Info{ID: id, Title: title, Created: created.UTC()})
	// Mkdir fails on a folder whose name differs only in case, where those are one.
	if err := os.Mkdir(t.dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w: %w", errNotChanged, err)
	}
	err = t.saveMeta(t.info)
	if err == nil {
		err = t.load()
	}
	if err != nil {
		_ = os.RemoveAll(t.dir)
		return nil, fmt.Errorf("%w: %w", errNotChanged, err)
	}
	disk.SyncDir(s.dir)
	s.mu.Lock()
	s.topics[id] = t
	s.mu.Unlock()
	s.saveIndex()
	t.changed()
	return t, nil
}

func validTopicID(id string) bool {
	return id == safeName(id) && id[0] != '.' && id != damagedName && id != indexName
}

func cleanTitle(title string) (string, error) {
	title = OneLine(title)
	if utf8.RuneCountInString(title) > MaxTitle {
		return "", errors.New("the title is over the limit of 256 characters; use a shorter one")
	}
	return title, nil
}

func (s *Store) newTopic(info Info) *Topic {
	return &Topic{id: info.ID, dir: filepath.Join(s.dir, info.ID), store: s, info: info, done: make(chan struct{}), damaged: map[Pos]bool{}}
}

// Rename gives a topic a title.
func (s *Store) Rename(id, title string) error {
	title, err := cleanTitle(title)
	if err != nil {
		return err
	}
	if title == "" {
		return errors.New("the title is empty; give the topic a name")
	}
	return s.updateInfo(id, func(i *Info) { i.Title = title })
}

// Pin pins or unpins a topic.
func (s *Store) Pin(id string, pinned bool) error {
	return s.updateInfo(id, func(i *Info) { i.Pinned = pinned })
}

// SetProject gives a topic a project's folder and base branch.
func (s *Store) SetProject(id, dir, base string) error {
	return s.updateInfo(id, func(i *Info) { i.Dir, i.Base = dir, base })
}

// Archive puts a topic in the archive or takes it out. It stays open for posts.
func (s *Store) Archive(id string, archived bool) error {
	return s.updateInfo(id, func(i *Info) {
		if i.Archived && !archived {
			i.Unarchived = time.Now().UTC()
		}
		i.Archived = archived
	})
}

func (s *Store) updateInfo(id string, change func(*Info)) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	t, err := s.lookUp(id)
	if err != nil {
		return err
	}
	if err := t.updateInfo(change); err != nil {
		return err
	}
	s.saveIndex()
	t.changed()
	return nil
}

// Delete closes a topic and removes its folder with all that is in it. End its
// seats first.
func (s *Store) Delete(id string) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	t, err := s.lookUp(id)
	if err != nil {
		return err
	}
	if s.closed {
		return ErrClosed
	}
	_ = t.close()
	// One rename deletes it, so a crash cannot leave half a topic.
	trash := filepath.Join(s.dir, trashPrefix+uuid.NewString())
	err = disk.Rename(t.dir, trash)
	s.mu.Lock()
	delete(s.topics, id)
	if err != nil {
		s.topics[id] = s.newTopic(t.Info())
	}
	s.mu.Unlock()
	s.saveIndex()
	s.watchers.Notify()
	if err != nil {
		return fmt.Errorf("%w: %w", errNotChanged, err)
	}
	return os.RemoveAll(trash)
}
