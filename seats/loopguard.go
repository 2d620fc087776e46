package seats

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/wake"
	"pullcept/room"
)

// streak counts the posts and the changes to tasks that agents have made since a person last spoke.
type streak struct {
	Paused bool `json:"paused,omitempty"`
	times  []time.Time
}

// take counts one post, and reports whether it is the one that pauses deliveries.
// A pause does not lapse: only a person ends it.
func (s streak) take(p room.Post, at time.Time, guards config.Guards) (next streak, tripped bool) {
	switch {
	case p.Notice() && !isTaskChangeBySeat(p):
		return s, false
	case isByPerson(p):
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

// isTaskChangeBySeat reports whether an event is a seat's change to a task. Those count,
// because they can wake another seat, at once or when the task is ready or has landed. A claim
// and a request for review do not: they cannot repeat without another change in between.
func isTaskChangeBySeat(p room.Post) bool {
	bySeat := strings.HasPrefix(p.Origin, room.SeatOrigin(""))
	return bySeat && strings.HasPrefix(p.Kind, "task.") && p.Kind != "task.claimed" && p.Kind != "task.review"
}

func loopGuardOn(guards config.Guards) bool {
	return guards.LoopPosts > 0 && guards.LoopWindow.Duration > 0
}

// loopGuard pauses a topic's deliveries when agents talk on and on by themselves.
// It also stores the topic's Pause. Each seat asks it before every delivery.
type loopGuard struct {
	topic *room.Topic
	log   *slog.Logger
	// watchers are told of each change. An unlock writes no post, so a far seat's link learns of it no other way.
	watchers *wake.Set
	// newer is set if the saved state is a later version's, which is left as it is.
	newer    bool
	reportMu sync.Mutex // keeps reports in order; taken before mu

	mu    sync.Mutex
	state loopState
	// unsaved and notices are what flush has yet to write.
	unsaved bool
	notices []room.Event
}

type loopState struct {
	Version int `json:"version"`
	streak
	Pause Pause    `json:"pause,omitzero"`
	Read  room.Pos `json:"read"`
}

// loopGuardOf returns the one loop guard of a topic.
func (m *Manager) loopGuardOf(topic *room.Topic) *loopGuard {
	m.mu.Lock()
	defer m.mu.Unlock()
	if g := m.loopGuards[topic.ID()]; g != nil {
		return g
	}
	g := &loopGuard{topic: topic, watchers: &m.watchers, log: m.options.Log.With("topic", topic.ID())}
	if err := load(g.path(), &g.state); err != nil {
		g.newer = errors.Is(err, disk.ErrNewer)
		g.log.Warn("the state of the loop guard is not readable", "error", err)
	}
	g.state.Version = formatVersion
	if !g.state.Paused && !g.state.Pause.ByPerson {
		g.state.Read = topic.End()
	}
	m.loopGuards[topic.ID()] = g
	return g
}

func (g *loopGuard) path() string { return filepath.Join(g.topic.Dir(), "loop.json") }

// readLog brings the state up to the end of the log. It writes nothing: flush does that.
// The caller holds mu.
func (g *loopGuard) readLog(guards config.Guards) {
	was, tripped := g.state.Paused, false
	for p, err := range g.topic.From(g.state.Read) {
		if err != nil {
			break // the seat's own scan reports it
		}
		var trips bool
		g.state.streak, trips = g.state.take(p, p.Time(), guards)
		g.state.Read, tripped = p.Pos, tripped || trips
		if p.Role == room.RoleAdmin && g.state.Pause.ByPerson {
			g.state.Pause.ByPerson, g.unsaved = false, true
		}
	}
	g.unsaved = g.unsaved || tripped || was != g.state.Paused
	if tripped && g.state.Paused {
		g.notices = append(g.notices, deliveriesPaused.New("", pauseNotice{guards.LoopPosts, fmt.Sprint(guards.LoopWindow)}))
	}
}

// isTripped reports whether too long a streak has paused the deliveries.
func (g *loopGuard) isTripped(guards config.Guards) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.readLog(guards)
	return g.state.Paused && loopGuardOn(guards)
}

// currentPause returns the topic's pause by a person or a budget.
func (g *loopGuard) currentPause(guards config.Guards) Pause {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.readLog(guards)
	return g.state.Pause
}

func (g *loopGuard) resume() {
	defer g.flush()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.state.Paused {
		g.state.streak, g.state.Read, g.unsaved = streak{}, g.topic.End(), true
	}
}

// flush saves a change of state and announces a pause. No seat's lock may be held.
func (g *loopGuard) flush() {
	g.reportMu.Lock()
	defer g.reportMu.Unlock()
	g.mu.Lock()
	state, unsaved, notices := g.state, g.unsaved, g.notices
	g.unsaved, g.notices = false, nil
	g.mu.Unlock()
	if !unsaved || g.topic.Closed() {
		return
	}
	g.watchers.Notify()
	g.log.Info("loop guard", "paused", state.Paused)
	var saveErr error
	if !g.newer {
		saveErr = disk.WriteJSON(g.path(), state)
	}
	_, postErr := event.Post(g.topic, notices...)
	if err := errors.Join(saveErr, postErr); err != nil {
		g.log.Error("the loop guard's change was not written", "error", err)
	}
}
