package seats

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/vterm"
)

// A far seat, whose account has a Via, is two seats. One runs the CLI on the other
// machine. The one here has the ledger and the room's guards, and mirrors the rest.

// HeldOffline is shown while the link to a far seat is down, whether or not posts wait.
const HeldOffline Hold = "offline"

// ProblemOffline is a link that has been down for a while.
const ProblemOffline ProblemCode = "offline"

// FarLaunch is what the link to a far seat is given.
type FarLaunch struct {
	Mirror Mirror
	// Seating tells this start from every other, and lasts through restarts of the host.
	// Rejoin is set if an earlier host made it.
	Seating string
	Rejoin  bool
	// Fresh and Unread are as in StartOptions.
	Fresh, Unread bool
	// Env is for the command that reaches the machine. Own, the account's, is for the CLI.
	Env, Own []string
	Token    string // the seat's, which stays on this machine
	Terminal vterm.Options
	Log      *slog.Logger
}

// Remote is the link to a far seat. Its Close stops the seat there.
type Remote interface {
	Adapter
	// Start returns once the CLI runs, or at once for a Rejoin.
	Start(ctx context.Context) error
	Terminal() *vterm.Terminal
	Do(ctx context.Context, act FarAct) error
	// Shown and ToolsListed stand for the seat's methods of those names.
	Shown(postID string)
	ToolsListed()
	// Fetch copies a file of that machine's into a folder here, and returns the copy's
	// path. A relative path starts at dir.
	Fetch(ctx context.Context, dir, path, into string) (string, error)
	// Tidy has the worktree of an ended seat removed, unless it holds work.
	Tidy()
}

// FarAct is something that a person does to a far seat.
type FarAct struct {
	Verb   string
	PostID string // the post that an interrupt is for, if any
}

const (
	actInterrupt    = "interrupt"
	actMarkSafe     = "safe"
	actUnlock       = "unlock"
	actCancelResume = "cancel-resume"
)

// farRecord is kept for as long as a CLI may run on another machine.
type farRecord struct {
	Via     string `json:"via"`
	Seating string `json:"seating"`
}

// farState is a far seat's own part of the Seat here. The seat's lock guards it.
type farState struct {
	remote Remote
	typed  atomic.Bool // the CLI sends no receipts

	turns        int  // the other half's Status.Turns, as last seen
	counts       bool // it has been seen
	offlineSince time.Time
	offlineCause error
}

// IsFar reports whether the seat's CLI runs on another machine, so that its paths are that one's.
func (s *Seat) IsFar() bool { return s.account.Via != "" }

// Remote returns the link of a far seat. It is nil for any other, and early in the launch.
func (s *Seat) Remote() Remote {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.far.remote
}

// RejoinFarSeats seats again those that the last host left running on other machines.
// It does not wait for their links.
func (m *Manager) RejoinFarSeats() {
	for _, place := range m.Interrupted() {
		topic, err := m.options.Rooms.Topic(place.Topic)
		if err != nil {
			continue
		}
		account, _ := m.options.Config.Account(place.Account)
		account.Via = runningVia(topic, place.Account)
		if account.Via == "" {
			continue
		}
		if _, err := m.Start(topic, account, StartOptions{rejoin: true}); err != nil {
			m.options.Log.Warn("a far seat was not found again", "error", err)
		}
	}
}

// runningVia returns the way to the machine where the last host left a seat running, or nothing.
func runningVia(topic *room.Topic, accountID string) string {
	var r record
	if load(recordPath(topic.Dir(), accountID), &r) != nil || r.Far == nil {
		return ""
	}
	return r.Far.Via
}

// EndFarSeats ends the seats that Close would leave running on other machines. They
// count as Interrupted, as the others do.
func (m *Manager) EndFarSeats() {
	var ending sync.WaitGroup
	for _, s := range m.Seats() {
		if s.IsFar() {
			s.cancel()
			ending.Go(func() { <-s.done })
		}
	}
	ending.Wait()
}

// startFar is the launch of a far seat.
func (l *launcher) startFar() error {
	m := l.manager
	kind, known := m.Kind(l.account.Kind)
	own, err := m.options.Config.Reveal(l.account.Env)
	switch {
	case err != nil:
		return err
	case !known || m.options.Link == nil:
		return i18n.Errorf("an account of kind %s has no CLI to seat", l.account.Kind)
	case l.options.In != "":
		return i18n.Errorf("a seat on another machine cannot work in a worktree of this one")
	}
	launch := FarLaunch{
		Mirror: Mirror{l.Seat}, Rejoin: l.options.rejoin, Fresh: l.options.Fresh, Env: *l.options.Env, Own: own, Token: l.token, Log: l.log,
		Terminal: vterm.Options{Command: vterm.Command{Cols: cmp.Or(l.options.Cols, 120), Rows: cmp.Or(l.options.Rows, 40)}, MinRows: kind.MinRows},
	}
	l.update(func() {
		r, since := &l.ledger.record, *l.options.Since
		if launch.Rejoin && r.Far != nil {
			since = 0 // it was never off
			l.status.Held = HeldOffline
		} else {
			r.Far, r.Came = &farRecord{l.account.Via, newID(8)}, time.Now()
		}
		r.Away, r.Recent, r.Dir, r.Limit, r.Retry = slices.Clone(r.Away), nil, "", limit{}, retry{}
		r.arrive(since, l.topic.End())
		launch.Seating, launch.Unread, r.Unread = r.Far.Seating, r.Unread, false
		l.kind, l.ledger.scanned, l.ledger.speaker = kind, r.Cursor, speakerOf(l.account, kind)
	})
	remote := m.options.Link(launch)
	l.update(func() { l.adapter, l.far.remote = remote, remote })
	m.change(func() { m.tokens[l.token] = l.Seat })
	if err := l.saveRecord(); err != nil {
		return err
	}
	err = remote.Start(l.ctx)
	if l.ctx.Err() != nil {
		return errStopped
	}
	if err != nil {
		return err
	}
	pane, err := m.options.Panes.Open(panes.Options{
		Options: launch.Terminal, Running: remote.Terminal(),
		Topic: l.topic.ID(), Title: l.account.Name, Account: l.account.ID, RefuseKeys: l.refuseKeys,
	})
	if err != nil {
		return err
	}
	l.update(func() {
		l.pane, l.status.Started = pane, time.Now()
		l.followAccount()
		l.ledger.scan()
		l.publish(time.Now())
		l.log.Info("seat started", "machine", l.status.Machine, "rejoined", launch.Rejoin)
	})
	return nil
}

// stepFar is the step of a far seat. It returns when the next is due, or the zero time.
func (s *Seat) stepFar() (next time.Time) {
	defer s.loopGuard.report()
	s.mu.Lock()
	defer s.unlock()
	now := time.Now()
	s.followAccount()
	s.ledger.scan()
	switch h := &s.health; {
	case !clock(&s.far.offlineSince, s.status.Held == HeldOffline, now):
		if !s.far.offlineSince.IsZero() {
			next = s.far.offlineSince.Add(silenceLimit)
		}
	case h.worst.Code != ProblemOffline || s.far.offlineCause != nil:
		isNew := h.worst.Code != ProblemOffline
		h.worst = Problem{
			Code:  ProblemOffline,
			Cause: i18n.Errorf("The link to %s is down: %w.", s.status.Machine, cmp.Or(s.far.offlineCause, i18n.Errorf("it does not answer"))),
			Cure:  i18n.Errorf("It is tried again by itself, and posts wait for it."),
		}
		if isNew {
			s.tellProblem(h.worst)
		}
	}
	s.publish(now)
	return next
}

// forward does an act to the other half of a far seat, and nothing for any other seat.
func (s *Seat) forward(act FarAct) error {
	remote := s.Remote()
	if remote == nil {
		return nil
	}
	err := remote.Do(s.ctx, act)
	if err != nil {
		s.log.Warn("an act did not reach the seat's machine", "act", act.Verb, "error", err)
	}
	return err
}

// interruptFar is interruptFor for a far seat.
func (s *Seat) interruptFar(post room.Pos, delay time.Duration) *interruption {
	i, act := &interruption{done: make(chan struct{})}, FarAct{Verb: actInterrupt}
	if posts, _ := s.topic.Before(post, 1); post != 0 && len(posts) == 1 {
		act.PostID = posts[0].ID
	}
	s.update(func() { s.turns.cut = s.view.State != Idle })
	time.AfterFunc(delay, func() {
		defer close(i.done)
		i.err = s.forward(act)
	})
	return i
}

// showFar passes Shown to the other half. The cursor here follows when that one's has moved.
func (s *Seat) showFar(pos room.Pos) {
	var shown []owedPost
	s.update(func() {
		s.ledger.scan()
		shown = slices.Clone(s.ledger.owedUpTo(pos))
	})
	if len(shown) == 0 {
		return
	}
	if posts, _ := s.topic.After(shown[len(shown)-1].From, 1); len(posts) == 1 {
		s.Remote().Shown(posts[0].ID)
	}
}

// Do carries out an act on the half of a far seat that runs the CLI.
func (s *Seat) Do(ctx context.Context, act FarAct) error {
	switch act.Verb {
	case actInterrupt:
		post, _ := s.topic.Locate(act.PostID) // with none, the turn ends whatever it knows
		return s.InterruptFor(ctx, post)
	case actMarkSafe:
		s.MarkSafe()
	case actUnlock:
		return s.Unlock()
	case actCancelResume:
		s.CancelResume()
	}
	return nil
}

// ReceivedUpTo is Cursor with no wait for a receipt.
func (s *Seat) ReceivedUpTo() room.Pos { return s.shown.Load().record.Cursor }

// HoldAll holds the posts of all seats: for HeldRestart, or for the guard of a room on another
// machine, HeldPaused or HeldLoop. An empty one lifts it. The statuses show it on return.
func (m *Manager) HoldAll(hold Hold) {
	if m.roomHold.Swap(hold) == hold {
		return
	}
	for _, s := range m.Seats() {
		s.republish()
		s.poke()
	}
}

func (m *Manager) holdsAll(hold Hold) bool { return m.roomHold.Load() == hold }
