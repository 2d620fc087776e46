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

// update changes the seat under its lock, unless it has ended, and has it look again.
func (s *Seat) update(change func()) {
	defer s.poke()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		change()
	}
}

func (l link) Changed() { l.poke() }

func (l link) Session(session Session) {
	l.update(func() {
		old := l.record.Session
		if session.ID == old.ID && (session.Transcript == "" || session == old) {
			return
		}
		if session.ID != old.ID && old.ID != "" {
			// Another conversation: its transcript says nothing of the old one's inputs.
			l.record.Recent = slices.DeleteFunc(l.record.Recent, func(h handover) bool { return h.Received })
			l.record.Usage.forgetContext()
		}
		l.record.Session = session
		l.save()
	})
}

func (u *Usage) forgetContext() {
	u.Context, u.Tokens, u.ContextAt, u.RespondedAt = nil, 0, time.Time{}, time.Time{}
}

func (l link) Receipt(text string) {
	l.update(func() {
		if l.flight.ID != "" && strings.Contains(text, l.flight.ID) {
			l.arrived()
		}
	})
}

func (l link) Answered() {
	after := func() {}
	l.update(func() {
		l.record.Usage.RespondedAt, l.unsaved = wall(time.Now()), true
		if l.record.Limit.active() {
			after = l.endLimit("the model answered")
		}
	})
	after()
}

func (l link) TurnEnded() {
	l.update(func() {
		for i, h := range l.record.Recent {
			l.record.Recent[i].Done = h.Received
		}
		l.unsaved = true
	})
}

func (l link) Usage(change func(*Usage)) {
	l.update(func() {
		tokens := l.record.Usage.Tokens
		change(&l.record.Usage)
		l.unsaved = l.unsaved || l.record.Usage.Tokens != tokens // the cold guard needs it after a crash
	})
}

func (l link) Limited(resets time.Time, continues bool) {
	l.update(func() {
		l.record.Limit = l.record.Limit.hit(wall(time.Now()), resets, continues, l.plan.Allowed != nil)
		l.log.Info("limit: refused", "resets", l.record.Limit.Resets, "continues", continues, "try", l.record.Limit.Try)
		l.save()
	})
}

func (l link) Interject(limit int) (input Input, ok bool) {
	l.update(func() {
		l.scan()
		if now := time.Now(); l.delivery.phase == resting && !l.delivery.exposed && l.isNamed() && l.guard(now) == "" {
			if err := l.compose(plainForm(limit), false); err != nil {
				l.log.Error("an input could not be made", "error", err)
				return
			}
			l.delivery = delivery{route: sent, exposed: true}.to(entered, scene{now: now})
			input, ok = l.flight.Input, true
		}
	})
	return input, ok
}

// Hook takes a report from the seat's CLI.
func (s *Seat) Hook(ctx context.Context, event hooks.Event) hooks.Reply {
	defer s.contain()
	return s.adapter.Hook(ctx, event)
}

func (s *Seat) onStatus(status vterm.Status) {
	defer s.contain()
	s.adapter.Status(status)
	s.poke()
}

// ToolsListed notes that the CLI has fetched the room's tools.
func (s *Seat) ToolsListed() {
	s.toolsListed.Store(true)
	s.poke()
}
