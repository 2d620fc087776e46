package mcpserver

import (
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"pullcept/room"
	"pullcept/room/agent"
)

// guestStay is how long an agent that we did not start stays on the roster after its
// last request. HTTP has no other sign that it has gone.
const guestStay = 15 * time.Minute

type visitKey struct{ token, topic string }

// visit is what the server remembers of one caller in one topic.
type visit struct {
	topic *room.Topic
	calls *rate.Limiter
	over  chan struct{}
	end   func()
	http  http.Handler

	mu    sync.Mutex
	held  *room.Draft // the last draft that was refused
	guest room.Pos    // the cursor of a caller who has no seat

	// Guarded by Server.mu.
	requests int
	leave    func() // the roster; nil while off it
	idle     *time.Timer
}

// newVisit starts a visit that is on the roster until it ends.
func newVisit(c agent.Caller, ref string) (*visit, error) {
	v, err := startVisit(c, ref)
	if err != nil {
		return nil, err
	}
	leave := v.join(c)
	v.end = sync.OnceFunc(func() { leave(); close(v.over) })
	return v, nil
}

func startVisit(c agent.Caller, ref string) (*visit, error) {
	t, err := c.Topic(ref)
	if err != nil {
		return nil, err
	}
	return &visit{topic: t, guest: t.End(), calls: rate.NewLimiter(CallsPerSecond, CallBurst), over: make(chan struct{})}, nil
}

// join puts a guest on the roster. A seat is there already.
func (v *visit) join(c agent.Caller) (leave func()) {
	if c.Seat != nil {
		return func() {}
	}
	return v.topic.Join(c.Voice())
}

// enter returns the visit of an HTTP request. A visit lasts as long as its token and
// its topic, so a guest who was away for long is still owed what it missed.
func (s *Server) enter(key visitKey, c agent.Caller) (v *visit, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v = s.visits[key]; v == nil || v.topic.Closed() {
		if v, err = startVisit(c, key.topic); err != nil {
			return nil, nil, err
		}
		v.idle = time.AfterFunc(guestStay, func() { s.goIdle(v) })
		v.http, s.visits[key] = s.overHTTP(), v
		go s.forget(key, v, c.Ended)
	}
	if v.requests++; v.leave == nil {
		v.leave = v.join(c)
	}
	return v, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		v.requests--
		v.idle.Reset(guestStay)
	}, nil
}

func (s *Server) goIdle(v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.requests == 0 && v.leave != nil {
		v.leave()
		v.leave = nil
	}
}

// forget drops a visit once its token has ended or its topic is closed.
func (s *Server) forget(key visitKey, v *visit, ended <-chan struct{}) {
	select {
	case <-ended:
	case <-v.topic.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visits[key] == v {
		delete(s.visits, key)
	}
	if v.idle.Stop(); v.leave != nil {
		v.leave()
		v.leave = nil
	}
}

// cursor is the position up to which the caller has received the log.
func (c call) cursor() room.Pos {
	if c.Seat != nil {
		return c.Seat.Cursor()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.guest
}

func (c call) advance(to room.Pos) {
	if c.Seat != nil {
		c.Seat.Shown(to)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.guest = max(c.guest, to)
}

// hold replaces the held draft; nil clears it.
func (v *visit) hold(d *room.Draft) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.held = d
}

func (v *visit) heldDraft() *room.Draft {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.held
}
