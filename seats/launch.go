package seats

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/vterm"
)

const (
	// maxSeats bounds the seats that run at once.
	maxSeats = 256
	// prepareWait bounds what an adapter does before its CLI starts.
	prepareWait = time.Minute
)

// ErrRunning is wrapped by the error for a seat that is running already.
var ErrRunning = i18n.Errorf("is already seated in this topic")

// StartOptions are the choices for one launch.
type StartOptions struct {
	// Fresh starts a new conversation though there is one to resume.
	Fresh bool
	// Cols and Rows hold until a terminal shows the pane. Zero is 120x40.
	Cols, Rows int
	// Dir is the working folder if the account names none. Empty is the user's home.
	Dir string
	// Since is where the log ended when the seat was asked for, if that was before
	// the call. Later posts are owed to it, however long the launch takes.
	Since *room.Pos
	// Env is the environment to which the account's is added. Nil is the topic's. It is a
	// pointer so that StartOptions can be compared.
	Env *[]string
	// In is the id of a worktree to work in, or of the account that has it in this topic.
	// The seat's own account means its own folder again, and empty where it was before.
	In string
	// Unread tells the seat that there are posts from while it was not seated.
	Unread bool

	rejoin     bool // see RejoinFarSeats
	keepsOrder bool // it takes the place among the seats that it had under the last host
}

// errStopped is the error for a launch whose seat was stopped before its CLI started.
var errStopped = i18n.Errorf("it was stopped before its CLI started")

// Start launches an account's CLI in a topic, resuming its conversation there if
// that still exists, and returns once the CLI runs. The seat is listed from the
// start, in place of an ended seat of that account, and stopping it cancels the
// launch. A launch that fails or is cancelled leaves the list as it was.
//
// If the CLI has to wait for a worktree's setup, Start returns when that begins, and
// it is the room that is told of a later failure.
func (m *Manager) Start(topic *room.Topic, account config.Account, options StartOptions) (*Seat, error) {
	l, err := m.listNewSeat(topic, account, options)
	if err != nil {
		return nil, err
	}
	if err := l.start(); err != nil {
		return nil, cannotStart(account, err)
	}
	return l.Seat, nil
}

// listNewSeat makes a seat and lists it, and returns what launches it.
func (m *Manager) listNewSeat(topic *room.Topic, account config.Account, options StartOptions) (*launcher, error) {
	options.Since = cmp.Or(options.Since, new(topic.End()))
	options.Env = cmp.Or(options.Env, new(m.projects.Environ(topic.ID(), nil)))
	s := m.newSeat(topic, account)
	s.options = options
	if err := m.claim(s.place()); err != nil {
		return nil, i18n.Errorf("%s %w", account.Name, err)
	}
	listedAt := time.Now()
	err := s.loadRecord()
	if err == nil {
		err = m.add(s)
	}
	m.unclaim(s.place())
	if err != nil {
		return nil, cannotStart(account, err)
	}
	return &launcher{Seat: s, listedAt: listedAt}, nil
}

func cannotStart(account config.Account, cause error) error {
	if cause == nil {
		return nil
	}
	return i18n.Errorf("%s cannot start: %w", account.Name, cause)
}

func (m *Manager) newSeat(topic *room.Topic, account config.Account) *Seat {
	id := newID(8)
	s := &Seat{
		manager: m, topic: topic, loopGuard: m.loopGuardOf(topic), account: account,
		process: process{token: rand.Text(), files: filepath.Join(m.launchFiles(), id)},
		log:     m.options.Log.With("seat", account.Name, "topic", topic.ID()),
		done:    make(chan struct{}), wake: make(chan struct{}, 1), view: View{State: Starting},
		status: Status{Account: account.ID, Kind: account.Kind, Topic: topic.ID(), Launch: id, Machine: account.Machine()},
	}
	s.ledger = ledger{topic: topic, path: recordPath(topic.Dir(), account.ID), log: s.log, speaker: room.Speaker{Name: account.Name}, remind: s.remind}
	s.sender = sender{ledger: &s.ledger, nextReceipt: make(chan struct{})}
	s.recovery = recovery{ledger: &s.ledger, log: s.log, tell: s.tell, auto: s.autoResume}
	s.cold = coldGuard{ledger: &s.ledger, recovery: &s.recovery, settings: m.settings}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.publish(time.Now())
	return s
}

// loadRecord reads the record. A damaged one is kept aside, and the notice says so.
func (s *Seat) loadRecord() error {
	l := &s.ledger
	if err := load(l.path, &l.record); !disk.IsDamaged(err) {
		return err
	}
	l.record = record{}
	aside := l.path + ".damaged-" + newID(4)
	s.tell(recordDamaged, seatNotice{File: aside})
	return os.Rename(l.path, aside)
}

// launcher takes a listed seat through the steps up to a running CLI. Others can
// reach the seat meanwhile, so no slow step holds its lock, and each ends with its ctx.
type launcher struct {
	*Seat
	launch   Launch
	listedAt time.Time // for record.JoinedAt, however long the launch takes
	saved    bool      // the record on disk may say that the seat runs
	workplace
	// goToBackground lets Start return while the launch goes on, as during a worktree's setup.
	goToBackground func()
}

var startFailed = event.DefineCard("seat.start-failed", func(n seatNotice, r event.Reader) event.Card {
	return event.Card{Tone: event.Warning, Title: r.T("%s could not start", n.Name), Body: n.Cause.In(r)}
})

// start runs the launch and then the seat, on the seat's goroutine.
func (l *launcher) start() error {
	result, inBackground := make(chan error, 1), false
	l.goToBackground = func() {
		if !inBackground {
			inBackground = true
			result <- nil
		}
	}
	go func() {
		err := l.run()
		if err == nil && l.replaces != nil {
			l.replaces.removePane()
			l.replaces = nil
		}
		if !inBackground {
			result <- err
		} else if err != nil && !errors.Is(err, errStopped) {
			_, _ = event.Post(l.topic, startFailed.New(l.account.ID, seatNotice{Name: l.account.Name, Cause: event.Cause(err)}))
		}
		if err == nil {
			l.Seat.run()
		}
	}()
	return <-result
}

// reservePorts comes before the setup, which may write the seat's port into a file.
func (l *launcher) reservePorts() error {
	env, release := l.manager.options.Panes.WithPorts(l.launch.Env, l.topic.ID()+l.account.ID)
	l.launch.Env = env
	context.AfterFunc(l.ctx, release)
	return nil
}

func (l *launcher) run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			l.logPanic(cause)
			err = i18n.Errorf("a fault in pullcept stopped it; see %s", l.manager.home().HostLog())
		}
		if err != nil {
			l.abort()
		}
	}()
	if l.IsFar() {
		return l.startFar()
	}
	for _, step := range []func() error{l.describe, l.reservePorts, l.enterWorktree, l.planLaunch, l.prepare, l.saveRecord} {
		err := step()
		if l.ctx.Err() != nil {
			return errStopped
		}
		if err != nil {
			return err
		}
	}
	return l.startCLI()
}

// abort ends a seat whose CLI did not start, and takes it off the list.
func (l *launcher) abort() {
	defer close(l.done)
	cancelled := l.ctx.Err() != nil
	l.cancel()
	l.release()
	l.tree.Stop()
	l.update(func() {
		l.ended = true
		if l.saved {
			// A launch that the host's stop has cancelled stays wanted. Seat.Stop clears that itself.
			l.ledger.Running, l.ledger.Wanted, l.ledger.Left = false, cancelled, l.topic.End()
			l.ledger.save()
		}
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.saved {
		l.manager.remember(l.place(), &l.ledger.record)
	}
	l.manager.replace(l.Seat, l.replaces)
	l.publish(time.Now())
}

// planLaunch makes the adapter, and sets the cursor by what the conversation holds.
func (l *launcher) planLaunch() error {
	l.update(func() {
		if l.ledger.ResumeFailed && !l.launch.Fresh {
			l.tell(resumeFailed, seatNotice{Session: l.launch.Session.ID})
			l.launch.Fresh = true
		}
	})
	adapter, err := l.kind.New(l.launch)
	if err != nil {
		return err
	}
	l.adapter = adapter
	plan, err := adapter.Plan()
	if err != nil {
		return err
	}
	if plan.BriefRoute == BriefInInput && l.launch.Brief != "" {
		plan.Env = append(plan.Env, briefVariable+"="+l.launch.Brief)
	}
	ctx, cancel := context.WithTimeout(l.ctx, prepareWait)
	defer cancel()
	var r record
	l.update(func() { r = l.ledger.record })
	// A CLI saves no conversation before its first turn, and that is no loss. A
	// record with no folder is that of an adopted conversation.
	hadTalked := !r.Usage.RespondedAt.IsZero() || r.Dir == ""
	lostConversation := !plan.Resumed && l.launch.Session.ID != "" && !l.launch.Fresh && hadTalked
	cursorIsSure := r.reconcileCursor(func(mark string) (bool, error) { return adapter.Landed(ctx, l.launch.Session, mark) })
	if l.ctx.Err() != nil {
		return errStopped
	}
	r.Away = slices.Clone(r.Away)
	r.recordLaunch(*l.options.Since, l.topic.End())
	if !plan.Resumed {
		r.Limit, r.Retry, r.Unread = limit{}, retry{}, r.Cursor > 0
		r.Usage.forgetContext()
	}
	r.Unread, r.Far = r.Unread || l.options.Unread, nil
	r.NeedsReminder = r.NeedsReminder || r.Unread || !plan.Resumed
	r.Dir, r.Worktree, r.In = l.folder, cmp.Or(l.ownWorktree, r.Worktree), l.in
	r.Session, r.ResumeFailed = plan.Session, false
	if l.replaces == nil && !l.options.keepsOrder {
		r.JoinedAt = l.listedAt
	}

	l.update(func() {
		l.ledger.record, l.ledger.scanned, l.ledger.speaker = r, r.Cursor, speakerOf(l.account, l.kind)
		l.status.Dir, l.status.Resumed, l.plan, l.sender.typing = l.launch.Dir, plan.Resumed, plan, plan.Typing
		l.recovery.canAskProvider = plan.Allowed != nil
		l.sender.brief = inputBrief{text: l.launch.Brief, route: plan.BriefRoute}
		if !cursorIsSure {
			l.tell(postsRepeated, seatNotice{})
		}
		if lostConversation {
			l.tell(startsFresh, seatNotice{})
		}
		l.publish(time.Now())
	})
	return nil
}

// prepare lets the adapter get ready. From here on the seat's token works.
func (l *launcher) prepare() error {
	l.manager.change(func() { l.manager.tokens[l.token] = l.Seat })
	if err := os.MkdirAll(l.files, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(l.ctx, prepareWait)
	defer cancel()
	plan := l.plan
	err := l.adapter.Prepare(ctx, &plan)
	l.update(func() { l.plan.Args, l.plan.Env = plan.Args, plan.Env })
	return err
}

// saveRecord comes before the CLI starts, so that a crash forgets nothing owed.
func (l *launcher) saveRecord() error {
	l.saved = true
	l.mu.Lock()
	l.ledger.save()
	write := l.ledger.takeWrite()
	l.mu.Unlock()
	return write()
}

func (l *launcher) startCLI() error {
	pane, err := l.openPane()
	if err != nil {
		return err
	}
	l.update(func() {
		if pane != nil {
			l.pane, l.status.PID = pane, pane.PID()
		}
		l.status.Started, l.status.Line = time.Now(), append([]string{l.launch.Path}, l.plan.Args...)
		l.followAccount()
		l.ledger.scan()
		l.publish(time.Now())
		l.log.Info("seat started", "pid", l.status.PID, "resumed", l.plan.Resumed, "session", l.ledger.Session.ID)
	})
	go l.checkVersion(l.launch)
	return nil
}

func (l *launcher) openPane() (*panes.Pane, error) {
	if l.plan.NoPane {
		return nil, nil
	}
	command := vterm.Command{
		Path: l.launch.Path, Args: l.plan.Args, Env: lastWins(slices.Concat(l.launch.Env, l.plan.Env)), Dir: l.launch.Dir,
		Cols: l.options.Cols, Rows: l.options.Rows,
	}
	return l.manager.options.Panes.Open(panes.Options{
		Options: vterm.Options{Command: command, OnStatus: l.onStatus, MinRows: l.kind.MinRows},
		Topic:   l.topic.ID(), Title: panes.Title{Name: l.account.Name}, Account: l.account.ID, RefuseKeys: l.refuseKeys, OnKeys: l.onKeys,
	})
}
