package gemini

import (
	"strings"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// roomToolPrefix is what Gemini CLI puts before the names of the room's tools. A seat's row has no room for it.
const roomToolPrefix = "mcp_" + seats.ServerName + "_"

func (a *adapter) Look(sight seats.Sight) seats.View {
	if a.hooksSilent() && a.readChat("") {
		a.change(a.turn.step) // the chat has a new prompt
	}
	view, turnEnded := a.look(sight)
	if turnEnded {
		a.reportTurnEnd("")
	}
	return view
}

// look returns the view, and whether it shows the end of a turn that no hook ended.
func (a *adapter) look(sight seats.Sight) (view seats.View, turnEnded bool) {
	view = readBox(sight.Screen)
	boxShown := view.Box != seats.BoxHidden
	view.NeedsTwoPresses = boxShown && inInsertMode(sight.Screen)
	var dialog dialog
	if !boxShown {
		dialog = readDialog(sight.Screen)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.turn.observe(readTitle(sight.Screen), readStatus(sight.Screen))
	a.startup.observe(sight, boxShown)
	view.Press = a.followDialog(dialog) + a.dismissOverload(dialog)
	view.Problem = a.startup.problem(sight)
	if n := len(a.turn.tools); n > 0 {
		view.Activity.Tool = strings.TrimPrefix(a.turn.tools[n-1].Tool, roomToolPrefix)
	}
	running, recheck := a.turn.running(sight.Quiet)
	// The title reads ready behind the trust dialog and working behind that of a
	// usage limit, so the screen comes first.
	switch {
	case dialog.text != "", a.turn.titleSays(titleAsking) && (running || !boxShown):
		view.State, view.Again = seats.Asking, recheck
		view.Activity.Permission = dialog.keys[seats.Once] != ""
	case !a.startup.ready(sight) && view.Problem.Code != "":
		view.State = seats.Unknown
	case !a.startup.ready(sight):
		starting := adapt.Starting(sight)
		view.State, view.Again = starting.State, a.startup.recheck(starting.Again)
	case running:
		view.State, view.Again = seats.Working, recheck
	case !boxShown:
		view.State = seats.Unknown
	default:
		view.State, view.Activity, turnEnded = seats.Idle, seats.Activity{}, a.turn.open()
		a.endTurn()
	}
	return view, turnEnded
}

// endTurn forgets what a turn left behind. The caller holds mu.
func (a *adapter) endTurn() {
	a.turn.end()
	a.approvals.close(nil)
	a.approvals.announced = nil
}

// dismissOverload returns the key that chooses Stop in the dialog that Gemini opens
// once its own retries are spent. The turn then fails, the room is told, and the
// seat is asked to continue later. The caller holds mu.
func (a *adapter) dismissOverload(d dialog) (key string) {
	if !a.overloadDismissed {
		key = d.overloadStopKey
	}
	a.overloadDismissed = d.overloadStopKey != ""
	return key
}

func (a *adapter) hooksSilent() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.startup.hooksSilent()
}

func (a *adapter) Signals() []seats.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return []seats.Signal{
		adapt.Signal("hooks fired", a.startup.hookFired),
		adapt.Signal("turn open", a.turn.open()),
		adapt.Signal("title", string(a.turn.title)),
		adapt.Signal("title stale", a.turn.titleStale && a.turn.title != titleReady),
		adapt.Signal("status line shown", a.turn.status != ""),
		adapt.Signal("tools running", len(a.turn.tools)),
		adapt.Signal("approvals announced", len(a.approvals.announced)),
	}
}
