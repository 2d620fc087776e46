package socket

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pullcept/room"
	"pullcept/room/agent"
)

// handler answers one type of frame. answer is the type of the frame that run returns, and
// head that frame's common fields.
type handler struct {
	answer string
	run    func(c *conn, caller agent.Caller, r request, head reply) (any, error)
}

var handlers = map[string]handler{
	"post":    {"post_result", (*conn).post},
	"history": {"history_result", (*conn).history},
	"usage":   {"usage_result", (*conn).usage},
	"session_list": session(func(c *conn, caller agent.Caller, _ request) (any, error) {
		return c.server.control.List(caller)
	}),
	"session_status": session(func(c *conn, caller agent.Caller, r request) (any, error) {
		return c.server.control.Status(caller, r.OperationID)
	}),
	"session_control": session(func(c *conn, caller agent.Caller, r request) (any, error) {
		return c.server.control.Do(caller, c.topic, r.Operation)
	}),
	"room_status": session(func(c *conn, _ agent.Caller, r request) (any, error) {
		other := func(p agent.Presence) bool { return r.AccountID != "" && p.Account != r.AccountID }
		return roomStatus{slices.DeleteFunc(agent.Who(c.server.host, c.topic, c.origin), other)}, nil
	}),
	"work_status_update": session(func(*conn, agent.Caller, request) (any, error) {
		return nil, errors.New("pullcept keeps no work notes; say it in a post")
	}),
}

func session(run func(*conn, agent.Caller, request) (any, error)) handler {
	return handler{"session_result", func(c *conn, caller agent.Caller, r request, head reply) (any, error) {
		result, err := run(c, caller, r)
		return sessionResult{head, result}, err
	}}
}

func (c *conn) post(caller agent.Caller, r request, head reply) (any, error) {
	d := room.Draft{ID: r.MessageID, Content: r.Content, To: r.To, TS: r.TS, Floor: room.SeenID(r.LastSeen)}
	if strings.TrimSpace(r.LastSeen) == "" {
		d.Floor = room.SeenUpTo(c.joinedAt)
		if caller.Seat != nil {
			d.Floor = room.SeenUpTo(caller.Seat.Cursor())
		}
	}
	result, err := caller.Post(c.topic, d)
	if err != nil {
		return nil, err
	}
	answer := postResult{
		Type: head.Type, MessageID: cmp.Or(result.Post.ID, r.MessageID), Delivered: !result.Refused(),
		Missed: []wirePost{}, MissedCount: result.MissedCount,
	}
	if r.Warn {
		for _, warning := range result.Warnings {
			answer.Warnings = append(answer.Warnings, warning.Error())
		}
	}
	size := 0
	for _, p := range slices.Backward(result.Missed) {
		size += len(p.Content)
		if size > room.MaxContent && len(answer.Missed) > 0 {
			break
		}
		answer.Missed = slices.Insert(answer.Missed, 0, onWire(p))
	}
	return answer, nil
}

func (c *conn) history(_ agent.Caller, r request, head reply) (any, error) {
	if r.Limit != nil && *r.Limit < 0 {
		return nil, errors.New("limit cannot be negative")
	}
	posts, more, err := agent.History(c.topic, r.Before, r.Limit, maxFrame/2)
	return historyResult{head, append([]room.Post{}, posts...), more}, err
}

func (c *conn) usage(caller agent.Caller, _ request, head reply) (any, error) {
	u, err := caller.Usage()
	answer := usageResult{reply: head, FiveHour: windowOf(u.FiveHour), SevenDay: windowOf(u.SevenDay), ReceivedAt: unix(u.ReceivedAt), Context: u.Context}
	if u.Context != nil {
		answer.ContextReceivedAt = answer.ReceivedAt
	}
	return answer, err
}
