package actions

import (
	"context"
	"slices"

	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/push"
	"pullcept/seats"
)

// Phone is the acts that reach a phone: push, and a CLI's own remote control.
type Phone struct{ *caller }

// Phone returns the caller's acts on the phone.
func (s *Session) Phone() Phone { return Phone{&s.caller} }

// needOwner keeps the secret ntfy topics from invited admins. Whoever knows them answers
// in the owner's name, and would go on doing so after their key was revoked.
func (p Phone) needOwner() error {
	if err := p.Need(ManageAccess); err != nil {
		return err
	}
	if p.account != p.svc.OwnerID() {
		return i18n.Errorf("%w: only the owner may connect a phone", ErrDenied)
	}
	return nil
}

// Set turns push on, with new topics. See push.Service.Set.
func (p Phone) Set(ctx context.Context, setup push.Setup) (warning, err error) {
	if err := p.needOwner(); err != nil {
		return nil, err
	}
	return p.svc.Push.Set(ctx, setup)
}

// Status returns push's set-up, with the address to subscribe to.
func (p Phone) Status() (push.Status, error) {
	if err := p.needOwner(); err != nil {
		return push.Status{}, err
	}
	return p.svc.Push.Status()
}

// Test sends one message.
func (p Phone) Test(ctx context.Context) error {
	if err := p.Need(ManageAccess); err != nil {
		return err
	}
	return p.svc.Push.Test(ctx)
}

// Off turns push off. Any admin may.
func (p Phone) Off() error {
	if err := p.Need(ManageAccess); err != nil {
		return err
	}
	return p.svc.Push.Off()
}

// AttachScreen holds pushes back while the caller, if an admin, keeps touching a screen.
func (p Phone) AttachScreen() (detach func()) {
	if p.role != Admin {
		return func() {}
	}
	return p.svc.Push.Screens.Attach()
}

// TouchScreen notes a key or a click on the caller's screen. It does no I/O.
func (p Phone) TouchScreen() {
	if p.role == Admin {
		p.svc.Push.Screens.Touch()
	}
}

// answerFromPhone does what a button says, as the owner.
func (svc *Service) answerFromPhone(item inbox.Item, choice push.Choice) error {
	switch owner := svc.Owner(); {
	case item.Kind == inbox.Question:
		_, err := owner.Inbox().answer(item.ID, choice.Option, true)
		return err
	case choice.Allow:
		return owner.Answer(item.ID, seats.Once, seats.HowPhone)
	default:
		return owner.Answer(item.ID, seats.Deny, seats.HowPhone)
	}
}

// Pair returns a code with which a phone's app can control a seat's CLI.
func (p Phone) Pair(ctx context.Context, seat *seats.Seat) (seats.Pairing, error) {
	if err := p.needOwner(); err != nil {
		return seats.Pairing{}, err
	}
	return seat.Pair(ctx)
}

// RunningSeats returns an account's seats that Pair could be tried on. It does no I/O.
func (p Phone) RunningSeats(accountID string) []*seats.Seat {
	if p.needOwner() != nil {
		return nil
	}
	return slices.DeleteFunc(p.svc.Seats.Seats(), func(seat *seats.Seat) bool {
		return !running(seat) || seat.Status().Account != accountID
	})
}
