package actions

import (
	"sync"

	"pullcept/vterm"
)

// screens is what the attached terminals share: each person's preferences and
// read marks, and which terminal each pane takes its size from.
type screens struct {
	saving sync.Mutex // orders the writes of people's files; taken before mu

	mu       sync.Mutex
	people   map[string]*personState
	sizers   map[*vterm.Terminal]*sizer
	drafts   map[draftKey]draftSave
	watchers map[chan<- struct{}]bool
}

// WatchScreens sends on wake, without blocking, when a read mark moves, a draft is
// saved or a pane is left with no terminal to take its size from.
func (s *Session) WatchScreens(wake chan<- struct{}) (stop func()) {
	sc := &s.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if sc.watchers == nil {
		sc.watchers = map[chan<- struct{}]bool{}
	}
	sc.watchers[wake] = true
	return func() {
		sc.mu.Lock()
		defer sc.mu.Unlock()
		delete(sc.watchers, wake)
	}
}

// notify is called with mu held.
func (sc *screens) notify() {
	for wake := range sc.watchers {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}
