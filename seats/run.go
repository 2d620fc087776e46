package seats

import (
	"os"
	"reflect"
	"time"

	"pullcept/internal/config"
	"pullcept/room"
)

// After output, a look waits this long, so that a flood costs few of them and
// none competes with the echo of a key.
const (
	lookDelay         = 40 * time.Millisecond
	lookDelayInFlight = 2 * time.Millisecond
)

// run is the seat's goroutine. It wakes for output, posts, reports and due
// times, and for nothing else.
func (s *Seat) run() {
	defer s.finish()
	defer s.contain()
	output := make(chan struct{}, 1)
	defer s.pane.Watch(output)()
	defer s.topic.Watch(s.wake)()
	defer s.manager.options.Config.Watch(s.wake)()
	timer := time.NewTimer(0)
	defer timer.Stop()

	lastOutput := time.Now()
	for !s.topic.Closed() {
		select {
		case <-output:
			lastOutput = time.Now()
		default:
		}
		next, inFlight := s.step(lastOutput)
		if timer.Stop(); !next.IsZero() {
			timer.Reset(time.Until(next))
		}
		for listen := output; ; listen = nil {
			select {
			case <-listen:
				lastOutput = time.Now()
				delay := lookDelay
				if inFlight {
					delay = lookDelayInFlight
				}
				timer.Reset(delay)
				continue
			case <-s.wake:
			case <-timer.C:
			case <-s.pane.Done():
				return
			case <-s.ctx.Done():
				return
			}
			break
		}
	}
}

// step looks at the CLI and acts. It returns when the next step is due, or the
// zero time, and whether an input is being typed.
func (s *Seat) step(lastOutput time.Time) (next time.Time, inFlight bool) {
	id, verdict := s.consult()
	s.mu.Lock()
	received, started, wrote := s.received, s.status.Started, s.wrote
	typing := s.delivery.phase == pasting
	s.mu.Unlock()

	screen := s.pane.Snapshot()
	now := time.Now()
	view := s.adapter.Look(Sight{
		Screen: screen, Age: now.Sub(started), Quiet: now.Sub(lastOutput), Wrote: now.Sub(wrote),
		ToolsListed: s.toolsListed.Load(), Typing: typing,
	})

	var after []func()
	defer func() {
		for _, do := range after {
			if do != nil {
				do()
			}
		}
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	if view.Press != "" {
		s.write(view.Press)
	}
	if received != s.received || id != s.flight.ID {
		return now, true // the view is from before the turn that has just begun
	}
	turnEnded := s.view.State == Working && view.State != Working
	s.view = view
	s.followAccount()
	s.scan()
	after = append(after, s.recoverFromLimit(now))
	s.setScene(now, verdict)
	s.updateGate()
	after = append(after, s.deliver(screen))
	s.updateGate()
	if s.unsaved && view.State != Working {
		s.unsaved = false
		s.save()
	}
	if turnEnded && s.tree != nil && s.counting.CompareAndSwap(false, true) {
		go s.countChanges()
	}
	s.publish(now)
	return s.due(now), s.delivery.phase != resting && s.delivery.phase != stuck
}

// due returns the earliest time at which something is to be done unprompted.
func (s *Seat) due(now time.Time) (first time.Time) {
	consider := func(t time.Time) {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	consider(s.delivery.next(s.scene))
	if s.view.Again > 0 {
		consider(now.Add(s.view.Again))
	}
	if at := s.record.Limit.next(s.limitScene(now)); !at.IsZero() {
		consider(now.Add(min(at.Sub(wall(now)), wakeCheck)))
	}
	// A post or a key checks for cold by itself, so this one needs no cap.
	if at := coldAt(&s.record, s.manager.settings().Guards); at.After(wall(now)) {
		consider(now.Add(at.Sub(wall(now))))
	}
	return first
}

func speakerOf(account config.Account, kind Kind) room.Speaker {
	return room.Speaker{
		Origin: room.SeatOrigin(account.ID), Account: account.ID,
		Name: account.Name, FullName: account.FullName, Role: kind.Role, Hue: account.Hue,
	}
}

// followAccount takes over the edits of an account that need no new launch.
func (s *Seat) followAccount() {
	account, ok := s.manager.options.Config.Account(s.account.ID)
	if !ok {
		account = s.account
	}
	s.wakes, s.noAutoResume = account.Wake, account.NoAutoResume
	if speaker := speakerOf(account, s.kind); s.leave == nil || !reflect.DeepEqual(speaker, s.speaker) {
		if s.leave != nil {
			defer s.leave()
		}
		s.speaker, s.leave = speaker, s.topic.Join(speaker)
	}
}

// finish ends all that is left of the seat, and records where the log stood.
func (s *Seat) finish() {
	defer close(s.done)
	byItself := s.ctx.Err() == nil
	s.cancel()
	s.pane.Close()
	s.release()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.scan()
	s.leave()
	s.ended, s.status.ExitCode = true, s.pane.ExitCode()
	s.status.Stopped = !byItself && s.stopped.Load()
	// A failure or a signal may be the machine shutting down, and so the seat is
	// still wanted. A clean exit was asked for in the pane.
	s.record.Running, s.record.Left, s.record.Wanted = false, s.scanned, !byItself || s.status.ExitCode != 0
	s.save()
	s.manager.remember(Place{s.topic.ID(), s.account.ID}, &s.record)
	s.publish(time.Now())
	s.log.Info("seat ended", "exit_code", s.status.ExitCode)
}

// release undoes what a launch did before it started the CLI.
func (s *Seat) release() {
	defer s.contain()
	defer os.RemoveAll(s.files)
	s.manager.change(func() { delete(s.manager.tokens, s.token) })
	s.adapter.Close()
}
