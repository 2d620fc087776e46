package actions

import (
	"cmp"
	"context"
	"slices"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/wake"
	"pullcept/room"
)

// reaches reports whether the caller may know of a topic at all.
func (s *Session) reaches(topicID string) bool { return s.only == "" || s.only == topicID }

var errOtherTopic = i18n.Errorf("%w: this token holds in its own topic only; leave out --topic", ErrDenied)

// Topics describes the topics that the caller may read, archived ones too, newest first.
func (s *Session) Topics() []room.Info {
	if !s.Can(Read) {
		return nil
	}
	return slices.DeleteFunc(s.svc.Rooms.Topics(), func(info room.Info) bool { return !s.reaches(info.ID) })
}

// Topic returns the topic with exactly this id, to be read.
func (s *Session) Topic(id string) (*room.Topic, error) {
	if err := s.Need(Read); err != nil {
		return nil, err
	}
	if !s.reaches(id) {
		return nil, errOtherTopic
	}
	return s.svc.Rooms.Topic(id)
}

// FindTopic returns the topic that ref names by its id, the start of its id or its title.
func (s *Session) FindTopic(ref string) (*room.Topic, error) {
	if err := s.Need(Read); err != nil {
		return nil, err
	}
	topic, err := s.svc.Rooms.Find(ref)
	if s.only != "" && (err != nil || topic.ID() != s.only) {
		return nil, errOtherTopic // the same whether or not it exists
	}
	return topic, err
}

// DefaultTopic returns the topic that is meant when none is named: a seat's own,
// else the one that the caller last created or opened. A guest who has opened
// none gets the owner's. It is nil if there is none.
func (s *Session) DefaultTopic() *room.Topic {
	for _, id := range []string{s.only, s.person().Topic.ID(), s.svc.Owner().person().Topic.ID()} {
		if topic, err := s.Topic(id); err == nil {
			return topic
		}
	}
	return nil
}

// CurrentTopic is DefaultTopic with an error if the topic that a token is confined
// to has been deleted.
func (s *Session) CurrentTopic() (*room.Topic, error) {
	if s.only != "" {
		return s.Topic(s.only)
	}
	return s.DefaultTopic(), s.Need(Read)
}

// EnsureTopic is DefaultTopic for a caller who is about to use it, and makes a topic
// if there is none. Callers who come at once get the same one.
func (s *Session) EnsureTopic() (*room.Topic, error) {
	s.svc.makingTopic.Lock()
	defer s.svc.makingTopic.Unlock()
	if topic, err := s.CurrentTopic(); topic != nil || err != nil {
		return topic, err
	}
	if s.role == Visitor && s.Can(Post) {
		return s.svc.Owner().NewTopic("") // nobody has used the room yet; the owner will open this
	}
	return s.NewTopic("")
}

// NewTopic makes a topic, which becomes the caller's default. With no title it
// takes one from its first post.
func (s *Session) NewTopic(title string) (*room.Topic, error) {
	if err := s.Need(CreateTopics); err != nil {
		return nil, err
	}
	topic, err := s.svc.Rooms.Create(title)
	if err != nil {
		return nil, err
	}
	s.bringEnviron(topic.ID())
	return topic, s.person().Topic.Set(topic.ID())
}

// AwaitTopic waits until the caller has a default topic, and makes none.
func (s *Session) AwaitTopic(ctx context.Context) (topic *room.Topic, err error) {
	err = wake.Until(ctx, s.svc.Rooms.Watch, func() (_ bool, err error) {
		topic, err = s.CurrentTopic()
		return topic != nil, err
	})
	return topic, err
}

// UseTopic makes a topic the caller's default.
func (s *Session) UseTopic(id string) error {
	if err := s.Need(WatchPanes); err != nil {
		return err
	}
	if _, err := s.Topic(id); err != nil {
		return err
	}
	return s.person().Topic.Set(id)
}

// RenameTopic gives a topic a title.
func (s *Session) RenameTopic(id, title string) error {
	if err := s.Need(ManageTopics); err != nil {
		return err
	}
	return s.svc.Rooms.Rename(id, title)
}

// PinTopic pins or unpins a topic.
func (s *Session) PinTopic(id string, pinned bool) error {
	if err := s.Need(ManageTopics); err != nil {
		return err
	}
	return s.svc.Rooms.Pin(id, pinned)
}

// ArchiveTopic puts a topic in the archive or takes it out.
func (s *Session) ArchiveTopic(id string, archived bool) error {
	if err := s.Need(ManageTopics); err != nil {
		return err
	}
	return s.svc.Rooms.Archive(id, archived)
}

// DeleteTopic ends a topic's panes and seats, and removes its files. A worktree that holds
// work is kept, and the error then wraps ErrKept.
func (s *Session) DeleteTopic(id string) error {
	if err := s.Need(ManageTopics); err != nil {
		return err
	}
	if _, err := s.Topic(id); err != nil {
		return err
	}
	s.svc.Panes.RemoveFunc(func(pane *panes.Pane) bool { return pane.Topic == id && pane.Account == "" })
	whyKept := s.svc.Seats.EndTopic(context.Background(), id)
	s.svc.Projects.Forget(id)
	return cmp.Or(s.svc.Rooms.Delete(id), wrapKept(whyKept))
}
