package seats

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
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
}

// Start launches an account's CLI in a topic, resuming its conversation there if
// that still exists. It takes the place of an ended seat of that account.
func (m *Manager) Start(topic *room.Topic, account config.Account, options StartOptions) (*Seat, error) {
	place := Place{topic.ID(), account.ID}
	if err := m.claim(place); err != nil {
		return nil, i18n.Errorf("%s %w", account.Name, err)
	}
	defer m.unclaim(place)
	s, err := m.launch(topic, account, options)
	if err != nil {
		return nil, i18n.Errorf("%s cannot start: %w", account.Name, err)
	}
	if ended := m.Seat(place.Topic, place.Account); ended != nil {
		ended.removePane()
	}
	m.change(func() {
		if i := m.index(place); i >= 0 {
			m.seats[i] = s
		} else {
			m.seats = append(m.seats, s)
		}
	})
	go s.run()
	return s, nil
}

func (m *Manager) launch(topic *room.Topic, account config.Account, options StartOptions) (_ *Seat, err error) {
	id, since := newID(8), *cmp.Or(options.Since, new(topic.End()))
	s := &Seat{
		manager: m, topic: topic, loopGuard: m.loopGuardOf(topic), account: account,
		token: rand.Text(), files: filepath.Join(m.launchFiles(), id),
		log:  m.options.Log.With("seat", account.Name, "topic", topic.ID()),
		done: make(chan struct{}), wake: make(chan struct{}, 1), view: View{State: Starting},
	}
	s.ledger = ledger{topic: topic, path: recordPath(topic.Dir(), account.ID), log: s.log, speaker: room.Speaker{Name: account.Name}}
	s.sender = sender{ledger: &s.ledger, received: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	defer func() {
		if err == nil && s.status.Started.IsZero() {
			err = i18n.Errorf("a fault in pullcept stopped it; see %s", m.home().HostLog())
		}
		if err != nil {
			s.cancel()
			if s.adapter != nil {
				s.release()
			}
		}
	}()
	defer s.contain()

	if err := s.loadRecord(); err != nil {
		return nil, err
	}
	launch, err := s.describe(options)
	if err != nil {
		return nil, err
	}
	s.status = Status{Account: account.ID, Kind: account.Kind, Topic: topic.ID(), Launch: id, Dir: launch.Dir}
	if s.tree != nil {
		s.countChanges()
	}
	if err := s.prepare(launch, since); err != nil {
		return nil, err
	}
	if err := s.begin(launch, options); err != nil {
		return nil, err
	}
	return s, nil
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

// prepare has the adapter plan the launch and get ready for it, and settles the
// cursor.
func (s *Seat) prepare(launch Launch, since room.Pos) error {
	m := s.manager
	adapter, err := s.kind.New(launch)
	if err != nil {
		return err
	}
	s.adapter = adapter
	plan, err := adapter.Plan()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.ctx, prepareWait)
	defer cancel()

	r := &s.ledger.record
	// A CLI saves no conversation before its first turn, and that is no loss. A
	// record with no folder is that of an adopted conversation.
	hadTalked := !r.Usage.RespondedAt.IsZero() || r.Dir == ""
	if !r.settle(func(mark string) (bool, error) { return adapter.Landed(ctx, launch.Session, mark) }) {
		s.tell(postsRepeated, seatNotice{})
	}
	r.arrive(since, s.topic.End())
	if !plan.Resumed {
		if launch.Session.ID != "" && !launch.Fresh && hadTalked {
			s.tell(startsFresh, seatNotice{})
		}
		r.Limit, r.Unread = limit{}, r.Cursor > 0
		r.Usage.forgetContext()
	}
	r.Dir = s.base
	r.Session, s.ledger.scanned, s.ledger.speaker = plan.Session, r.Cursor, speakerOf(s.account, s.kind)
	s.status.Resumed, s.plan, s.sender.typing = plan.Resumed, plan, plan.Typing
	s.publish(time.Now())

	m.change(func() {
		m.tokens[s.token] = s
		if len(m.tokens) > maxSeats {
			err = i18n.Errorf("%d seats are running, which is the limit; stop one first", maxSeats)
		}
	})
	if err == nil {
		err = os.MkdirAll(s.files, 0o700)
	}
	if err == nil {
		err = adapter.Prepare(ctx, &plan)
	}
	s.update(func() { s.plan.Args, s.plan.Env = plan.Args, plan.Env })
	return err
}

// begin starts the CLI. The record is saved first, so that a crash forgets nothing owed.
func (s *Seat) begin(launch Launch, options StartOptions) error {
	s.mu.Lock()
	if s.manager.Seat(s.topic.ID(), s.account.ID) == nil { // else it takes its ended seat's place
		s.ledger.Came = time.Now()
	}
	s.ledger.save()
	write := s.ledger.takeWrite()
	s.mu.Unlock()
	if err := write(); err != nil {
		return err
	}
	pane, err := s.openPane(launch, options)

	s.mu.Lock()
	defer s.unlock()
	if err != nil {
		s.ledger.Running, s.ledger.Wanted, s.ledger.Left = false, false, s.topic.End()
		s.ledger.save()
		return err
	}
	if pane != nil {
		s.pane, s.status.PID = pane, pane.PID()
	}
	s.status.Started, s.status.Line = time.Now(), append([]string{launch.Path}, s.plan.Args...)
	s.followAccount()
	s.ledger.scan()
	s.publish(time.Now())
	s.log.Info("seat started", "pid", s.status.PID, "resumed", s.plan.Resumed, "session", s.ledger.Session.ID)
	return nil
}

func (s *Seat) openPane(launch Launch, options StartOptions) (*panes.Pane, error) {
	if s.plan.NoPane {
		return nil, nil
	}
	return s.manager.options.Panes.Open(panes.Options{
		Options: vterm.Options{
			Command: vterm.Command{
				Path: launch.Path, Args: s.plan.Args, Env: lastWins(slices.Concat(launch.Env, s.plan.Env)), Dir: launch.Dir,
				Cols: options.Cols, Rows: options.Rows,
			},
			OnStatus: s.onStatus, MinRows: s.kind.MinRows,
		},
		Topic: s.topic.ID(), Title: s.account.Name, Account: s.account.ID, RefuseKeys: s.refuseKeys, OnKeys: s.onKeys,
	})
}
