package socket

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/room/agent"
)

// identitySince is the first protocol whose clients expect an identity frame.
const identitySince = 11

// hello puts the connection in a topic. The token has already settled its name and role.
func (c *conn) hello(caller agent.Caller, r request) error {
	if c.topic == nil {
		t, err := caller.Topic(r.Room)
		if err != nil {
			return err
		}
		c.topic, c.joinedAt, c.protocol = t, t.End(), r.Protocol
		c.goroutines.Go(func() { wake.When(c.ctx, t.Done(), func() { c.fail(room.ErrClosed) }) })
		if r.Hue != nil {
			c.hue = new(math.Mod(math.Mod(*r.Hue, 360)+360, 360))
			caller.Speaker.Hue = cmp.Or(caller.Speaker.Hue, c.hue)
		}
	}
	wantsPushes := r.Subscribe || r.After != nil
	if err := c.joinRoster(caller); err != nil || c.pushing || !wantsPushes {
		return err
	}
	return c.subscribe(r.After)
}

// joinRoster puts the caller on the roster, and again whenever its name has changed.
func (c *conn) joinRoster(caller agent.Caller) error {
	s := caller.Voice()
	if s.Name == c.listedAs.Name && s.FullName == c.listedAs.FullName {
		return nil
	}
	c.listedAs = s
	if caller.Seat == nil {
		leaveOld := c.leave
		c.leave = c.topic.Join(s)
		leaveOld()
	}
	if c.protocol < identitySince {
		return nil
	}
	frame := identity{Type: "identity", Name: cmp.Or(s.FullName, s.Name)}
	if frame.Name != s.Name {
		frame.Nickname = &s.Name
	}
	return c.send(frame)
}

// subscribe starts pushing after the post with an id: from the start for "", and
// from where the log ended at hello for nil. An unknown id is an error, since any
// guess would leave a gap or repeat posts.
func (c *conn) subscribe(after *string) error {
	var from room.Post
	if after == nil {
		last, err := c.topic.Before(c.joinedAt, 1)
		if err != nil {
			return err
		}
		if len(last) > 0 {
			from = last[0]
		}
	} else if id := strings.TrimSpace(*after); id != "" {
		var err error
		from, err = c.topic.Locate(id)
		if err != nil {
			return fmt.Errorf(`after: %w; send hello again with an id from this topic, or "" for its start`, err)
		}
	}
	if err := c.send(subscribed{"subscribed", c.topic.ID(), from.ID}); err != nil {
		return err
	}
	c.pushing = true
	c.goroutines.Go(func() {
		if err := c.push(c.topic, from.Pos); c.ctx.Err() == nil && !c.topic.Closed() {
			c.fail(err)
		}
	})
	return nil
}

// push sends the log from pos on, but for the connection's own posts, until it fails.
// Catching up and following are the same loop, so nothing can fall between them.
func (c *conn) push(t *room.Topic, pos room.Pos) error {
	return wake.Until(c.ctx, t.Watch, func() (bool, error) {
		for p, err := range t.From(pos) {
			if err == nil && p.Origin != c.origin {
				err = c.send(pushedPost{"post", onWire(p)})
			}
			if err != nil {
				return false, err
			}
			pos = p.Pos
		}
		return false, nil
	})
}
