package seats

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"pullcept/internal/event"
	"pullcept/room"
)

// seatNotice is the data of an event about a seat, whose subject is its account's id.
type seatNotice struct {
	Name    string    `json:"name"`
	Resets  time.Time `json:"resets,omitzero"`
	File    string    `json:"file,omitempty"`
	Session string    `json:"session,omitempty"`

	Problem ProblemCode  `json:"problem,omitempty"`
	Cause   event.Phrase `json:"cause,omitempty"`
	Cure    event.Phrase `json:"cure,omitempty"`
}

type pauseNotice struct {
	Posts  int    `json:"posts"`
	Window string `json:"window"`
}

var (
	limitReached = event.Define("seat.limited", func(n seatNotice, r event.Reader) string {
		if n.Resets.IsZero() {
			return r.T("%s has reached its usage limit. The reset time is not known.", n.Name)
		}
		return r.T("%s has reached its usage limit, which resets at %s.", n.Name, r.Time(n.Resets))
	})
	limitUnanswered = event.Define("seat.limit-unanswered", func(n seatNotice, r event.Reader) string {
		return r.T("%s has not answered since its usage limit reset. Look at its pane.", n.Name)
	})
	limitOver = event.Define("seat.limit-over", func(n seatNotice, r event.Reader) string {
		return r.T("%s is back from its usage limit.", n.Name)
	})
	recordDamaged = event.Define("seat.damaged", func(n seatNotice, r event.Reader) string {
		return r.T("The saved state of %s was damaged and is kept as %s. It starts fresh, and can read the history.", n.Name, n.File)
	})
	postsRepeated = event.Define("seat.repeats", func(n seatNotice, r event.Reader) string {
		return r.T("Whether the last posts reached %s before it ended is not known, so it gets them again.", n.Name)
	})
	startsFresh = event.Define("seat.fresh", func(n seatNotice, r event.Reader) string {
		return r.T("%s starts fresh: its last conversation in this topic no longer exists.", n.Name)
	})
	resumeFailed = event.Define("seat.resume-failed", func(n seatNotice, r event.Reader) string {
		return r.T("%s starts fresh: it ended at once when it last tried to resume its conversation, %s.", n.Name, n.Session)
	})
	exitedWithPosts = event.Define("seat.exited", func(n seatNotice, r event.Reader) string {
		return r.T("%s has exited with an error while posts waited for it. Look at its pane; it gets them when you start it again.", n.Name)
	})
	hasProblem = event.DefineCard("seat.problem", func(n seatNotice, r event.Reader) event.Card {
		return event.Card{Tone: event.Warning, Title: n.Name + ": " + n.Cause.In(r), Body: n.Cure.In(r)}
	})
	deliveriesPaused = event.Define("topic.paused", func(n pauseNotice, r event.Reader) string {
		return r.T("Deliveries are paused: seats made %d posts within %s and no person spoke. Post something, or unlock, to let them go on.", n.Posts, n.Window)
	})
)

// IsLimitNotice reports whether a post says that a seat has reached its usage limit.
// In older logs, such a notice is known by its id.
func IsLimitNotice(p room.Post) bool {
	return limitReached.Is(p) || p.Role == room.RoleApp && strings.HasPrefix(p.ID, "limit-")
}

// tell posts a notice about the seat, to all but the seat, once the caller has
// released mu.
func (s *Seat) tell(kind event.Kind[seatNotice], notice seatNotice) {
	notice.Name = s.ledger.speaker.Name
	e := kind.New(s.account.ID, notice)
	e.Except = room.SeatOrigin(s.account.ID)
	s.afterUnlock(func() { s.postNotice(e) })
}

// postNotice posts an event in the seat's topic, and logs a failure. The caller does not hold mu.
func (s *Seat) postNotice(e room.Event) (pos room.Pos, posted bool) {
	posts, err := event.Post(s.topic, e)
	if err != nil {
		s.log.Error("a notice was not posted", "notice", e.Content, "error", err)
		return 0, false
	}
	return posts[0].Pos, true
}

func (s *Seat) tellProblem(p Problem) {
	notice := seatNotice{Problem: p.Code, Cause: event.Cause(cmp.Or(p.Cause, errors.New(string(p.Code))))}
	if p.Cure != nil {
		notice.Cure = event.Cause(p.Cure)
	}
	s.tell(hasProblem, notice)
}
