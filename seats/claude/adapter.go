package claude

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	// hookWait is given to the first hook, which never comes if hooks are off.
	hookWait = 10 * time.Second
	// startWait is how long a start may take before it shows as unknown.
	startWait = 30 * time.Second
)

type adapter struct {
	seats.Base
	launch  seats.Launch
	link    seats.Link
	console vterm.Console

	briefChanged atomic.Bool // see compareBrief

	// Plan sets these.
	files map[string][]byte // for Prepare to write
	setup setup

	mu           sync.Mutex
	session      seats.Session
	readyAt      time.Time // when it could first take a post
	turn         turnTracker
	boxes        boxReader
	statusFile   statusFile
	socket       messageSocket
	instructions roomInstructions
	hooks        hooksSeen
	limit        usageLimit
	tools        []toolCall
	subagents    map[string]bool
	lastWords    string
	costs        costs
	todos        todoList
	// interjected is the id of an input that went out in a hook's reply, until its receipt.
	interjected string
	// unhookedEnd is the report of a turn's end while hooks are off. Look passes it on and clears it.
	unhookedEnd vterm.Status

	requests []*request
	// unclaimedDialog is set while a dialog is up that may belong to a request whose
	// hook has not come yet.
	unclaimedDialog bool
}

type toolCall struct{ id, name string }

// usageLimit is what is known of the limit that refused the last turn.
type usageLimit struct {
	hit       bool
	continues bool // Claude Code has said that it will resume by itself
	resets    time.Time
}

func newAdapter(launch seats.Launch) *adapter {
	a := &adapter{launch: launch, link: launch.Link, console: vterm.ConsoleFor(launch.Env), subagents: map[string]bool{}}
	a.statusFile = statusFile{folder: a.userFile("sessions"), launched: time.Now()}
	a.boxes.dropsFaint = a.console.DropsFaint()
	return a
}

func (a *adapter) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *adapter) Status(report vterm.Status) {
	if report.ID != "" {
		return // it is about a subagent or a task, not the conversation
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.turn.reported(report, time.Now())
	a.followDialog(reportsDialog(report))
	if !a.hooks.http && (report.State == "done" || reportsFailure(report)) {
		a.unhookedEnd = report
	}
}

func (a *adapter) Look(sight seats.Sight) seats.View {
	a.mu.Lock()
	view := a.view(sight, time.Now())
	nowContinues := a.limit.hit && !a.limit.continues && saysItContinues(sight.Screen)
	a.limit.continues = a.limit.continues || nowContinues
	resets, end := a.limit.resets, a.unhookedEnd
	pid := cmp.Or(a.statusFile.last.PID, sight.PID) // sight.PID may be that of a wrapper script
	a.unhookedEnd = vterm.Status{}
	// With no SessionStart hook, only the status file tells of /clear and /resume.
	inFile := seats.Session{ID: a.statusFile.last.SessionID}
	switched := !a.hooks.command && inFile.ID != "" && inFile.ID != a.session.ID
	if switched {
		a.session = inFile
	}
	a.mu.Unlock()

	if switched {
		a.link.Session(inFile)
	}
	if nowContinues {
		a.link.Limited(resets, true)
	}
	if end.State != "" {
		a.turnEndedWithoutHook(end)
	}
	// After Ctrl+Z it waits for the shell's `fg`, and a seat has no shell.
	if view.Box == seats.BoxHidden && pid > 0 && isSuspended(sight.Screen) {
		if err := continueProcess(pid); err != nil {
			a.launch.Log.Warn("Claude Code is suspended and could not be continued", "error", err)
		}
	}
	return view
}

// view works out what Look returns. The caller holds mu.
func (a *adapter) view(sight seats.Sight, now time.Time) (view seats.View) {
	view.Box, view.Text = a.boxes.read(sight.Screen)
	view.Folded = foldedPaste.MatchString(view.Text)
	seen := observe(sight, view.Box, a.statusFile.read(a.session.ID, sight.PID))
	if seen.menu && showsLimitMenu(sight.Screen) {
		view.Escape = "\x1b"
	}
	if a.turn.observed(seen, now) && !a.turn.hasReports {
		a.followDialog(a.turn.dialogSeen)
	}

	hooksSettled := a.hooks.command || a.setup.hooksOff != "" || sight.Age >= hookWait
	if a.readyAt.IsZero() && view.Box != seats.BoxHidden && sight.ToolsListed && hooksSettled {
		a.readyAt = now
	}
	var untilStarted time.Duration
	switch {
	case a.turn.asking() || len(a.requests) > 0:
		view.State = seats.Asking
	case a.turn.working():
		view.State = seats.Working
	case a.readyAt.IsZero() && sight.Age < startWait:
		view.State, untilStarted = seats.Starting, soonest(hookWait-sight.Age, startWait-sight.Age)
	case a.readyAt.IsZero(), view.Box == seats.BoxHidden, a.turn.unknownReport():
		view.State = seats.Unknown
	default:
		view.State = seats.Idle
	}
	if view.State != seats.Asking && view.State != seats.Working {
		a.tools = nil // an interrupt sends no hook
	}

	atRest := view.State == seats.Idle || view.State == seats.Unknown && a.turn.saysNoDialog()
	view.Fallback = atRest && sight.ToolsListed && a.socket.path != "" && a.setup.takesMessages
	view.Activity = a.activity()
	view.Problem = a.problem(now)
	view.Again = soonest(untilStarted, a.untilHooksOverdue(now))
	if view.State != seats.Idle {
		view.Again = soonest(view.Again, a.turn.nextLook(now))
	}
	return view
}

// soonest returns the least of the waits that are not over, or zero.
func soonest(waits ...time.Duration) time.Duration {
	waits = slices.DeleteFunc(waits, func(wait time.Duration) bool { return wait <= 0 })
	if len(waits) == 0 {
		return 0
	}
	return slices.Min(waits)
}

func (a *adapter) activity() seats.Activity {
	report := a.turn.report
	activity := seats.Activity{
		Subagents:  len(a.subagents),
		Permission: len(a.requests) > 0 || report.State == "blocked" && report.Kind == "permission",
	}
	if len(a.tools) > 0 {
		activity.Tool = strings.TrimPrefix(a.tools[len(a.tools)-1].name, toolPrefix)
	}
	return activity
}
