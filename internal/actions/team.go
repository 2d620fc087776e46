package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// Read reads the file in a project's folder, to be shown.
func (p Projects) Read(dir string) (project.File, error) {
	if err := p.session.Need(HostFiles); err != nil {
		return project.File{}, err
	}
	return p.session.svc.Projects.Read(dir)
}

// Trust agrees to a file as the caller was shown it, and brings its team's accounts in line.
func (p Projects) Trust(f project.File) error {
	store := p.session.svc.Projects
	if err := p.session.Need(ManageAccounts); err != nil {
		return err
	}
	if err := store.Trust(f); err != nil {
		return err
	}
	_, err := store.Accounts(f.Dir, f.Seats)
	return err
}

// Distrust withdraws the agreement to the file in a folder. Seats that run go on.
func (p Projects) Distrust(dir string) error {
	if err := p.session.Need(ManageAccounts); err != nil {
		return err
	}
	return p.session.svc.Projects.Distrust(dir)
}

// TrustChanges counts the changes of trust, so that a screen knows when to Read again.
func (p Projects) TrustChanges() int64 { return p.session.svc.Projects.TrustChanges() }

// Team returns the accounts of the team in a project's file, which has to be trusted.
func (p Projects) Team(in project.Project) ([]config.Account, error) {
	store := p.session.svc.Projects
	if err := p.session.Need(ManageAccounts); err != nil {
		return nil, err
	}
	f, err := store.Trusted(in.Dir)
	switch {
	case err != nil:
		return nil, err
	case !f.Exists:
		return nil, i18n.Errorf("there is no %s; `pullcept init` writes one from a topic's seats, and `pullcept team start --pair` needs none", f.Path())
	case len(f.Seats) == 0:
		return nil, i18n.Errorf("%s has no [[seat]]", f.Path())
	}
	return store.Accounts(f.Dir, f.Seats)
}

// OfferPair returns two seats for a project with no file, one to implement and one to
// review, or why there are none. Those that have sat in the project keep their settings.
func (p Projects) OfferPair(in project.Project) ([]config.TeamSeat, error) {
	f, err := p.Read(in.Dir)
	kinds := p.session.InstalledKinds()
	switch {
	case err != nil:
		return nil, err
	case f.Exists:
		return nil, i18n.Errorf("the team is the one in %s", f.Path())
	case len(kinds) < 2:
		return nil, i18n.Errorf("a pair needs two agent CLIs on PATH; `pullcept doctor` says which are installed")
	case !in.InRepository():
		return nil, i18n.Errorf("a pair works in worktrees, and %s is not in a git repository with a commit", in.Dir)
	}
	pair := project.Pair(kinds[0].Name, kinds[1].Name)
	for i, seat := range pair {
		if a, err := p.session.svc.Config.FindIn(seat.Name, in.Dir); err == nil && a.Project == in.Dir {
			pair[i] = config.TeamSeatOf(a)
		}
	}
	return pair, nil
}

// Pair returns the accounts of OfferPair's seats.
func (p Projects) Pair(in project.Project) ([]config.Account, error) {
	pair, err := p.OfferPair(in)
	if err != nil {
		return nil, err
	}
	return p.session.svc.Projects.Accounts(in.Dir, pair)
}

// StartTeam seats those of a project's accounts that are not running in a topic. A
// topic with no project is given that one. The seats are listed in order and get ready
// side by side, and one that cannot start keeps no other from it.
func (p Projects) StartTeam(topic *room.Topic, in project.Project, team []config.Account, options seats.StartOptions) error {
	s := p.session
	if topic.Info().Dir == "" {
		if err := p.Set(topic.ID(), in); err != nil {
			return err
		}
	}
	options.Since = cmp.Or(options.Since, new(topic.End()))
	errs := make([]error, len(team))
	var launches []context.Context
	for i, account := range team {
		launch, done := context.WithCancel(context.Background())
		launches = append(launches, launch)
		go func() {
			defer done()
			if _, err := s.StartSeat(topic, account, options); !errors.Is(err, seats.ErrRunning) {
				errs[i] = err
			}
		}()
		_ = wake.Until(launch, s.svc.Seats.Watch, func() (listed bool, _ error) {
			seat := s.svc.Seats.Seat(topic.ID(), account.ID)
			return seat != nil && running(seat), nil
		})
	}
	for _, launch := range launches {
		<-launch.Done()
	}
	return errors.Join(errs...)
}

// Init writes a project's file from the seats that a topic has or has had. topic may be nil.
func (p Projects) Init(topic *room.Topic, in project.Project) (project.File, error) {
	s := p.session
	if err := s.Need(ManageAccounts); err != nil {
		return project.File{}, err
	}
	var ids []string
	if topic != nil {
		for _, seat := range s.Seats() {
			if seat.Topic() == topic {
				ids = append(ids, seat.Account().ID)
			}
		}
		ids = append(ids, s.Resumable(topic.ID())...)
	}
	var team []config.TeamSeat
	for _, id := range ids {
		a, ok := s.svc.Config.Account(id)
		repeated := slices.ContainsFunc(team, func(seat config.TeamSeat) bool { return config.SameName(seat.Name, a.Name) })
		if ok && !repeated {
			team = append(team, config.TeamSeatOf(a))
		}
	}
	return s.svc.Projects.Create(in.Dir, team)
}
