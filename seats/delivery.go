package seats

import "time"

// Typing an input takes three steps, each seen on the screen before the next:
//
//  1. The probe: only the label's fixed prefix is pasted. A box that shows it and
//     nothing else proves that the CLI reads its input, and that no key of a
//     person's is still on its way, since a terminal keeps order.
//  2. The rest, which ends in the input's id. A box that ends in that id is whole.
//  3. The submit key, after which only a receipt or the CLI's transcript counts.
//
// A person's keys are held back from the first step until the box is clear again.
//
// The submit key is never pressed twice for one paste: a frozen CLI would take both
// when it wakes. If the text stays in the box, a second probe follows it, and only a box
// that goes on showing that probe behind our text proves that the key was lost. A key
// that takes text away would not do: Claude Code 2.1 can apply it before the submit key.
type phase int

const (
	resting phase = iota
	probing
	pasting
	erasing // our text is being taken back
	entered // it has been submitted or sent, and a receipt is awaited
	stuck   // every try has failed
)

const (
	// stepTimeout is how long a step may take. It is generous, because trying again
	// on a machine that is merely slow is the greater risk.
	stepTimeout = 5 * time.Second
	// slowestReadRate gives a step that pastes or erases a whole input one more second for
	// each so many bytes: Claude Code 2.1 draws its box anew for every few lines.
	slowestReadRate = 2 << 10
	// keyQuiet lets a person's last key show on the screen before we type.
	keyQuiet = 250 * time.Millisecond
	// receiptLag is how long after an input has gone out its receipt can still be
	// overtaken by the model's answer.
	receiptLag = 2 * time.Second
	// retryAfter is when a stuck input that was never submitted is tried again.
	retryAfter = time.Minute
	maxTries   = 3
)

// boxContent is what the input box holds, as it concerns the input in flight.
type boxContent int

const (
	hidden boxContent = iota
	empty
	probe         // the probe alone
	mixed         // the probe and more: a part of ours, or a person's keys
	whole         // our whole input
	textThenProbe // any text, with the probe at its end
	foreign       // a person's text
)

// verdict is what the transcript says of whether an input landed.
type verdict int

const (
	unasked verdict = iota
	landed
	absent
	noTranscript // there is none, as before a conversation's first turn
	unreadable
)

// route is the way that an input takes.
type route int

const (
	checked  route = iota // typed, and read back from the box
	blind                 // typed without reading back: see Typing.Blind and MarkSafe
	sent                  // by the CLI's protocol or a hook's reply
	fallback              // by Plan.Fallback
)

// snapshot is the seat at one moment, which is all that a step of a delivery knows.
type snapshot struct {
	now      time.Time
	owed     bool // there is an input, and no guard holds it
	ready    bool // the CLI is idle
	working  bool
	dialog   bool
	obsolete bool // a tool has shown the seat all the posts of the input in flight
	box      boxContent
	lastKey  time.Time // when a person's keys last reached the CLI
	verdict  verdict
	route    route // for an input that starts now
	settle   time.Duration
	// unconfirmed is set if no receipt will come.
	unconfirmed bool
	// blocked is set while a problem forbids the usual route, and fallback while
	// Plan.Fallback can be used. boxGone is since when no input box has been found, or zero.
	blocked, fallback bool
	boxGone           time.Time
}

// boxLostAt returns when to stop waiting for the input box, or the zero time. A person
// who presses keys is probably in a view of the CLI's, and about to come back.
func (s snapshot) boxLostAt() time.Time {
	switch {
	case s.boxGone.IsZero():
		return time.Time{}
	case s.lastKey.After(s.boxGone):
		return s.lastKey.Add(stepTimeout)
	}
	return s.boxGone.Add(stepTimeout)
}

type action int

const (
	wait action = iota
	pasteProbe
	pasteProbeAgain // erase it first, in case the CLI only stalled
	eraseProbe
	pasteRest
	pasteAll
	eraseAll
	submit
	submitAndCount // submit, and count it as typed
	send
	sendFallback
	countAsReceived // no receipt has come, but the input has arrived
	giveUp
)

// delivery is the state machine that gets one input into a CLI. A sender does what it says.
type delivery struct {
	phase phase
	route route
	// pastedAt is when our text went in, and deadline when the step runs out of time.
	// shownAt is when the box first held all of the text; until then it equals pastedAt.
	pastedAt, shownAt, deadline time.Time
	tries                       int
	// reprobed is set while a second probe may be in the box, or on its way there, and
	// reprobeEchoed once it has shown behind our text. submitLost follows if it stays there.
	reprobed, reprobeEchoed, submitLost bool
	sawTurn                             bool // a turn has run since the input went out
	// mayBeTaken is set once the CLI may have taken the input. From then on it is
	// only repeated if the transcript lacks it at two checks, or on MarkSafe.
	mayBeTaken bool
	missedOnce bool // the first of those checks is done
	// overdue is set once a receipt has not come in time.
	overdue bool
	// stuckBox is what the box held when the tries ran out.
	stuckBox boxContent
}

// holdsKeys reports whether a person's keys would be mixed into our text now.
func (d delivery) holdsKeys(s snapshot) bool {
	if s.dialog || d.bypassesBox() {
		return false
	}
	if d.phase == resting { // a probe that a dialog left behind is about to be erased
		return (s.box == probe || d.reprobed) && !s.lastKey.After(d.pastedAt)
	}
	return d.isTyping() || d.phase == entered && (d.inBox(s) || d.showsReprobe(s) || d.reprobeIsLeft(s))
}

// bypassesBox reports whether the input goes by a route that does not use the input box.
func (d delivery) bypassesBox() bool { return d.route == sent || d.route == fallback }

// untouched reports whether the box is read back, and no person's key has followed our text.
func (d delivery) untouched(s snapshot) bool {
	return d.route == checked && !s.lastKey.After(d.pastedAt)
}

// showsReprobe reports whether the box holds our input, and the second probe behind it.
func (d delivery) showsReprobe(s snapshot) bool {
	return d.reprobed && d.untouched(s) && s.box == textThenProbe
}

// reprobeIsLeft reports whether our input has left the box, and the second probe may not have.
func (d delivery) reprobeIsLeft(s snapshot) bool {
	return d.reprobed && d.untouched(s) && (s.box == empty || s.box == probe)
}

// afterArrival returns the state after the input has arrived. A second probe has yet to be erased.
func (d delivery) afterArrival() delivery {
	if !d.reprobed {
		return delivery{}
	}
	return delivery{reprobed: true, pastedAt: d.pastedAt}
}

// fallsBack reports whether the input is to go by the fallback now. It never does
// while the box holds text of ours that somebody could submit.
func (d delivery) fallsBack(s snapshot) bool {
	lostAt := s.boxLostAt()
	boxIsLost := !lostAt.IsZero() && !s.now.Before(lostAt)
	cannotType := s.blocked || boxIsLost || d.tries >= maxTries
	oursInBox := !s.blocked && (s.box == whole || s.box == mixed || s.box == textThenProbe)
	return s.owed && s.fallback && cannotType && !oursInBox
}

// isTyping reports whether our text is on its way into the box, or out of it.
func (d delivery) isTyping() bool {
	return d.phase == probing || d.phase == pasting || d.phase == erasing
}

// inBox reports whether the box holds our whole input, and nobody has touched it.
func (d delivery) inBox(s snapshot) bool {
	return s.box == whole && d.untouched(s)
}

// underWay reports whether the input is moving, and not waiting on anything.
func (d delivery) underWay(s snapshot) bool {
	if d.phase == entered {
		boxIsOurs := d.bypassesBox() || s.box == empty || d.inBox(s) || d.showsReprobe(s)
		if d.overdue {
			return s.ready && boxIsOurs
		}
		return boxIsOurs || d.route == blind
	}
	return d.isTyping()
}

// receiptLagLeft returns how much of receiptLag is left, which is zero or less once it is over.
func (d delivery) receiptLagLeft(now time.Time) time.Duration {
	if d.phase != entered || d.overdue {
		return 0
	}
	return d.deadline.Add(receiptLag - stepTimeout).Sub(now)
}

// needsVerdict reports whether the next step depends on the transcript.
func (d delivery) needsVerdict(now time.Time) bool {
	return d.phase == entered && !now.Before(d.deadline)
}

// settledAt returns the earliest time for the submit key. A slow CLI has only just read
// the paste when it shows it, and would take the key for a line of that paste. The wait
// doubles with each try.
func (d delivery) settledAt(s snapshot) time.Time {
	return d.shownAt.Add(s.settle << d.tries)
}

// nextStepAt returns when to step again if nothing else happens, or the zero time.
func (d delivery) nextStepAt(s snapshot) time.Time {
	quiet, settled := s.lastKey.Add(keyQuiet), d.settledAt(s)
	switch {
	case d.phase == resting && quiet.After(s.now) && (s.owed || s.box == probe):
		return quiet
	case d.phase == resting && s.owed && s.boxLostAt().After(s.now):
		return s.boxLostAt()
	case d.phase == resting, d.phase == stuck && d.mayBeTaken:
		return time.Time{}
	case d.phase == pasting && settled.After(s.now):
		return settled
	}
	return d.deadline
}

// moveTo starts a phase, and its time limit.
func (d delivery) moveTo(p phase, s snapshot) delivery {
	d.phase, d.deadline, d.overdue = p, s.now.Add(stepTimeout), false
	return d
}

// enter notes that the input has gone out by a route.
func (d delivery) enter(r route, s snapshot) delivery {
	d.route, d.mayBeTaken, d.missedOnce = r, true, false
	d.reprobed, d.reprobeEchoed, d.submitLost, d.sawTurn = false, false, false, false
	return d.moveTo(entered, s)
}

// step decides what to do next. A receipt is no step: it ends the delivery.
func (d delivery) step(s snapshot) (delivery, action) {
	if s.dialog && d.phase != entered && d.phase != stuck {
		if d.phase == pasting {
			return d.moveTo(pasting, s), wait // it can be submitted once the dialog has gone
		}
		return d.moveTo(resting, s), wait
	}
	late := !s.now.Before(d.deadline)
	switch d.phase {
	case resting:
		return d.stepResting(s)
	case probing:
		return d.stepProbing(s, late)
	case pasting:
		return d.stepPasting(s, late)
	case erasing:
		if late {
			return d.retry(s)
		}
		if s.box == empty || s.box == foreign {
			return d.moveTo(resting, s), wait
		}
	case entered:
		return d.stepEntered(s)
	case stuck:
		return d.stepStuck(s, late)
	}
	return d, wait
}

// extendDeadline extends the time limit of a paste or an erasure by the size of the input. step
// cannot do that, because the input is only composed once step has called for it.
func (d delivery) extendDeadline(act action, bytes int, forLines time.Duration) delivery {
	if act == pasteRest || act == eraseAll {
		d.deadline = d.deadline.Add(time.Duration(bytes/slowestReadRate)*time.Second + forLines)
	}
	return d
}

func (d delivery) stepResting(s snapshot) (delivery, action) {
	wanted := s.owed && s.ready && !s.blocked
	reprobeIsLeft := d.reprobed && d.untouched(s)
	d.reprobed = false
	switch {
	case reprobeIsLeft:
		return d.moveTo(erasing, s), eraseProbe
	case d.fallsBack(s):
		return d.enter(fallback, s), sendFallback
	case d.tries >= maxTries:
		return d.markStuck(s)
	case s.route == sent && wanted:
		return d.enter(sent, s), send
	case s.route == sent, s.now.Before(s.lastKey.Add(keyQuiet)):
		return d, wait
	}
	next := d
	next.route, next.pastedAt, next.shownAt = s.route, s.now, s.now
	switch {
	case wanted && s.box == empty && s.route == blind:
		return next.moveTo(pasting, s), pasteAll
	case wanted && s.box == empty:
		return next.moveTo(probing, s), pasteProbe
	case s.box == probe: // left behind when a dialog came between
		return next.moveTo(erasing, s), eraseProbe
	case d.inBox(s): // it came late, and the erasing has not shown yet
		return d.moveTo(erasing, s), wait
	}
	return d, wait
}

func (d delivery) stepProbing(s snapshot, late bool) (delivery, action) {
	switch {
	case s.box == probe && s.owed && !s.working:
		d.pastedAt, d.shownAt = s.now, s.now
		return d.moveTo(pasting, s), pasteRest
	case s.box == probe, s.box == mixed, s.box == textThenProbe: // after a person's key too, the caret is behind our text
		return d.moveTo(erasing, s), eraseProbe
	case !late:
		return d, wait
	case s.box == empty && d.tries+1 < maxTries:
		d.tries++
		return d.moveTo(probing, s), pasteProbeAgain
	}
	return d.retry(s)
}

func (d delivery) stepPasting(s snapshot, late bool) (delivery, action) {
	touched := s.lastKey.After(d.pastedAt)
	isInBox := s.box == whole
	if isInBox && d.route == checked && d.shownAt.Equal(d.pastedAt) {
		d.shownAt = s.now
	}
	if d.route == blind {
		isInBox = s.box != foreign && (s.ready || late)
	}
	switch {
	case s.obsolete && d.inBox(s):
		return d.moveTo(erasing, s), eraseAll
	case isInBox && !s.now.Before(d.settledAt(s)):
		if s.unconfirmed {
			return delivery{}, submitAndCount
		}
		return d.enter(d.route, s), submit
	case !late, isInBox:
		return d, wait
	case touched || s.box == hidden || d.route == blind:
		// The box is no longer ours to clear. Whoever has it may submit our text.
		return d.enter(d.route, s), wait
	}
	d.tries++
	return d.moveTo(erasing, s), eraseAll
}

func (d delivery) stepEntered(s snapshot) (delivery, action) {
	d.sawTurn = d.sawTurn || s.working
	switch {
	case d.reprobeIsLeft(s):
		d.reprobed = false
		return d, eraseProbe
	case d.showsReprobe(s) && !d.reprobeEchoed: // the submit key gets its time again, now that the CLI runs
		d.reprobeEchoed, d.deadline = true, s.now.Add(stepTimeout)
		return d, wait
	case s.verdict == unasked:
		return d, wait
	}
	d = d.moveTo(entered, s)
	d.overdue = true
	idleWithoutIt := s.ready && (s.box == empty || d.route == sent)
	if d.route == fallback {
		idleWithoutIt = !s.working
	}
	switch {
	case s.verdict == landed:
		return d.afterArrival(), countAsReceived
	case s.dialog:
	case d.inBox(s):
		lastTry := d.tries+1 >= maxTries && !s.fallback // the text is left whole, for a person to send
		switch {
		case lastTry, d.reprobed && d.missedOnce:
			return d.markStuck(s)
		case d.reprobed:
			d.missedOnce = true
			return d, wait
		}
		d.reprobed, d.missedOnce = true, false
		return d, pasteProbe
	case d.showsReprobe(s): // the submit key was lost; the transcript decides whether to type it again
		d.reprobed, d.submitLost, d.missedOnce = false, true, true
		return d, eraseAll
	case idleWithoutIt && !d.missedOnce:
		d.missedOnce = true
		return d, wait
	case idleWithoutIt:
		return d.stepVanished(s)
	}
	d.missedOnce = false
	return d, wait
}

// stepVanished decides on an input that is in neither the box nor the transcript of an
// idle CLI. It is only repeated if the CLI has certainly not taken it.
func (d delivery) stepVanished(s snapshot) (delivery, action) {
	d.missedOnce = false
	neverTaken := s.verdict == absent || !d.sawTurn && (s.verdict == noTranscript || d.submitLost)
	switch {
	case d.route == fallback: // the CLI may still hold it in a queue
	case neverTaken:
		return d.retry(s)
	case d.sawTurn && d.untouched(s) && !d.submitLost: // it left the box, and a turn began
		return d.afterArrival(), countAsReceived
	}
	return d.markStuck(s)
}

// stepStuck tries a stuck input again when the box has changed. One that the CLI cannot
// have taken is also tried after retryAfter.
func (d delivery) stepStuck(s snapshot, late bool) (delivery, action) {
	cleared := s.box == empty && d.stuckBox != empty
	if s.box != empty {
		d.stuckBox = s.box
	}
	switch {
	case d.mayBeTaken && (cleared || d.showsReprobe(s) || d.reprobeIsLeft(s)):
		d.tries, d.missedOnce = maxTries-2, false
		return d.moveTo(entered, s), wait
	case !d.mayBeTaken && late && d.inBox(s): // it could not be erased, but it is whole
		return d.moveTo(pasting, s), wait
	case !d.mayBeTaken && (cleared || late || s.box == probe):
		d.tries = 0
		return d.moveTo(resting, s), wait
	}
	return d, wait
}

// afterMarkSafe lets a stuck input be tried again.
func (d delivery) afterMarkSafe(s snapshot) delivery {
	switch {
	case d.phase != stuck:
	case d.inBox(s) && d.reprobed: // the CLI has yet to show that it reads its input
		d.reprobed = false
		d = d.moveTo(entered, s)
	case d.inBox(s):
		d = d.moveTo(pasting, s)
	default:
		d.phase, d.tries = resting, 0
	}
	return d
}

func (d delivery) retry(s snapshot) (delivery, action) {
	d.tries++
	return d.moveTo(resting, s), wait
}

func (d delivery) markStuck(s snapshot) (delivery, action) {
	d.phase, d.deadline, d.stuckBox = stuck, s.now.Add(retryAfter), s.box
	return d, giveUp
}
