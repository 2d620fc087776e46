package seats

import (
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"pullcept/internal/config"
	"pullcept/room"
)

// streak counts the posts that agents have made since a person last spoke.
type streak struct {
	Paused bool `json:"paused,omitempty"`
	times  []time.Time
}

// take counts one post, and reports whether it is the one that pauses the talk.
// A pause does not lapse: only a person ends it.
func (s streak) take(p room.Post, at time.Time, guards config.Guards) (next streak, tripped bool) {
	switch {
	case p.Notice():
		return s, false
	case p.Role == room.RoleAdmin || p.Role == room.RoleMember:
		return streak{}, false
	case s.Paused || !loopGuardOn(guards):
		return s, false
	}
	s.times = append(s.times, at)
	for at.Sub(s.times[0]) > guards.LoopWindow.Duration {
		s.times = s.times[1:]
	}
	if len(s.times) < guards.LoopPosts {
		return s, false
	}
	return streak{Paused: true}, true
}

func loopGuardOn(guards config.Guards) bool {
	return guards.LoopPosts > 0 && guards.LoopWindow.Duration > 0
}

// talk follows one topic's log for its seats, each of which asks it before a
// delivery, so that none gets past a pause.
type talk struct {
	topic *room.Topic
	log   *slog.Logger
	// tell posts the notice of a pause.
	tell func(config.Guards)
	// newer is set if the saved state is a later version's, which is left as it is.
	newer bool

	mu    sync.Mutex
	state talkState
}

type talkState struct {
	Version int `json:"version"`
	streak
	Read room.Pos `json:"read"`
}

// talkOf returns the one talk of a topic.
func (m *Manager) talkOf(topic *room.Topic) *talk {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.talks[topic.ID()] == nil {
		m.talks[topic.ID()] = newTalk(topic, m.options.Log.With("topic", topic.ID()), func(guards config.Guards) {
			m.notice(topic, "", "", m.translator().T("Deliveries are paused: seats made %d posts within %s and no person spoke. Post something, or unlock, to let them go on.",
				guards.LoopPosts, guards.LoopWindow))
		})
	}
	return m.talks[topic.ID()]
}

func newTalk(topic *room.Topic, log *slog.Logger, tell func(config.Guards)) *talk {
	t := &talk{topic: topic, log: log, tell: tell}
	if err := load(t.path(), &t.state); err != nil {
		t.newer = errors.Is(err, errNewer)
		log.Warn("the state of the loop guard is not readable", "error", err)
	}
	if !t.state.Paused {
		t.state.Read = topic.End()
	}
	return t
}

func (t *talk) path() string { return filepath.Join(t.topic.Dir(), "loop.json") }

func (t *talk) paused(guards config.Guards) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	was, tripped := t.state.Paused, false
	for t.state.Read < t.topic.End() {
		posts, err := t.topic.After(t.state.Read, scanPage)
		if err != nil || len(posts) == 0 {
			break // the seat's own scan reports it
		}
		for _, p := range posts {
			var now bool
			t.state.streak, now = t.state.take(p, p.Time(), guards)
			t.state.Read, tripped = p.Pos, tripped || now
		}
	}
	if was != t.state.Paused || tripped {
		t.save()
	}
	if tripped && t.state.Paused {
		t.tell(guards)
	}
	return t.state.Paused && loopGuardOn(guards)
}

func (t *talk) resume() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.state.Paused {
		t.state.streak, t.state.Read = streak{}, t.topic.End()
		t.save()
	}
}

func (t *talk) save() {
	t.log.Info("loop guard", "paused", t.state.Paused)
	t.state.Version = formatVersion
	if t.newer || t.topic.Closed() {
		return
	}
	if err := store(t.path(), t.state); err != nil {
		t.log.Error("the state of the loop guard was not saved", "error", err)
	}
}
