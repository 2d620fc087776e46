package seats

import "time"

const (
	// resetMargin allows for a provider's clock being behind ours.
	resetMargin = 30 * time.Second
	// ownResumeWait is given to a CLI that says that it will continue by itself.
	ownResumeWait = 3 * time.Minute
	minBackoff    = time.Minute
	maxBackoff    = 15 * time.Minute
	// askInterval is the least time between questions to a provider.
	askInterval = time.Minute
	// answerWait is how long a resume may go unanswered before the room is told.
	answerWait = 2 * time.Minute
)

// limit is the state machine that resumes a seat after a usage limit. It is saved with the
// seat, and its times are wall-clock times, so it outlasts a restart and a sleep.
type limit struct {
	Since  time.Time `json:"since,omitzero"` // zero while there is no limit
	Resets time.Time `json:"resets,omitzero"`
	// Try is when to resume, or to ask the provider. Sent is when the instruction to
	// resume became due.
	Try     time.Time     `json:"try,omitzero"`
	Sent    time.Time     `json:"sent,omitzero"`
	Backoff time.Duration `json:"backoff,omitempty"`
	// Owed is set while the instruction has no receipt. Told is set once the room knows of
	// the limit, and Warned once it knows that the instruction has had no answer.
	Owed      bool `json:"owed,omitempty"`
	Cancelled bool `json:"cancelled,omitempty"`
	Told      bool `json:"told,omitempty"`
	Warned    bool `json:"warned,omitempty"`
}

type limitAction int

const (
	limitWait limitAction = iota
	tellLimited
	askProvider
	sendResume
	tellSilent
)

// noticeDelay lets a CLI report its reset time, which can come after the refusal.
const noticeDelay = 5 * time.Second

func (l limit) active() bool { return !l.Since.IsZero() }

// hit handles a turn that the limit has refused. asks is set if the provider can be asked
// whether the limit has lifted; the rest is as in Link.Limited.
func (l limit) hit(now, resets time.Time, continues, asks bool) limit {
	if !l.active() {
		l = limit{Since: now}
	}
	l.Sent, l.Owed = time.Time{}, false
	if resets.After(now) {
		l.Resets = resets
	}
	switch {
	case !asks && l.Resets.After(now) && continues:
		l.Try, l.Backoff = l.Resets.Add(ownResumeWait), 0
	case !asks && l.Resets.After(now):
		l.Try, l.Backoff = l.Resets.Add(resetMargin), 0
	case !l.Try.After(now):
		l.Backoff = min(max(2*l.Backoff, minBackoff), maxBackoff)
		l.Try = now.Add(l.Backoff)
	}
	return l
}

// limitSnapshot is what a step needs to know beyond the limit itself.
type limitSnapshot struct {
	now            time.Time
	auto           bool // resuming is switched on
	canAskProvider bool // whether the limit has lifted
	working        bool // a turn runs, which will end the limit or meet it again
}

func (l limit) step(s limitSnapshot) (limit, limitAction) {
	if due := l.next(s); due.IsZero() || s.now.Before(due) {
		return l, limitWait
	}
	switch {
	case !l.Told:
		l.Told = true
		return l, tellLimited
	case !l.Sent.IsZero():
		l.Warned = true
		return l, tellSilent
	case s.canAskProvider:
		l.Try = s.now.Add(askInterval)
		return l, askProvider
	}
	return l.resume(s.now), sendResume
}

// next returns when step has something to do, or the zero time.
func (l limit) next(s limitSnapshot) time.Time {
	switch {
	case !l.active():
		return time.Time{}
	case !l.Told && l.Resets.IsZero():
		return l.Since.Add(noticeDelay)
	case !l.Told:
		return l.Since
	case !l.Sent.IsZero() && !l.Warned:
		return l.Sent.Add(answerWait)
	case s.working:
		return time.Time{}
	}
	return l.resumeAt(s.auto)
}

// resumeAt returns when a resume will be tried, or the zero time.
func (l limit) resumeAt(auto bool) time.Time {
	if !auto || l.Cancelled || !l.Sent.IsZero() {
		return time.Time{}
	}
	return l.Try
}

func (l limit) resume(now time.Time) limit {
	l.Try, l.Sent, l.Owed = time.Time{}, now, true
	return l
}
