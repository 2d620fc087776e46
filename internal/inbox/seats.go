package inbox

import (
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/seats"
)

// seatItems keeps the items that come from the seats' statuses, each by its Status.Launch.
type seatItems struct {
	troubles, finished map[string]seatItem
}

type seatItem struct {
	Item
	cause     string // when it changes, the item is replaced by a new one
	dismissed bool
}

// update returns the seats' items. One keeps its id and its time while its cause lasts.
func (s *seatItems) update(statuses []seats.Status, approvals []seats.Approval, now time.Time) []Item {
	return append(s.updateTroubles(statuses, approvals, now), s.updateFinished(statuses)...)
}

// updateFinished lists each seat whose turn ended with no post, until it begins another or posts.
func (s *seatItems) updateFinished(statuses []seats.Status) (items []Item) {
	next := map[string]seatItem{}
	for _, status := range statuses {
		turn, item := status.LastTurn, s.finished[status.Launch]
		if cause := strconv.Itoa(turn.Number); turn.Unheard && item.cause != cause {
			item = seatItem{cause: cause, Item: Item{
				ID: uuid.NewString()[:8], Kind: Finished, Topic: status.Topic, Account: status.Account, Name: status.Name,
				Text: Verbatim(turn.Words), Asks: turn.Asks, Since: turn.Ended,
			}}
		}
		if item.ID == "" || turn.Spoke && !turn.Unheard {
			continue
		}
		next[status.Launch] = item
		inNextTurn := status.State == seats.Working || status.State == seats.Asking || status.Turns != turn.Number
		if !item.dismissed && !inNextTurn {
			items = append(items, item.Item)
		}
	}
	s.finished = next
	return items
}

// updateTroubles lists each seat that cannot go on, unless its permission request is listed.
func (s *seatItems) updateTroubles(statuses []seats.Status, approvals []seats.Approval, now time.Time) (items []Item) {
	next := map[string]seatItem{}
	for _, status := range statuses {
		kind, why := trouble(status)
		hasApproval := slices.ContainsFunc(approvals, func(a seats.Approval) bool { return a.Topic == status.Topic && a.Account == status.Account })
		if why == nil || hasApproval {
			continue
		}
		item, known := s.troubles[status.Launch]
		if cause := why.Error() + status.FailedAt.String(); !known || item.cause != cause {
			item = seatItem{cause: cause, Item: Item{
				ID: uuid.NewString()[:8], Kind: kind, Topic: status.Topic, Account: status.Account, Name: status.Name, Text: event.Cause(why), Since: now,
			}}
		}
		next[status.Launch] = item
		if !item.dismissed {
			items = append(items, item.Item)
		}
	}
	s.troubles = next
	return items
}

func (s *seatItems) dismiss(id string) bool {
	for _, list := range []map[string]seatItem{s.troubles, s.finished} {
		for launch, item := range list {
			if item.ID == id && item.Kind != Dialog {
				item.dismissed = true
				list[launch] = item
				return true
			}
		}
	}
	return false
}

// trouble says why a seat cannot go on until someone acts, or returns nil.
func trouble(s seats.Status) (Kind, error) {
	code := s.Problem.Code
	switch {
	case s.State == seats.Exited && s.ExitCode != 0 && !s.Stopped:
		return Failed, i18n.Errorf("It exited with code %d.", s.ExitCode)
	case s.State == seats.Exited:
		return "", nil
	case code == seats.ProblemSignIn, code == seats.ProblemFailedTurn, code == seats.ProblemSilent, code == seats.ProblemStuck,
		s.Held == seats.HeldProblem && code != "":
		return Failed, s.Problem.Err()
	case s.State == seats.Asking:
		return Dialog, i18n.Errorf("A dialog is open in its pane.")
	case s.Held == seats.HeldUnknown:
		return Dialog, i18n.Errorf("Posts wait, because pullcept does not recognise its screen.")
	case s.Held == seats.HeldCold:
		return Failed, i18n.Errorf("Posts wait, because it is cold. Unlock it to let it go on.")
	case s.Held == seats.HeldLoop:
		return Failed, i18n.Errorf("Posts wait, because seats talked on with no person. Post something to let it go on.")
	}
	return "", nil
}
