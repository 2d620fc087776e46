package claude

import (
	"cmp"
	"strconv"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// hooksSeen says which of our hooks work. Settings can forbid each kind by itself.
type hooksSeen struct {
	command, http bool // a hook of that kind has come
	// missedPrompt is set once the transcript shows an input that no hook reported.
	missedPrompt bool
}

// problem returns the worst thing that is wrong with the seat. The caller holds mu.
func (a *adapter) problem(now time.Time) seats.Problem {
	var problem seats.Problem
	commandOverdue := !a.readyAt.IsZero() && !a.hooks.command && a.untilHooksOverdue(now) <= 0
	switch {
	case a.setup.forbidden.Code != "":
		problem = a.setup.forbidden
	case a.console.StripsPasteMarks():
		problem = seats.Problem{
			Code:  seats.ProblemConsole,
			Cause: i18n.Errorf("The console of Windows 10 turns a paste into key presses, so posts are not typed. If hooks are on, they go by Claude Code's message socket, and the model takes them for another session's words. If not, they wait."),
			Cure:  i18n.Errorf("Use pullcept from its Windows archive, which has a newer console."),
		}
	case a.setup.hooksOff != "" && !a.hooks.http:
		problem = seats.Problem{
			Code:  seats.ProblemNoHooks,
			Cause: i18n.Errorf("%s turns Claude Code's hooks off, so the room has no approval cards or figures, and receipts are slow.", a.setup.hooksOff),
			Cure:  i18n.Errorf("Remove it and restart the seat."),
		}
	case a.hooks.missedPrompt && !a.hooks.http:
		problem = seats.Problem{
			Code:  seats.ProblemNoHooks,
			Cause: i18n.Errorf("Claude Code does not call pullcept's hooks, so the room has no approval cards, and receipts are slow."),
			Cure:  i18n.Errorf("Ask its administrator about disableAllHooks, allowManagedHooksOnly, allowedHttpHookUrls and httpHookAllowedEnvVars."),
		}
	case commandOverdue:
		problem = seats.Problem{
			Code:  seats.ProblemNoHooks,
			Cause: i18n.Errorf("Claude Code has not run pullcept's start-up hook, so figures and approval cards may be missing."),
			Cure:  i18n.Errorf("Check that %s can be run, and that Claude Code's administrator allows hooks.", a.launch.Self),
		}
	}
	problem.Holds = a.console.StripsPasteMarks()
	return problem
}

// untilHooksOverdue returns how much longer the SessionStart hook may take.
func (a *adapter) untilHooksOverdue(now time.Time) time.Duration {
	if a.hooks.command || a.readyAt.IsZero() {
		return 0
	}
	return a.readyAt.Add(hookWait).Sub(now)
}

func (a *adapter) Signals() []seats.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	turn, seen := a.turn, a.turn.seen
	report := cmp.Or(turn.report.State, "none")
	if turn.report.Kind != "" {
		report += " (" + turn.report.Kind + ")"
	}
	return []seats.Signal{
		adapt.Signal("status reports come", turn.hasReports),
		adapt.Signal("last status report", report),
		adapt.Signal("status file", cmp.Or(string(seen.file), "not found")),
		adapt.Signal("title spins", seen.titleSpins),
		adapt.Signal("title has ever spun", turn.titleHasSpun),
		adapt.Signal("footer offers to interrupt", seen.interruptHint),
		adapt.Signal("menu on screen", seen.menu),
		adapt.Signal("screen-reader mode", a.boxes.screenReader),
		adapt.Signal("command hooks come", a.hooks.command),
		adapt.Signal("http hooks come", a.hooks.http),
		adapt.Signal("a hook says that a turn runs", turn.prompted),
		adapt.Signal("background tasks left", turn.leftTasks),
		adapt.Signal("open permission requests", len(a.requests)),
		adapt.Signal("transcript is kept", !a.setup.noTranscript),
		adapt.Signal("message socket is known", a.socket.path != ""),
		adapt.Signal("settings accept messages", a.setup.takesMessages),
		adapt.Signal("submit keys", strconv.Quote(a.submitKeys())),
	}
}
