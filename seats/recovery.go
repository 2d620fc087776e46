package seats

import (
	"log/slog"
	"time"

	"pullcept/internal/event"
)

// recovery gets a seat going again after a usage limit or a failed turn. It steps the
// record's limit and retry, and tells the room. The seat's lock guards it.
type recovery struct {
	ledger         *ledger
	log            *slog.Logger
	tell           func(event.Kind[seatNotice], seatNotice)
	auto           func() bool // resuming is switched on
	canAskProvider bool        // the provider can be asked whether a limit has lifted

	failure      Problem // of the last turn, until the model answers
	failedAt     time.Time
	menuClosedAt time.Time // when we last closed a limit's menu
}

// onUsageLimit handles a turn that a usage limit has refused.
func (r *recovery) onUsageLimit(now, resets time.Time, continues bool) {
	r.cancelRetry()
	l := &r.ledger.Limit
	*l = l.hit(wallClock(now), resets, continues, r.canAskProvider)
	r.log.Info("limit: refused", "resets", l.Resets, "continues", continues, "try", l.Try)
	r.ledger.save()
}

// onFailure handles a turn that has ended in any other error.
func (r *recovery) onFailure(now time.Time, failure Failure) {
	next := retry{}
	if failure.Kind == FailedOverload && r.auto() {
		next = r.ledger.Retry.schedule(wallClock(now))
	}
	r.ledger.Retry, r.failure, r.failedAt = next, failureProblem(failure, next.pending()), now
	r.log.Warn("a turn failed", "kind", failure.Kind, "tries", next.Tries, "retry", next.At)
	r.ledger.save()
}

// onAnswer handles a response of the model, which ends a usage limit and a failure.
func (r *recovery) onAnswer() {
	r.endLimit("the model answered")
	r.cancelRetry()
	r.failure = Problem{}
}

// onAllowed handles the provider's answer that the limit has lifted.
func (r *recovery) onAllowed(now time.Time) {
	if !r.resumeAt().IsZero() {
		r.log.Info("limit: sending the instruction to resume")
		r.ledger.Limit = r.ledger.Limit.resume(wallClock(now))
		r.ledger.save()
	}
}

func (r *recovery) snapshot(now time.Time, view View) limitSnapshot {
	return limitSnapshot{now: wallClock(now), auto: r.auto(), canAskProvider: r.canAskProvider, working: view.State == Working || view.State == Starting}
}

// stepLimit takes one step of the limit, and does all that it calls for but askProvider.
func (r *recovery) stepLimit(now time.Time, view View) (act limitAction) {
	l := &r.ledger.Limit
	*l, act = l.step(r.snapshot(now, view))
	switch act {
	case limitWait:
		return act
	case tellLimited:
		r.log.Info("limit: telling the room", "resets", l.Resets)
		r.tell(limitReached, seatNotice{Resets: l.Resets})
	case sendResume:
		r.log.Info("limit: sending the instruction to resume")
	case tellSilent:
		r.log.Info("limit: no answer to the instruction")
		r.tell(limitUnanswered, seatNotice{})
	case askProvider:
	}
	r.ledger.save()
	return act
}

// closeMenu returns the key to press now, if a limit's menu is in the way of the instruction to resume.
func (r *recovery) closeMenu(now time.Time, view View) (key string) {
	if !r.ledger.Limit.Owed || view.Escape == "" || now.Sub(r.menuClosedAt) <= stepTimeout {
		return ""
	}
	r.log.Info("limit: closing its menu")
	r.menuClosedAt = now
	return view.Escape
}

// stepRetry makes the instruction to continue owed when its time has come.
func (r *recovery) stepRetry(now time.Time, view View, lastKey time.Time) {
	next, working := &r.ledger.Retry, view.State == Working
	startedByPerson := working && lastKey.After(r.failedAt)
	switch {
	case !next.pending():
	case startedByPerson, !r.auto():
		r.cancelRetry()
	case !next.Owed && !working && !wallClock(now).Before(next.At):
		r.log.Info("sending the instruction to continue", "tries", next.Tries)
		*next = retry{Tries: next.Tries + 1, Owed: true}
		r.ledger.save()
	}
}

// resumeAt returns when the seat is to be resumed after its limit, or the zero time.
func (r *recovery) resumeAt() time.Time { return r.ledger.Limit.resumeAt(r.auto()) }

// willLeaveLimit reports whether the seat has a usage limit whose resume or reset is on its way.
func (r *recovery) willLeaveLimit(now time.Time) bool {
	l := r.ledger.Limit
	return l.active() && (!l.Sent.IsZero() || !r.resumeAt().IsZero() || l.Resets.After(now))
}

// endLimit ends a usage limit, if there is one.
func (r *recovery) endLimit(why string) {
	if !r.ledger.Limit.active() {
		return
	}
	r.log.Info("limit: over", "because", why)
	if r.ledger.Limit.Told {
		r.tell(limitOver, seatNotice{})
	}
	r.ledger.Limit = limit{}
	r.ledger.save()
}

// cancel keeps the seat from being told to go on.
func (r *recovery) cancel() {
	r.cancelRetry()
	if l := &r.ledger.Limit; l.active() {
		r.log.Info("limit: a person cancelled the resume")
		l.Cancelled, l.Owed = true, false
		r.ledger.save()
	}
}

// cancelRetry drops a pending instruction to continue, and the problem that announces one.
func (r *recovery) cancelRetry() {
	if r.failure.Code == ProblemOverload {
		r.failure = Problem{}
	}
	if r.ledger.Retry != (retry{}) {
		r.ledger.Retry = retry{}
		r.ledger.save()
	}
}
