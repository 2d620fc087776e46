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
	// startQuiet is longer, since many CLIs draw a prompt, discard input for a moment
	// and draw it again. One that never pauses has started after startLimit.
	startQuiet = time.Second
	startLimit = 3 * time.Second
	// blankLimit is how long a program may take to draw anything. One that never
	// does, such as cat, then counts as started.
	blankLimit = 10 * time.Second
	// echoWait is how long Enter waits for a paste to show. A program that read both
	// at once would take the Enter for a line break.
	echoWait = time.Second
)

type adapter struct {
	seats.Base
	launch              seats.Launch
	presetFiles         map[string]string
	console             vterm.Console
	ready, busy, dialog *regexp.Regexp

	mu      sync.Mutex
	started bool
	blank   bool          // its screen had no text at the last look
	drawnAt time.Duration // the Sight.Age at which its screen stopped being blank
	isShell bool
	asking  bool
	// atShellPrompt is set if the last look found a shell's prompt, as one behind ssh shows.
	atShellPrompt bool
	// pastedQuestion is set if the text that we last pasted ends like a question.
	pastedQuestion bool
	reported       string // the last state by OSC 7501
	line           inputLine
	guess          dialogGuess
	echo           pasteEcho
}

func (a *adapter) Status(status vterm.Status) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reported = status.State
}

func (a *adapter) Keys(data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.isShell = a.isShell || a.atShellPrompt // a command will hide the prompt, and the shell stays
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
	closes := a.line.observe(a.cursorStateOf(sight.Screen), sight.Age)
	if a.line.open() {
		view.Box = seats.BoxFilled
	}
	a.echo.echoes = a.echo.echoes || a.line.echoed
	view.State, view.Again = a.state(sight)
	view.Problem = a.shellProblem(sight)
	switch {
	case view.Problem.Holds && sight.Typing:
		view.State = seats.Asking // no other state keeps back the Enter after a paste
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

// cursorStateOf returns where the person types. A console that repaints does not
// say where a hidden cursor is, so the whole screen stands for it.
func (a *adapter) cursorStateOf(screen vterm.Screen) cursorState {
	if a.console.Repaints() && !screen.Cursor.Visible {
		return cursorState{row: screen.String()}
	}
	return cursorState{screen.Row(screen.Cursor.Y), screen.Cursor.X}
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
	row, quietFor := sight.Screen.Row(sight.Screen.Cursor.Y), min(sight.Quiet, sight.Wrote)
	rowIsEcho := a.line.open() || sight.Typing && a.pastedQuestion
	wait, starting := a.startWait(sight, strings.TrimSpace(text) != "" || shows(a.ready))
	pasteIgnored := a.echo.isIgnored(sight, text)
	// While a CLI works it may show the same words as in a dialog, but is not still.
	likeDialog := a.dialog == nil && a.guess.shown(sight.Screen) && !a.line.open() && (quietFor >= quiet || shows(a.ready))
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
	case quietFor < quiet:
		return seats.Working, quiet - quietFor
	case a.ready != nil && !sight.Typing:
		return seats.Unknown, 0
	}
	return seats.Idle, 0
}
