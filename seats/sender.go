package seats

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pullcept/vterm"
)

// blindSettle is the least wait between text and Enter where the box is not read.
const blindSettle = 200 * time.Millisecond

// sender carries out what a delivery decides, one input at a time, and tells the
// ledger of each receipt. The seat's lock guards it.
type sender struct {
	delivery
	ledger *ledger
	typing *Typing // nil if inputs go by the CLI's protocol

	scene    scene
	flight   flight
	received chan struct{} // closed and replaced at each receipt
	safe     bool          // a person has called MarkSafe
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// readBox says what a box holds of the input with this id.
func readBox(view View, id string) content {
	text, start := withoutSpace(view.Text), withoutSpace(probeText)
	endsInID := strings.HasSuffix(text, id+")") || view.Folded && strings.HasPrefix(text, start)
	switch {
	case view.Box == BoxHidden:
		return hidden
	case view.Box == BoxEmpty:
		return empty
	case text == start:
		return probe
	case id != "" && endsInID:
		return whole
	case strings.Contains(text, start):
		return mixed
	}
	return foreign
}

// observe sets the scene for the next step. owed says that there is an input which
// no guard holds.
func (x *sender) observe(now time.Time, view View, owed bool, v verdict) {
	x.scene = scene{
		now: now, verdict: v, route: sent, owed: owed,
		ready:    view.State == Idle,
		working:  view.State == Working,
		dialog:   view.State == Asking,
		obsolete: x.isObsolete(),
		box:      readBox(view, x.flight.ID),
	}
	if x.typing == nil {
		return
	}
	s := &x.scene
	s.route, s.settle, s.unconfirmed = checked, x.typing.Settle, x.typing.Unconfirmed
	if x.typing.Blind {
		s.route = blind
	}
	// MarkSafe holds only while the screen stays unrecognised, and never lets a post
	// into a dialog or onto a draft.
	unrecognised := s.box == hidden || view.State == Unknown || view.State == Starting
	draft := view.Box == BoxFilled && x.phase == resting
	x.safe = x.safe && owed && unrecognised && !s.dialog && !draft
	if x.safe {
		s.route, s.ready, s.box, s.settle = blind, true, empty, max(s.settle, blindSettle)
	}
}

// perform does the sender's part of an action, and returns the keys to type.
func (x *sender) perform(act action, screen vterm.Screen) (keys string) {
	x.delivery = x.sized(act, len(x.flight.Text))
	switch act {
	case pasteProbe:
		return x.typing.Paste(probeText, screen)
	case pasteProbeAgain:
		return erase(probeText) + x.typing.Paste(probeText, screen)
	case eraseProbe:
		return erase(probeText)
	case pasteRest:
		return x.typing.Paste(strings.TrimPrefix(x.flight.Text, probeText), screen)
	case pasteAll:
		return x.typing.Paste(x.flight.Text, screen)
	case eraseAll:
		return erase(strings.ReplaceAll(x.flight.Text, "\t", "        "))
	case submit:
		x.safe = false
		return x.typing.Submit
	case submitAndCount:
		x.arrived()
		return x.typing.Submit
	case count:
		x.arrived()
	case wait, send, giveUp:
	}
	return ""
}

// erase returns enough backspaces to take text back. More than enough do no
// harm, since we only paste into an empty box.
func erase(text string) string { return strings.Repeat("\x7f", utf8.RuneCountInString(text)) }

func (x *sender) format(screen vterm.Screen) format {
	f := plainFormat(maxInput)
	if typing := x.typing; typing != nil {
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

// arrived ends the flight as received.
func (x *sender) arrived() {
	done, l := x.flight, x.ledger
	x.flight, x.delivery, x.safe = flight{}, delivery{}, false
	close(x.received)
	x.received = make(chan struct{})
	if i := slices.IndexFunc(l.Recent, func(h handover) bool { return h.Mark == done.ID }); i >= 0 {
		l.Recent[i].Received = true
	}
	l.Unread = false
	if done.resume {
		l.Limit.Owed = false
	}
	l.receive(done.To)
}

// isObsolete reports whether the flight carries nothing that is still owed.
func (x *sender) isObsolete() bool {
	resumeOwed := x.flight.resume && x.ledger.Limit.Owed
	return x.flight.ID != "" && x.flight.To <= x.ledger.Cursor && !resumeOwed
}

// dropIfObsolete forgets such a flight, unless its text has yet to be erased.
func (x *sender) dropIfObsolete() {
	if x.isObsolete() && !x.isTyping() {
		x.flight, x.delivery = flight{}, delivery{}
	}
}
