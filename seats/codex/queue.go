package codex

import (
	"context"
	"errors"
	"strings"

	"pullcept/seats"
)

// Codex's queue is only a way to start a turn that never cuts another short. It
// pauses after an interrupt, outlives its server and takes the same id twice, so
// it never holds more than one input of ours, and our log stays the real queue.

// entryPrefix starts the ids of our entries, which tells them from a person's.
const entryPrefix = "pullcept-"

type text struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type queueParams struct {
	Thread string `json:"threadId"`
	Entry  string `json:"queuedSubmissionId,omitempty"`
	Client string `json:"clientUserMessageId,omitempty"`
	Input  []text `json:"input,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

type entry struct {
	ID     string
	Client string `json:"clientUserMessageId"`
}

// enqueue has the thread take input as its next turn.
func (c *conn) enqueue(ctx context.Context, thread string, input seats.Input) error {
	if err := c.withdraw(ctx, thread); err != nil {
		return err
	}
	var added struct{ QueuedSubmission entry }
	params := queueParams{Thread: thread, Client: entryPrefix + input.ID, Input: []text{{"text", input.Text}}}
	err := c.call(ctx, "thread/queue/add", params, &added)
	if isUnknownMethod(err) { // an old Codex has no queue, and was idle a moment ago
		return c.call(ctx, "turn/start", params, nil)
	}
	if err != nil {
		return err
	}
	// Nothing says whether the queue is paused. If it is not, the turn has begun
	// or waits for another, and this is refused.
	_ = c.call(ctx, "thread/queue/start", queueParams{Thread: thread, Entry: added.QueuedSubmission.ID}, nil)
	return nil
}

// withdraw takes our entries out of a thread's queue. The thread need not be
// loaded, and loading it would run them.
func (c *conn) withdraw(ctx context.Context, thread string) error {
	var entries []entry
	for params := (queueParams{Thread: thread}); ; {
		var page struct {
			Data       []entry
			NextCursor string
		}
		err := c.call(ctx, "thread/queue/list", params, &page)
		if isUnknownMethod(err) {
			return nil
		}
		if err != nil {
			return err
		}
		entries = append(entries, page.Data...)
		if page.NextCursor == "" {
			break
		}
		params.Cursor = page.NextCursor
	}
	for _, e := range entries {
		if !strings.HasPrefix(e.Client, entryPrefix) {
			continue
		}
		var result struct{ Deleted bool }
		if err := c.call(ctx, "thread/queue/delete", queueParams{Thread: thread, Entry: e.ID}, &result); err != nil {
			return err
		}
		if !result.Deleted {
			return errors.New("an earlier input has just left Codex's queue")
		}
	}
	return nil
}
