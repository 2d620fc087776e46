// Package agent is what the room socket and the MCP server have in common: the
// caller behind a bearer token, what they ask of the host, and the control of seats.
package agent

import (
	"context"
	"errors"
	"time"

	"pullcept/room"
)

// Host is what a program's requests need from above the room.
type Host interface {
	// SignIn returns the caller that a token stands for now. It is asked at each
	// request, so a rename or a change of rights shows at once.
	SignIn(token string) (Caller, bool)
	// Doing says in a few English words what a participant is doing, or nothing.
	Doing(topicID string, p room.Participant) string

	// Sessions lists the accounts, the open topics and the seats that are alive.
	Sessions() Sessions
	// StartSeat returns once the seat's process runs, and StopSeat once it is gone.
	StartSeat(topicID, accountID string, fresh bool) error
	StopSeat(topicID, accountID string) error
}

// Caller is a program that has signed in.
type Caller struct {
	// Speaker's Origin is the seat's, or else any that stays the same for the token.
	// Connections that are not a seat's are each given one of their own.
	Speaker room.Speaker
	// Topic returns the topic that ref names, or the caller's usual one for "". For
	// a seat it must refuse all but its own.
	Topic func(ref string) (*room.Topic, error)
	// Seat is nil for an agent that the host did not start.
	Seat Seat
	// Send, if set, is the host's one way to post, which checks rights and knows the accounts.
	Send func(*room.Topic, room.Speaker, room.Draft) (room.Result, error)
	// Task, if set, serves the tool task, and checks rights as Send does.
	Task func(context.Context, *room.Topic, TaskCall) (string, error)
	// Known are names that can be mentioned besides those on the roster.
	Known []string
	// ReadOnly bars posting. ControlSeats allows starting and stopping seats.
	ReadOnly, ControlSeats bool
	// Ended is closed when the token ends; open connections then end too. It may be nil.
	Ended <-chan struct{}
}

// Seat is a caller's own seat.
type Seat interface {
	// Cursor is the position up to which the seat has received the log.
	Cursor() room.Pos
	// Shown says that a tool's result has shown the seat, uncut, all that it was owed up to pos.
	Shown(pos room.Pos)
	// ToolsListed says that its CLI has fetched the tools, and so can answer a post.
	ToolsListed()
	Usage() Usage
}

// Usage is what a seat's CLI last reported. What it has not reported is nil or zero.
type Usage struct {
	FiveHour, SevenDay *Window
	Context            *float64 // per cent
	ReceivedAt         time.Time
}

// Window is the use of one allowance.
type Window struct {
	UsedPercentage float64
	ResetsAt       time.Time
}

// Usage returns the caller's own figures.
func (c Caller) Usage() (Usage, error) {
	if c.Seat == nil {
		return Usage{}, errors.New("only a seat that pullcept started has usage figures")
	}
	return c.Seat.Usage(), nil
}

// Voice is the speaker of the caller's posts. A program never speaks with a person's
// role, nor as a notice, whomever its token was made for.
func (c Caller) Voice() room.Speaker {
	s := c.Speaker
	switch s.Role {
	case "", room.RoleAdmin, room.RoleMember, room.RoleApp, room.RoleMCP:
		s.Role = room.RoleUnknown
	}
	return s
}

// Post posts a draft in the caller's voice.
func (c Caller) Post(t *room.Topic, d room.Draft) (room.Result, error) {
	if c.ReadOnly {
		return room.Result{}, errors.New("this token may read but not post; ask the owner for another")
	}
	d.Known = c.Known
	if c.Send != nil {
		return c.Send(t, c.Voice(), d)
	}
	return t.Post(c.Voice(), d)
}

// Presence is one entry of the answer to "who is here".
type Presence struct {
	Name     string `json:"name"`
	FullName string `json:"full_name,omitempty"`
	Account  string `json:"account_id,omitempty"`
	Role     string `json:"role"`
	Doing    string `json:"doing,omitempty"`
	You      bool   `json:"you,omitempty"`
}

// Who lists a topic's roster as the participant with the origin self sees it.
func Who(h Host, t *room.Topic, self string) []Presence {
	all := []Presence{}
	for _, p := range t.Roster() {
		all = append(all, Presence{p.Name, p.FullName, p.Account, p.Role, h.Doing(t.ID(), p), p.Origin == self})
	}
	return all
}
