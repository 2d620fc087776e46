package actions

import (
	"log/slog"
	"sync"

	"pullcept/room"
)

// presence is who has which topic open. It keeps their entries on the rosters
// true when an account is renamed.
type presence struct {
	mu     sync.Mutex
	visits map[*visit]bool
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
	if p.visits == nil {
		p.visits = map[*visit]bool{}
	}
	p.visits[v] = true
	return topic, sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.visits, v)
		v.leave()
	}), nil
}

// refresh joins each topic anew, under the name that the account has now.
func (p *presence) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for v := range p.visits {
		leave := v.leave
		v.leave = v.topic.Join(v.session.Speaker())
		leave()
	}
}
