package seats

import (
	"cmp"
	"context"

	"pullcept/internal/i18n"
)

// Failure is a turn that ended in an error. For a usage limit, see Link.Limited.
type Failure struct {
	Kind FailureKind
	// Detail is the CLI's or the provider's own message. The room is shown its start.
	Detail string
	// Cure, if set, replaces the general advice for Kind, such as with the command
	// that signs this CLI in. Make it with i18n.Errorf.
	Cure error
}

// FailureKind decides what follows a failed turn.
type FailureKind string

// Only after FailedOverload is the seat told to continue.
const (
	FailedOverload FailureKind = "overload" // an overload, a server's error, or a cut or refused connection
	FailedSignIn   FailureKind = "sign-in"
	FailedOther    FailureKind = "other"
)

// FailureLink is a Link that takes failed turns, as every seat's does.
type FailureLink interface {
	// Failed reports a turn that the CLI has given up, after its own retries. It goes
	// with TurnEnded, and in place of Answered, whose next call ends the failure.
	// Calling it again for the same turn does no harm.
	Failed(Failure)
}

// ReportFailure calls Failed on a link that has it.
func ReportFailure(link Link, failure Failure) {
	if link, ok := link.(FailureLink); ok {
		link.Failed(failure)
	}
}

// Problem is a lasting reason why a seat cannot hear, speak or be followed. The
// zero value is none. The room is told of each Code once.
type Problem struct {
	Code ProblemCode
	// Cause says what is wrong and Cure what to do, each in whole sentences that
	// need not name the seat. Make them with i18n.Errorf.
	Cause, Cure error
	// Holds keeps posts from being typed or sent. Plan.Fallback may still be used.
	Holds bool
}

// ProblemCode names a problem in a seat's row and in `status --json`.
type ProblemCode string

// The problems that adapters report.
const (
	ProblemNoTools    ProblemCode = "no-tools"  // the CLI has not fetched the room's tools
	ProblemNoHooks    ProblemCode = "no-hooks"  // our hooks do not fire
	ProblemForbidden  ProblemCode = "forbidden" // the CLI's settings forbid what a seat needs
	ProblemConsole    ProblemCode = "console"   // typing cannot be made safe on this console
	ProblemSignIn     ProblemCode = "sign-in"
	ProblemOldVersion ProblemCode = "old-version"
)

// The problems of a failed turn, besides ProblemSignIn. They last until the model answers.
const (
	ProblemOverload   ProblemCode = "overload" // it will be told to continue
	ProblemFailedTurn ProblemCode = "failed-turn"
)

// The problems of posts that have waited too long.
const (
	ProblemStarting ProblemCode = "starting"
	ProblemDialog   ProblemCode = "dialog"
	ProblemTyping   ProblemCode = "typing"
	ProblemUnknown  ProblemCode = "unknown"
	ProblemSilent   ProblemCode = "silent" // it seems to work, but draws nothing
	ProblemStuck    ProblemCode = "stuck"
)

// IsWarning reports whether a seat with this problem, or with none, can hear and answer.
func (c ProblemCode) IsWarning() bool {
	return c == "" || c == ProblemNoHooks || c == ProblemOldVersion
}

// Err returns the cause and the cure as one error, or nil if there is no problem.
func (p Problem) Err() error {
	if p.Cause == nil || p.Cure == nil {
		return cmp.Or(p.Cause, p.Cure)
	}
	return i18n.Errorf("%w %w", p.Cause, p.Cure)
}

// Signal is one fact behind a seat's state, such as {"title", "ready"}.
type Signal struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Explainer is an Adapter that can list its signals for `pullcept seat explain`.
// They go into bug reports, so they hold no token, address, prompt or screen text.
type Explainer interface {
	Signals() []Signal
}

// LastWorder is an Adapter that knows what its model last wrote in the pane.
type LastWorder interface {
	// LastWords returns the final message of the last turn that ended, or nothing.
	LastWords(ctx context.Context, session Session) (string, error)
}
