package vterm

import "time"

// headStart is how long other watchers wait for the one that typed. It covers
// sending an echo to a local terminal, and is too short to see.
const headStart = 2 * time.Millisecond

// Watch sends on wake, without blocking, whenever a Snapshot may differ from the
// last, until stop is called. Give wake room for one value.
func (e *Emulator) Watch(wake chan<- struct{}) (stop func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watchers[&wake] = struct{}{}
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.watchers, &wake)
	}
}

// Favor says that the watcher with this channel is about to type. It hears of
// the next change first, so that its echo does not queue behind the frames of
// everyone who only looks on.
func (e *Emulator) Favor(wake chan<- struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.othersDue && wake != e.typist {
		nudge(wake) // it was among the others, and the timer will now pass it over
	}
	e.typist = wake
}

func (e *Emulator) wake() {
	if e.typist == nil {
		for wake := range e.watchers {
			nudge(*wake)
		}
		return
	}
	nudge(e.typist)
	if !e.othersDue {
		e.othersDue = true
		time.AfterFunc(headStart, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			typist := e.typist
			e.typist, e.othersDue = nil, false
			for wake := range e.watchers {
				if *wake != typist {
					nudge(*wake)
				}
			}
		})
	}
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
