package inbox

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/seats"
)

// seatItems is the items that follow from what the seats are doing, at most one each.
type seatItems struct {
	byLaunch map[string]seatItem
}

type seatItem struct {
	Item
	cause     string
	dismissed bool
}

// update returns the seats' items. One keeps its id and its time while its cause lasts.
func (s *seatItems) update(statuses []seats.Status, approvals []seats.Approval, now time.Time) (items []Item) {
	next := map[string]seatItem{}
	for _, status := range statuses {
		kind, why := trouble(status)
		hasCard := slices.ContainsFunc(approvals, func(a seats.Approval) bool { return a.Topic == status.Topic && a.Account == status.Account })
		if why == nil || hasCard {
			continue
		}
		item, known := s.byLaunch[status.Launch]
		if cause := why.Error() + status.FailedAt.String(); !known || item.cause != cause {
			item = seatItem{cause: cause, Item: Item{
				ID: newID(), Kind: kind, Topic: status.Topic, Account: status.Account, Name: status.Name, Text: event.Cause(why), Since: now,
			}}
		}
		next[status.Launch] = item
		if !item.dismissed {
			items = append(items, item.Item)
		}
	}
	s.byLaunch = next
	return items
}

func (s *seatItems) dismiss(id string) bool {
	for launch, item := range s.byLaunch {
		if item.ID == id && item.Kind == Failed {
			item.dismissed = true
			s.byLaunch[launch] = item
			return true
		}
	}
	return false
}

func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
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
