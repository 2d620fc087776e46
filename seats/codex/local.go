package codex

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

// rolloutLag is how long after the TUI's report the rollout is read once more,
// since it is written by another task.
const rolloutLag = time.Second

// local is a seat in hook mode: a plain Codex that is typed to.
type local struct {
	seat
	// skills are those at the launch, after which there is no server to ask.
	skills skills

	mu sync.Mutex
	// status is the TUI's last report. A receipt makes it "working" ahead of the
	// TUI, so that nothing is typed in between.
	status vterm.Status
	// tools are those that run now, oldest first.
	tools []toolUse
	// asks let go of the permission requests that wait in the room.
	asks map[*context.CancelCauseFunc]bool
	// always are the requests that a person has allowed for good.
	always map[seats.Request]bool

	// reading guards the rollout, and is taken before mu.
	reading sync.Mutex
	rollout *rollout
	reread  *time.Timer
}

type toolUse struct{ id, name string }

func newLocal(s seat) *local {
	l := &local{seat: s, asks: map[*context.CancelCauseFunc]bool{}, always: map[seats.Request]bool{}, rollout: &rollout{}}
	l.reread = time.AfterFunc(rolloutLag, l.readRollout)
	l.reread.Stop()
	return l
}

func (l *local) Plan() (seats.Plan, error) { return l.planWith(nil), nil }

func (l *local) planWith(trust []string) seats.Plan {
	// Near a limit Codex would open a menu that offers a cheaper model, and posts
	// would wait behind it all night.
	noNudge := []string{"-c", "notice.hide_rate_limit_model_nudge=true"}
	plan := l.plan(slices.Concat(l.roomFlags(), l.hookFlags(), trust, noNudge, l.screenFlags())...)
	plan.Allowed = l.allowed
	plan.Typing = &seats.Typing{
		Escape: func(text string, _ vterm.Screen) string { return l.skills.defuse(text) },
		Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) },
		// Enter would cut a turn short and approve in a dialog. Tab does neither.
		Submit: "\t",
	}
	return plan
}

func (l *local) Prepare(ctx context.Context, plan *seats.Plan) error {
	past, err := l.recall()
	if err != nil {
		return err
	}
	l.reading.Lock()
	l.rollout = past
	l.reading.Unlock()
	return l.consult(ctx, l.hookFlags(), func(c *conn) error {
		trust, err := l.trustFlags(ctx, c)
		if err != nil {
			return err
		}
		plan.Args = l.planWith(trust).Args
		l.skills, err = l.listSkills(ctx, c)
		return err
	})
}

func (l *local) Close() { l.reread.Stop() }

func (l *local) allowed(ctx context.Context) (yes bool, err error) {
	err = l.consult(ctx, nil, func(c *conn) (err error) {
		yes, err = c.allowed(ctx, l.Link)
		return err
	})
	return yes, err
}

// change runs f under the lock, and has the seat look again.
func (l *local) change(f func()) {
	defer l.Link.Changed()
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

// Status also marks the end of a turn, which no hook does after a usage limit.
func (l *local) Status(status vterm.Status) {
	var ended bool
	l.change(func() {
		ended = atWork(l.status) && !atWork(status)
		if l.status = status; ended {
			l.tools = nil
		}
	})
	if ended {
		l.readRollout()
		l.reread.Reset(rolloutLag)
		l.Link.TurnEnded()
	}
}

func atWork(status vterm.Status) bool { return status.State == "working" || status.State == "blocked" }

func (l *local) Look(sight seats.Sight) seats.View {
	view := readBox(sight.Screen)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.tools) > 0 {
		view.Activity.Tool = l.tools[len(l.tools)-1].name
	}
	switch state := l.status.State; {
	case len(l.asks) > 0, state == "blocked":
		view.State, view.Activity.Permission = seats.Asking, len(l.asks) > 0 || l.status.Kind == "permission" && l.status.ID == ""
	case showsMenu(sight.Screen):
		view.State = seats.Asking
	case state == "" || !sight.ToolsListed:
		return starting(sight)
	case state == "working":
		view.State = seats.Working
	case view.Box != seats.BoxHidden && (state == "idle" || state == "done" || state == "error"):
		view.State = seats.Idle
	default:
		view.State = seats.Unknown
	}
	return view
}

// followRollout goes over to another conversation's file.
func (l *local) followRollout(path string) {
	l.reading.Lock()
	defer l.reading.Unlock()
	if path != "" && path != l.rollout.Path {
		l.rollout = &rollout{Tail: seats.Tail{Path: path}, brief: l.brief}
		_ = l.rollout.read() // its past is no news, and a new one has none
	}
}

// readRollout tells the seat what has been added to the rollout.
func (l *local) readRollout() {
	l.reading.Lock()
	defer l.reading.Unlock()
	r, before := l.rollout, *l.rollout
	if err := r.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Log.Warn("the rollout could not be read", "error", err)
	}
	l.Link.Usage(r.report)
	if r.refused.After(before.refused) && !r.responded.After(r.refused) {
		l.Link.Limited(r.limits.lifts(), false)
	} else if r.responded.After(before.responded) {
		l.Link.Answered()
	}
}
