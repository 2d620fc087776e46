// Package people keeps what is each person's own and is shared by all of their
// terminals: their layout and read marks, their drafts, and their current topic.
// It checks no rights.
package people

import (
	"errors"
	"sync"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/wake"
	"pullcept/room"
)

// formatVersion is the version of each of a person's files.
const formatVersion = 1

// Store holds the people of one home folder. Fill in Home and Rooms.
type Store struct {
	Home  config.Home
	Rooms *room.Store

	watchers wake.Set
	mu       sync.Mutex
	people   map[string]*Person
}

// Person is one account's state. Each part has its own file and lock.
type Person struct {
	Screen Screen
	Drafts Drafts
	Topic  CurrentTopic
}

// Person returns the state of an account. Its files are read on first use.
func (s *Store) Person(account string) *Person {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.people == nil {
		s.people = map[string]*Person{}
	}
	if s.people[account] == nil {
		s.people[account] = &Person{
			Screen: Screen{store: s, path: s.Home.Person(account)},
			Drafts: Drafts{store: s, account: account, saves: map[string]draftSave{}},
			Topic:  CurrentTopic{path: s.Home.Path("people", account+".topic.json")},
		}
	}
	return s.people[account]
}

// Watch sends on changed, without blocking, when a read mark moves or a draft is saved.
func (s *Store) Watch(changed chan<- struct{}) (stop func()) { return s.watchers.Watch(changed) }

// CurrentTopic is the topic that a person last created or opened.
type CurrentTopic struct {
	path string

	mu    sync.Mutex
	file  *topicFile // nil until it is read
	newer bool       // the file is a newer pullcept's, and stays as it is
}

type topicFile struct {
	Version int    `json:"version"`
	Topic   string `json:"topic"`
}

// lockAndLoad takes mu, and the first time reads the file. If that fails, all that is lost
// is which topic opens first.
func (c *CurrentTopic) lockAndLoad() {
	c.mu.Lock()
	if c.file == nil {
		c.file = &topicFile{}
		c.newer = errors.Is(disk.ReadJSON(c.path, formatVersion, c.file), disk.ErrNewer)
	}
}

// ID returns the topic's id, or nothing.
func (c *CurrentTopic) ID() string {
	c.lockAndLoad()
	defer c.mu.Unlock()
	return c.file.Topic
}

// Set changes the topic.
func (c *CurrentTopic) Set(id string) error {
	c.lockAndLoad()
	defer c.mu.Unlock()
	was := c.file.Topic
	c.file = &topicFile{formatVersion, id}
	if id == was || c.newer {
		return nil
	}
	return disk.WriteJSON(c.path, c.file)
}
