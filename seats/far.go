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

// A far seat, whose account has a Via, is two seats, called its halves. The far half runs
// the CLI on the other machine. The half here has the ledger and the room's guards, and
// mirrors the far half's status.

// HeldOffline is shown while the link to a far seat is down, whether or not posts wait.
const HeldOffline Hold = "offline"

// ProblemOffline is a link that has been down for a while.
const ProblemOffline ProblemCode = "offline"

// FarLaunch is what the link to a far seat is given.
type FarLaunch struct {
	Mirror Mirror
	// Seating is the id of this start of the seat, and lasts through restarts of the host.
	// Rejoin is set if an earlier host made that start, so that the CLI may still run.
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
	// Shown and ToolsListed call the far half's methods of those names.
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

// farState is the part of a Seat that only a far seat uses. The seat's lock guards it.
type farState struct {
	remote     Remote
	noReceipts atomic.Bool // the far CLI has Typing.Unconfirmed

	turns        int  // the far half's Status.Turns, as last seen
	hasTurns     bool // turns has been set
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

// runningVia returns the Via of a seat that the last host left running on another machine, or "".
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
			r.Far, r.JoinedAt = &farRecord{l.account.Via, newID(8)}, l.listedAt
		}
		r.Away, r.Recent, r.Dir, r.Limit, r.Retry = slices.Clone(r.Away), nil, "", limit{}, retry{}
		r.recordLaunch(since, l.topic.End())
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
		Topic: l.topic.ID(), Title: panes.Title{Name: l.account.Name}, Account: l.account.ID, RefuseKeys: l.refuseKeys,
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
	defer s.loopGuard.flush()
	s.mu.Lock()
	defer s.unlock()
	now := time.Now()
	s.followAccount()
	s.ledger.scan()
	switch h := &s.health; {
	case !wrongTooLong(&s.far.offlineSince, s.status.Held == HeldOffline, now):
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

// forward has the far half carry out an act. It does nothing for a local seat.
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
	s.update(func() { s.turns.interrupted = s.view.State != Idle })
	time.AfterFunc(delay, func() {
		defer close(i.done)
		i.err = s.forward(act)
	})
	return i
}

// showFar passes Shown to the far half. The cursor here moves later, in Mirror.Received.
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

// Do carries out a forwarded act. It is called on the far half.
func (s *Seat) Do(ctx context.Context, act FarAct) error {
	switch act.Verb {
	case actInterrupt:
		post, _ := s.topic.Locate(act.PostID) // with no post, the turn is ended in any case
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
func (s *Seat) ReceivedUpTo() room.Pos { return s.published.Load().record.Cursor }
