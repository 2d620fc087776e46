package push

import (
	"sync"
	"time"

	"pullcept/internal/wake"
)

// Screens is the admins' attached screens. Its methods never wait for I/O.
type Screens struct {
	watchers wake.Set // woken when one is detached

	mu       sync.Mutex
	attached int
	touched  time.Time
}

// Attach counts one more screen until detach is called.
func (s *Screens) Attach() (detach func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attached++
	s.touched = time.Now()
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.attached--
		s.watchers.Notify()
	})
}

// Touch notes a key or a click.
func (s *Screens) Touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.touched = time.Now()
}

// untilAway returns the time left until nobody has touched a screen for idle.
func (s *Screens) untilAway(idle time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attached == 0 {
		return 0
	}
	return idle - time.Since(s.touched)
}
