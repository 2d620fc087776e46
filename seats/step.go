package seats

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"pullcept/vterm"
)

// adapterTimeout bounds a call to the adapter that waits for its CLI or reads a transcript.
const adapterTimeout = 2 * stepTimeout

// step looks at the CLI and acts. It returns when the next step is due, or the
// zero time, and whether an input is on its way.
func (s *Seat) step(lastOutput time.Time) (next time.Time, inFlight bool) {
	if s.IsFar() {
		return s.stepFar(), false
	}
	id, verdict := s.checkTranscript()
	s.mu.Lock()
	received, started, wrote := s.sender.nextReceipt, s.status.Started, s.wroteAt
	typing := s.sender.phase == pasting
	s.mu.Unlock()

	var screen vterm.Screen
	if s.pane != nil {
		screen = s.pane.Snapshot()
	}
	now := time.Now()
	view := s.adapter.Look(Sight{
		Screen: screen, Age: now.Sub(started), Quiet: now.Sub(lastOutput), Wrote: now.Sub(wrote),
		ToolsListed: s.toolsListed.Load(), Typing: typing, PID: s.Status().PID,
	})

	defer s.loopGuard.flush()
	s.mu.Lock()
	defer s.unlock()
	s.answerDialog(view.Press, now)
	if received != s.sender.nextReceipt || id != s.sender.outgoing.ID {
		return now, true // the view is from before the turn that has just begun
	}
	turnEnded := s.view.State == Working && view.State != Working
	s.view, s.health.lastOutput = view, lastOutput
	s.followAccount()
	s.ledger.scan()
	s.stepRecovery(now)
	if view.State == Idle {
		s.cold.wasCold = s.isCold(now)
	}
	// An instruction to go on may pass a guard and take posts along, but not by the fallback.
	view.Fallback = view.Fallback && s.plan.Fallback != nil && (s.ledger.pending() == 0 || s.guard(now) == "")
	s.sender.observe(now, view, s.hasInput(now), verdict)
	s.updateGate()
	s.followTurn(now)
	s.stepInterruption(now)
	s.deliver(screen)
	s.updateGate()
	if s.unsaved && view.State != Working {
		s.unsaved = false
		s.ledger.save()
	}
	if turnEnded {
		s.tree.Look()
	}
	s.checkHealth(now)
	s.publish(now)
	return s.nextStepDue(now), s.sender.phase != resting && s.sender.phase != stuck
}

// nextStepDue returns when the next step is due if nothing wakes the seat, or the zero time.
func (s *Seat) nextStepDue(now time.Time) (first time.Time) {
	consider := func(t time.Time) {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	consider(s.sender.nextStepAt(s.sender.snapshot))
	if s.interruption != nil { // which lasts for interruptWait at most
		consider(now.Add(promptReturnLag / 4))
	}
	if s.view.Again > 0 {
		consider(now.Add(s.view.Again))
	}
	if at := s.ledger.Limit.next(s.recovery.snapshot(now, s.view)); !at.IsZero() {
		consider(now.Add(min(at.Sub(wallClock(now)), wakeCheck)))
	}
	if at := s.ledger.Retry.At; at.After(wallClock(now)) {
		consider(now.Add(min(at.Sub(wallClock(now)), wakeCheck)))
	}
	for _, since := range []time.Time{s.health.waitingSince, s.health.toolsSince} {
		if at := since.Add(silenceLimit); at.After(now) {
			consider(at)
		}
	}
	// A post or a key checks the cold guard by itself, so this wait needs no wakeCheck.
	if at := s.cold.at(); at.After(wallClock(now)) {
		consider(now.Add(at.Sub(wallClock(now))))
	}
	return first
}

// deliver takes one step of the delivery.
func (s *Seat) deliver(screen vterm.Screen) {
	x := &s.sender
	before := x.delivery
	act := s.stepDelivery()
	if act == wait && x.phase == before.phase {
		return
	}
	s.log.Debug("delivery", "action", act, "input", x.outgoing.ID, "tries", x.tries)
	if act == send || act == sendFallback || act == pasteRest || act == pasteAll {
		if err := x.compose(x.format(screen), before.mayBeTaken); err != nil {
			s.log.Error("an input could not be made", "error", err)
			x.delivery, act = delivery{}.markStuck(x.snapshot)
		}
	}
	s.write(x.perform(act, screen))
	switch input := x.outgoing.Input; act {
	case send:
		s.afterUnlock(func() { s.send(input) })
	case sendFallback:
		s.afterUnlock(func() { s.sendFallback(input) })
	case giveUp:
		s.log.Warn("delivery is stuck", "input", input.ID, "exposed", x.mayBeTaken)
	case wait, countAsReceived, submitAndCount:
		s.poke() // the same snapshot may call for something in the new phase
	default:
	}
}

func (s *Seat) write(keys string) {
	if keys == "" || s.pane == nil {
		return
	}
	s.wroteAt = time.Now()
	if _, err := s.pane.Write([]byte(keys)); err != nil {
		s.log.Warn("the terminal takes no input", "error", err)
	}
}

// press is write for one key. A console that has asked for its own encoding of keys
// would take a lone Esc for the start of one.
func (s *Seat) press(keys string) {
	if keys == "\x1b" && s.pane != nil && s.pane.Terminal() != nil {
		escape, _ := vterm.ParseKey("Escape")
		keys = string(s.pane.Terminal().EncodeKey(escape))
	}
	s.write(keys)
}

func (s *Seat) send(input Input) {
	ctx, cancel := context.WithTimeout(s.ctx, adapterTimeout)
	defer cancel()
	if err := s.plan.Send(ctx, input); err != nil {
		s.log.Warn("an input was not sent", "input", input.ID, "error", err) // Landed will say so
	}
}

func (s *Seat) sendFallback(input Input) {
	ctx, cancel := context.WithTimeout(s.ctx, adapterTimeout)
	defer cancel()
	err := s.plan.Fallback(ctx, input)
	s.log.Info("an input went by the fallback", "input", input.ID, "error", err)
	s.update(func() {
		if x := &s.sender; err != nil && x.outgoing.ID == input.ID {
			x.delivery, _ = delivery{route: fallback}.markStuck(x.snapshot) // nothing was handed over, so it may be tried again
		}
	})
}

// checkTranscript looks the outgoing input up in the transcript, if its receipt is overdue.
func (s *Seat) checkTranscript() (id string, v verdict) {
	s.mu.Lock()
	id, session, needed := s.sender.outgoing.ID, s.ledger.Session, s.sender.needsVerdict(time.Now())
	s.mu.Unlock()
	if !needed {
		return id, unasked
	}
	return id, s.lookUp(session, id)
}

func (s *Seat) lookUp(session Session, id string) verdict {
	ctx, cancel := context.WithTimeout(s.ctx, adapterTimeout)
	defer cancel()
	switch found, err := s.adapter.Landed(ctx, session, id); {
	case found:
		return landed
	case err == nil:
		return absent
	case errors.Is(err, fs.ErrNotExist):
		return noTranscript
	}
	return unreadable
}

// MarkSafe lets a person release posts that wait: the next input is typed into a screen
// that we do not recognise, a seat with ProblemSilent counts as idle, and a stuck input
// is tried again. It does not override a dialog.
func (s *Seat) MarkSafe() {
	_ = s.forward(FarAct{Verb: actMarkSafe}) // not kept for an offline seat, whose screen may have changed when it is back
	s.update(func() {
		s.log.Info("a person says that it is safe to type")
		x := &s.sender
		x.snapshot.now = time.Now()
		x.notWorking = s.health.worst.Code == ProblemSilent
		x.markedSafe, x.delivery = true, x.afterMarkSafe(x.snapshot)
	})
}
