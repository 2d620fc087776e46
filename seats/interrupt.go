package seats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
)

const (
	// interruptWait is how long a CLI has to end its turn.
	interruptWait = 15 * time.Second
	// pressAgain is the wait before the key is pressed again. It is longer than the time
	// in which a CLI takes a second press for a command of its own, such as to quit.
	pressAgain = 2 * time.Second
	// callAgain is the same for Plan.Interrupt, which fails just as a turn begins.
	callAgain = 500 * time.Millisecond
	// promptReturnLag is how long after the turn its prompt may yet come back into the box.
	promptReturnLag = 400 * time.Millisecond
	// denialLag lets an adapter send a denial's reason along with the denial.
	denialLag = 500 * time.Millisecond
)

var (
	errStillWorking = i18n.Errorf("it has not ended its turn; look at its pane, or stop the seat")
	errInDialog     = i18n.Errorf("a dialog is open in its pane; answer it there")
)

// interruption is a request to end a turn. It lasts until the seat is idle with an empty
// box, and no new input goes out meanwhile.
type interruption struct {
	// post, unless it is zero, is the post that the interruption is for. A turn that has
	// received that post already is left to go on.
	post            room.Pos
	start, deadline time.Time

	pressedAt   time.Time // when the CLI was last told
	keys        string    // what was pressed then
	boxWasEmpty bool
	firstOfTwo  bool      // the last press was made while View.NeedsTwoPresses
	idleSince   time.Time // when the CLI became idle, or the box was last erased
	erasedText  string    // what the box held then

	done chan struct{}
	err  error // set before done is closed
}

// Interrupt ends the seat's turn, if one runs or waits for permission, and returns when
// it is over. A prompt that comes back into the input box is erased, and its posts go
// with the next input. The error is errors.ErrUnsupported if its CLI has no way to do that.
func (s *Seat) Interrupt(ctx context.Context) error { return s.await(ctx, s.interruptFor(0, 0)) }

// InterruptFor is Interrupt, unless the turn has received the post already. The post
// is then the next thing that the model reads.
func (s *Seat) InterruptFor(ctx context.Context, post room.Post) error {
	return s.await(ctx, s.interruptFor(post.Pos, 0))
}

// ReportDenial is for a CLI that goes on after a denial, and takes no posts during a
// turn. If a post names the link's seat, the turn is ended so that the post comes next.
func ReportDenial(l Link) {
	s, ok := l.(link)
	if !ok {
		return
	}
	var named room.Pos
	s.update(func() {
		s.ledger.scan()
		i := slices.IndexFunc(s.ledger.owed, func(p owedPost) bool { return p.named })
		if i >= 0 && s.guard(time.Now()) == "" {
			named = s.ledger.owed[i].To
		}
	})
	if named != 0 {
		s.interruptFor(named, denialLag)
	}
}

// interruptFor starts an interruption, or joins the one under way. It returns nil if no CLI runs.
func (s *Seat) interruptFor(post room.Pos, delay time.Duration) (i *interruption) {
	if s.IsFar() {
		return s.interruptFar(post, delay)
	}
	s.update(func() {
		if s.status.Started.IsZero() {
			return
		}
		start := time.Now().Add(delay)
		if s.interruption == nil {
			s.interruption = &interruption{post: post, start: start, done: make(chan struct{})}
		}
		i = s.interruption
		if post == 0 || i.post != 0 && post > i.post {
			i.post = post
		}
		i.deadline = start.Add(interruptWait)
	})
	return i
}

func (s *Seat) await(ctx context.Context, i *interruption) error {
	if i == nil {
		return nil
	}
	select {
	case <-i.done:
		return i.err
	case <-s.done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// stepInterruption takes one step of the interruption, if there is one. The caller holds mu.
func (s *Seat) stepInterruption(now time.Time) {
	i := s.interruption
	if i == nil {
		return
	}
	over, err := s.interrupt(i, now)
	if over {
		i.err, s.interruption = err, nil
		close(i.done)
		s.poke()
	}
}

func (s *Seat) interrupt(i *interruption, now time.Time) (over bool, _ error) {
	x, view := &s.sender, s.view
	inTurn := view.State == Working || view.State == Asking && view.Activity.Permission
	inputGoesIn := x.isTyping() || x.phase == entered && !x.overdue && !inTurn
	hasPost := i.post != 0 && (s.ledger.Cursor >= i.post || x.phase != resting && x.outgoing.To >= i.post)
	canInterrupt := s.plan.Interrupt != nil || s.plan.InterruptKeys != ""
	switch {
	case hasPost && i.pressedAt.IsZero():
		return true, nil
	case now.Before(i.start):
	case (inTurn || inputGoesIn) && !canInterrupt:
		return true, errors.ErrUnsupported
	case now.After(i.deadline) && inTurn:
		return true, errStillWorking
	case now.After(i.deadline):
		return true, nil
	case inputGoesIn: // the turn that it begins is the one to end
	case inTurn:
		i.idleSince = time.Time{}
		s.tellToStop(i, now)
	case i.pressedAt.IsZero() && view.State == Asking:
		return true, errInDialog
	case i.pressedAt.IsZero():
		return true, nil
	case view.State == Idle:
		return s.clearReturnedPrompt(i, now), nil
	}
	return false, nil
}

// tellToStop interrupts the CLI, and does so again if that has had no effect.
func (s *Seat) tellToStop(i *interruption, now time.Time) {
	since, first := now.Sub(i.pressedAt), i.pressedAt.IsZero()
	// A frozen CLI would read all the presses at once when it wakes.
	ignoredIt := since >= pressAgain && s.health.lastOutput.After(i.pressedAt.Add(pressAgain/2))
	atRequest, keys := s.view.State == Asking, s.plan.InterruptKeys
	if atRequest {
		keys = cmp.Or(s.plan.InterruptKeysAtRequest, keys)
	}
	readyForSecond := i.firstOfTwo && !s.view.NeedsTwoPresses
	needsOtherKeys := atRequest && keys != i.keys
	firstOfTwo := s.view.NeedsTwoPresses
	switch {
	case first && now.Sub(s.deniedAt) < pressAgain: // the denial counts as the first press
		firstOfTwo = false
	case s.plan.Interrupt != nil && since >= callAgain:
		s.afterUnlock(s.callInterrupt)
	case s.plan.Interrupt == nil && (first || ignoredIt || readyForSecond || needsOtherKeys):
		s.press(keys)
	default:
		return
	}
	if first {
		s.log.Info("interrupting")
		i.boxWasEmpty = s.view.Box == BoxEmpty
	}
	i.pressedAt, i.keys, i.firstOfTwo, s.turns.interrupted = now, keys, firstOfTwo, true
}

// answerDialog presses a View's keys. Where Esc both denies and interrupts, an interruption
// must know of it: Copilot takes a second Esc so soon for the command to rewind.
func (s *Seat) answerDialog(keys string, now time.Time) {
	if keys != "" && keys == s.plan.InterruptKeys {
		s.deniedAt = now
	}
	s.press(keys)
}

func (s *Seat) callInterrupt() {
	ctx, cancel := context.WithTimeout(s.ctx, stepTimeout)
	defer cancel()
	if err := s.plan.Interrupt(ctx); err != nil {
		s.log.Warn("the CLI did not take an interrupt", "error", err)
	}
}

// clearReturnedPrompt erases a prompt that the CLI has put back in its box, and reports
// whether that is done. A box that a person has typed in is theirs.
func (s *Seat) clearReturnedPrompt(i *interruption, now time.Time) (done bool) {
	x, view := &s.sender, s.view
	if i.idleSince.IsZero() {
		i.idleSince = now
	}
	switch {
	case x.typing == nil || x.typing.Blind || !i.boxWasEmpty || x.snapshot.lastKey.After(i.pressedAt):
		return true
	case view.Box != BoxFilled:
		return i.erasedText != "" || now.Sub(i.idleSince) >= promptReturnLag
	case i.erasedText == "" && x.lastArrived.ID != "" && readBox(view, x.lastArrived.ID) == whole:
		s.ledger.takeBack(x.lastArrived.span)
		s.write(eraseInput(x.lastArrived.Text))
		x.lastArrived = outgoingInput{}
	case i.erasedText == "", view.Text != i.erasedText && now.Sub(i.idleSince) >= pressAgain: // a long one shows only its end
		s.write(erase(view.Text))
	default:
		return false
	}
	i.erasedText, i.idleSince = view.Text, now
	return false
}
