package codex

import (
	"context"
	"slices"

	"pullcept/seats"
)

// thread is one of the conversations that a server has loaded.
type thread struct {
	status threadStatus
	// tools are the items that run now, oldest first.
	tools []item
	// helper is set for a subagent's thread, and side for any that is not a
	// conversation of the TUI's.
	helper, side bool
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
	case t.status.Type == "idle", t.status.Type == "systemError": // which only says that the last turn failed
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
func (r *remote) thread(id string) *thread {
	if r.threads[id] == nil {
		r.threads[id] = &thread{}
	}
	return r.threads[id]
}

// remind has the keeper do its chores.
func (r *remote) remind() {
	select {
	case r.chores <- struct{}{}:
	default:
	}
}

// follow catches up with the thread that the TUI shows.
func (r *remote) follow(ctx context.Context, c *conn) error {
	r.mu.Lock()
	id, left := r.shown, r.joined
	was := *r.thread(id)
	r.mu.Unlock()
	if id == "" {
		return nil
	}
	// Before the subscription, which is refused until the thread has a rollout:
	// this makes one.
	if !was.briefed {
		if err := c.instruct(ctx, id, r.brief); err != nil {
			return err
		}
		r.change(func() { r.thread(id).briefed = true })
	}
	if id == left {
		return nil
	}
	if left != "" {
		if err := c.withdraw(ctx, left); err != nil {
			r.Log.Warn("an input may be left in a thread that the seat has left", "error", err)
		}
	}
	if r.options.permits && !was.permitted {
		if err := r.permit(ctx, c, id); err != nil {
			return err
		}
	}
	return r.join(ctx, c, id)
}

func (r *remote) join(ctx context.Context, c *conn, id string) error {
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
		r.joined, t.permitted = id, true
	})
	return nil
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
