package mcpserver

import (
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
	for {
		text, end, err := c.owed(pos)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return "", err
		}
		c.advance(end)
		if pos = end; text != "" {
			return text, nil
		}
		select {
		case <-wake:
		case <-ctx.Done():
		case <-c.over:
			return "", errors.New("the connection has ended")
		case <-timeout:
			return "No new post yet. Call " + toolWait + " again to go on waiting.", nil
		}
	}
}

// owed lists others' posts past pos, as many as fit one result, and says where it stopped.
func (c call) owed(pos room.Pos) (text string, end room.Pos, err error) {
	var b strings.Builder
	for {
		next, err := c.topic.After(pos, 1)
		if err != nil || len(next) == 0 {
			return b.String(), pos, err
		}
		if p := next[0]; p.Origin != c.Speaker.Origin {
			e, _ := entry(p, p.TS, pageSize)
			if b.Len() > 0 && b.Len()+len(e) > listSize {
				return b.String() + "More posts are waiting; call " + toolWait + " again.", pos, nil
			}
			b.WriteString(e)
		}
		pos = next[0].Pos
	}
}
