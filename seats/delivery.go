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
	entered // it is out of our hands, and a receipt is awaited
	stuck   // the tries are spent
)

const (
	// patience is how long a step may take. It is generous, because trying again
	// on a machine that is merely slow is the greater risk.
	patience = 5 * time.Second
	// slowRead is in bytes a second. A step that pastes or erases a whole input has
	// that much longer: Claude Code 2.1 draws its box anew for every few lines.
	slowRead = 2 << 10
	// keyQuiet lets a person's last key show on the screen before we type.
	keyQuiet = 250 * time.Millisecond
	// receiptLag is how far a receipt may trail the model's answer to its input.
	receiptLag = 2 * time.Second
	// retryAfter is when a stuck input that was never submitted is tried again.
	retryAfter = time.Minute
	maxTries   = 3
)

// content is what the input box holds, as it concerns the input in flight.
type content int

const (
	hidden content = iota
	empty
	probe   // the probe alone
	mixed   // the probe and more: a part of ours, or a person's keys
	whole   // our whole input
	trailed // text, and then the probe
	foreign // a person's text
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
	blind                 // typed without reading back
	sent                  // by the CLI's protocol or a hook's reply
	fallback              // by Plan.Fallback
)

// scene is all that one step of a delivery knows.
type scene struct {
	now      time.Time
	owed     bool // there is an input, and no guard holds it
	ready    bool // the CLI is idle
	working  bool
	dialog   bool
	obsolete bool // a tool has shown the seat all the posts of the input in flight
	box      content
	lastKey  time.Time // when a person's keys last reached the CLI
	verdict  verdict
	route    route // for an input that starts now
	settle   time.Duration
	// unconfirmed is set if no receipt will come.
	unconfirmed bool
	// blocked is set while a problem forbids the usual route, and fallback while the
	// other one is open. boxGone is since when no input box has been found, or zero.
	blocked, fallback bool
	boxGone           time.Time
}

// boxLostAt returns when to stop waiting for the input box, or the zero time. A person
// who presses keys is probably in a view of the CLI's, and about to come back.
func (s scene) boxLostAt() time.Time {
	switch {
	case s.boxGone.IsZero():
		return time.Time{}
	case s.lastKey.After(s.boxGone):
		return s.lastKey.Add(patience)
	}
	return s.boxGone.Add(patience)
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
	count // the transcript has it
	giveUp
)

// delivery is the state machine that gets one input into a CLI. A sender does what it says.
type delivery struct {
	phase phase
	route route
	// pasted is when our text went in, and due when the step runs out of time. shown is
	// when the box first held all of it, or pasted until then.
	pasted, shown, due time.Time
	tries              int
	// reprobed is set while a second probe may be in the box, or on its way there, and
	// echoed once it has shown behind our text. submitLost follows if it stays there.
	reprobed, echoed, submitLost bool
	sawTurn                      bool // a turn has run since the input went out
	// exposed is set once the CLI may have taken the input. From then on it is
	// only repeated if the transcript lacks it at two checks, or on MarkSafe.
	exposed    bool
	missedOnce bool // the first of those checks is done
	// overdue is set once a receipt has not come in time.
	overdue bool
	// stuckBox is what the box held when the tries ran out.
	stuckBox content
}

// holdsKeys reports whether a person's keys would be mixed into our text now.
func (d delivery) holdsKeys(s scene) bool {
	if s.dialog || d.untyped() {
		return false
	}
	if d.phase == resting { // a probe that a dialog left behind is about to be erased
		return (s.box == probe || d.reprobed) && !s.lastKey.After(d.pasted)
	}
	return d.isTyping() || d.phase == entered && (d.inBox(s) || d.showsReprobe(s) || d.reprobeIsLeft(s))
}

func (d delivery) untyped() bool { return d.route == sent || d.route == fallback }

// untouched reports whether the box is read back, and no person's key has followed our text.
func (d delivery) untouched(s scene) bool {
	return d.route == checked && !s.lastKey.After(d.pasted)
}

// showsReprobe reports whether the box holds our input, and the second probe behind it.
func (d delivery) showsReprobe(s scene) bool {
	return d.reprobed && d.untouched(s) && s.box == trailed
}

// reprobeIsLeft reports whether our input has left the box, and the second probe may not have.
func (d delivery) reprobeIsLeft(s scene) bool {
	return d.reprobed && d.untouched(s) && (s.box == empty || s.box == probe)
}

// ended returns the state after the input has arrived.
func (d delivery) ended() delivery {
	if !d.reprobed {
		return delivery{}
	}
	return delivery{reprobed: true, pasted: d.pasted}
}

// fallsBack reports whether the input is to go by the fallback now. It never does
// while the box holds text of ours that somebody could submit.
func (d delivery) fallsBack(s scene) bool {
	lostAt := s.boxLostAt()
	boxIsLost := !lostAt.IsZero() && !s.now.Before(lostAt)
	cannotType := s.blocked || boxIsLost || d.tries >= maxTries
	oursInBox := !s.blocked && (s.box == whole || s.box == mixed || s.box == trailed)
	return s.owed && s.fallback && cannotType && !oursInBox
}

// isTyping reports whether our text is on its way into the box, or out of it.
func (d delivery) isTyping() bool {
	return d.phase == probing || d.phase == pasting || d.phase == erasing
}

// inBox reports whether the box holds our whole input, and nobody has touched it.
func (d delivery) inBox(s scene) bool {
	return s.box == whole && d.untouched(s)
}

// underWay reports whether the input is moving, and not waiting on anything.
func (d delivery) underWay(s scene) bool {
	if d.phase == entered {
		boxIsOurs := d.untyped() || s.box == empty || d.inBox(s) || d.showsReprobe(s)
		if d.overdue {
			return s.ready && boxIsOurs
		}
		return boxIsOurs || d.route == blind
	}
	return d.isTyping()
}

// receiptNear returns for how much longer a receipt may come at any moment.
func (d delivery) receiptNear(now time.Time) time.Duration {
	if d.phase != entered || d.overdue {
		return 0
	}
	return d.due.Add(receiptLag - patience).Sub(now)
}

// needsVerdict reports whether the next step depends on the transcript.
func (d delivery) needsVerdict(now time.Time) bool {
	return d.phase == entered && !now.Before(d.due)
}

// settledAt returns the earliest time for the submit key. A slow CLI has only just read
// the paste when it shows it, and would take the key for a line of that paste.
func (d delivery) settledAt(s scene) time.Time {
	return d.shown.Add(s.settle << d.tries)
}

// next returns when to step again if nothing else happens, or the zero time.
func (d delivery) next(s scene) time.Time {
	quiet, settled := s.lastKey.Add(keyQuiet), d.settledAt(s)
	switch {
	case d.phase == resting && quiet.After(s.now) && (s.owed || s.box == probe):
		return quiet
	case d.phase == resting && s.owed && s.boxLostAt().After(s.now):
		return s.boxLostAt()
	case d.phase == resting, d.phase == stuck && d.exposed:
		return time.Time{}
	case d.phase == pasting && settled.After(s.now):
		return settled
	}
	return d.due
}

func (d delivery) to(p phase, s scene) delivery {
	d.phase, d.due, d.overdue = p, s.now.Add(patience), false
	return d
}

// enter notes that the input has gone out by a route.
func (d delivery) enter(r route, s scene) delivery {
	d.route, d.exposed, d.missedOnce = r, true, false
	d.reprobed, d.echoed, d.submitLost, d.sawTurn = false, false, false, false
	return d.to(entered, s)
}

// step decides what to do next. A receipt is no step: it ends the delivery.
func (d delivery) step(s scene) (delivery, action) {
	if s.dialog && d.phase != entered && d.phase != stuck {
		if d.phase == pasting {
			return d.to(pasting, s), wait // it can be submitted once the dialog has gone
		}
		return d.to(resting, s), wait
	}
	late := !s.now.Before(d.due)
	switch d.phase {
	case resting:
		return d.begin(s)
	case probing:
		return d.probed(s, late)
	case pasting:
		return d.filled(s, late)
	case erasing:
		if late {
			return d.retry(s)
		}
		if s.box == empty || s.box == foreign {
			return d.to(resting, s), wait
		}
	case entered:
		return d.awaited(s)
	case stuck:
		return d.unstick(s, late)
	}
	return d, wait
}

// sized gives the step just taken its time for an input of so many bytes, and more for
// its lines. It follows step, because an input is only put together once a step has
// called for it.
func (d delivery) sized(act action, bytes int, forLines time.Duration) delivery {
	if act == pasteRest || act == eraseAll {
		d.due = d.due.Add(time.Duration(bytes/slowRead)*time.Second + forLines)
	}
	return d
}

func (d delivery) begin(s scene) (delivery, action) {
	wanted := s.owed && s.ready && !s.blocked
	reprobeIsLeft := d.reprobed && d.untouched(s)
	d.reprobed = false
	switch {
	case reprobeIsLeft:
		return d.to(erasing, s), eraseProbe
	case d.fallsBack(s):
		return d.enter(fallback, s), sendFallback
	case d.tries >= maxTries:
		return d.stick(s)
	case s.route == sent && wanted:
		return d.enter(sent, s), send
	case s.route == sent, s.now.Before(s.lastKey.Add(keyQuiet)):
		return d, wait
	}
	next := d
	next.route, next.pasted, next.shown = s.route, s.now, s.now
	switch {
	case wanted && s.box == empty && s.route == blind:
		return next.to(pasting, s), pasteAll
	case wanted && s.box == empty:
		return next.to(probing, s), pasteProbe
	case s.box == probe: // left behind when a dialog came between
		return next.to(erasing, s), eraseProbe
	case d.inBox(s): // it came late, and the erasing has not shown yet
		return d.to(erasing, s), wait
	}
	return d, wait
}

func (d delivery) probed(s scene, late bool) (delivery, action) {
	switch {
	case s.box == probe && s.owed && !s.working:
		d.pasted, d.shown = s.now, s.now
		return d.to(pasting, s), pasteRest
	case s.box == probe, s.box == mixed, s.box == trailed: // after a person's key too, the caret is behind our text
		return d.to(erasing, s), eraseProbe
	case !late:
		return d, wait
	case s.box == empty && d.tries+1 < maxTries:
		d.tries++
		return d.to(probing, s), pasteProbeAgain
	}
	return d.retry(s)
}

func (d delivery) filled(s scene, late bool) (delivery, action) {
	touched := s.lastKey.After(d.pasted)
	there := s.box == whole
	if there && d.route == checked && d.shown.Equal(d.pasted) {
		d.shown = s.now
	}
	if d.route == blind {
		there = s.box != foreign && (s.ready || late)
	}
	switch {
	case s.obsolete && d.inBox(s):
		return d.to(erasing, s), eraseAll
	case there && !s.now.Before(d.settledAt(s)):
		if s.unconfirmed {
			return delivery{}, submitAndCount
		}
		return d.enter(d.route, s), submit
	case !late, there:
		return d, wait
	case touched || s.box == hidden || d.route == blind:
		// The box is no longer ours to clear. Whoever has it may submit our text.
		return d.enter(d.route, s), wait
	}
	d.tries++
	return d.to(erasing, s), eraseAll
}

func (d delivery) awaited(s scene) (delivery, action) {
	d.sawTurn = d.sawTurn || s.working
	switch {
	case d.reprobeIsLeft(s):
		d.reprobed = false
		return d, eraseProbe
	case d.showsReprobe(s) && !d.echoed: // the submit key gets its time again, now that the CLI runs
		d.echoed, d.due = true, s.now.Add(patience)
		return d, wait
	case s.verdict == unasked:
		return d, wait
	}
	d = d.to(entered, s)
	d.overdue = true
	vacant := s.ready && (s.box == empty || d.route == sent)
	if d.route == fallback {
		vacant = !s.working
	}
	switch {
	case s.verdict == landed:
		return d.ended(), count
	case s.dialog:
	case d.inBox(s):
		lastTry := d.tries+1 >= maxTries && !s.fallback // the text is left whole, for a person to send
		switch {
		case lastTry, d.reprobed && d.missedOnce:
			return d.stick(s)
		case d.reprobed:
			d.missedOnce = true
			return d, wait
		}
		d.reprobed, d.missedOnce = true, false
		return d, pasteProbe
	case d.showsReprobe(s): // the transcript has the last word on whether to type it again
		d.reprobed, d.submitLost, d.missedOnce = false, true, true
		return d, eraseAll
	case vacant && !d.missedOnce:
		d.missedOnce = true
		return d, wait
	case vacant:
		return d.vanished(s)
	}
	d.missedOnce = false
	return d, wait
}

// vanished decides on an input that is in neither the box nor the transcript of an
// idle CLI. Where that proves nothing, it is never repeated.
func (d delivery) vanished(s scene) (delivery, action) {
	d.missedOnce = false
	neverTaken := s.verdict == absent || !d.sawTurn && (s.verdict == noTranscript || d.submitLost)
	switch {
	case d.route == fallback: // the CLI may still hold it in a queue
	case neverTaken:
		return d.retry(s)
	case d.sawTurn && d.untouched(s) && !d.submitLost: // it left the box, and a turn began
		return d.ended(), count
	}
	return d.stick(s)
}

// unstick takes up a stuck input again when something has happened that may have
// freed it, so the tries stay bounded by what others do.
func (d delivery) unstick(s scene, late bool) (delivery, action) {
	cleared := s.box == empty && d.stuckBox != empty
	if s.box != empty {
		d.stuckBox = s.box
	}
	switch {
	case d.exposed && (cleared || d.showsReprobe(s) || d.reprobeIsLeft(s)):
		d.tries, d.missedOnce = maxTries-2, false
		return d.to(entered, s), wait
	case !d.exposed && late && d.inBox(s): // it could not be erased, but it is whole
		return d.to(pasting, s), wait
	case !d.exposed && (cleared || late || s.box == probe):
		d.tries = 0
		return d.to(resting, s), wait
	}
	return d, wait
}

// freed lets a stuck input be tried again, after MarkSafe.
func (d delivery) freed(s scene) delivery {
	switch {
	case d.phase != stuck:
	case d.inBox(s) && d.reprobed: // the CLI has yet to show that it reads its input
		d.reprobed = false
		d = d.to(entered, s)
	case d.inBox(s):
		d = d.to(pasting, s)
	default:
		d.phase, d.tries = resting, 0
	}
	return d
}

func (d delivery) retry(s scene) (delivery, action) {
	d.tries++
	return d.to(resting, s), wait
}

func (d delivery) stick(s scene) (delivery, action) {
	d.phase, d.due, d.stuckBox = stuck, s.now.Add(retryAfter), s.box
	return d, giveUp
}
