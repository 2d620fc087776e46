package mcpserver

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"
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
	over  <-chan struct{} // closed when the input on stdio ends

	protocol *server.MCPServer
	http     http.Handler // nil on stdio

	mu    sync.Mutex
	held  *room.Draft // the last draft that was refused
	guest room.Pos    // the cursor of a caller who has no seat

	// Guarded by Server.mu.
	requests int
	listed   room.Speaker // as it is on the roster
	leave    func()       // nil while off the roster
	idle     *time.Timer
}

func (s *Server) newVisit(t *room.Topic) *visit {
	return &visit{topic: t, protocol: s.newProtocol(), guest: t.End(), calls: rate.NewLimiter(callsPerSecond, callBurst)}
}

// enter returns the visit of an HTTP request. A visit lasts as long as its token and
// its topic, so a guest who was away for long is still owed what it missed.
func (s *Server) enter(key visitKey, c agent.Caller) (v *visit, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.visiting(key) {
		s.mu.Unlock() // opening a topic may mean reading all of its log
		t, err := topicOf(c, key.topic)
		s.mu.Lock()
		if err != nil {
			return nil, nil, err
		}
		if !s.visiting(key) {
			s.begin(key, t, c.Ended)
		}
	}
	v = s.visits[key]
	if v.requests++; c.Seat == nil { // a seat is on the roster already
		v.list(c.Voice())
	}
	return v, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		v.requests--
		v.idle.Reset(guestStay)
	}, nil
}

// topicOf takes only an id, or "" for the usual topic. Every other way to write it
// would be a visit of its own, with another cursor and another allowance of calls.
func topicOf(c agent.Caller, id string) (*room.Topic, error) {
	t, err := c.Topic(id)
	if err == nil && id != "" && id != t.ID() {
		return nil, fmt.Errorf("name the topic by its whole id: ?topic=%s", url.QueryEscape(t.ID()))
	}
	return t, err
}

func (s *Server) visiting(key visitKey) bool {
	v := s.visits[key]
	return v != nil && !v.topic.Closed()
}

func (s *Server) begin(key visitKey, t *room.Topic, ended <-chan struct{}) {
	v := s.newVisit(t)
	v.idle = time.AfterFunc(guestStay, func() { s.goIdle(v) })
	v.http = server.NewStreamableHTTPServer(v.protocol, server.WithStateLess(true), server.WithMaxRequestBodyBytes(-1)) // servePost bounds it
	s.visits[key] = v
	go s.forget(key, v, ended)
}

func (s *Server) goIdle(v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.requests == 0 {
		v.unlist()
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
	v.idle.Stop()
	v.unlist()
}

// list puts a guest on the roster, and again whenever its name has changed.
func (v *visit) list(as room.Speaker) {
	if v.leave != nil && as.Name == v.listed.Name && as.FullName == v.listed.FullName {
		return
	}
	leave := v.topic.Join(as)
	v.unlist()
	v.listed, v.leave = as, leave
}

func (v *visit) unlist() {
	if v.leave != nil {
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

// rewind takes a guest's word that it has received no more than up to a position.
func (v *visit) rewind(to room.Pos) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.guest = min(v.guest, to)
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
