package actions

import (
	"log/slog"
	"slices"
	"sync"

	"pullcept/room"
)

// presence is who has which topic open. It keeps their entries on the rosters
// true when an account is renamed.
type presence struct {
	mu     sync.Mutex
	visits []*visit
}

type visit struct {
	session *Session
	topic   *room.Topic
	leave   func()
}

// OpenTopic puts the caller on a topic's roster until leave is called, and makes
// it their default. A person at several terminals is one participant.
func (s *Session) OpenTopic(id string) (topic *room.Topic, leave func(), err error) {
	topic, err = s.Topic(id)
	if err != nil {
		return nil, nil, err
	}
	if s.Can(WatchPanes) {
		// A full disk must not keep anyone from reading.
		if err := s.person().Topic.Set(id); err != nil {
			slog.Warn("cannot remember the open topic", "error", err)
		}
	}
	p := &s.svc.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	v := &visit{session: s, topic: topic, leave: topic.Join(s.Speaker())}
	p.visits = append(p.visits, v)
	return topic, sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.visits = slices.DeleteFunc(p.visits, func(other *visit) bool { return other == v })
		v.leave()
	}), nil
}

// refresh joins each topic anew, under the name that the account has now.
func (p *presence) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, v := range p.visits {
		leave := v.leave
		v.leave = v.topic.Join(v.session.Speaker())
		leave()
	}
}
