package seats

import (
	"context"
	"fmt"
	"time"

	"pullcept/internal/config"
)

// wakeCheck caps a wait for a wall-clock time, since timers stand still while
// the machine sleeps.
const wakeCheck = 20 * time.Second

// wallClock drops the monotonic reading, which does not count a sleep.
func wallClock(t time.Time) time.Time { return t.Round(0) }

// guard returns the guard that keeps what is owed from the seat, if one does.
func (s *Seat) guard(now time.Time) Hold {
	switch {
	case s.isPaused():
		return HeldPaused
	case s.manager.holdsAll(HeldRestart):
		return HeldRestart
	case s.isCold(now):
		return HeldCold
	case s.loopGuard.isTripped(s.manager.settings().Guards), s.manager.holdsAll(HeldLoop):
		return HeldLoop
	case s.current.Wake == config.WakeMention && !s.ledger.wakesOnMention():
		return HeldMention
	}
	return ""
}

func (s *Seat) isPaused() bool {
	return s.loopGuard.currentPause(s.manager.settings().Guards) != Pause{} || s.manager.holdsAll(HeldPaused)
}

// HoldAll holds the posts of all seats, until it is called with an empty Hold. The reason is
// HeldRestart or, from a room on another machine, HeldPaused or HeldLoop. The statuses
// show it by the time that it returns.
func (m *Manager) HoldAll(hold Hold) {
	if m.holdOnAll.Swap(hold) == hold {
		return
	}
	for _, s := range m.Seats() {
		s.republish()
		s.poke()
	}
}

func (m *Manager) holdsAll(hold Hold) bool { return m.holdOnAll.Load() == hold }

// holdsAllInput reports whether even an instruction to go on has to wait.
func (s *Seat) holdsAllInput() bool { return s.isPaused() || s.manager.holdsAll(HeldRestart) }

// hasInput reports whether there is something to deliver that no guard holds.
func (s *Seat) hasInput(now time.Time) bool {
	l := &s.ledger
	switch {
	case s.interruption != nil, s.holdsAllInput():
		return false
	case l.Limit.Owed:
		return true
	case l.Retry.Owed:
		guard := s.guard(now)
		return guard == "" || guard == HeldMention
	}
	return l.pending() > 0 && s.guard(now) == ""
}

// hold returns why posts wait, or nothing if they are on their way.
func (s *Seat) hold(now time.Time) Hold {
	guard, x := s.guard(now), &s.sender
	heldByTopic := guard == HeldPaused || guard == HeldLoop
	switch {
	case s.IsFar() && (s.status.Held == HeldOffline || !heldByTopic):
		return s.status.Held // as its link has reported it
	case guard == HeldPaused, guard == HeldRestart:
		return guard
	case s.view.State == Asking:
		return HeldDialog
	case s.view.State == Starting && !x.markedSafe:
		return HeldStarting
	case x.phase == stuck:
		return HeldUnknown
	case guard != "" && x.phase == resting:
		return guard
	case x.underWay(x.snapshot):
		return ""
	case s.view.State == Working:
		return HeldBusy
	case s.view.Problem.Holds:
		return HeldProblem
	case s.view.State == Unknown, x.typing != nil && s.view.Box == BoxHidden:
		return HeldUnknown
	case x.typing != nil && s.view.Box == BoxFilled:
		return HeldTyping
	}
	return ""
}

// isCold reports whether the cold guard has locked the seat. It only locks an idle one.
func (s *Seat) isCold(now time.Time) bool {
	return s.view.State == Idle && s.sender.phase == resting && s.cold.expired(now)
}

// IsCold reports whether a link's seat was cold when it was last idle, and has not been
// unlocked since. An adapter asks so as to refuse a turn that its CLI starts by itself.
func IsCold(l Link) bool {
	s, ok := l.(link)
	if !ok {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	return s.isCold(now) || s.cold.wasCold && s.cold.expired(now)
}

func (s *Seat) autoResume() bool {
	return s.manager.settings().Guards.AutoResume && !s.current.NoAutoResume
}

// stepRecovery takes one step out of a usage limit or a failed turn. The caller holds mu.
func (s *Seat) stepRecovery(now time.Time) {
	act := s.recovery.stepLimit(now, s.view)
	s.press(s.recovery.closeMenu(now, s.view))
	if act == askProvider {
		s.afterUnlock(s.askProvider)
	}
	if act != limitWait {
		s.poke()
	}
	s.recovery.stepRetry(now, s.view, s.sender.snapshot.lastKey)
}

func (s *Seat) askProvider() {
	ctx, cancel := context.WithTimeout(s.ctx, adapterTimeout)
	defer cancel()
	allowed, err := s.plan.Allowed(ctx)
	s.log.Info("limit: asked the provider", "allowed", allowed, "error", err)
	if allowed && err == nil {
		s.update(func() { s.recovery.onAllowed(time.Now()) })
	}
}

// CancelResume keeps a seat from being told to go on after a limit or a failed turn.
func (s *Seat) CancelResume() {
	_ = s.forward(FarAct{Verb: actCancelResume}) // after a failure, its row still shows the resume
	s.update(s.recovery.cancel)
}

// Unlock lets a cold seat go on, ends its usage limit, and ends a pause by its
// topic's loop guard.
func (s *Seat) Unlock() error {
	if err := s.forward(FarAct{Verb: actUnlock}); err != nil {
		return fmt.Errorf("%s: %w", s.account.Name, err)
	}
	err := errEnded
	s.update(func() {
		s.log.Info("unlocked")
		err = nil
		s.cold.unlock(time.Now())
		s.recovery.endLimit("a person unlocked it")
		s.publish(time.Now()) // so that the next key is taken
	})
	if err != nil {
		return fmt.Errorf("%s: %w", s.account.Name, err)
	}
	s.loopGuard.resume()
	for _, other := range s.manager.Seats() {
		other.poke()
	}
	return nil
}
