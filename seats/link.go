package seats

import (
	"context"
	"slices"
	"strings"
	"time"

	"pullcept/hooks"
	"pullcept/vterm"
)

// link is a Seat as its adapter sees it.
type link struct{ *Seat }

func (l link) Changed() { l.poke() }

func (l link) Session(session Session) {
	l.update(func() {
		old := l.ledger.Session
		if session.ID == old.ID && (session.Transcript == "" || session == old) {
			return
		}
		if session.ID != old.ID && old.ID != "" {
			// Another conversation: its transcript says nothing of the old one's inputs.
			l.ledger.Recent = slices.DeleteFunc(l.ledger.Recent, func(h handover) bool { return h.Received })
			l.ledger.Usage.forgetContext()
			l.ledger.NeedsReminder, l.status.Step = true, Step{}
		}
		l.ledger.Session = session
		l.ledger.save()
	})
}

func (u *Usage) forgetContext() {
	u.Context, u.Tokens, u.ContextAt, u.RespondedAt = nil, 0, time.Time{}, time.Time{}
}

func (l link) Receipt(text string) {
	l.update(func() {
		if id := l.sender.outgoing.ID; id != "" && strings.Contains(text, id) {
			l.sender.markReceived()
		}
	})
}

func (l link) Answered() {
	l.update(func() {
		l.ledger.Usage.RespondedAt, l.unsaved = wallClock(time.Now()), true
		l.turns.confirmed = l.turns.confirmed || l.turns.open
		l.recovery.onAnswer()
		l.health.forget(ProblemOverload, ProblemFailedTurn, ProblemSignIn)
	})
}

func (l link) TurnEnded() {
	l.update(func() {
		for i, h := range l.ledger.Recent {
			l.ledger.Recent[i].Done = h.Received
		}
		l.turns.confirmed = l.turns.confirmed || l.turns.open
		l.unsaved = true
	})
}

func (l link) Usage(change func(*Usage)) {
	l.update(func() {
		tokens := l.ledger.Usage.Tokens
		change(&l.ledger.Usage)
		l.unsaved = l.unsaved || l.ledger.Usage.Tokens != tokens // the cold guard needs it after a crash
	})
}

func (l link) Limited(resets time.Time, continues bool) {
	l.update(func() { l.recovery.onUsageLimit(time.Now(), resets, continues) })
}

func (l link) Failed(failure Failure) { l.update(func() { l.recovery.onFailure(time.Now(), failure) }) }

func (l link) Interject(limit int) (input Input, ok bool) {
	l.update(func() {
		l.ledger.scan()
		now, x := time.Now(), &l.sender
		ending := l.interruption != nil && !l.interruption.pressedAt.IsZero()
		if ending || x.phase != resting || x.mayBeTaken || !l.ledger.isNamed() || l.guard(now) != "" {
			return
		}
		f := plainFormat(limit)
		f.uncut = true // a long post waits for the end of the turn, and then goes whole
		if err := x.compose(f, false); err != nil {
			l.log.Debug("posts wait for the end of the turn", "reason", err)
			return
		}
		x.delivery = delivery{}.enter(sent, snapshot{now: now})
		x.sawTurn = true
		input, ok = x.outgoing.Input, true
	})
	return input, ok
}

// Hook takes a report from the seat's CLI.
func (s *Seat) Hook(ctx context.Context, event hooks.Event) hooks.Reply {
	defer s.recoverPanic()
	return s.adapter.Hook(ctx, event)
}

func (s *Seat) onStatus(status vterm.Status) {
	defer s.recoverPanic()
	s.adapter.Status(status)
	s.poke()
}

// ToolsListed notes that the CLI has fetched the room's tools.
func (s *Seat) ToolsListed() {
	if remote := s.Remote(); remote != nil {
		remote.ToolsListed()
	}
	s.toolsListed.Store(true)
	s.poke()
}
