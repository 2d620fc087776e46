package actions

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"time"

	"pullcept/internal/config"
	"pullcept/room"
)

const (
	personVersion = 1
	// saveDelay gathers the changes of a busy topic or a held key into one write.
	saveDelay = 2 * time.Second
)

// Preferences are how a person left their screen.
type Preferences struct {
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

// personFile is people/<account>.json.
type personFile struct {
	Version int         `json:"version"`
	Screen  Preferences `json:"screen"`
	// Since is when the person first attached. Nothing older counts as unread.
	Since time.Time           `json:"since"`
	Read  map[string]room.Pos `json:"read,omitempty"` // by topic
}

type personState struct {
	personFile
	due *time.Timer // set while there are changes to save
}

// state is called with screens.mu held. A file that cannot be read is as none,
// since it holds nothing that a person wrote.
func (s *Session) state() *personState {
	sc := &s.svc.screens
	if p := sc.people[s.account]; p != nil {
		return p
	}
	p := &personState{personFile: personFile{Since: time.Now()}}
	if data, err := os.ReadFile(s.svc.Home.Person(s.account)); err == nil {
		_ = json.Unmarshal(data, &p.personFile)
	}
	if p.Version > personVersion {
		p.personFile = personFile{Version: p.Version, Since: time.Now()}
	}
	if p.Read == nil {
		p.Read = map[string]room.Pos{}
	}
	if sc.people == nil {
		sc.people = map[string]*personState{}
	}
	sc.people[s.account] = p
	return p
}

func (s *Session) changed(p *personState) {
	if p.due == nil {
		p.due = time.AfterFunc(saveDelay, s.SavePreferences)
	}
}

// Preferences returns how the caller left their screen.
func (s *Session) Preferences() Preferences {
	s.svc.screens.mu.Lock()
	defer s.svc.screens.mu.Unlock()
	return s.state().Screen
}

// SetPreferences remembers the caller's screen for their next terminal.
func (s *Session) SetPreferences(screen Preferences) {
	s.svc.screens.mu.Lock()
	defer s.svc.screens.mu.Unlock()
	if p := s.state(); s.Can(WatchPanes) && !reflect.DeepEqual(p.Screen, screen) {
		p.Screen = screen
		s.changed(p)
	}
}

// ReadMark returns how far the caller has read a topic, at any of their terminals.
func (s *Session) ReadMark(topic room.Info) room.Pos {
	s.svc.screens.mu.Lock()
	defer s.svc.screens.mu.Unlock()
	p := s.state()
	pos, known := p.Read[topic.ID]
	if !known && topic.LastPost.Before(p.Since) {
		return topic.End
	}
	return min(pos, topic.End)
}

// MarkRead moves the caller's mark in a topic forward.
func (s *Session) MarkRead(topicID string, pos room.Pos) {
	s.svc.screens.mu.Lock()
	defer s.svc.screens.mu.Unlock()
	if p := s.state(); s.Can(WatchPanes) && pos > p.Read[topicID] {
		p.Read[topicID] = pos
		s.changed(p)
		s.svc.screens.notify()
	}
}

// SavePreferences writes what is not yet saved of the caller's preferences and
// read marks. A file from a newer pullcept is left as it is.
func (s *Session) SavePreferences() {
	sc := &s.svc.screens
	sc.saving.Lock()
	defer sc.saving.Unlock()

	sc.mu.Lock()
	p := s.state()
	file, due := p.personFile, p.due
	file.Read, p.due = maps.Clone(p.Read), nil
	sc.mu.Unlock()
	if due == nil || file.Version > personVersion {
		return
	}
	due.Stop()

	file.Version = personVersion
	maps.DeleteFunc(file.Read, func(id string, _ room.Pos) bool {
		_, err := s.svc.Rooms.Topic(id)
		return errors.Is(err, room.ErrNoTopic)
	})
	data, err := json.Marshal(file)
	if err == nil {
		err = config.WriteFile(s.svc.Home.Person(s.account), data)
	}
	if err != nil {
		slog.Warn("cannot save a person's layout and read marks", "error", err)
	}
}
