package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pullcept/room"
)

const (
	// defaultWaitSeconds ends a wait before the minute after which clients give up on a call.
	defaultWaitSeconds = 50
	// maxWaitSeconds is the longest that one call waits for a post.
	maxWaitSeconds = 3600
)

type waitArgs struct {
	Seconds *float64 `json:"timeout_seconds"`
	After   string   `json:"after"`
}

func wait(ctx context.Context, c call, a waitArgs) (string, error) {
	pos := c.cursor()
	if id := strings.TrimSpace(a.After); id != "" {
		p, err := c.topic.Locate(id)
		if err != nil {
			return "", fmt.Errorf("after: %w; leave it out, or take an id from %s", err, toolHistory)
		}
		pos = p.Pos
		c.rewind(pos) // so that the next call goes on from wherever this one stops
	}
	seconds := float64(defaultWaitSeconds)
	if a.Seconds != nil {
		seconds = min(max(*a.Seconds, 0), maxWaitSeconds)
	}
	timeout := time.After(time.Duration(seconds * float64(time.Second)))
	wake := make(chan struct{}, 1)
	defer c.topic.Watch(wake)()
	for timedOut := false; ; {
		text, end, urgent, err := c.unread(pos)
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return "", err
		}
		if text == "" || urgent || timedOut {
			c.advance(end)
			pos = end
		}
		if urgent || timedOut {
			return cmp.Or(text, "No new post yet. Call "+toolWait+" again to go on waiting."), nil
		}
		select {
		case <-wake:
		case <-ctx.Done():
		case <-c.inputEnded:
			return "", errors.New("the connection has ended")
		case <-timeout:
			timedOut = true
		}
	}
}

// unread lists others' posts past pos, as many as fit one result, and says where it stopped.
// Quiet events for others are not urgent: they come with the next post, or when the wait ends.
func (c call) unread(pos room.Pos) (text string, end room.Pos, urgent bool, err error) {
	for p, err := range c.topic.From(pos) {
		if err != nil {
			return "", pos, false, err
		}
		if p.Origin != c.Speaker.Origin {
			e, _ := entry(p, p.TS, 0, pageSize)
			if text != "" && len(text)+len(e) > listSize {
				return text + "More posts are waiting; call " + toolWait + " again.", pos, true, nil
			}
			text += e
			urgent = urgent || !p.Quiet || p.IsFor(c.Speaker)
		}
		pos = p.Pos
	}
	return text, pos, urgent, nil
}
