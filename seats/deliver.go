package seats

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pullcept/internal/config"
	"pullcept/vterm"
)

// blindSettle is the least wait between text and Enter where the box is not read.
const blindSettle = 200 * time.Millisecond

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// readBox says what a box holds of the input with this id.
func readBox(view View, id string) content {
	if view.Box != BoxFilled {
		return map[Box]content{BoxHidden: hidden, BoxEmpty: empty}[view.Box]
	}
	text, start := squeeze(view.Text), squeeze(probeText)
	switch {
	case text == start:
		return probe
	case id != "" && (strings.HasSuffix(text, id+")") || view.Folded && strings.HasPrefix(text, start)):
		return whole
	case strings.Contains(text, start):
		return mixed
	}
	return foreign
}

// guard returns the guard that keeps what is owed from the seat, if one does.
func (s *Seat) guard(now time.Time) Hold {
	switch {
	case s.isCold(now):
		return HeldCold
	case s.talk.paused(s.manager.settings().Guards):
		return HeldLoop
	case s.wakes == config.WakeMention && !s.isCalled():
		return HeldMention
	}
	return ""
}

// hold returns why posts wait, or nothing if they are on their way.
func (s *Seat) hold(now time.Time) Hold {
	guard := s.guard(now)
	switch {
	case len(s.owed) == 0:
		return ""
	case s.view.State == Asking:
		return HeldDialog
	case s.view.State == Starting && !s.safe:
		return HeldStarting
	case s.delivery.phase == stuck:
		return HeldUnknown
	case guard != "" && s.delivery.phase == resting:
		return guard
	case s.delivery.underWay(s.scene):
		return ""
	case s.view.State == Working:
		return HeldBusy
	case s.view.State == Unknown, s.plan.Typing != nil && s.view.Box == BoxHidden:
		return HeldUnknown
	case s.plan.Typing != nil && s.view.Box == BoxFilled:
		return HeldTyping
	}
	return ""
}

func (s *Seat) setScene(now time.Time, v verdict) {
	s.scene = scene{
		now: now, verdict: v, route: sent,
		owed:    s.record.Limit.Owed || len(s.owed) > 0 && s.guard(now) == "",
		ready:   s.view.State == Idle,
		working: s.view.State == Working,
		dialog:  s.view.State == Asking,
		moot:    s.isMoot(),
		box:     readBox(s.view, s.flight.ID),
	}
	typing := s.plan.Typing
	if typing == nil {
		return
	}
	s.scene.route, s.scene.settle, s.scene.unconfirmed = checked, typing.Settle, typing.Unconfirmed
	if typing.Blind {
		s.scene.route = blind
	}
	// A person's word is for the screen that they saw, and never covers a draft.
	strange := s.scene.box == hidden || s.view.State == Unknown || s.view.State == Starting
	draft := s.view.Box == BoxFilled && s.delivery.phase == resting
	if s.safe = s.safe && s.scene.owed && strange && !s.scene.dialog && !draft; s.safe {
		s.scene.route, s.scene.ready, s.scene.box, s.scene.settle = blind, true, empty, max(typing.Settle, blindSettle)
	}
}

// deliver takes one step of the delivery, and returns what is left to do without
// the lock.
func (s *Seat) deliver(screen vterm.Screen) (after func()) {
	again, phase := s.delivery.exposed, s.delivery.phase
	act := s.stepDelivery()
	if act == wait {
		if s.delivery.phase != phase {
			s.poke() // the same scene may call for something in the new phase
		}
		return nil
	}
	s.log.Debug("delivery", "action", act, "input", s.flight.ID, "tries", s.delivery.tries)
	typing := s.plan.Typing
	if act == send || act == pasteRest || act == pasteAll {
		if err := s.compose(s.form(screen), again); err != nil {
			s.log.Error("an input could not be made", "error", err)
			s.delivery, act = delivery{}.stick(s.scene)
		}
	}
	s.delivery = s.delivery.sized(act, len(s.flight.Text))
	switch act {
	case pasteProbe:
		s.write(typing.Paste(probeText, screen))
	case pasteProbeAgain:
		s.write(erase(probeText) + typing.Paste(probeText, screen))
	case eraseProbe:
		s.write(erase(probeText))
	case pasteRest:
		s.write(typing.Paste(strings.TrimPrefix(s.flight.Text, probeText), screen))
	case pasteAll:
		s.write(typing.Paste(s.flight.Text, screen))
	case eraseAll:
		s.write(erase(strings.ReplaceAll(s.flight.Text, "\t", "        ")))
	case submit:
		s.safe = false
		s.write(typing.Submit)
	case submitAndCount:
		s.write(typing.Submit)
		s.arrived()
	case count:
		s.arrived()
	case send:
		input := s.flight.Input
		return func() { s.send(input) }
	case giveUp:
		return s.tellStuck()
	case wait:
	}
	return nil
}

func (s *Seat) form(screen vterm.Screen) form {
	f := plainForm(maxInput)
	if typing := s.plan.Typing; typing != nil {
		f.marked = !typing.Unconfirmed
		if typing.Escape != nil {
			f.escape = func(text string) string { return typing.Escape(text, screen) }
		}
		if typing.Limit != nil {
			f.limit = cmp.Or(typing.Limit(screen), maxInput)
		}
	}
	return f
}

// erase returns enough backspaces to take text back. More than enough do no
// harm, since we only paste into an empty box.
func erase(text string) string { return strings.Repeat("\x7f", utf8.RuneCountInString(text)) }

func (s *Seat) write(keys string) {
	s.wrote = time.Now()
	if _, err := s.pane.Write([]byte(keys)); err != nil {
		s.log.Warn("the terminal takes no input", "error", err)
	}
}

func (s *Seat) send(input Input) {
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
	defer cancel()
	if err := s.plan.Send(ctx, input); err != nil {
		s.log.Warn("an input was not sent", "input", input.ID, "error", err) // Landed will say so
	}
}

// arrived ends the flight as received.
func (s *Seat) arrived() {
	done := s.flight
	s.flight, s.delivery, s.safe = flight{}, delivery{}, false
	close(s.received)
	s.received = make(chan struct{})
	if i := slices.IndexFunc(s.record.Recent, func(h handover) bool { return h.Mark == done.ID }); i >= 0 {
		s.record.Recent[i].Received = true
	}
	s.record.Unread = false
	if done.resume {
		s.record.Limit.Owed = false
	}
	s.advance(done.To)
	s.save()
	s.poke()
}

func (s *Seat) tellStuck() func() {
	s.log.Warn("delivery is stuck", "input", s.flight.ID, "exposed", s.delivery.exposed)
	if s.flight.told {
		return nil
	}
	s.flight.told = true
	tr := s.manager.translator()
	if s.scene.box == empty {
		return s.notice(tr.T("%s did not take its posts after %d tries. They are kept. Look at its pane.", s.speaker.Name, maxTries))
	}
	return s.notice(tr.T("A post is stuck in the input box of %s. Send it or clear it in the pane.", s.speaker.Name))
}

// consult asks the transcript about the flight, if its receipt is overdue.
func (s *Seat) consult() (id string, v verdict) {
	s.mu.Lock()
	id, session, needed := s.flight.ID, s.record.Session, s.delivery.needsVerdict(time.Now())
	s.mu.Unlock()
	if !needed {
		return id, unasked
	}
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
	defer cancel()
	switch found, err := s.adapter.Landed(ctx, session, id); {
	case found:
		return id, landed
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return id, absent
	}
	return id, untold
}

// MarkSafe is a person's word that the next input may be typed into a screen that
// we do not recognise, or that a stuck one may be tried again. It does not
// override a dialog.
func (s *Seat) MarkSafe() {
	defer s.poke()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log.Info("a person says that it is safe to type")
	s.scene.now = time.Now()
	s.safe, s.delivery = true, s.delivery.freed(s.scene)
}
