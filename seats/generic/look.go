package generic

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	// quiet is how long output has to pause before a program counts as waiting.
	quiet = 250 * time.Millisecond
	// A start takes a longer pause, since many CLIs draw a prompt, discard input
	// for a moment and draw it again. One that never pauses is past it all the same.
	startQuiet = time.Second
	startLimit = 3 * time.Second
	// echoWait is given to a program to show that it has read a paste. One that reads
	// late would else find the Enter right behind it, and take that for a line break.
	echoWait = time.Second
)

// question matches the cursor's row at the prompts that every kind of program has.
var question = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)([\[(]y(es)?/no?(/\S+)?[\])]|pass(word|phrase)[^:]*:)\W*$`)
})

type adapter struct {
	seats.Base
	launch              seats.Launch
	console             vterm.Console
	ready, busy, dialog *regexp.Regexp

	mu      sync.Mutex
	started bool
	asking  bool
	// ownQuestion is set if the text that we last pasted ends like a question.
	ownQuestion bool
	reported    string // the last state by OSC 7501
	line        line
}

func (a *adapter) Status(status vterm.Status) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reported = status.State
}

func (a *adapter) Keys(data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.asking {
		a.line.keys(data)
	}
}

func (a *adapter) Look(sight seats.Sight) seats.View {
	a.mu.Lock()
	defer a.mu.Unlock()
	view := seats.View{Box: seats.BoxEmpty}
	closes := a.line.see(a.cursorPlace(sight.Screen), sight.Age)
	if a.line.open() {
		view.Box = seats.BoxFilled
	}
	view.State, view.Again = a.state(sight)
	view.Again = cmp.Or(view.Again, closes)
	a.asking = view.State == seats.Asking
	return view
}

// cursorPlace returns where the person types. A console that repaints does not
// say where a hidden cursor is, so the whole screen stands for it.
func (a *adapter) cursorPlace(screen vterm.Screen) place {
	if a.console.Repaints() && !screen.Cursor.Visible {
		return place{row: screen.String()}
	}
	return place{screen.Row(screen.Cursor.Y), screen.Cursor.X}
}

// state returns what the program is doing, and when time alone may change that.
func (a *adapter) state(sight seats.Sight) (seats.State, time.Duration) {
	var text string
	if a.ready != nil || a.busy != nil || a.dialog != nil {
		text = strings.TrimRight(sight.Screen.String(), "\n")
	}
	shows := func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(text) }
	row, still := sight.Screen.Row(sight.Screen.Cursor.Y), min(sight.Quiet, sight.Wrote)
	echo := a.line.open() || sight.Typing && a.ownQuestion
	a.started = a.started || sight.Quiet >= startQuiet || sight.Age >= startLimit
	switch {
	case a.reported == "blocked", shows(a.dialog), !echo && question().MatchString(row):
		return seats.Asking, 0
	case !a.started:
		return seats.Starting, min(startQuiet-sight.Quiet, startLimit-sight.Age)
	case a.reported == "working", !sight.Typing && shows(a.busy):
		return seats.Working, 0
	case a.line.open() && !sight.Typing:
		return seats.Idle, 0 // the output is an echo
	case sight.Typing && sight.Quiet > sight.Wrote && sight.Wrote < echoWait:
		return seats.Working, echoWait - sight.Wrote
	case shows(a.ready) && sight.Wrote >= quiet:
		return seats.Idle, 0
	case still < quiet:
		return seats.Working, quiet - still
	case a.ready != nil && !sight.Typing:
		return seats.Unknown, 0
	}
	return seats.Idle, 0
}
