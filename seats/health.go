package seats

import (
	"slices"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// silenceLimit is how long posts may wait without good reason, or a CLI may go
// without the room's tools, before the room is told.
const silenceLimit = 30 * time.Second

// health is what is wrong with a seat, and what the room has been told of it. The
// seat's lock guards it.
type health struct {
	version    string
	oldVersion Problem

	// waitingSince is when posts began to wait without good reason, and toolsSince
	// when the CLI was last free to fetch its tools. Each is zero while it does not apply.
	waitingSince, toolsSince time.Time
	lastOutput               time.Time
	lastReceipt              time.Time // the last receipt, as of the last check

	worst Problem
	told  []ProblemCode
}

// forget notes that these problems are over, so that the room is told if they come back.
func (h *health) forget(codes ...ProblemCode) {
	h.told = slices.DeleteFunc(h.told, func(code ProblemCode) bool { return slices.Contains(codes, code) })
}

// checkHealth finds the seat's problems, and tells the room of each new one.
func (s *Seat) checkHealth(now time.Time) {
	h := &s.health
	standing := s.view.Problem
	noTools := s.toolsProblem(now)
	if standing.Code.IsWarning() && noTools.Code != "" {
		standing = noTools
	}
	waiting := s.waitProblem(now)
	var explained bool // another problem is why the posts wait
	switch waiting.Code {
	case ProblemDialog:
		explained = standing.Code == ProblemSignIn || s.recovery.failure.Code == ProblemSignIn
	case ProblemStarting, ProblemUnknown:
		explained = !standing.Code.IsWarning()
	default:
	}
	if explained {
		waiting = Problem{}
	}

	h.worst = Problem{}
	for _, p := range []Problem{h.oldVersion, standing, s.recovery.failure, waiting} { // the worst comes last
		if p.Code == "" {
			continue
		}
		h.worst = p
		if !slices.Contains(h.told, p.Code) {
			h.told = append(h.told, p.Code)
			s.log.Warn("a seat has a problem", "problem", p.Code, "cause", p.Cause)
			s.tellProblem(p)
		}
	}
}

// wrongTooLong starts, keeps or clears the time since which something has been wrong, and
// reports whether that has lasted for silenceLimit.
func wrongTooLong(since *time.Time, wrong bool, now time.Time) (tooLong bool) {
	if !wrong {
		*since = time.Time{}
	} else if since.IsZero() {
		*since = now
	}
	return wrong && now.Sub(*since) >= silenceLimit
}

func (s *Seat) toolsProblem(now time.Time) Problem {
	// A CLI connects only once its dialogs at the start have been answered.
	missing := s.plan.FetchesTools && !s.toolsListed.Load() && s.view.State != Asking
	if !wrongTooLong(&s.health.toolsSince, missing, now) {
		return Problem{}
	}
	return Problem{
		Code:  ProblemNoTools,
		Cause: i18n.Errorf("Its CLI has not fetched the room's tools, so it cannot answer."),
		Cure:  i18n.Errorf("Look at its pane, and check that its settings allow the MCP server %s.", ServerName),
	}
}

// waitProblem says why posts wait, if they have waited too long on a seat that is
// neither plainly working nor held on purpose.
func (s *Seat) waitProblem(now time.Time) Problem {
	h, x := &s.health, &s.sender
	waits := s.hasInput(now) && !s.waitsOnPurpose()
	if h.lastReceipt != x.receivedAt || s.ledger.pending() == 0 && !waits {
		h.lastReceipt = x.receivedAt
		h.forget(ProblemStuck, ProblemStarting, ProblemDialog, ProblemTyping, ProblemUnknown, ProblemSilent)
	}
	// A receipt, a person's key or a working CLI's output starts the wait anew.
	progress := []time.Time{h.waitingSince, x.receivedAt, x.snapshot.lastKey}
	if s.view.State == Working {
		progress = append(progress, h.lastOutput)
	}
	if !h.waitingSince.IsZero() {
		h.waitingSince = slices.MaxFunc(progress, time.Time.Compare)
	}
	tooLong := wrongTooLong(&h.waitingSince, waits, now)
	switch {
	case waits && x.phase == stuck:
		return s.stuckProblem()
	case !tooLong:
		return Problem{}
	}
	return s.holdProblem(s.hold(now))
}

// waitsOnPurpose reports whether the room already shows why the seat takes no posts.
func (s *Seat) waitsOnPurpose() bool {
	switch {
	case s.view.State == Working:
		return s.pane == nil // with no screen, nothing can show that the work has stalled
	case s.view.State != Asking:
		return false
	case s.ledger.Limit.active():
		return true
	}
	return slices.ContainsFunc(s.manager.Approvals(), func(card Approval) bool {
		return card.Account == s.account.ID && card.Topic == s.topic.ID()
	})
}

func (s *Seat) holdProblem(hold Hold) Problem {
	switch hold {
	case HeldStarting:
		return Problem{Code: ProblemStarting,
			Cause: i18n.Errorf("Posts wait, because it has not finished starting."),
			Cure:  i18n.Errorf("Look at its pane.")}
	case HeldDialog:
		return Problem{Code: ProblemDialog,
			Cause: i18n.Errorf("Posts wait, because a dialog or menu is open in its pane."),
			Cure:  i18n.Errorf("Answer it there.")}
	case HeldTyping:
		return Problem{Code: ProblemTyping,
			Cause: i18n.Errorf("Posts wait, because there is text in its input box."),
			Cure:  i18n.Errorf("Send it or clear it in the pane.")}
	case HeldUnknown:
		return Problem{Code: ProblemUnknown,
			Cause: i18n.Errorf("Posts wait, because pullcept does not recognise its screen."),
			Cure:  i18n.Errorf("Look at its pane. If it is at its prompt, run `%s`.", s.safeCommand())}
	case HeldBusy:
		return Problem{Code: ProblemSilent,
			Cause: i18n.Errorf("Posts wait, because it seems to be working, though its screen has stopped changing."),
			Cure:  i18n.Errorf("Look at its pane. If it is at its prompt, run `%s`.", s.safeCommand())}
	default:
		return Problem{}
	}
}

func (s *Seat) stuckProblem() Problem {
	p := Problem{Code: ProblemStuck}
	switch x := &s.sender; {
	case x.route != fallback && x.stuckBox != empty && x.stuckBox != hidden:
		p.Cause = i18n.Errorf("A post is stuck in its input box.")
		p.Cure = i18n.Errorf("Send it or clear it in the pane.")
	case x.mayBeTaken:
		p.Cause = i18n.Errorf("It was given posts, but nothing confirms that it took them.")
		p.Cure = i18n.Errorf("Look at its pane. If they are not there, run `%s` to send them again.", s.safeCommand())
	default:
		p.Cause = i18n.Errorf("It did not take its posts. They are kept, and tried again each minute.")
		p.Cure = i18n.Errorf("Look at its pane.")
	}
	return p
}

// safeCommand names the topic, since the account may also be seated in the reader's current one.
func (s *Seat) safeCommand() string {
	return "pullcept seat safe " + s.manager.options.Config.Argument(s.account) + " -t " + config.QuoteWord(s.topic.ID())
}
