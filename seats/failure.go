package seats

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
)

// retryDelays are the waits before each instruction to continue after an overload.
// The CLI has spent its own quick retries by then.
var retryDelays = []time.Duration{10 * time.Second, 30 * time.Second, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute}

// maxDetail is how many characters of a CLI's error the room is shown.
const maxDetail = 200

// secretLike finds what an error may echo and a room must not keep: an API key, or a
// URL's password or query.
var secretLike = regexp.MustCompile(`\b(?:sk-|AIza)[\w*-]{8,}|(://)[^/\s]+@|(://[^?\s]+\?)\S+`)

// retry schedules the instructions to continue after an overload. Like a limit, it is
// saved with the seat and timed by the wall clock.
type retry struct {
	Tries int       `json:"tries,omitempty"` // instructions so far
	At    time.Time `json:"at,omitzero"`     // when the next is due
	Owed  bool      `json:"owed,omitempty"`  // one is due, and has no receipt
}

func (r retry) pending() bool { return r.Owed || !r.At.IsZero() }

// schedule sets the time of the next instruction, unless one is pending or none is left.
func (r retry) schedule(now time.Time) retry {
	if !r.Owed && !r.At.After(now) && r.Tries < len(retryDelays) {
		r.At = now.Add(retryDelays[r.Tries])
	}
	return r
}

func failureProblem(failure Failure, retries bool) Problem {
	text := secretLike.ReplaceAllString(room.Plain(cmp.Or(failure.Detail, string(failure.Kind))), "$1$2…")
	detail := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	if len(detail) > maxDetail {
		detail = append(detail[:maxDetail], '…')
	}
	p := Problem{
		Code:  ProblemFailedTurn,
		Cause: i18n.Errorf("Its turn failed (%s).", string(detail)),
		Cure:  i18n.Errorf("Nothing more will be tried. Look at its pane, then post to it to go on."),
	}
	switch {
	case retries:
		p.Code, p.Cure = ProblemOverload, i18n.Errorf("It will be told to continue, up to %d times with longer waits between.", len(retryDelays))
		return p
	case failure.Kind == FailedSignIn:
		p.Code = ProblemSignIn
		p.Cause = i18n.Errorf("Its provider refused its sign-in (%s).", string(detail))
		p.Cure = i18n.Errorf("Sign in again in its pane, or mend its key and start it again. Then post to it to go on.")
	}
	p.Cure = cmp.Or(failure.Cure, p.Cure)
	return p
}
