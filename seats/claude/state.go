package claude

import (
	"slices"
	"strings"
	"sync"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	// hookWait is given to the first hook, which never comes if hooks are off.
	hookWait = 10 * time.Second
	// startWait is how long a start may take before it shows as unknown.
	startWait = 30 * time.Second
	// reportWait is given to the report of a turn that a hook has announced. Past it,
	// the hook was late: it came after the report that the turn was interrupted.
	reportWait = 10 * time.Second
)

type adapter struct {
	seats.Base
	launch seats.Launch
	link   seats.Link
	files  map[string][]byte // planned for Prepare

	mu sync.Mutex
	// report is the last OSC 7501 report, the best signal there is. turn is set
	// from a prompt's hook until a report or a hook says more; where no reports
	// come, it is all that we have.
	report vterm.Status
	turn   bool
	// over is set from the end of a turn that left tasks running until the next one.
	over      bool
	greeted   bool // a SessionStart has come
	started   bool
	session   seats.Session
	tools     []toolCall
	subagents map[string]bool

	requests []*request
	// dialogFree is set while a permission dialog is up that no closed request
	// accounts for.
	dialogFree bool
	// interjected is an input that went out in a hook's reply, until its receipt.
	interjected string

	// limited is set from a turn refused by a usage limit until the next prompt.
	limited, continues bool
	prompted, resets   time.Time
}

type toolCall struct{ id, name string }

func (a *adapter) Status(report vterm.Status) {
	if report.ID != "" {
		return // it speaks of a subagent or a task, not of the conversation
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.report, a.turn = report, false
	a.followDialog(report.State == "blocked")
	if report.State != "working" && report.State != "blocked" || onlyTasksRun(report) {
		a.tools = nil // an interrupt sends no hook
	}
}

// onlyTasksRun reports whether a report is like "1 shell still running".
func onlyTasksRun(report vterm.Status) bool {
	return strings.HasSuffix(report.Message, " still running")
}

// inTurn reports whether the conversation itself is at work. Reports say "working"
// for as long as any background task runs, which for a server is for good.
func (a *adapter) inTurn(screen vterm.Screen) bool {
	between := (a.over || onlyTasksRun(a.report)) && !offersInterrupt(screen)
	return a.turn || a.report.State == "working" && !between
}

func (a *adapter) Look(sight seats.Sight) seats.View {
	var view seats.View
	view.Box, view.Text = readBox(sight.Screen)
	view.Folded = placeholder().MatchString(view.Text)
	menu := view.Box == seats.BoxHidden && showsMenu(sight.Screen)
	if menu && showsLimitMenu(sight.Screen) {
		view.Escape = "\x1b"
	}

	a.mu.Lock()
	a.started = a.started || view.Box != seats.BoxHidden && sight.ToolsListed && (a.greeted || sight.Age >= hookWait)
	view.State, view.Again = a.state(sight, view.Box, menu)
	view.Activity = a.activity()
	learned, resets := a.limited && !a.continues && saysItContinues(sight.Screen), a.resets
	a.continues = a.continues || learned
	a.mu.Unlock()

	if learned {
		a.link.Limited(resets, true)
	}
	return view
}

func (a *adapter) state(sight seats.Sight, box seats.Box, menu bool) (state seats.State, again time.Duration) {
	if a.turn && a.report.State != "" {
		again = max(0, reportWait-time.Since(a.prompted))
		a.turn = again > 0
	}
	switch {
	case a.report.State == "blocked", len(a.requests) > 0, menu:
		return seats.Asking, 0
	case a.inTurn(sight.Screen):
		return seats.Working, again
	case !a.started && sight.Age < hookWait:
		return seats.Starting, hookWait - sight.Age
	case !a.started && sight.Age < startWait:
		return seats.Starting, startWait - sight.Age
	case !a.started, box == seats.BoxHidden, !slices.Contains([]string{"", "idle", "working", "done", "error"}, a.report.State):
		return seats.Unknown, 0
	}
	return seats.Idle, 0
}

func (a *adapter) activity() seats.Activity {
	activity := seats.Activity{
		Subagents:  len(a.subagents),
		Permission: len(a.requests) > 0 || a.report.State == "blocked" && a.report.Kind == "permission",
	}
	if len(a.tools) > 0 {
		activity.Tool = strings.TrimPrefix(a.tools[len(a.tools)-1].name, toolPrefix)
	}
	return activity
}
