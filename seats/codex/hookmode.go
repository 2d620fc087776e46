package codex

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

const (
	// oldestForHooks is the oldest Codex known to work in hook mode.
	oldestForHooks = "0.172.0"
	// rolloutLag is how long after a turn the rollout is read once more, since Codex
	// writes it in the background.
	rolloutLag = time.Second
	// quietLimit is how long the screen has to stand still before it is believed over a
	// report. A working Codex shows a timer, which changes every second.
	quietLimit = 3 * time.Second
	// burstLag outlasts the time in which Codex takes quick keys for one paste.
	burstLag = 300 * time.Millisecond
)

// hookSeat is a seat in hook mode: a plain Codex that is typed to.
type hookSeat struct {
	seat
	// skills are those at the launch, after which there is no server to ask.
	skills skills
	// launched is set by Prepare.
	launched time.Time

	mu sync.Mutex
	// status is the TUI's last report. Old versions send none.
	status vterm.Status
	// turnBegan is when a hook or a report began the running turn, or zero.
	turnBegan time.Time
	// drawn is set once the TUI has finished starting.
	drawn bool
	// hookFired is set by any hook, and hookMissed once a prompt has gone in without one.
	hookFired, hookMissed bool
	// tools are those that run now, oldest first.
	tools []toolUse
	// cards has a function for each permission request in the room, which closes its card.
	cards map[*context.CancelCauseFunc]bool
	// always are the requests that a person has allowed until the seat stops.
	always map[seats.Request]bool

	// rolloutMu guards rollout. It is never held together with mu.
	rolloutMu sync.Mutex
	rollout   *rollout
	reread    *time.Timer
}

type toolUse struct{ id, name string }

func newHookSeat(s seat) *hookSeat {
	h := &hookSeat{seat: s, cards: map[*context.CancelCauseFunc]bool{}, always: map[seats.Request]bool{}, rollout: &rollout{}}
	h.reread = time.AfterFunc(rolloutLag, func() { h.readRollout() })
	h.reread.Stop()
	return h
}

func (h *hookSeat) Plan() (seats.Plan, error) { return h.planWith(nil), nil }

func (h *hookSeat) planWith(hookTrust []string) seats.Plan {
	// Near a limit Codex would open a menu that offers a cheaper model, and posts
	// would wait behind it all night.
	flags := slices.Concat(h.roomFlags(), h.hookFlags(), hookTrust, h.screenFlags(), []string{"-c", "notice.hide_rate_limit_model_nudge=true"})
	submit, keymap := h.queueKey()
	typing := &seats.Typing{
		Escape: func(text string, _ vterm.Screen) string { return h.skills.escape(text) },
		Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) },
		Submit: submit,
	}
	if adapt.PastesAsKeys(h.Env) {
		typing.Escape = func(text string, _ vterm.Screen) string { return adapt.ExpandTabs(h.skills.escape(text)) }
		typing.Settle = burstLag
		// Codex must take the keys for a paste, and not for vim's commands.
		flags = append(flags, "-c", "disable_paste_burst=false", "-c", "tui.vim_mode_default=false")
	}
	plan := h.plan(flags...)
	// These add to the account's own -c options, so they come after them.
	plan.Args = slices.Insert(plan.Args, len(plan.Args)-h.openingArgs(), keymap...)
	plan.Typing, plan.Allowed, plan.InterruptKeys, plan.Oldest = typing, h.allowed, "\x1b", oldestForHooks
	return plan
}

func (h *hookSeat) Prepare(ctx context.Context, plan *seats.Plan) error {
	past, err := h.prepare()
	if err != nil {
		return err
	}
	h.rolloutMu.Lock()
	h.rollout, h.launched = past, time.Now()
	h.rolloutMu.Unlock()
	return h.withServer(ctx, h.hookFlags(), func(c *conn) error {
		trust, err := h.hookTrustFlags(ctx, c)
		if err != nil {
			return err
		}
		plan.Args = h.planWith(trust).Args
		h.skills, err = h.listSkills(ctx, c)
		return err
	})
}

func (h *hookSeat) Close() { h.reread.Stop() }

func (h *hookSeat) allowed(ctx context.Context) (yes bool, err error) {
	err = h.withServer(ctx, nil, func(c *conn) (err error) {
		yes, err = c.allowed(ctx, h.Link)
		return err
	})
	return yes, err
}

func (h *hookSeat) change(f func()) { adapt.Change(h.Link, &h.mu, f) }

// Status takes the TUI's report, which is the quickest sign that a turn has ended.
func (h *hookSeat) Status(status vterm.Status) {
	var ended bool
	h.change(func() {
		// A receipt can begin a turn ahead of the TUI, whose "idle" is then out of date.
		ended = inTurn(h.status) && !inTurn(status)
		h.status = status
		if status.State == "working" && h.turnBegan.IsZero() {
			h.turnBegan = time.Now()
		}
	})
	if ended {
		h.endTurn()
	}
}

func inTurn(status vterm.Status) bool { return status.State == "working" || status.State == "blocked" }

func (h *hookSeat) endTurn() {
	h.change(func() { h.turnBegan, h.tools = time.Time{}, nil })
	h.readRollout()
	h.reread.Reset(rolloutLag)
	h.Link.TurnEnded()
}

// turnIsOver looks for the end of a turn that the TUI has not reported: in the
// rollout, or else in a screen that has gone still with nothing running on it.
func (h *hookSeat) turnIsOver(sight seats.Sight, box seats.Box) bool {
	h.mu.Lock()
	began, asking := h.turnBegan, len(h.cards) > 0
	h.mu.Unlock()
	if began.IsZero() || asking || box == seats.BoxHidden || titleSpins(sight) {
		return false
	}
	still := min(sight.Quiet, time.Since(began)) >= quietLimit
	return h.readRollout().After(began) || still && !showsTimer(sight.Screen)
}

func (h *hookSeat) Look(sight seats.Sight) seats.View {
	view := readBox(sight.Screen)
	if h.turnIsOver(sight, view.Box) {
		h.endTurn()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.tools) > 0 {
		view.Activity.Tool = h.tools[len(h.tools)-1].name
	}
	boxShown := view.Box != seats.BoxHidden
	settled := boxShown && sight.Quiet >= quietLimit
	if settled && h.status.State == "blocked" && !titleAsks(sight.Screen) {
		h.status = vterm.Status{} // the report of the dialog's end was lost
	}
	h.drawn = h.drawn || h.status.State != "" || settled
	switch {
	case len(h.cards) > 0, h.status.State == "blocked":
		view.State = seats.Asking
		view.Activity.Permission = len(h.cards) > 0 || h.status.Kind == "permission" && h.status.ID == ""
	case showsMenu(sight.Screen):
		view.State = seats.Asking
	case !h.drawn || !sight.ToolsListed:
		view = adapt.Starting(sight)
	case !h.turnBegan.IsZero(), h.status.State == "" && titleSpins(sight):
		view.State = seats.Working
	case boxShown:
		view.State = seats.Idle
	default:
		view.State = seats.Unknown
	}
	if view.State != seats.Idle && sight.Quiet < quietLimit {
		view.Again = min(rolloutLag, quietLimit-sight.Quiet)
	}
	view.Problem = h.problem(sight.Screen)
	return view
}

// problem returns what is wrong with the seat. The caller holds mu.
func (h *hookSeat) problem(screen vterm.Screen) seats.Problem {
	if problem := adapt.ConsoleProblem(h.Env); problem.Code != "" {
		problem.Cure = i18n.Errorf("Use pullcept from its Windows archive, which has a newer console, or seat Codex with no mode and no profile.")
		return problem
	}
	if h.hookMissed && !h.hookFired {
		return seats.Problem{
			Code:  seats.ProblemNoHooks,
			Cause: i18n.Errorf("Codex does not run pullcept's hooks. Posts still arrive, but it wears no character, and approvals are only in the pane."),
			Cure:  i18n.Errorf("Clear the account's mode, or check that programs may run from pullcept's home folder."),
		}
	}
	return signInProblem(screen)
}

// Landed also searches the rollouts written since the launch, since only a hook
// says which conversation Codex is in.
func (h *hookSeat) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	found, err := h.seat.Landed(ctx, session, mark)
	if h.launched.IsZero() {
		return found, err
	}
	if !found {
		path, _ := adapt.FindTranscript(ctx, filepath.Join(home(h.Env), "sessions"), "*/*/*/rollout-*.jsonl", h.launched, mark)
		if path == "" {
			return false, err
		}
		h.follow(seats.Session{ID: rolloutID(path), Transcript: path})
	}
	h.change(func() { h.hookMissed = true })
	return true, nil
}

// follow makes a conversation the seat's.
func (h *hookSeat) follow(session seats.Session) {
	h.Link.Session(session)
	h.rolloutMu.Lock()
	defer h.rolloutMu.Unlock()
	if session.Transcript != "" && session.Transcript != h.rollout.Path {
		h.rollout = &rollout{Tail: seats.Tail{Path: session.Transcript}, brief: h.brief}
		_ = h.rollout.read() // its past is not reported, and a new one has no file yet
	}
}

// readRollout tells the seat what has been added to the rollout, and returns when
// its last turn ended.
func (h *hookSeat) readRollout() (turnEnded time.Time) {
	h.rolloutMu.Lock()
	defer h.rolloutMu.Unlock()
	r, before := h.rollout, *h.rollout
	if err := r.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.Log.Warn("the rollout could not be read", "error", err)
	}
	if r.Tail == before.Tail {
		return r.turnEnded
	}
	if r.respondedAt.After(before.respondedAt) {
		h.Link.Answered()
	}
	h.Link.Usage(r.report)
	if r.turnError != nil && r.turnError != before.turnError {
		r.turnError.report(h.Link, r.limits)
	}
	return r.turnEnded
}

func (h *hookSeat) Signals() []seats.Signal {
	h.mu.Lock()
	defer h.mu.Unlock()
	return []seats.Signal{
		adapt.Signal("mode", "hooks"),
		adapt.Signal("hooks fired", h.hookFired),
		adapt.Signal("last report", h.status.State),
		adapt.Signal("turn open", !h.turnBegan.IsZero()),
		adapt.Signal("tools running", len(h.tools)),
		adapt.Signal("approvals waiting", len(h.cards)),
		adapt.Signal("pastes arrive as keys", adapt.PastesAsKeys(h.Env)),
	}
}
