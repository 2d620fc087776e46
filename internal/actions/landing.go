package actions

import (
	"context"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/room"
	"pullcept/seats"
)

// Land is the right to change a project's base branch.
var Land = Right(i18n.Msg("land a seat's work"))

// seatStatuses is the host's seats as landings see them.
type seatStatuses struct{ *seats.Manager }

func (m seatStatuses) Statuses() (all []seats.Status) {
	for _, seat := range m.Seats() {
		all = append(all, seat.Status())
	}
	return all
}

// EndLandings cancels all landings. Call it before the panes close, or their checks would count as failed.
func (svc *Service) EndLandings() {
	if svc.Landings != nil {
		svc.Landings.Close()
	}
}

// A LandingPlan is what a landing would take and run.
type LandingPlan struct {
	landing.Work
	Check string
	// Untrusted is why the project's file may not run, if it may not.
	Untrusted error
}

// PlanLanding says what landing an account's work would do. It changes nothing.
func (s *Session) PlanLanding(ctx context.Context, topic *room.Topic, accountID string) (LandingPlan, error) {
	if err := s.Need(Land); err != nil {
		return LandingPlan{}, err
	}
	work, err := s.svc.Landings.Look(ctx, topic, accountID)
	if err != nil {
		return LandingPlan{}, err
	}
	file, untrusted := s.svc.Landings.ProjectFile(work)
	return LandingPlan{work, file.Check, untrusted}, nil
}

// Land queues a landing in the caller's name.
func (s *Session) Land(ctx context.Context, request landing.Request) (*landing.Landing, error) {
	if err := s.Need(Land); err != nil {
		return nil, err
	}
	s.bringEnviron(request.Topic.ID())
	request.By = s.Account().Name
	return s.svc.Landings.Add(ctx, request)
}

// CancelLanding ends an account's landings in a topic, and returns when they have ended.
func (s *Session) CancelLanding(topic *room.Topic, account config.Account) error {
	if err := s.Need(Land); err != nil {
		return err
	}
	if !s.svc.Landings.Cancel(topic.ID(), account.ID, s.Account().Name) {
		return i18n.Errorf("%s has no landing to cancel", account.Name)
	}
	return nil
}

// LandingOf returns an account's oldest landing in a topic that has not ended.
func (s *Session) LandingOf(topicID, accountID string) (status landing.Status, ok bool) {
	all := s.svc.Landings.All()
	i := slices.IndexFunc(all, func(l landing.Status) bool { return l.Topic == topicID && l.Account == accountID })
	if i < 0 || !s.Can(Read) || !s.reaches(topicID) {
		return status, false
	}
	return all[i], true
}
