package seats

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/room"
)

// wakeCheck caps a wait for a wall-clock time, since timers stand still while
// the machine sleeps.
const wakeCheck = 20 * time.Second

// limitNotice starts the id of the notice that a seat has reached its limit.
const limitNotice = "limit-"

// IsLimitNotice reports whether a post says that a seat has reached its usage limit.
func IsLimitNotice(p room.Post) bool {
	return p.Role == room.RoleApp && strings.HasPrefix(p.ID, limitNotice)
}

// wall drops the monotonic reading, which does not count a sleep.
func wall(t time.Time) time.Time { return t.Round(0) }

// coldAt returns when an idle conversation goes cold, or the zero time if never.
func coldAt(r *record, guards config.Guards) time.Time {
	last := r.Usage.RespondedAt
	if guards.ColdAfter.Duration == 0 || last.IsZero() || r.Usage.Tokens < guards.ColdTokens {
		return time.Time{}
	}
	if r.Unlocked.After(last) {
		last = r.Unlocked
	}
	return last.Add(guards.ColdAfter.Duration)
}

// isCold reports whether the seat is locked. A seat on its way out of a usage
// limit is exempt, and so is one that a dialog or a turn occupies.
func (s *Seat) isCold(now time.Time) bool {
	at := coldAt(&s.record, s.manager.settings().Guards)
	if at.IsZero() || wall(now).Before(at) || s.view.State != Idle || s.delivery.phase != resting {
		return false
	}
	l := s.record.Limit
	return !l.active() || l.Sent.IsZero() && l.resumeAt(s.autoResume()).IsZero() && !l.Resets.After(now)
}

func (s *Seat) autoResume() bool {
	return s.manager.settings().Guards.AutoResume && !s.noAutoResume
}

func (s *Seat) limitScene(now time.Time) limitScene {
	return limitScene{now: wall(now), auto: s.autoResume(), asks: s.plan.Allowed != nil, working: s.view.State == Working || s.view.State == Starting}
}

// recoverFromLimit takes one step of the limit, and returns what is left to do
// without the lock.
func (s *Seat) recoverFromLimit(now time.Time) (after func()) {
	var act limitAction
	s.record.Limit, act = s.record.Limit.step(s.limitScene(now))
	if s.record.Limit.Owed && s.view.Escape != "" && now.Sub(s.escaped) > patience {
		s.log.Info("limit: closing its menu")
		s.escaped = now
		s.write(s.view.Escape)
	}
	if act == limitWait {
		return nil
	}
	s.save()
	s.poke()
	tr, name, resets := s.manager.translator(), s.speaker.Name, s.record.Limit.Resets
	switch act {
	case tellLimited:
		s.log.Info("limit: telling the room", "resets", resets)
		text := tr.T("%s has reached its usage limit. The reset time is not known.", name)
		if !resets.IsZero() {
			text = tr.T("%s has reached its usage limit, which resets at %s.", name, resets.Local().Format("2006-01-02 15:04 MST"))
		}
		return func() { s.manager.notice(s.topic, room.SeatOrigin(s.account.ID), limitNotice+newID(8), text) }
	case askProvider:
		return s.askProvider
	case sendResume:
		s.log.Info("limit: sending the instruction to resume")
	case tellSilent:
		s.log.Info("limit: no answer to the instruction")
		return s.notice(tr.T("%s has not answered since its usage limit reset. Look at its pane.", name))
	case limitWait, tellBack:
	}
	return nil
}

func (s *Seat) askProvider() {
	ctx, cancel := context.WithTimeout(s.ctx, 2*patience)
	defer cancel()
	allowed, err := s.plan.Allowed(ctx)
	s.log.Info("limit: asked the provider", "allowed", allowed, "error", err)
	s.update(func() {
		if l := s.record.Limit; allowed && err == nil && !l.resumeAt(s.autoResume()).IsZero() {
			s.log.Info("limit: sending the instruction to resume")
			s.record.Limit = l.resume(wall(time.Now()))
			s.save()
		}
	})
}

func (s *Seat) endLimit(why string) (after func()) {
	var act limitAction
	s.record.Limit, act = s.record.Limit.end()
	s.log.Info("limit: over", "because", why)
	s.save()
	if act != tellBack {
		return func() {}
	}
	return s.notice(s.manager.translator().T("%s is back from its usage limit.", s.speaker.Name))
}

// CancelResume keeps a limited seat from being told to resume.
func (s *Seat) CancelResume() {
	s.update(func() {
		if s.record.Limit.active() {
			s.log.Info("limit: a person cancelled the resume")
			s.record.Limit.Cancelled, s.record.Limit.Owed = true, false
			s.save()
		}
	})
}

// Unlock lets a cold seat go on, ends its usage limit, and lets the talk in its
// topic go on if that is paused.
func (s *Seat) Unlock() error {
	after, err := func() {}, errEnded
	s.update(func() {
		s.log.Info("unlocked")
		s.record.Unlocked, err = wall(time.Now()), nil
		if s.record.Limit.active() {
			after = s.endLimit("a person unlocked it")
		}
		s.save()
		s.publish(time.Now()) // so that the next key is taken
	})
	after()
	if err != nil {
		return fmt.Errorf("%s: %w", s.account.Name, err)
	}
	s.talk.resume()
	for _, other := range s.manager.Seats() {
		other.poke()
	}
	return nil
}
