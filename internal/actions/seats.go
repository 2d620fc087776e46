package actions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/vterm"
)

// Seats returns the seats of all topics, with their panes, ended ones too until
// they are dismissed. They are to be read: acts go through the session.
func (s *Session) Seats() []*seats.Seat {
	if !s.Can(WatchPanes) {
		return nil
	}
	return s.svc.Seats.Seats()
}

// SeatStatuses says what the seats of the caller's topics are doing. Unlike
// Seats it is open to a token, which learns no more than the status tool says.
func (s *Session) SeatStatuses() (statuses []seats.Status) {
	if !s.Can(Read) {
		return nil
	}
	for _, seat := range s.svc.Seats.Seats() {
		status := seat.Status()
		if !s.Can(WatchPanes) {
			status = seats.Status{
				Account: status.Account, Name: status.Name, Kind: status.Kind, Topic: status.Topic, PID: status.PID,
				State: status.State, Pending: status.Pending, Held: status.Held, ExitCode: status.ExitCode, Problem: status.Problem,
				Machine: status.Machine, Dir: status.Dir, Worktree: status.Worktree, In: status.In, SettingUp: status.SettingUp, Branch: status.Branch,
				Ahead: status.Ahead, Behind: status.Behind, Uncommitted: status.Uncommitted, Conflict: status.Conflict,
			}
		}
		if isGuest := s.role == Member || s.role == Viewer; isGuest {
			status.Dir = ""
		}
		if s.reaches(status.Topic) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// FindSeat returns the seat of the account with a name or id. With no topic, it
// is the one in the caller's default topic, or else the account's only one.
func (s *Session) FindSeat(name string, topic *room.Topic) (*seats.Seat, error) {
	if err := s.Need(WatchPanes); err != nil {
		return nil, err
	}
	account, err := s.FindAccount(name, topic)
	if err != nil {
		return nil, err
	}
	return s.seatOf(account, topic)
}

func (s *Session) seatOf(account config.Account, topic *room.Topic) (*seats.Seat, error) {
	found := slices.DeleteFunc(s.svc.Seats.Seats(), func(seat *seats.Seat) bool {
		return seat.Account().ID != account.ID || !s.reaches(seat.Topic().ID()) || topic != nil && seat.Topic() != topic
	})
	current := s.DefaultTopic()
	if i := slices.IndexFunc(found, func(seat *seats.Seat) bool { return seat.Topic() == current }); i >= 0 {
		return found[i], nil
	}
	switch len(found) {
	case 0:
		return nil, i18n.Errorf("%s has no seat here; start one with `pullcept seat start`", account.Name)
	case 1:
		return found[0], nil
	}
	return nil, i18n.Errorf("%s is seated in several topics; choose one with --topic", account.Name)
}

func running(seat *seats.Seat) bool { return seat.Status().State != seats.Exited }

// Busy reports whether a seat, a landing or the program of any pane runs, or push needs the host.
func (svc *Service) Busy() bool {
	return slices.ContainsFunc(svc.Seats.Seats(), running) || slices.ContainsFunc(svc.Panes.All(), (*panes.Pane).Running) ||
		len(svc.Landings.All()) > 0 || svc.Push.Busy()
}

// WatchBusy sends on changed, without blocking, when Busy may have changed.
func (svc *Service) WatchBusy(changed chan<- struct{}) (stop func()) {
	return wake.Any(svc.Seats.Watch, svc.Panes.Watch, svc.Landings.Watch, svc.Push.WatchBusy)(changed)
}

// SeatedTopics returns the topics in which a seat runs.
func (svc *Service) SeatedTopics() (topics []*room.Topic) {
	for _, seat := range svc.Seats.Seats() {
		if running(seat) && !slices.Contains(topics, seat.Topic()) {
			topics = append(topics, seat.Topic())
		}
	}
	return topics
}

// StartSeat starts or resumes an account's CLI in a topic.
func (s *Session) StartSeat(topic *room.Topic, account config.Account, options seats.StartOptions) (*seats.Seat, error) {
	if err := s.Need(ManageSeats); err != nil {
		return nil, err
	}
	if !account.IsSeat() {
		return nil, i18n.Errorf("%s is an account of kind %s, which has no seat; `pullcept account list` shows the others", account.Name, account.Kind)
	}
	in := project.Of(topic)
	account, err := s.svc.Projects.Admit(account, in)
	if err != nil {
		return nil, err
	}
	options.Dir, options.Env = cmp.Or(in.Dir, options.Dir, s.dir), new(s.bringEnviron(topic.ID()))
	return s.svc.Seats.Start(topic, account, options)
}

// ifAllowed runs an action that needs a right and cannot fail.
func (s *Session) ifAllowed(right Right, do func()) error {
	err := s.Need(right)
	if err == nil {
		do()
	}
	return err
}

// StopSeat ends a seat's processes, and returns when they are gone. Its pane stays.
func (s *Session) StopSeat(seat *seats.Seat) error { return s.ifAllowed(ManageSeats, seat.Stop) }

// ErrKept is wrapped by the error of an action that succeeded, but kept a worktree
// that it would have removed. Show it as a warning, not as a failure.
var ErrKept = errors.New("done, but not all was removed")

func wrapKept(why error) error {
	if why == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrKept, why)
}

// DismissSeat stops a seat and takes its pane away. A worktree that holds work is
// kept, and the error then wraps ErrKept.
func (s *Session) DismissSeat(seat *seats.Seat) error {
	if err := s.Need(ManageSeats); err != nil {
		return err
	}
	return wrapKept(seat.Dismiss())
}

// CancelResume keeps a limited seat from being told to resume.
func (s *Session) CancelResume(seat *seats.Seat) error {
	return s.ifAllowed(ManageSeats, seat.CancelResume)
}

// MarkSafe lets a post be typed into a screen that we do not recognise.
func (s *Session) MarkSafe(seat *seats.Seat) error { return s.ifAllowed(TypeInPanes, seat.MarkSafe) }

// Unlock lets a cold, limited or paused seat go on.
func (s *Session) Unlock(seat *seats.Seat) error {
	if err := s.Need(ManageSeats); err != nil {
		return err
	}
	if err := seat.Unlock(); err != nil {
		return err
	}
	return s.Resume(seat.Topic())
}

// Resumable returns the ids of the accounts that have sat in a topic and are
// not running there, if the caller could start them.
func (s *Session) Resumable(topicID string) []string {
	if !s.Can(ManageSeats) {
		return nil
	}
	return s.svc.Seats.Resumable(topicID)
}

// Interrupted returns the seats that ended with the last host, if the caller
// could start them.
func (s *Session) Interrupted() []seats.Place {
	if !s.Can(ManageSeats) {
		return nil
	}
	return s.svc.Seats.Interrupted()
}

// ForgetInterrupted declines to resume the Interrupted seats.
func (s *Session) ForgetInterrupted() error { return s.ifAllowed(ManageSeats, s.svc.Seats.Forget) }

// Approvals returns the open permission requests, oldest first. Whoever may
// watch the panes sees them there too.
func (s *Session) Approvals() []seats.Approval {
	if !s.Can(WatchPanes) {
		return nil
	}
	return s.svc.Seats.Approvals()
}

// Answer decides a permission request. how names the means, for the log.
func (s *Session) Answer(id string, decision seats.Decision, how string) error {
	if err := s.Need(Approve); err != nil {
		return err
	}
	return s.svc.Seats.Answer(id, decision, s.Account().Name, how)
}

// Deny refuses a permission request, and gives the model the reason if there is one.
func (s *Session) Deny(id, reason, how string) error {
	if err := s.Need(Approve); err != nil {
		return err
	}
	return s.svc.Seats.Deny(id, reason, s.Account().Name, how)
}

// InstalledKinds returns the kinds of seat whose usual program is on the caller's
// PATH, if they could make accounts for them.
func (s *Session) InstalledKinds() []seats.Kind {
	if !s.Can(ManageAccounts) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Kinds()), func(kind seats.Kind) bool {
		_, err := vterm.LookPath(kind.Command, s.env)
		return kind.Command == "" || err != nil
	})
}
