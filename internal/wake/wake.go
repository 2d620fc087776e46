// Package wake tells goroutines that something has changed, without waiting for them.
//
// A signal carries no data, so one that is dropped because the last is still unread
// loses nothing. Give each channel a buffer of one, and read the state after a signal.
package wake

import (
	"context"
	"sync"
	"time"
)

// Set is the watchers of one thing. The zero value is ready to use.
type Set struct {
	mu  sync.Mutex
	all map[*chan<- struct{}]struct{} // by pointer, so that one channel may watch twice
}

// Watch sends on c at each Notify, until stop is called.
func (s *Set) Watch(c chan<- struct{}) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		s.all = map[*chan<- struct{}]struct{}{}
	}
	s.all[&c] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.all, &c)
	}
}

// Notify signals every watcher. It may be called with any lock held.
func (s *Set) Notify() { s.NotifyExcept(nil) }

// NotifyExcept signals every watcher but one.
func (s *Set) NotifyExcept(skip chan<- struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.all {
		if *c != skip {
			Send(*c)
		}
	}
}

// Send signals one channel, unless it holds a signal already.
func Send(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Source is the Watch method of anything that can be watched.
type Source = func(c chan<- struct{}) (stop func())

// Any makes one Source of several.
func Any(sources ...Source) Source {
	return func(c chan<- struct{}) func() {
		stops := make([]func(), len(sources))
		for i, watch := range sources {
			stops[i] = watch(c)
		}
		return func() {
			for _, stop := range stops {
				stop()
			}
		}
	}
}

// Until calls check now and after each change, until it is done or fails, or ctx ends.
func Until(ctx context.Context, watch Source, check func() (done bool, err error)) error {
	changed := make(chan struct{}, 1)
	defer watch(changed)()
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Each calls do now and after each change, until ctx ends.
func Each(ctx context.Context, watch Source, do func()) {
	_ = Until(ctx, watch, func() (bool, error) {
		do()
		return false, nil
	})
}

// When calls do once done is closed or signalled, unless ctx ends first. It returns after either.
func When(ctx context.Context, done <-chan struct{}, do func()) {
	select {
	case <-done:
		do()
	case <-ctx.Done():
	}
}

// Sleep waits for d, and reports false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// IsClosed reports whether done is closed, without waiting.
func IsClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Await waits for a call that takes no context. If ctx ends first, Await returns the
// cause and leaves the call running.
func Await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result, none T
	failed := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		failed <- err
	}()
	select {
	case err := <-failed:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
