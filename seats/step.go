package seats

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"pullcept/vterm"
)

// step looks at the CLI and acts. It returns when the next step is due, or the
// zero time, and whether an input is on its way.
func (s *Seat) step(lastOutput time.Time) (next time.Time, inFlight bool) {
	if s.IsFar() {
		return s.stepFar(), false
	}
	id, verdict := s.checkTranscript()
	s.mu.Lock()
	received, started, wrote := s.sender.received, s.status.Started, s.wrote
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

	defer s.loopGuard.report()
	s.mu.Lock()
	defer s.unlock()
	s.press(view.Press)
	if received != s.sender.received || id != s.sender.flight.ID {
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
	return s.due(now), s.sender.phase != resting && s.sender.phase != stuck
}

// due returns the earliest time at which something is to be done unprompted.
func (s *Seat) due(now time.Time) (first time.Time) {
	consider := func(t time.Time) {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	consider(s.sender.next(s.sender.scene))
	if s.interruption != nil { // which lasts for interruptWait at most
		consider(now.Add(returnLag / 4))
	}
	if s.view.Again > 0 {
		consider(now.Add(s.view.Again))
	}
	if at := s.ledger.Limit.next(s.recovery.scene(now, s.view)); !at.IsZero() {
		consider(now.Add(min(at.Sub(wall(now)), wakeCheck)))
	}
	if at := s.ledger.Retry.At; at.After(wall(now)) {
		consider(now.Add(min(at.Sub(wall(now)), wakeCheck)))
	}
	for _, since := range []time.Time{s.health.waitingSince, s.health.toolsSince} {
		if at := since.Add(silenceLimit); at.After(now) {
			consider(at)
		}
	}
	// A post or a key checks for cold by itself, so this one needs no cap.
	if at := s.cold.at(); at.After(wall(now)) {
		consider(now.Add(at.Sub(wall(now))))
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
	s.log.Debug("delivery", "action", act, "input", x.flight.ID, "tries", x.tries)
	if act == send || act == sendFallback || act == pasteRest || act == pasteAll {
		if err := x.compose(x.format(screen), before.exposed); err != nil {
			s.log.Error("an input could not be made", "error", err)
			x.delivery, act = delivery{}.stick(x.scene)
		}
	}
	s.write(x.perform(act, screen))
	switch input := x.flight.Input; act {
	case send:
		s.afterUnlock(func() { s.send(input) })
	case sendFallback:
		s.afterUnlock(func() { s.sendFallback(input) })
	case giveUp:
		s.log.Warn("delivery is stuck", "input", input.ID, "exposed", x.exposed)
	case wait, count, submitAndCount:
		s.poke() // the same scene may call for something in the new phase
	default:
	}
}

func (s *Seat) write(keys string) {
	if keys == "" || s.pane == nil {
		return
	}
	s.wrote = time.Now()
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
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
	defer cancel()
	if err := s.plan.Send(ctx, input); err != nil {
		s.log.Warn("an input was not sent", "input", input.ID, "error", err) // Landed will say so
	}
}

func (s *Seat) sendFallback(input Input) {
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
	defer cancel()
	err := s.plan.Fallback(ctx, input)
	s.log.Info("an input went by the fallback", "input", input.ID, "error", err)
	s.update(func() {
		if x := &s.sender; err != nil && x.flight.ID == input.ID {
			x.delivery, _ = delivery{route: fallback}.stick(x.scene) // nothing was handed over, so it may be tried again
		}
	})
}

// checkTranscript looks the flight up in the transcript, if its receipt is overdue.
func (s *Seat) checkTranscript() (id string, v verdict) {
	s.mu.Lock()
	id, session, needed := s.sender.flight.ID, s.ledger.Session, s.sender.needsVerdict(time.Now())
	s.mu.Unlock()
	if !needed {
		return id, unasked
	}
	return id, s.lookUp(session, id)
}

func (s *Seat) lookUp(session Session, id string) verdict {
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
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

// MarkSafe is a person's word that the next input may be typed into a screen that
// we do not recognise, that a seat with ProblemSilent is not working, or that a stuck
// input may be tried again. It does not override a dialog.
func (s *Seat) MarkSafe() {
	_ = s.forward(FarAct{Verb: actMarkSafe}) // if it is offline, the screen may have changed by its return
	s.update(func() {
		s.log.Info("a person says that it is safe to type")
		x := &s.sender
		x.scene.now = time.Now()
		x.notWorking = s.health.worst.Code == ProblemSilent
		x.safe, x.delivery = true, x.freed(x.scene)
	})
}
