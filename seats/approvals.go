package seats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
)

// ApprovalWait is how long a request stays in the room before it is left to the
// dialog in the pane, unless the Manager is told to HoldApprovals.
const ApprovalWait = 570 * time.Second

// LongestApprovalWait is how long a request that is held stays. A hook's own time limit
// has to be longer, and a JavaScript timer cannot be set for more than 24 days.
const LongestApprovalWait = 20 * 24 * time.Hour

// HowPhone is Answer's how for a button on a phone. The notice in the room then says so.
const HowPhone = "phone"

// Request is a CLI's question whether it may use a tool.
type Request struct {
	Tool string
	// Detail is all that the tool would be given, such as its command.
	Detail string
	// Always says what Always would allow for the rest of the conversation. If it
	// is empty, Always allows this once.
	Always string
	// Patch, if set, says all that Detail does as a diff, and is shown in its place.
	Patch *Patch
}

// SpellOut is room.SpellOut, for a request's text.
func SpellOut(text string) string { return room.SpellOut(text) }

// Approval is an open Request.
type Approval struct {
	Request
	ID            string
	Topic         string // the topic's id
	Account, Name string // the account's id and name
	Asked         time.Time
}

// Decision answers a Request.
type Decision string

// Nothing but a person's answer is ever Once or Always.
const (
	Unanswered Decision = ""
	Deny       Decision = "deny"
	Once       Decision = "once"
	Always     Decision = "always"
)

// errNoApproval is the error for a request that is not open.
var errNoApproval = i18n.Errorf("no such request is open; it may have been answered already")

// approvals is the open requests of all seats.
type approvals struct {
	watchers *wake.Set
	hold     atomic.Pointer[func() bool]

	mu   sync.Mutex
	open []*openApproval // oldest first
}

type openApproval struct {
	Approval
	seat    *Seat
	answers chan answer // has room for the one answer
}

type answer struct {
	decision Decision
	by, how  string
	reason   string // for a denial
}

func (l link) Ask(ctx context.Context, request Request) Decision {
	list := &l.manager.approvals
	open := &openApproval{
		Approval{request, newID(4), l.topic.ID(), l.account.ID, l.Speaker().Name, time.Now()},
		l.Seat, make(chan answer, 1),
	}
	list.add(open)
	expired, stop := list.expiry()
	defer stop()

	var outcome answer
	select {
	case outcome = <-open.answers:
	case <-ctx.Done():
		outcome = answer{how: "in the pane"}
		if pane := l.Pane(); pane != nil {
			outcome.by = pane.Typist()
		}
		if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
			outcome.how = cause.Error()
		}
	case <-expired:
		outcome = answer{how: "not in time; left to the pane"}
	case <-l.ctx.Done():
	}
	if l.ctx.Err() != nil && outcome.decision == Unanswered {
		outcome = answer{how: "the seat ended"}
	}
	if outcome.decision == Unanswered && list.answer(open.ID, outcome) != nil {
		outcome = <-open.answers // someone was just in time
	}
	l.log.Info("approval", "id", open.ID, "tool", request.Tool, "detail", request.Detail,
		"decision", cmp.Or(string(outcome.decision), "none here"), "by", outcome.by, "how", outcome.how)
	return outcome.decision
}

// HoldApprovals keeps a request open past ApprovalWait, for as long as its CLI waits, if
// hold then says that a person may be on their way to answer it.
func (m *Manager) HoldApprovals(hold func() bool) { m.approvals.hold.Store(&hold) }

func (a *approvals) isHolding() bool {
	hold := a.hold.Load()
	return hold != nil && (*hold)()
}

// expiry returns a channel that fires after ApprovalWait or, if requests are held at that
// moment, after LongestApprovalWait.
func (a *approvals) expiry() (expired <-chan time.Time, stop func()) {
	long := time.NewTimer(LongestApprovalWait)
	usual := time.AfterFunc(ApprovalWait, func() {
		if !a.isHolding() {
			long.Reset(0)
		}
	})
	return long.C, func() {
		usual.Stop()
		long.Stop()
	}
}

// Approvals returns the open requests, oldest first.
func (m *Manager) Approvals() []Approval {
	m.approvals.mu.Lock()
	defer m.approvals.mu.Unlock()
	list := make([]Approval, len(m.approvals.open))
	for i, open := range m.approvals.open {
		list[i] = open.Approval
	}
	return list
}

// Answer decides a request, if it is still open: the first answer wins. For the log, by
// names the person, and how says where they answered, such as "card" or "command".
func (m *Manager) Answer(id string, decision Decision, by, how string) error {
	if decision != Deny && decision != Once && decision != Always {
		return i18n.Errorf("%q is no answer to a request", decision)
	}
	return m.approvals.answer(id, answer{decision: decision, by: by, how: how})
}

// maxReason is the most characters in the reason for a denial.
const maxReason = 2000

// Deny is Answer for a denial with a reason, which the model gets: along with the
// denial where its CLI can take that, and else in a new turn.
func (m *Manager) Deny(id, reason, by, how string) error {
	if utf8.RuneCountInString(reason) > maxReason {
		return i18n.Errorf("the reason is over the limit of %d characters; post the details", maxReason)
	}
	return m.approvals.answer(id, answer{Deny, by, how, strings.TrimSpace(reason)})
}

func (a *approvals) add(open *openApproval) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open = append(a.open, open)
	a.watchers.Notify()
}

// answer closes a request. The room is told before the CLI, so that the log has
// the answer ahead of whatever the seat says next.
func (a *approvals) answer(id string, outcome answer) error {
	open := a.take(id)
	if open == nil {
		return errNoApproval
	}
	open.announce(outcome)
	open.answers <- outcome
	return nil
}

// take removes a request from the list, and returns nil if it was not there.
func (a *approvals) take(id string) *openApproval {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.open, func(open *openApproval) bool { return open.ID == id })
	if i < 0 {
		return nil
	}
	open := a.open[i]
	a.open = slices.Delete(a.open, i, i+1)
	a.watchers.Notify()
	return open
}
