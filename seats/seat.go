package seats

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/seats/worktree"
	"pullcept/vterm"
)

// Seat is one run of an account's CLI in a topic. It stays readable after the
// CLI has ended.
type Seat struct {
	// These are set by the launch, and never change after it.
	manager   *Manager
	topic     *room.Topic
	loopGuard *loopGuard
	account   config.Account
	kind      Kind
	adapter   Adapter
	plan      Plan
	pane      *panes.Pane // nil with Plan.NoPane
	token     string
	files     string
	base      string // the working folder, before any worktree
	tree      *worktree.Tree
	log       *slog.Logger
	// ctx ends when the seat is to stop, and done is closed when all of it is gone.
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	wake   chan struct{}

	stopped     atomic.Bool
	toolsListed atomic.Bool
	counting    atomic.Bool // git is running for countChanges
	// shown is what readers get, so that drawing never waits for the disk.
	shown atomic.Pointer[shown]

	mu      sync.Mutex
	status  Status // the parts that no step works out
	ledger  ledger
	sender  sender
	view    View
	leave   func() // from the roster
	unsaved bool   // the record has changes that can wait for the end of the turn
	ended   bool
	// wakes and noAutoResume follow edits of the account.
	wakes        string
	noAutoResume bool
	// wrote is when we last typed, and escaped when we last closed a limit's menu.
	wrote, escaped time.Time
	deferred       []func() // see afterUnlock
}

type shown struct {
	status  Status
	speaker room.Speaker
	record  record // its cursor, and what goes with that
	pane    *panes.Pane
	coldAt  time.Time // when it turns cold if nothing happens; zero if never
}

// Status returns the seat as it is now.
func (s *Seat) Status() Status { return s.shown.Load().status }

// Account returns the account as it was at the launch.
func (s *Seat) Account() config.Account { return s.account }

// Topic returns the topic that the seat is in.
func (s *Seat) Topic() *room.Topic { return s.topic }

// Speaker returns who the seat's posts are from.
func (s *Seat) Speaker() room.Speaker { return s.shown.Load().speaker }

// Pane returns the seat's pane, or nil if it has none.
func (s *Seat) Pane() *panes.Pane { return s.shown.Load().pane }

// Terminal returns the terminal of the seat's pane, or nil. Keys go to Input.
func (s *Seat) Terminal() *vterm.Terminal {
	if pane := s.Pane(); pane != nil {
		return pane.Terminal()
	}
	return nil
}

// Done is closed when the seat has ended and its processes are gone.
func (s *Seat) Done() <-chan struct{} { return s.done }

// Stop ends the seat's processes and returns when they are gone. Its pane stays.
func (s *Seat) Stop() {
	s.stopped.Store(true)
	s.cancel()
	<-s.done
	s.manager.unwant(s.topic, s.account.ID)
}

// Dismiss stops the seat and takes its pane away, whatever it returns. The error
// says why its worktree is kept.
func (s *Seat) Dismiss() error {
	s.Stop()
	s.removePane()
	m := s.manager
	m.change(func() { m.seats = slices.DeleteFunc(m.seats, func(other *Seat) bool { return other == s }) })
	return s.leaveWorktree()
}

func (s *Seat) removePane() {
	if pane := s.Pane(); pane != nil {
		pane.Remove()
	}
}

// WaitReady returns once the seat is past its start and any dialog there.
func (s *Seat) WaitReady(ctx context.Context) error {
	wake := make(chan struct{}, 1)
	defer s.manager.Watch(wake)()
	for {
		switch status := s.Status(); status.State {
		case Idle, Working, Limited, Cold:
			return nil
		case Exited:
			if s.pane == nil {
				return errEnded
			}
			said := strings.Split(strings.TrimSpace(s.pane.Snapshot().String()), "\n")
			return i18n.Errorf("%s ended with exit code %d before it was ready. Its screen says:\n%s",
				status.Name, status.ExitCode, strings.Join(said[max(0, len(said)-10):], "\n"))
		case Starting, Asking, Unknown:
		}
		select {
		case <-wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Seat) poke() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// contain is deferred around calls into the adapter: a panic ends this seat alone.
func (s *Seat) contain() {
	if cause := recover(); cause != nil {
		s.log.Error("panic in a seat", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		s.cancel()
	}
}

// update changes the seat under its lock, unless it has ended, and has it look again.
func (s *Seat) update(change func()) {
	defer s.poke()
	s.mu.Lock()
	defer s.unlock()
	if !s.ended {
		change()
	}
}

// unlock releases mu, and then does all that may wait for the disk or the CLI. A
// record that cannot be written is not fatal: each later save tries again.
func (s *Seat) unlock() {
	write, deferred := s.ledger.takeWrite(), s.deferred
	s.deferred = nil
	s.mu.Unlock()
	if err := write(); err != nil {
		s.log.Error("the seat's cursor was not saved", "error", err)
	}
	for _, do := range deferred {
		do()
	}
}

// afterUnlock has unlock call do, once the record is written. The caller holds mu.
func (s *Seat) afterUnlock(do func()) { s.deferred = append(s.deferred, do) }

// publish works out the status, and wakes the watchers if it has changed. The
// caller holds mu.
func (s *Seat) publish(now time.Time) {
	status, r := s.status, &s.ledger.record
	status.Name, status.Session, status.Usage = s.ledger.speaker.Name, r.Session.ID, r.Usage
	status.State, status.Activity, status.Pending = s.view.State, s.view.Activity, len(s.ledger.owed)
	status.ToolsListed = s.toolsListed.Load()
	switch {
	case s.ended:
		status.State, status.Activity = Exited, Activity{}
	case s.isCold(now):
		status.State, status.IdleSince = Cold, r.Usage.RespondedAt
	case r.Limit.active():
		status.ResetsAt, status.ResumeAt = r.Limit.Resets, r.Limit.resumeAt(s.autoResume())
		if status.State == Idle || s.view.Escape != "" {
			status.State = Limited
		}
	}
	if !s.ended && len(s.ledger.owed) > 0 {
		status.Held = s.hold(now)
	}
	next := &shown{status: status, speaker: s.ledger.speaker, record: record{Cursor: r.Cursor, Away: r.Away, Left: r.Left}, pane: s.pane}
	if at := coldAt(r, s.manager.settings().Guards); s.isCold(at) {
		next.coldAt = at
	}
	if old := s.shown.Swap(next); !reflect.DeepEqual(old, next) {
		s.manager.change(func() {})
	}
}
