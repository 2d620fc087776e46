package seats

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats/worktree"
	"pullcept/vterm"
)

// Seat is one run of an account's CLI in a topic. It exists from the start of the
// launch, and stays readable after the CLI has ended.
type Seat struct {
	// These are set by the launch, and never change after it.
	manager   *Manager
	topic     *room.Topic
	loopGuard *loopGuard
	account   config.Account
	options   StartOptions
	process
	tree     worktree.Follower
	log      *slog.Logger
	replaces *Seat // the ended seat that is listed again if the launch fails
	// ctx ends when the seat is to stop, and done is closed when all of it is gone.
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	wake   chan struct{}

	stopped     atomic.Bool
	toolsListed atomic.Bool
	// published is what readers get with no lock, so that drawing never waits for the disk.
	published atomic.Pointer[published]

	mu           sync.Mutex
	status       Status // the parts that no step works out
	ledger       ledger
	sender       sender
	health       health
	recovery     recovery
	cold         coldGuard
	turns        turnTracker
	far          farState
	view         View
	leave        func() // takes it off the roster
	unsaved      bool   // the record has changes that can wait for the end of the turn
	ended        bool
	current      config.Account // the account as it is now, for edits that need no new launch
	interruption *interruption  // nil unless a turn is to be ended
	wroteAt      time.Time      // when we last typed
	deniedAt     time.Time      // when we last answered a dialog with the keys that also interrupt
	deferred     []func()       // see afterUnlock
}

// process is what the launch makes to run the CLI. Other goroutines may use it once
// the seat's token works or its status has a time Started.
type process struct {
	kind    Kind
	adapter Adapter
	plan    Plan
	pane    *panes.Pane // nil with Plan.NoPane
	token   string
	files   string // a folder that lasts as long as the launch
}

// published is a copy of what readers need of a seat. It never changes.
type published struct {
	status  Status
	speaker room.Speaker
	record  record // only the fields that Mark reads
	pane    *panes.Pane
	coldAt  time.Time // when it turns cold if nothing happens; zero if never
}

// Status returns the seat as it is now.
func (s *Seat) Status() Status { return s.published.Load().status }

// Account returns the account as it was at the launch.
func (s *Seat) Account() config.Account { return s.account }

// Topic returns the topic that the seat is in.
func (s *Seat) Topic() *room.Topic { return s.topic }

// Speaker returns who the seat's posts are from.
func (s *Seat) Speaker() room.Speaker { return s.published.Load().speaker }

// Pane returns the seat's pane. It is nil until the CLI runs, and with Plan.NoPane.
func (s *Seat) Pane() *panes.Pane { return s.published.Load().pane }

// Terminal returns the terminal of the seat's pane, or nil. Keys go to Input.
func (s *Seat) Terminal() *vterm.Terminal {
	if pane := s.Pane(); pane != nil {
		return pane.Terminal()
	}
	return nil
}

// Done is closed when the seat has ended and its processes are gone.
func (s *Seat) Done() <-chan struct{} { return s.done }

// Stop ends the seat's processes, or its launch, and returns when they are gone. Its pane stays.
func (s *Seat) Stop() {
	s.stopped.Store(true)
	s.cancel()
	<-s.done
	s.manager.markUnwanted(s.topic, s.account.ID)
}

// Dismiss stops the seat and takes its pane away, whatever it returns. The error
// says why its worktree is kept.
func (s *Seat) Dismiss() error {
	s.Stop()
	if s.replaces != nil {
		return s.replaces.Dismiss()
	}
	tree := s.Worktree()
	s.removePane()
	s.manager.replace(s, nil)
	if remote := s.Remote(); remote != nil && s.account.Worktree {
		remote.Tidy()
	}
	return s.leaveWorktree(tree)
}

// removePane ends what outlasts the CLI: its pane, and the watch on its worktree.
func (s *Seat) removePane() {
	s.tree.Stop()
	if pane := s.Pane(); pane != nil {
		pane.Remove()
	}
}

// WaitReady returns once the seat is past its start and any dialog there.
func (s *Seat) WaitReady(ctx context.Context) error {
	err := wake.Until(ctx, s.manager.Watch, func() (bool, error) {
		return !slices.Contains([]State{Starting, Asking, Unknown}, s.Status().State), nil
	})
	status, pane := s.Status(), s.Pane()
	switch {
	case err != nil:
		return ctx.Err()
	case status.State != Exited:
		return nil
	case pane == nil:
		return errEnded
	}
	return i18n.Errorf("%s ended with exit code %d before it was ready. Its screen says:\n%s", status.Name, status.ExitCode, pane.Tail(10))
}

func (s *Seat) place() Place { return Place{s.topic.ID(), s.account.ID} }

// poke has the seat's goroutine take a step.
func (s *Seat) poke() { wake.Send(s.wake) }

// recoverPanic is deferred around calls into the adapter: a panic ends this seat alone.
func (s *Seat) recoverPanic() {
	if cause := recover(); cause != nil {
		s.logPanic(cause)
		s.cancel()
	}
}

func (s *Seat) logPanic(cause any) {
	s.log.Error("panic in a seat", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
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

// republish is publish for a change that the seat's goroutine knows nothing of.
func (s *Seat) republish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	isEnding := s.ended && s.Status().State != Exited // Exited must not show before the record is written
	if !isEnding {
		s.publish(time.Now())
	}
}

// publish works out the status, and wakes the watchers if it has changed. The
// caller holds mu.
func (s *Seat) publish(now time.Time) {
	status, r := s.status, &s.ledger.record
	status.Name, status.Session, status.Usage = s.ledger.speaker.Name, r.Session.ID, r.Usage
	status.State, status.Activity, status.Pending = s.view.State, s.view.Activity, s.ledger.pending()
	status.ToolsListed = s.toolsListed.Load()
	if status.Started.IsZero() {
		status.Pending = s.status.Pending // see showSettingUp
	}
	s.describeWorktree(&status)
	switch {
	case s.ended:
		status.State, status.Activity, status.Step = Exited, Activity{}, Step{}
	case s.isCold(now):
		status.State, status.IdleSince = Cold, r.Usage.RespondedAt
	case r.Limit.active():
		status.ResetsAt, status.ResumeAt = r.Limit.Resets, s.recovery.resumeAt()
		if status.State == Idle || s.view.Escape != "" {
			status.State = Limited
		}
	}
	if !s.ended {
		status.Problem, status.ResumeAt = s.health.worst, cmp.Or(status.ResumeAt, r.Retry.At)
	}
	if status.Problem.Code != "" && status.Problem.Code == s.recovery.failure.Code {
		status.FailedAt = s.recovery.failedAt
	}
	// A pause shows on all seats of its topic, also on those that no post waits for.
	if !s.ended && (status.Pending > 0 || s.holdsAllInput() || s.guard(now) == HeldLoop) {
		status.Held = s.hold(now)
	}
	status.Unfinished = s.unfinished()
	status.Since = now
	if old := s.published.Load(); old != nil && old.status.State == status.State {
		status.Since = old.status.Since
	}
	next := &published{status: status, speaker: s.ledger.speaker, record: record{Cursor: r.Cursor, Away: r.Away, Left: r.Left, Fallbacks: r.Fallbacks}, pane: s.pane}
	if status.Started.IsZero() { // what it is owed is not known yet, so no post has a mark
		next.record.Away = []span{{0, math.MaxInt64}}
	}
	if at := s.cold.at(); s.isCold(at) {
		next.coldAt = at
	}
	if old := s.published.Swap(next); !reflect.DeepEqual(old, next) {
		s.manager.watchers.Notify()
	}
}
