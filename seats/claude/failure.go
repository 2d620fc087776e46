package claude

import (
	"context"
	"regexp"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

var limitMessage = regexp.MustCompile(`hit your .*limit`)

// classifyFailure takes the error code of a StopFailure hook, if there is one, and
// the message that the pane shows. The code of a cut stream is "unknown".
func classifyFailure(code, message string) seats.Failure {
	failure := seats.Failure{Kind: seats.FailedOther, Detail: message}
	switch code {
	case "authentication_failed", "oauth_org_not_allowed":
		failure.Kind = seats.FailedSignIn
	case "server_error", "overloaded":
		failure.Kind = seats.FailedOverload
	case "", "unknown":
		failure.Kind = adapt.FailureKind(0, message)
	}
	if failure.Kind == seats.FailedSignIn {
		failure.Cure = i18n.Errorf("Run /login in its pane, or correct the account's API key and restart the seat.")
	}
	return failure
}

// turnEndedWithoutHook passes on the report of a turn's end, for a seat whose hooks are off.
func (a *adapter) turnEndedWithoutHook(report vterm.Status) {
	a.link.TurnEnded()
	switch {
	case !reportsFailure(report):
		a.link.Answered()
	case limitMessage.MatchString(report.Message):
		a.link.Limited(time.Time{}, false)
	case report.Kind == "auth":
		seats.ReportFailure(a.link, classifyFailure("authentication_failed", report.Message))
	default:
		seats.ReportFailure(a.link, classifyFailure("", report.Message))
	}
}

// reportLimit reports a usage limit, and then its reset. The hook and the screen give
// that time in words, and the status line does not run while the limit's menu is
// up; only the transcript has it exactly.
func (a *adapter) reportLimit(ctx context.Context) {
	a.link.Limited(time.Time{}, false)
	var session seats.Session
	var promptedAt, resets time.Time
	a.locked(func() { session, promptedAt = a.session, a.turn.promptedAt })
	awaitFlush(ctx, func() (found bool) {
		resets, found = lastRefusal(ctx, a.transcript(session), promptedAt)
		return found
	})
	var limit usageLimit
	a.locked(func() {
		a.limit.resets = resets
		limit = a.limit
	})
	if limit.hit { // else another turn has begun meanwhile
		a.link.Limited(resets, limit.continues)
	}
}
