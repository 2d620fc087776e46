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
	// blankLimit is how long a program may take to draw anything. One that never
	// does, such as cat, then counts as started.
	blankLimit = 10 * time.Second
	// echoWait is given to a program to show that it has read a paste. One that reads
	// late would else find the Enter right behind it, and take that for a line break.
	echoWait = time.Second
)

type adapter struct {
	seats.Base
	launch              seats.Launch
	console             vterm.Console
	ready, busy, dialog *regexp.Regexp

	mu      sync.Mutex
	started bool
	blank   bool          // its screen had no text at the last look
	drawnAt time.Duration // its age when that ended
	isShell bool
	asking  bool
	// ownQuestion is set if the text that we last pasted ends like a question.
	ownQuestion bool
	reported    string // the last state by OSC 7501
	line        line
	guess       dialogGuess
	echo        pasteEcho
}

func (a *adapter) Status(status vterm.Status) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reported = status.State
}

func (a *adapter) Keys(data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.asking {
		a.guess.noteAnswer()
		a.echo.answered = a.echo.answered || a.echo.ignored
		return
	}
	a.line.keys(data)
}

func (a *adapter) Look(sight seats.Sight) seats.View {
	a.mu.Lock()
	defer a.mu.Unlock()
	view := seats.View{Box: seats.BoxEmpty}
	closes := a.line.see(a.cursorPlace(sight.Screen), sight.Age)
	if a.line.open() {
		view.Box = seats.BoxFilled
	}
	a.echo.echoes = a.echo.echoes || a.line.echoed
	view.State, view.Again = a.state(sight)
	view.Problem = a.shellProblem(sight)
	switch {
	case view.Problem.Holds && sight.Typing:
		view.State = seats.Asking // which alone keeps back the Enter after a paste
	case a.echo.answered && view.State != seats.Asking:
		// The dialog that swallowed the paste has gone. Paste again once the program waits.
		if view.State == seats.Idle {
			view.Press, view.Again = a.echo.keys, quiet
			a.echo.before, a.echo.answered = screenText(sight.Screen), false
		}
		view.State = seats.Asking
	}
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

func screenText(screen vterm.Screen) string { return strings.TrimRight(screen.String(), "\n") }

// startWait returns how much longer the program counts as starting, if it does.
func (a *adapter) startWait(sight seats.Sight, drawn bool) (wait time.Duration, starting bool) {
	if a.blank {
		a.drawnAt = sight.Age
	}
	a.blank = !drawn
	switch {
	case a.started:
	case drawn:
		wait = min(startQuiet-sight.Quiet, a.drawnAt+startLimit-sight.Age)
	case sight.Screen.Modes.AltScreen: // it has taken the screen, and so will draw
		return 0, true
	default:
		wait = blankLimit - sight.Age
	}
	a.started = wait <= 0
	return wait, !a.started
}

// state returns what the program is doing, and when time alone may change that.
func (a *adapter) state(sight seats.Sight) (seats.State, time.Duration) {
	text := screenText(sight.Screen)
	shows := func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(text) }
	row, still := sight.Screen.Row(sight.Screen.Cursor.Y), min(sight.Quiet, sight.Wrote)
	rowIsEcho := a.line.open() || sight.Typing && a.ownQuestion
	wait, starting := a.startWait(sight, strings.TrimSpace(text) != "" || shows(a.ready))
	pasteIgnored := a.echo.isIgnored(sight, text)
	// While a CLI works it may show the same words as in a dialog, but is not still.
	likeDialog := a.dialog == nil && a.guess.shown(sight.Screen) && !a.line.open() && (still >= quiet || shows(a.ready))
	switch {
	case a.reported == "blocked", shows(a.dialog), pasteIgnored, !rowIsEcho && question.MatchString(row):
		return seats.Asking, 0
	case starting:
		return seats.Starting, wait
	case a.reported == "working", !sight.Typing && shows(a.busy):
		return seats.Working, 0
	case likeDialog:
		return seats.Asking, 0
	case a.line.open() && !sight.Typing:
		return seats.Idle, 0 // the output is an echo
	case sight.Typing && text == a.echo.before && sight.Wrote < echoWait:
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
