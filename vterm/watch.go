package vterm

import (
	"time"

	"pullcept/internal/wake"
)

// headStart is how long other watchers wait for the one that typed. It covers
// sending an echo to a local terminal, and is too short to see.
const headStart = 2 * time.Millisecond

// Watch sends on c, without blocking, whenever a Snapshot may differ from the
// last, until stop is called. Give c room for one value.
func (e *Emulator) Watch(c chan<- struct{}) (stop func()) { return e.watchers.Watch(c) }

// Favor says that the watcher with this channel is about to type. It hears of
// the next change first, so that its echo does not queue behind the frames of
// everyone who only looks on.
func (e *Emulator) Favor(c chan<- struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.othersDue && c != e.favored {
		wake.Send(c) // it was among the others, and the timer will now pass it over
	}
	e.favored = c
}

func (e *Emulator) wake() {
	if e.favored == nil {
		e.watchers.Notify()
		return
	}
	wake.Send(e.favored)
	if !e.othersDue {
		e.othersDue = true
		time.AfterFunc(headStart, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.watchers.NotifyExcept(e.favored)
			e.favored, e.othersDue = nil, false
		})
	}
}
