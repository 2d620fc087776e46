package actions

import (
	"pullcept/internal/config"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// Session is one signed-in caller. It is safe for concurrent use. Its own methods
// are the everyday acts on topics, posts, seats and panes; the rest are in parts,
// such as Accounts and Guests.
type Session struct{ caller }

// caller is who is signed in, and their rights. A Session and its parts share it.
type caller struct {
	svc        *Service
	role       Role // what the caller may do now
	signedInAs Role // a person's role, which ReadOnly does not lower
	grant      *grant
	seat       *seats.Seat // the caller, if its role is Seated

	account string // empty for a token whose name is no account's
	name    string // what such a token speaks as
	origin  string
	only    string   // the one topic that the caller may reach, or empty for all
	dir     string   // where the caller is, if on this machine
	env     []string // a local admin's environment; nil for anyone else
}

// Owner signs in the person whose machine this is.
func (svc *Service) Owner() *Session { return svc.person(svc.OwnerID(), Admin, nil) }

func (svc *Service) person(account string, role Role, g *grant) *Session {
	return &Session{caller{svc: svc, role: role, signedInAs: role, grant: g, account: account, origin: room.PersonOrigin(account)}}
}

// ReadOnly returns the same caller with no more than a viewer's rights.
func (s *Session) ReadOnly() *Session {
	limited := *s
	if s.Can(WatchPanes) {
		limited.role = Viewer
	}
	return &limited
}

// In returns the same caller at work in a folder, which is where the seats that
// they start run unless the account names another.
func (s *Session) In(dir string) *Session {
	moved := *s
	moved.dir = dir
	return &moved
}

// WithEnv returns the same caller with the environment of their shell on this machine,
// for the seats and panes that they start. Only an admin's is taken.
func (s *Session) WithEnv(env []string) *Session {
	with := *s
	if s.role == Admin {
		with.env = env
	}
	return &with
}

// Role returns the caller's role.
func (s *caller) Role() Role { return s.role }

// Done is closed when the key or token that signed the caller in is withdrawn.
// Whoever holds a connection for the session must then end it.
func (s *Session) Done() <-chan struct{} {
	if s.grant == nil {
		return nil
	}
	return s.grant.done
}

// Account returns the caller's account as it is now.
func (s *caller) Account() config.Account {
	if account, ok := s.svc.Config.Account(s.account); ok {
		return account
	}
	return config.Account{ID: s.account, Name: s.name}
}

// Speaker returns who the caller's posts are from. Nobody chooses their role:
// only a person who signed in with a key speaks as an admin or a member, and no token does.
func (s *Session) Speaker() room.Speaker {
	if s.seat != nil {
		return s.seat.Speaker()
	}
	account := s.Account()
	kind, seatable := s.svc.Seats.Kind(account.Kind)
	speaker := room.Speaker{
		Origin: s.origin, Account: account.ID, Name: account.Name, FullName: account.FullName, Hue: account.Hue,
		Role: room.RoleUnknown,
	}
	switch {
	case s.signedInAs == Admin:
		speaker.Role = room.RoleAdmin
	case s.signedInAs == Member, s.signedInAs == Viewer:
		speaker.Role = room.RoleMember
	case seatable:
		speaker.Role = kind.Role
	}
	return speaker
}

// Config returns the settings and accounts, to be read. Changes go through the session.
func (s *Session) Config() *config.Store { return s.svc.Config }

// Watch sends on c, without blocking, when a topic, a seat's status, a pane, an approval,
// an account, a setting, a project's trust, the inbox, a bill, a task or a landing changes.
func (s *Session) Watch(c chan<- struct{}) (stop func()) {
	svc := s.svc
	return wake.Any(
		svc.Rooms.Watch, svc.Seats.Watch, svc.Panes.Watch, svc.Config.Watch, svc.Projects.Watch,
		svc.Inbox.Watch, svc.Bills.Watch, svc.Tasks.Watch, svc.Landings.Watch,
	)(c)
}
