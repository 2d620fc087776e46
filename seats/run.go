package seats

import (
	"context"
	"errors"
	"io/fs"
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
	defer s.recoverPanic()
	output := make(chan struct{}, 1)
	var exited <-chan struct{}
	if s.pane != nil {
		defer s.pane.Watch(output)()
		exited = s.pane.Done()
	}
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
		timer.Stop()
		if !next.IsZero() {
			timer.Reset(time.Until(next))
		}
		delay := lookDelay
		if inFlight {
			delay = lookDelayInFlight
		}
		// The first output only sets the timer; more of it waits for the step.
		firstOutput := output
	waiting:
		for {
			select {
			case <-firstOutput:
				lastOutput, firstOutput = time.Now(), nil
				timer.Reset(delay)
			case <-s.wake:
				break waiting
			case <-timer.C:
				break waiting
			case <-exited:
				return
			case <-s.ctx.Done():
				return
			}
		}
	}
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
	s.current = account
	if speaker := speakerOf(account, s.kind); s.leave == nil || !reflect.DeepEqual(speaker, s.ledger.speaker) {
		if s.leave != nil {
			defer s.leave()
		}
		s.ledger.speaker, s.leave = speaker, s.topic.Join(speaker)
	}
}

// finish ends all that is left of the seat, and records where the log stood.
func (s *Seat) finish() {
	defer close(s.done)
	byItself := s.ctx.Err() == nil
	s.cancel()
	exitCode := 0
	if s.pane != nil {
		s.pane.Close()
		exitCode = s.pane.ExitCode()
	}
	resumeFailed := byItself && s.resumeFailed(exitCode)
	s.release()

	l := &s.ledger
	s.update(func() {
		l.scan()
		s.leave()
		s.ended, s.status.ExitCode, s.status.Stopped = true, exitCode, !byItself && s.stopped.Load()
		// A failure or a signal may be the machine shutting down, and so the seat is
		// still wanted. A clean exit was asked for in the pane.
		l.Running, l.Left, l.Wanted = false, l.scanned, !byItself || exitCode != 0
		l.ResumeFailed = resumeFailed
		l.save()
		if byItself && exitCode != 0 && l.pending() > 0 {
			s.tell(exitedWithPosts, seatNotice{})
		}
	})
	// Only now that the record is written may the seat show as ended, and be started again.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.manager.remember(s.place(), &l.record)
	s.publish(time.Now())
	s.log.Info("seat ended", "exit_code", s.status.ExitCode)
}

// resumeFailed reports whether a CLI that has just ended by itself seems to have found
// no conversation to resume: it failed at once, untouched, and its adapter cannot say
// that the conversation exists.
func (s *Seat) resumeFailed(exitCode int) bool {
	defer s.recoverPanic()
	s.mu.Lock()
	session, age := s.ledger.Session, time.Since(s.status.Started)
	s.mu.Unlock()
	failed := 0 < exitCode && exitCode < 128 // a higher code tells of a signal
	if !s.plan.Resumed || !failed || age > silenceLimit || s.pane.Typist() != "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	_, err := s.adapter.Landed(ctx, session, session.ID)
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrNotExist)
}

// release undoes what a launch did before it started the CLI.
func (s *Seat) release() {
	defer s.recoverPanic()
	defer os.RemoveAll(s.files)
	s.manager.change(func() { delete(s.manager.tokens, s.token) })
	if s.adapter != nil {
		s.adapter.Close()
	}
}
