package copilot

import (
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

const (
	// signalLag is how long the screen, the hooks and the event file may trail one another.
	signalLag = 2 * time.Second
	// fileRecheck is how often the event file is read meanwhile. Copilot writes it in batches.
	fileRecheck = 100 * time.Millisecond
	// toolsWait is how long after its launch Copilot has to fetch the room's tools, before
	// posts are typed all the same.
	toolsWait = 45 * time.Second
)

// turn is a turn that has begun, and that the seat has not been told the end of.
type turn struct {
	// lastActive is when it began, or last showed on the screen as busy or asking. It is zero between turns.
	lastActive time.Time
	// stopped is set once a hook or the event file has ended it. No hook ends one
	// that was cancelled or has failed.
	stopped bool
}

func (t *turn) start()     { *t = turn{lastActive: time.Now()} }
func (t *turn) open() bool { return !t.lastActive.IsZero() }

func (a *adapter) Look(sight seats.Sight) seats.View {
	a.readTranscript()
	view, turnEnded := a.look(sight)
	if turnEnded {
		a.Link.TurnEnded()
	}
	return view
}

func (a *adapter) look(sight seats.Sight) (view seats.View, turnEnded bool) {
	in := readInput(sight.Screen)
	var d dialog
	if in.box == seats.BoxHidden {
		d = readDialog(sight.Screen)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	view = seats.View{Box: in.box, Text: in.text, Folded: foldedPaste.MatchString(adapt.WithoutSpace(in.text)), Problem: a.problem()}
	view.Activity = a.transcript.activity()
	view.Press, view.Again = a.followDialog(d)
	if a.turn.open() && (in.busy() || d.shown) {
		a.turn.lastActive = time.Now()
	}
	endIsConfirmed := a.turn.stopped && a.transcript.turnEnded
	switch {
	case d.shown:
		view.State, view.Activity.Permission = seats.Asking, len(a.transcript.requests) > 0
	case !sight.ToolsListed && sight.Age < toolsWait:
		view.State, view.Again = seats.Starting, toolsWait-sight.Age
	case in.busy():
		// The first Esc only asks for a second, which has to follow as soon as that shows.
		view.State, view.NeedsTwoPresses = seats.Working, !strings.Contains(in.footer, "esc again")
	case a.turn.open() && !endIsConfirmed && time.Since(a.turn.lastActive) < signalLag:
		// The turn may be over, and then a second Esc would open the menu to rewind.
		view.State, view.NeedsTwoPresses, view.Again = seats.Working, true, fileRecheck
	case in.box == seats.BoxHidden:
		view.State = seats.Unknown
	default:
		view.State, view.Activity.Tool, turnEnded = seats.Idle, "", a.turn.open()
		a.turn = turn{}
	}
	return view, turnEnded
}

// problem returns what is wrong with the seat. The caller holds mu.
func (a *adapter) problem() seats.Problem {
	if p := adapt.ConsoleProblem(a.Env); p.Code != "" || a.hookFired || !a.transcript.prompted {
		return p
	}
	return seats.Problem{
		Code:  seats.ProblemNoHooks,
		Cause: i18n.Errorf("Copilot does not run pullcept's hooks. Posts still arrive, but their receipts are slower."),
		Cure:  i18n.Errorf("Check disableAllHooks in Copilot's settings, and your organisation's policy on hooks and plugins."),
	}
}

func (a *adapter) Signals() []seats.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return []seats.Signal{
		adapt.Signal("hooks fired", a.hookFired),
		adapt.Signal("turn open", a.turn.open()),
		adapt.Signal("turn stopped", a.turn.stopped),
		adapt.Signal("tools running", len(a.transcript.tools)),
		adapt.Signal("permission requests", len(a.transcript.requests)),
	}
}
