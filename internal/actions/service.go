// Package actions is all that a signed-in caller can do. Keys, commands, ssh
// and the listeners go through a Session, which checks the caller's role, so
// no way in can offer more than another.
package actions

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pullcept/internal/bill"
	"pullcept/internal/bridge"
	"pullcept/internal/config"
	"pullcept/internal/inbox"
	"pullcept/internal/landing"
	"pullcept/internal/panes"
	"pullcept/internal/people"
	"pullcept/internal/project"
	"pullcept/internal/push"
	"pullcept/internal/review"
	"pullcept/internal/tasks"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// Service holds the stores of one host. Fill in its fields, then call Open.
type Service struct {
	Home   config.Home
	Config *config.Store
	Rooms  *room.Store
	Panes  *panes.List     // if nil, an empty one
	Seats  *seats.Manager  // if nil, one that knows no kind of seat
	Bridge *bridge.Manager // may be nil
	// Projects is that of Seats. Open sets it.
	Projects *project.Store
	// Inbox is all that waits for a person. Open sets it.
	Inbox *inbox.Inbox
	// Landings is set by Open, and ended by EndLandings or Close.
	Landings *landing.Queue
	// Tasks is set by Open.
	Tasks *tasks.Service
	// Bills is what the topics have spent. Open sets it.
	Bills *bill.Book
	// Push tells those who are away of the inbox. Open sets it.
	Push *push.Service
	// Stop ends the host, and returns once its seats are gone.
	Stop func()

	access   access
	presence presence
	people   people.Store
	reviews  review.Store
	restarts restarts

	// editing is held from the check of a change to its save, so that two terminals
	// cannot both find a name free or an account unchanged. It is taken before access.mu.
	editing   sync.Mutex
	importing sync.Mutex // held by the Importer that runs
	// Callers who come at once must make one owner, one guide and one first topic.
	makingOwner, makingGuide, makingTopic sync.Mutex

	loggedOut atomic.Bool // see checkMacLogin

	cancel context.CancelFunc
	loops  sync.WaitGroup
}

// Open reads who may sign in, makes the owner's account on a first run, and
// starts the background work. Close ends that.
func (svc *Service) Open() error {
	if err := svc.access.load(svc.Home.Access()); err != nil {
		return err
	}
	if err := svc.ensureOwner(); err != nil {
		return err
	}
	svc.people.Home, svc.people.Rooms = svc.Home, svc.Rooms
	svc.Panes = cmp.Or(svc.Panes, new(panes.List))
	if svc.Seats == nil {
		svc.Seats = seats.NewManager(seats.Options{Config: svc.Config, Rooms: svc.Rooms, Panes: svc.Panes, Env: os.Environ()})
	}
	svc.Projects = svc.Seats.Projects()
	svc.Landings = &landing.Queue{Rooms: svc.Rooms, Projects: svc.Projects, Seats: seatStatuses{svc.Seats}}
	svc.Landings.Open()
	svc.Tasks = tasks.New(svc.Config, svc.Seats, svc.Landings)
	svc.Bills = bill.New(svc.Seats)
	svc.Inbox = inbox.New(svc.Home.Path("inbox.json"), svc.Rooms, svc.Seats, svc.Tasks.Inbox, bill.Inbox)
	svc.Push = push.Start(svc.Config, svc.Inbox, svc.answerFromPhone)
	svc.Seats.HoldApprovals(svc.Push.IsOn)
	ctx, cancel := context.WithCancel(context.Background())
	svc.cancel = cancel
	svc.loops.Go(func() { svc.followAccounts(ctx) })
	svc.loops.Go(func() { svc.Tasks.Run(ctx) })
	svc.loops.Go(func() { svc.Bills.Run(ctx) })
	svc.loops.Go(func() { svc.Inbox.Run(ctx) })
	svc.loops.Go(func() { svc.archiveIdle(ctx) })
	svc.watchCollisions(ctx)
	return nil
}

// Close ends what Open started. The stores stay open.
func (svc *Service) Close() {
	svc.cancel()
	svc.Push.Close()
	svc.EndLandings()
	svc.loops.Wait()
}

// OwnerID returns the account of the person whose machine this is.
func (svc *Service) OwnerID() string { return svc.access.read().Owner }

// setOwner makes another person's account the owner's.
func (svc *Service) setOwner(id string) error {
	return svc.access.change(func(file *accessFile) error {
		file.Owner = id
		return nil
	})
}

// Reload brings in what has been edited by hand, and returns the mistake in it.
func (svc *Service) Reload() error {
	if err := svc.Config.Reload(); err != nil {
		return err
	}
	return svc.ensureOwner()
}

// ensureOwner finds the owner an account: theirs, else a person's who was not
// invited (as in an accounts file written by hand), else a new one, under
// their old id if they had one.
func (svc *Service) ensureOwner() error {
	svc.makingOwner.Lock()
	defer svc.makingOwner.Unlock()
	if _, ok := svc.Config.Account(svc.OwnerID()); ok {
		return nil
	}
	accounts := svc.Config.Accounts()
	if i := slices.IndexFunc(accounts, func(a config.Account) bool {
		return a.Kind == config.KindPerson && !svc.access.read().invited(a.ID)
	}); i >= 0 {
		return svc.setOwner(accounts[i].ID)
	}
	owner, err := svc.Config.Save(config.Account{ID: svc.OwnerID(), Name: userName(), Kind: config.KindPerson})
	if err != nil {
		return err
	}
	return svc.setOwner(owner.ID)
}

// userName is the system's name for our user, without a Windows domain.
func userName() string {
	if current, err := user.Current(); err == nil {
		name := current.Username[strings.LastIndex(current.Username, `\`)+1:]
		if config.CheckName(name) == nil {
			return name
		}
	}
	return "me"
}

// followAccounts keeps rosters and sign-ins in step with the accounts.
func (svc *Service) followAccounts(ctx context.Context) {
	wake.Each(ctx, svc.Config.Watch, func() {
		svc.access.endOrphans(svc.Config)
		svc.presence.refresh()
	})
}

// Problem returns what is wrong in the home folder now, or nil. Its text names
// the host's files, so only those who may reach them are told.
func (s *Session) Problem() error {
	if !s.Can(HostFiles) {
		return nil
	}
	return errors.Join(s.svc.macLoginProblem(), s.svc.Config.Problem(), s.Damage())
}

// Damage is the part of Problem that says what of the topics could not be read.
func (s *Session) Damage() error {
	if !s.Can(HostFiles) {
		return nil
	}
	return errors.Join(s.svc.Rooms.Problems()...)
}

// StopHost ends every seat and the host, and returns once the seats are gone.
func (s *Session) StopHost() error {
	if err := s.Need(StopHost); err != nil {
		return err
	}
	s.svc.Stop()
	return nil
}
