package people

import (
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"sync"
	"time"

	"pullcept/internal/disk"
	"pullcept/room"
)

// saveDelay gathers the changes of a busy topic or a held key into one write.
const saveDelay = 2 * time.Second

// Preferences are how a person left their screen.
type Preferences struct {
	// These four are the fields of the screen's pane.Tiling.
	Layout  string `json:"layout,omitempty"`
	Share   int    `json:"share,omitempty"`
	Columns []int  `json:"columns,omitempty"`
	Rows    []int  `json:"rows,omitempty"`

	TopicsFolded bool `json:"topics_folded,omitempty"`
	PeopleFolded bool `json:"people_folded,omitempty"`
	PanesHidden  bool `json:"panes_hidden,omitempty"`
	Zoomed       bool `json:"zoomed,omitempty"`
	// Light is what their last terminal said of its background, and so the guess
	// for the frame that is drawn before the next one answers.
	Light bool `json:"light,omitempty"`

	// Pane is the account whose pane was used last, and InPane says that it had the keyboard.
	Pane   string `json:"pane,omitempty"`
	InPane bool   `json:"in_pane,omitempty"`
}

// screenFile is people/<account>.json.
type screenFile struct {
	Version int         `json:"version"`
	Screen  Preferences `json:"screen"`
	// Since is when the person first attached. Nothing older counts as unread.
	Since time.Time           `json:"since"`
	Read  map[string]room.Pos `json:"read,omitempty"` // by topic
}

// Screen is a person's preferences and read marks.
type Screen struct {
	store  *Store
	path   string
	saving sync.Mutex // orders the writes; taken before mu

	mu    sync.Mutex
	file  screenFile
	newer bool        // the file is a newer pullcept's, and stays as it is
	due   *time.Timer // set while there are changes to save
}

// lockAndLoad takes mu, and the first time reads the file. One that cannot be read counts
// as none, since it holds nothing that a person wrote.
func (s *Screen) lockAndLoad() {
	s.mu.Lock()
	if s.file.Read != nil {
		return
	}
	s.file = screenFile{Since: time.Now()}
	s.newer = errors.Is(disk.ReadJSON(s.path, formatVersion, &s.file), disk.ErrNewer)
	if s.file.Read == nil {
		s.file.Read = map[string]room.Pos{}
	}
}

func (s *Screen) saveSoon() {
	if s.due == nil && !s.newer {
		s.due = time.AfterFunc(saveDelay, s.Save)
	}
}

// Preferences returns how the person left their screen.
func (s *Screen) Preferences() Preferences {
	s.lockAndLoad()
	defer s.mu.Unlock()
	return s.file.Screen
}

// SetPreferences remembers the screen for the person's next terminal.
func (s *Screen) SetPreferences(preferences Preferences) {
	s.lockAndLoad()
	defer s.mu.Unlock()
	if !reflect.DeepEqual(s.file.Screen, preferences) {
		s.file.Screen = preferences
		s.saveSoon()
	}
}

// ReadMark returns how far the person has read a topic, at any of their terminals.
func (s *Screen) ReadMark(topic room.Info) room.Pos {
	s.lockAndLoad()
	defer s.mu.Unlock()
	pos, known := s.file.Read[topic.ID]
	if !known && topic.LastPost.Before(s.file.Since) {
		return topic.End
	}
	return min(pos, topic.End)
}

// MarkRead moves the read mark in a topic forward.
func (s *Screen) MarkRead(topicID string, pos room.Pos) {
	s.lockAndLoad()
	defer s.mu.Unlock()
	if pos > s.file.Read[topicID] {
		s.file.Read[topicID] = pos
		s.saveSoon()
		s.store.watchers.Notify()
	}
}

// Save writes what is not yet saved.
func (s *Screen) Save() {
	s.saving.Lock()
	defer s.saving.Unlock()

	s.mu.Lock()
	file, due := s.file, s.due
	file.Version, file.Read, s.due = formatVersion, maps.Clone(file.Read), nil
	s.mu.Unlock()
	if due == nil {
		return
	}
	due.Stop()

	maps.DeleteFunc(file.Read, func(id string, _ room.Pos) bool {
		_, err := s.store.Rooms.Topic(id)
		return errors.Is(err, room.ErrNoTopic)
	})
	if err := disk.WriteJSON(s.path, file); err != nil {
		slog.Warn("cannot save a person's layout and read marks", "error", err)
	}
}
