package codex

import (
	"context"
	"slices"

	"pullcept/seats"
)

// thread is one of the conversations that a server has loaded.
type thread struct {
	status threadStatus
	// statusUpdates counts the notifications of its status.
	statusUpdates int
	// turnID names the running turn.
	turnID string
	// tools are the items that run now, oldest first.
	tools []item
	// subagent is set for a subagent's thread. background is set for that too, and for an
	// ephemeral one: the TUI shows neither as its conversation.
	subagent, background bool
	// briefed is set while the model's context holds our instructions.
	briefed bool
	// permitted is set once it has the account's permissions.
	permitted bool
}

type threadStatus struct {
	Type        string
	ActiveFlags []string
}

// threadInfo is a thread as the server describes it.
type threadInfo struct {
	ID, Path       string
	ParentThreadID string
	Ephemeral      bool
	Status         threadStatus
}

func (t *thread) view() seats.View {
	view := seats.View{State: seats.Unknown}
	switch {
	case t.status.Type == "idle", t.status.Type == "systemError": // systemError only says that the last turn failed
		view.State = seats.Idle
	case len(t.status.ActiveFlags) > 0:
		view.State, view.Activity.Permission = seats.Asking, slices.Contains(t.status.ActiveFlags, "waitingOnApproval")
	case t.status.Type == "active":
		view.State = seats.Working
	}
	if len(t.tools) > 0 {
		view.Activity.Tool = t.tools[len(t.tools)-1].tool()
	}
	return view
}

// thread returns what is known of a thread. The caller holds mu.
func (r *serverSeat) thread(id string) *thread {
	if r.threads[id] == nil {
		r.threads[id] = &thread{}
	}
	return r.threads[id]
}

// follow catches up with the thread that the TUI shows.
func (r *serverSeat) follow(ctx context.Context, c *conn) error {
	r.mu.Lock()
	id, previous := r.tuiThread, r.joinedThread
	was := *r.thread(id)
	r.mu.Unlock()
	if id == "" {
		return nil
	}
	// This comes first because it creates the rollout, without which Codex refuses
	// a subscription.
	if !was.briefed {
		if err := c.instruct(ctx, id, r.brief); err != nil {
			return err
		}
		r.change(func() { r.thread(id).briefed = true })
	}
	if id == previous {
		return nil
	}
	if previous != "" {
		if err := c.withdraw(ctx, previous); err != nil {
			r.Log.Warn("an input may be left in a thread that the seat has left", "error", err)
		}
	}
	if r.options.setsPermissions && !was.permitted {
		if err := r.applyPermissions(ctx, c, id); err != nil {
			return err
		}
	}
	return r.join(ctx, c, id)
}

func (r *serverSeat) join(ctx context.Context, c *conn, id string) error {
	var joined struct {
		Thread                 threadInfo
		Model, ReasoningEffort string
	}
	params := struct {
		Thread       string `json:"threadId"`
		ExcludeTurns bool   `json:"excludeTurns"`
	}{id, true}
	if err := c.call(ctx, "thread/resume", params, &joined); err != nil {
		return err
	}
	r.Link.Session(seats.Session{ID: id, Transcript: joined.Thread.Path})
	r.Link.Usage(func(u *seats.Usage) { u.Model, u.Effort = joined.Model, joined.ReasoningEffort })
	r.change(func() {
		t := r.thread(id)
		if t.status.Type == "" { // a notification is never older than this answer
			t.status = joined.Thread.Status
		}
		r.joinedThread, t.permitted = id, true
	})
	return nil
}

// resync asks the server for what a notification should have said: which threads
// are loaded, and what they are doing. An answer is dropped if a notification has
// overtaken it.
func (r *serverSeat) resync(c *conn) {
	defer c.recoverPanic()
	var loaded struct{ Data []string }
	if err := c.call(c.ctx, "thread/loaded/list", struct{}{}, &loaded); err != nil {
		c.fail(err)
		return
	}
	for _, id := range loaded.Data {
		r.mu.Lock()
		updates := r.thread(id).statusUpdates
		r.mu.Unlock()
		var read struct{ Thread threadInfo }
		if c.call(c.ctx, "thread/read", map[string]string{"threadId": id}, &read) != nil {
			continue
		}
		r.change(func() {
			if t := r.thread(id); t.statusUpdates == updates {
				t.status = read.Thread.Status
			}
			if r.tuiThread == "" {
				r.record("thread/started", notification{Thread: read.Thread})
			}
		})
	}
}

// instruct adds developer instructions to those that a thread has. They cannot
// go by the setting, which would replace the user's own and is not read on resume.
func (c *conn) instruct(ctx context.Context, thread, brief string) error {
	type note struct {
		Type    string `json:"type"`
		Role    string `json:"role"`
		Content []text `json:"content"`
	}
	return c.call(ctx, "thread/inject_items", struct {
		Thread string `json:"threadId"`
		Items  []note `json:"items"`
	}{thread, []note{{"message", "developer", []text{{"input_text", brief}}}}}, nil)
}
