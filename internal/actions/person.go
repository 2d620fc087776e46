package actions

import (
	"pullcept/internal/people"
	"pullcept/room"
)

func (s *Session) person() *people.Person { return s.svc.people.Person(s.account) }

// Screen returns the caller's own layout and read marks, which need no right.
func (s *Session) Screen() *people.Screen { return &s.person().Screen }

// SetPreferences remembers the screen for the caller's next terminal, unless this one
// was made ReadOnly, as for a second screen that only watches.
func (s *Session) SetPreferences(p people.Preferences) {
	if s.role == s.signedInAs {
		s.Screen().SetPreferences(p)
	}
}

// WatchScreens sends on changed, without blocking, when a read mark moves or a draft is saved.
func (s *Session) WatchScreens(changed chan<- struct{}) (stop func()) {
	return s.svc.people.Watch(changed)
}

func (s *Session) draftTopic(id string) (*room.Topic, error) {
	if id == "" {
		return nil, nil
	}
	return s.Topic(id)
}

// Draft returns the caller's draft in a topic; "" is the topic not made yet.
// One who cannot post has none.
func (s *Session) Draft(topicID string) (people.Draft, error) {
	if !s.Can(Post) || s.account == "" {
		return people.Draft{}, nil
	}
	topic, err := s.draftTopic(topicID)
	if err != nil {
		return people.Draft{}, err
	}
	return s.person().Drafts.Load(topic)
}

// SaveDraft replaces the caller's draft in a topic.
func (s *Session) SaveDraft(topicID string, draft people.Draft) error {
	if err := s.Need(Post); err != nil {
		return err
	}
	topic, err := s.draftTopic(topicID)
	if err != nil {
		return err
	}
	return s.person().Drafts.Save(topic, draft, s)
}

// DraftSaves counts the saves of the caller's draft in a topic, and reports
// whether the last came from another of their terminals. It does no I/O.
func (s *Session) DraftSaves(topicID string) (count int, elsewhere bool) {
	return s.person().Drafts.Saves(topicID, s)
}
