package host

import (
	"context"
	"sync"
	"time"

	"pullcept/internal/wake"
)

// idleTimeout is how long a host that was started on demand outlasts its last use.
const idleTimeout = time.Minute

// users counts the connections and requests that keep a host alive.
type users struct {
	emptied wake.Set // signalled when the last one leaves

	mu      sync.Mutex
	count   int
	refused bool
}

// enter counts one more until leave is called. It fails once the host is stopping.
func (u *users) enter() (leave func(), ok bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.refused {
		return nil, false
	}
	u.count++
	return sync.OnceFunc(func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.count--
		if u.count == 0 {
			u.emptied.Notify()
		}
	}), true
}

func (u *users) refuse() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.refused = true
}

// refuseIfNone decides and refuses in one step, so nobody comes in between.
func (u *users) refuseIfNone() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.refused = u.refused || u.count == 0
	return u.count == 0
}

// awaitIdle returns when ctx ends, or once there has been no user for idleTimeout
// and busy, of which watch reports the changes, has been false for as long.
func (u *users) awaitIdle(ctx context.Context, watch wake.Source, busy func() bool) {
	changed := make(chan struct{}, 1)
	defer wake.Any(u.emptied.Watch, watch)(changed)()
	timer := time.NewTimer(idleTimeout)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			timer.Reset(idleTimeout)
		case <-timer.C:
			if !busy() && u.refuseIfNone() {
				return
			}
		}
	}
}

// awaitNone waits for the last user to leave, for at most limit.
func (u *users) awaitNone(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_ = wake.Until(ctx, u.emptied.Watch, func() (bool, error) { return u.refuseIfNone(), nil })
}
