package actions

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/seats"
)

// restarts is the state of `pullcept restart`: of one that waits to replace this host, and
// of the one that started it.
type restarts struct {
	waiting atomic.Bool
	// relaunched is closed once resumed and failures are set. It is nil unless this host took over.
	relaunched chan struct{}
	resumed    int
	failures   []error
	// problem is why the host that was to take over did not start.
	problem     error
	problemSeen atomic.Bool
}

// Handover is what a host has in memory that the next one needs. It holds environments,
// and so is never written to disk. It passes between versions of pullcept, so its fields
// keep their names.
type Handover struct {
	Seats []seats.Resumption
	// Environments are those that were brought to the topics, by their ids.
	Environments map[string][]string
}

// HoldForRestart keeps all seats from beginning a turn, until release is called.
// Meanwhile, Status.Unfinished says what each is still busy with.
func (s *Session) HoldForRestart() (release func(), err error) {
	if err := s.Need(StopHost); err != nil {
		return nil, err
	}
	if s.svc.restarts.waiting.Swap(true) {
		return nil, i18n.Errorf("another `pullcept restart` is waiting already; let it finish, or end it with Ctrl+C")
	}
	s.svc.Seats.HoldAll(seats.HeldRestart)
	return func() {
		s.svc.Seats.HoldAll("")
		s.svc.restarts.waiting.Store(false)
	}, nil
}

// ShellPanes returns the panes that people have opened, and whose programs still run.
func (s *Session) ShellPanes() []*panes.Pane {
	return slices.DeleteFunc(s.Panes(), func(pane *panes.Pane) bool { return !pane.ByPerson || !pane.Running() })
}

// RunningLandings returns the landings of all topics that have not ended.
func (s *Session) RunningLandings() []landing.Status {
	if !s.Can(Land) {
		return nil
	}
	return s.svc.Landings.All()
}

// Handover returns what the next host needs to go on as this one is now.
func (svc *Service) Handover() Handover {
	return Handover{Seats: svc.Seats.Resumptions(), Environments: svc.Projects.RememberedEnvs()}
}

// TakeOver lists the seats of the last host, and does not wait for their launches.
// successorErr is not nil if this is that host again, because its successor did not start.
func (svc *Service) TakeOver(handover Handover, successorErr error) {
	r := &svc.restarts
	if successorErr != nil {
		r.problem = i18n.Errorf("the new host did not start, so the old one goes on with its seats: %w", successorErr)
	}
	for topicID, env := range handover.Environments {
		svc.Projects.RememberEnv(topicID, env)
	}
	var launches []<-chan error
	for _, seat := range handover.Seats {
		launch, err := svc.relaunch(seat)
		if err != nil {
			r.failures = append(r.failures, err)
			continue
		}
		launches = append(launches, launch)
	}
	r.relaunched = make(chan struct{})
	go func() {
		defer close(r.relaunched)
		for _, launch := range launches {
			if err := <-launch; err != nil {
				r.failures = append(r.failures, err)
			} else {
				r.resumed++
			}
		}
	}()
}

func (svc *Service) relaunch(seat seats.Resumption) (<-chan error, error) {
	topic, err := svc.Rooms.Topic(seat.Topic)
	if err != nil {
		return nil, err
	}
	account, err := svc.Config.Find(seat.Account)
	if err != nil {
		return nil, err
	}
	admitted, err := svc.Projects.Admit(account, project.Of(topic))
	if err != nil {
		return nil, i18n.Errorf("%s cannot start: %w", account.Name, err)
	}
	return svc.Seats.Relaunch(topic, admitted, seat), nil
}

// RestartOutcome waits for the launches that TakeOver began. It returns how many seats
// are back, and all that went wrong.
func (s *Session) RestartOutcome(ctx context.Context) (resumed int, err error) {
	if err := s.Need(StopHost); err != nil {
		return 0, err
	}
	r := &s.svc.restarts
	if r.relaunched == nil {
		return 0, i18n.Errorf("another command started a host before the restart could; run `pullcept`, which offers to resume the seats")
	}
	select {
	case <-r.relaunched:
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	r.problemSeen.Store(true)
	return r.resumed, errors.Join(r.problem, errors.Join(r.failures...))
}

// RestartProblem returns why the new host did not start, until ForgetRestartProblem. It is
// for the screens, because a `pullcept restart` that ran in a shell pane has ended with that pane.
func (s *Session) RestartProblem() error {
	r := &s.svc.restarts
	if r.problemSeen.Load() || !s.Can(HostFiles) { // its text names the host's files
		return nil
	}
	return r.problem
}

// ForgetRestartProblem records that a person has read RestartProblem.
func (s *Session) ForgetRestartProblem() {
	if s.Can(HostFiles) {
		s.svc.restarts.problemSeen.Store(true)
	}
}
