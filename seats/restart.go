package seats

import (
	"errors"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/room"
)

// HeldRestart is shown on all seats while the host waits to be replaced. See HoldAll.
const HeldRestart Hold = "restart"

// Unfinished is what a restart of the host would cut short in a seat.
type Unfinished string

// The things that a restart waits for.
const (
	UnfinishedTurn    Unfinished = "turn"
	UnfinishedDialog  Unfinished = "dialog"  // a turn that waits for a person
	UnfinishedUnknown Unfinished = "unknown" // a turn, on a screen that we do not recognise
	UnfinishedText    Unfinished = "text"    // a person's, in the CLI's input box
	UnfinishedSetup   Unfinished = "setup"
	UnfinishedLink    Unfinished = "link" // a far seat's machine has not confirmed the hold
)

// unfinished works out Status.Unfinished. The caller holds mu.
func (s *Seat) unfinished() Unfinished {
	x, view := &s.sender, s.view
	turnIsBeginning := x.isTyping() || x.phase == entered || s.turns.lastReceipt != x.receivedAt
	inTurn := s.turns.open || turnIsBeginning || view.State == Working || view.Activity.Subagents > 0
	switch {
	case s.ended || !s.manager.holdsAll(HeldRestart):
		return ""
	case s.IsFar() && s.status.Held == HeldOffline:
		return ""
	case s.IsFar() && s.status.Held != HeldRestart:
		return UnfinishedLink
	case s.IsFar():
		return s.status.Unfinished
	case s.status.SettingUp:
		return UnfinishedSetup
	case view.State == Asking && (inTurn || view.Activity.Permission):
		return UnfinishedDialog
	case view.State == Unknown && inTurn:
		return UnfinishedUnknown
	case inTurn:
		return UnfinishedTurn
	case view.HasDraft, x.phase == resting && view.State == Idle && view.Box == BoxFilled:
		return UnfinishedText
	}
	return ""
}

// Resumption is what the next host needs, besides a seat's record, to start it again as
// it was. It passes between versions of pullcept, so its fields keep their names.
type Resumption struct {
	Topic, Account string // ids
	// The rest are as in StartOptions.
	Env        []string
	Dir, In    string
	Fresh      bool
	Cols, Rows int
	Since      room.Pos
}

// Resumptions describes the seats that have not ended, in their order.
func (m *Manager) Resumptions() (all []Resumption) {
	for _, s := range m.Seats() {
		status, asked := s.Status(), s.options
		if status.State == Exited {
			continue
		}
		// Since is that of its first start, so all that is posted between the two hosts is owed.
		r := Resumption{
			Topic: status.Topic, Account: status.Account,
			Env: *asked.Env, Dir: asked.Dir, Cols: asked.Cols, Rows: asked.Rows, Since: *asked.Since,
		}
		if status.Started.IsZero() { // its record does not have these choices yet
			r.Fresh, r.In = asked.Fresh, asked.In
		}
		all = append(all, r)
	}
	return all
}

// Relaunch lists a seat of the last host, and launches it in the background. A far seat
// that still runs is found again. The channel gets what Start would have returned.
func (m *Manager) Relaunch(topic *room.Topic, account config.Account, r Resumption) <-chan error {
	options := StartOptions{Fresh: r.Fresh, Cols: r.Cols, Rows: r.Rows, Dir: r.Dir, In: r.In, Since: &r.Since, keepsOrder: true}
	if r.Env != nil {
		options.Env = &r.Env
	}
	if via := runningVia(topic, account.ID); via != "" {
		account.Via, options.rejoin = via, true
	}
	result := make(chan error, 1)
	l, err := m.listNewSeat(topic, account, options)
	if err != nil {
		result <- err
		return result
	}
	go func() {
		err := l.start()
		if err != nil && !errors.Is(err, errStopped) {
			_, _ = event.Post(topic, startFailed.New(account.ID, seatNotice{Name: account.Name, Cause: event.Cause(err)}))
		}
		result <- cannotStart(account, err)
	}()
	return result
}
