package mcpserver

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/time/rate"

	"pullcept/room"
	"pullcept/room/agent"
)

// guestIdleTimeout is how long an agent that we did not start stays on the roster after its
// last request. HTTP has no other sign that it has gone.
const guestIdleTimeout = 15 * time.Minute

type presenceKey struct{ token, topic string }

// presence is what the server remembers of one caller in one topic.
type presence struct {
	topic      *room.Topic
	calls      *rate.Limiter
	inputEnded <-chan struct{} // closed when the input on stdio ends

	protocol *server.MCPServer
	http     http.Handler // nil on stdio

	heldDraft atomic.Pointer[room.Draft] // the last draft that was refused

	mu          sync.Mutex
	guestCursor room.Pos // the cursor of a caller who has no seat

	// Guarded by Server.mu.
	requests int          // under way
	listed   room.Speaker // as it is on the roster
	leave    func()       // nil while off the roster
	idle     *time.Timer
}

func (s *Server) newPresence(t *room.Topic) *presence {
	return &presence{topic: t, protocol: s.newProtocol(), guestCursor: t.End(), calls: rate.NewLimiter(callsPerSecond, callBurst)}
}

// enter returns the presence of an HTTP request. A presence lasts as long as its token and
// its topic, so a guest who was away for long still gets what it missed.
func (s *Server) enter(key presenceKey, c agent.Caller) (p *presence, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isPresent(key) {
		s.mu.Unlock() // opening a topic may mean reading all of its log
		t, err := topicOf(c, key.topic)
		s.mu.Lock()
		if err != nil {
			return nil, nil, err
		}
		if !s.isPresent(key) {
			s.addPresence(key, t, c.Ended)
		}
	}
	p = s.presences[key]
	p.requests++
	if c.Seat == nil { // a seat is on the roster already
		p.joinRoster(c.Voice())
	}
	return p, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.requests--
		p.idle.Reset(guestIdleTimeout)
	}, nil
}

// topicOf takes only a whole id, or "" for the usual topic. A title or the start of an id
// would get a presence of its own, with another cursor and another allowance of calls.
func topicOf(c agent.Caller, id string) (*room.Topic, error) {
	t, err := c.Topic(id)
	if err == nil && id != "" && id != t.ID() {
		return nil, fmt.Errorf("name the topic by its whole id: ?topic=%s", url.QueryEscape(t.ID()))
	}
	return t, err
}

func (s *Server) isPresent(key presenceKey) bool {
	p := s.presences[key]
	return p != nil && !p.topic.Closed()
}

func (s *Server) addPresence(key presenceKey, t *room.Topic, ended <-chan struct{}) {
	p := s.newPresence(t)
	p.idle = time.AfterFunc(guestIdleTimeout, func() { s.goIdle(p) })
	p.http = server.NewStreamableHTTPServer(p.protocol, server.WithStateLess(true), server.WithMaxRequestBodyBytes(-1)) // servePost bounds it
	s.presences[key] = p
	go s.removeWhenEnded(key, p, ended)
}

func (s *Server) goIdle(p *presence) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.requests == 0 {
		p.leaveRoster()
	}
}

// removeWhenEnded drops a presence once its token has ended or its topic is closed.
func (s *Server) removeWhenEnded(key presenceKey, p *presence, ended <-chan struct{}) {
	select {
	case <-ended:
	case <-p.topic.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.presences[key] == p {
		delete(s.presences, key)
	}
	p.idle.Stop()
	p.leaveRoster()
}

// joinRoster puts a guest on the roster, and again whenever its name has changed.
func (p *presence) joinRoster(as room.Speaker) {
	if p.leave != nil && as.Name == p.listed.Name && as.FullName == p.listed.FullName {
		return
	}
	leave := p.topic.Join(as)
	p.leaveRoster()
	p.listed, p.leave = as, leave
}

func (p *presence) leaveRoster() {
	if p.leave != nil {
		p.leave()
		p.leave = nil
	}
}

// cursor is the position up to which the caller has received the log.
func (c call) cursor() room.Pos {
	if c.Seat != nil {
		return c.Seat.Cursor()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.guestCursor
}

func (c call) advance(to room.Pos) {
	if c.Seat != nil {
		c.Seat.Shown(to)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.guestCursor = max(c.guestCursor, to)
}

// rewind moves a guest's cursor back to a position that it named.
func (p *presence) rewind(to room.Pos) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.guestCursor = min(p.guestCursor, to)
}
