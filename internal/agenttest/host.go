// Package agenttest is a host for testing the room socket and the MCP server without
// processes: real topics, and seats that are only a cursor.
package agenttest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pullcept/room"
	"pullcept/room/agent"
)

// Host is an agent.Host with one topic. A caller's token is its name.
type Host struct {
	Rooms   *room.Store
	Topic   *room.Topic
	Control *agent.Control
	// Records is the folder of Control.
	Records string
	// OnStart, if set, runs before a seat starts and can fail it.
	OnStart func(fresh bool) error

	t        testing.TB
	mu       sync.Mutex
	callers  map[string]agent.Caller
	ends     map[string]chan struct{}
	live     []agent.LiveSeat
	launches int
}

// New returns a host that is closed when the test ends.
func New(t testing.TB) *Host {
	t.Helper()
	h := &Host{t: t, Records: filepath.Join(t.TempDir(), "operations"), callers: map[string]agent.Caller{}, ends: map[string]chan struct{}{}}
	var err error
	h.Rooms, err = room.Open(t.TempDir())
	if err == nil {
		h.Topic, err = h.Rooms.Create("")
	}
	if err != nil {
		t.Fatal(err)
	}
	h.Control = agent.NewControl(h.Records, h, h.Rooms)
	t.Cleanup(func() {
		h.Control.Close()
		_ = h.Rooms.Close()
	})
	return h
}

// Guest adds or replaces a caller with no seat, after applying changes to it.
func (h *Host) Guest(name string, changes ...func(*agent.Caller)) agent.Caller {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ends[name] == nil {
		h.ends[name] = make(chan struct{})
	}
	c := agent.Caller{
		Speaker: room.Speaker{Origin: "token:" + name, Account: name, Name: name, Role: "cli"},
		Topic:   func(ref string) (*room.Topic, error) { return h.Rooms.Find(cmp.Or(ref, h.Topic.ID())) },
		Ended:   h.ends[name],
	}
	for _, change := range changes {
		change(&c)
	}
	h.callers[name] = c
	return c
}

// Seat adds a caller with a seat, whose cursor is the present end of the topic.
func (h *Host) Seat(name string, changes ...func(*agent.Caller)) *Seat {
	s := &Seat{}
	s.cursor.Store(h.Topic.End())
	seat := func(c *agent.Caller) { c.Seat, c.Speaker.Origin = s, room.SeatOrigin(name) }
	h.Topic.Join(h.Guest(name, append(changes, seat)...).Speaker)
	return s
}

// Allowed is the change that lets a caller control seats.
func Allowed(c *agent.Caller) { c.ControlSeats = true }

// Revoke ends a token.
func (h *Host) Revoke(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.ends[name])
	delete(h.callers, name)
}

// Say posts as the person Aki.
func (h *Host) Say(content string) room.Post {
	return h.Post(room.Speaker{Origin: room.PersonOrigin("aki"), Name: "Aki", Role: room.RoleAdmin}, room.Draft{Content: content})
}

// Post posts as anyone.
func (h *Host) Post(s room.Speaker, d room.Draft) room.Post {
	r, err := h.Topic.Post(s, d)
	if err != nil {
		h.t.Error(err)
	}
	return r.Post
}

// Log returns all posts of the topic.
func (h *Host) Log() []room.Post {
	posts, err := h.Topic.After(0, 0)
	if err != nil {
		h.t.Error(err)
	}
	return posts
}

// Until waits for a change of the topic after which ok holds.
func (h *Host) Until(ok func() bool) {
	wake := make(chan struct{}, 1)
	defer h.Topic.Watch(wake)()
	for !ok() {
		<-wake
	}
}

// SignIn implements agent.Host.
func (h *Host) SignIn(token string) (agent.Caller, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c, ok := h.callers[token]
	return c, ok
}

// Doing implements agent.Host. Every seat is working.
func (*Host) Doing(_ string, p room.Participant) string {
	if p.Origin == room.SeatOrigin(p.Account) {
		return "working"
	}
	return ""
}

// Sessions implements agent.Host. The account "lin" can be seated, and "aki" cannot.
func (h *Host) Sessions() agent.Sessions {
	h.mu.Lock()
	defer h.mu.Unlock()
	return agent.Sessions{
		Accounts: []agent.Account{{ID: "lin", Name: "Lin", Kind: "cli", Launchable: true}, {ID: "aki", Name: "Aki", Kind: "admin"}},
		Topics:   []agent.Topic{{ID: h.Topic.ID()}},
		Seats:    slices.Clone(h.live),
	}
}

// StartSeat implements agent.Host. The pty ids are "pty-1", "pty-2" and so on.
func (h *Host) StartSeat(topicID, accountID string, fresh bool) error {
	if h.OnStart != nil {
		if err := h.OnStart(fresh); err != nil {
			return err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.launches++
	h.live = []agent.LiveSeat{{TopicID: topicID, AccountID: accountID, State: "running", PtyID: fmt.Sprint("pty-", h.launches), RoomConnected: true}}
	return nil
}

// StopSeat implements agent.Host.
func (h *Host) StopSeat(_, _ string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.live = nil
	return nil
}

// Seat is an agent.Seat.
type Seat struct {
	// Listed says that ToolsListed was called.
	Listed atomic.Bool
	// Figures is what Usage returns, if set.
	Figures atomic.Pointer[agent.Usage]
	cursor  atomic.Int64
}

// Cursor implements agent.Seat.
func (s *Seat) Cursor() room.Pos { return s.cursor.Load() }

// Shown implements agent.Seat.
func (s *Seat) Shown(pos room.Pos) { s.cursor.Store(pos) }

// ToolsListed implements agent.Seat.
func (s *Seat) ToolsListed() { s.Listed.Store(true) }

// Usage implements agent.Seat.
func (s *Seat) Usage() agent.Usage { return *cmp.Or(s.Figures.Load(), &agent.Usage{}) }
