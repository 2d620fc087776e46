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
	brief  inputBrief

	snapshot    snapshot
	outgoing    outgoingInput
	lastArrived outgoingInput // the last one that arrived
	nextReceipt chan struct{} // closed and replaced at each receipt
	receivedAt  time.Time
	// markedSafe is set from MarkSafe until the next input goes out. notWorking is set with it if
	// the seat had ProblemSilent: the CLI then counts as idle, though it looks busy.
	markedSafe, notWorking bool
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// readBox says what a box holds of the input with this id.
func readBox(view View, id string) boxContent {
	text, start := withoutSpace(view.Text), withoutSpace(probeText)
	endsInID := strings.HasSuffix(text, id+")") || view.Folded && strings.HasPrefix(text, start)
	switch {
	case view.Box == BoxHidden:
		return hidden
	case view.Box == BoxEmpty:
		return empty
	case text != "" && strings.ReplaceAll(text, start, "") == "":
		return probe
	case strings.HasSuffix(text, start):
		return textThenProbe
	case id != "" && endsInID:
		return whole
	case strings.Contains(text, start):
		return mixed
	}
	return foreign
}

// observe makes the snapshot for the next step. owed says that there is an input which
// no guard holds.
func (x *sender) observe(now time.Time, view View, owed bool, v verdict) {
	boxGone := x.snapshot.boxGone
	if view.Box != BoxHidden || view.State == Asking || view.State == Starting {
		boxGone = time.Time{}
	} else if boxGone.IsZero() {
		boxGone = now
	}
	x.snapshot = snapshot{
		now: now, verdict: v, route: sent, owed: owed,
		ready:    view.State == Idle,
		working:  view.State == Working,
		dialog:   view.State == Asking,
		obsolete: x.isObsolete(),
		box:      readBox(view, x.outgoing.ID),
		blocked:  view.Problem.Holds,
		fallback: view.Fallback && (view.State == Idle || view.State == Unknown),
		boxGone:  boxGone,
	}
	s := &x.snapshot
	x.notWorking = x.notWorking && x.markedSafe && owed && s.working
	if x.notWorking {
		s.working, s.ready = false, true
	}
	if x.typing == nil {
		x.markedSafe = x.notWorking
		return
	}
	s.route, s.settle, s.unconfirmed = checked, x.typing.Settle, x.typing.Unconfirmed
	if x.typing.Blind {
		s.route = blind
	}
	// MarkSafe holds only while the screen stays unrecognised, and never lets a post
	// into a dialog or onto a draft.
	unrecognised := s.box == hidden || view.State == Unknown || view.State == Starting
	if x.notWorking && !unrecognised {
		return
	}
	draft := view.Box == BoxFilled && x.phase == resting
	x.markedSafe = x.markedSafe && owed && unrecognised && !s.dialog && !draft && !s.blocked
	if x.markedSafe {
		s.route, s.ready, s.box, s.settle = blind, true, empty, max(s.settle, blindSettle)
	}
}

// perform does the sender's part of an action, and returns the keys to type.
func (x *sender) perform(act action, screen vterm.Screen) (keys string) {
	if x.typing != nil {
		lines := strings.Count(x.outgoing.Text, "\n")
		x.delivery = x.extendDeadline(act, len(x.outgoing.Text), time.Duration(lines)*x.typing.PerLine)
	}
	switch act {
	case pasteProbe:
		return x.typing.Paste(probeText, screen)
	case pasteProbeAgain:
		return erase(probeText) + x.typing.Paste(probeText, screen)
	case eraseProbe:
		return erase(probeText)
	case pasteRest:
		return x.typing.Paste(strings.TrimPrefix(x.outgoing.Text, probeText), screen)
	case pasteAll:
		return x.typing.Paste(x.outgoing.Text, screen)
	case eraseAll:
		return eraseInput(x.outgoing.Text)
	case submit:
		x.markedSafe = false
		return x.submitKeys()
	case submitAndCount:
		x.markReceived()
		return x.submitKeys()
	case countAsReceived:
		x.markReceived()
	case send, sendFallback:
		x.markedSafe = false
	case wait, giveUp:
	}
	return ""
}

func (x *sender) submitKeys() string {
	if x.typing.SubmitKeys != nil {
		return x.typing.SubmitKeys()
	}
	return x.typing.Submit
}

// erase returns enough backspaces to take text back. More than enough do no
// harm, since we only paste into an empty box.
func erase(text string) string { return strings.Repeat("\x7f", utf8.RuneCountInString(text)) }

// eraseInput is erase for an input, with its tabs as spaces and the probes that may trail it.
func eraseInput(text string) string {
	return erase(strings.ReplaceAll(text, "\t", "        ") + strings.Repeat(probeText, maxTries))
}

func (x *sender) format(screen vterm.Screen) format {
	f := plainFormat(maxInput)
	if typing := x.typing; typing != nil && x.route != fallback {
		f.marked, f.lines = !typing.Unconfirmed, cmp.Or(typing.MaxLines, f.lines)
		if typing.Escape != nil {
			f.escape = func(text string) string { return typing.Escape(text, screen) }
		}
		if typing.Limit != nil {
			f.limit = cmp.Or(typing.Limit(screen), maxInput)
		}
	}
	return f
}

// markReceived counts the outgoing input as received.
func (x *sender) markReceived() {
	done, l := x.outgoing, x.ledger
	x.lastArrived = done
	x.outgoing, x.delivery, x.markedSafe, x.receivedAt = outgoingInput{}, x.afterArrival(), false, time.Now()
	close(x.nextReceipt)
	x.nextReceipt = make(chan struct{})
	if i := slices.IndexFunc(l.Recent, func(h handover) bool { return h.Mark == done.ID }); i >= 0 {
		l.Recent[i].Received = true
	}
	l.accept(done.handover)
	l.Unread = false
	x.brief.inputs++
	l.receive(done.To)
}

// isObsolete reports whether the outgoing input carries nothing that is still owed.
func (x *sender) isObsolete() bool {
	resumeOwed := x.outgoing.Resume && x.ledger.instruction() != ""
	return x.outgoing.ID != "" && x.outgoing.To <= x.ledger.Cursor && !resumeOwed
}

// dropIfObsolete forgets an obsolete input, unless its text has yet to be erased.
func (x *sender) dropIfObsolete() {
	if x.isObsolete() && !x.isTyping() {
		x.outgoing, x.delivery = outgoingInput{}, x.afterArrival()
	}
}
