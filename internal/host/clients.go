package host

import (
	"context"
	"sync"
	"time"

	"pullcept/internal/wake"
)

// idleTimeout is how long a host that was started on demand outlasts its last use.
const idleTimeout = time.Minute

// clients counts the connections and requests that keep a host alive.
type clients struct {
	emptied wake.Set // signalled when the last one leaves

	mu      sync.Mutex
	count   int
	refused bool
}

// enter counts one more until leave is called. It fails once the host is stopping.
func (c *clients) enter() (leave func(), ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refused {
		return nil, false
	}
	c.count++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.count--
		if c.count == 0 {
			c.emptied.Notify()
		}
	}), true
}

func (c *clients) refuse() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused = true
}

// refuseIfNone decides and refuses in one step, so nobody comes in between.
func (c *clients) refuseIfNone() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused = c.refused || c.count == 0
	return c.count == 0
}

// awaitIdle returns when ctx ends, or once there has been no client for idleTimeout
// and busy, of which watch reports the changes, has been false for as long.
func (c *clients) awaitIdle(ctx context.Context, watch wake.Source, busy func() bool) {
	changed := make(chan struct{}, 1)
	defer wake.Any(c.emptied.Watch, watch)(changed)()
	timer := time.NewTimer(idleTimeout)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			timer.Reset(idleTimeout)
		case <-timer.C:
			if !busy() && c.refuseIfNone() {
				return
			}
		}
	}
}

// awaitNone waits for the last client to leave, for at most limit.
func (c *clients) awaitNone(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_ = wake.Until(ctx, c.emptied.Watch, func() (bool, error) { return c.refuseIfNone(), nil })
}
