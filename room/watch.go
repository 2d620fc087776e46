package room

import "sync"

// watchers are channels to nudge. A nudge carries no data, so one that is dropped
// because the last is still unread loses nothing.
type watchers struct {
	mu  sync.Mutex
	all map[*chan<- struct{}]struct{}
}

func (w *watchers) add(wake chan<- struct{}) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.all == nil {
		w.all = map[*chan<- struct{}]struct{}{}
	}
	w.all[&wake] = struct{}{}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.all, &wake)
	}
}

func (w *watchers) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for wake := range w.all {
		select {
		case *wake <- struct{}{}:
		default:
		}
	}
}
