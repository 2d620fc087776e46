package seats

import (
	"context"
	"errors"

	"pullcept/internal/i18n"
)

// Interrupt ends the seat's turn, if it is working. The error is
// errors.ErrUnsupported if its CLI has no way to do that.
func (s *Seat) Interrupt(ctx context.Context) (err error) {
	defer s.contain()
	var call func(context.Context) error
	s.update(func() {
		switch {
		case s.view.State != Working:
		case s.plan.Interrupt != nil:
			call = s.plan.Interrupt
		case s.plan.InterruptKeys == "":
			err = errors.ErrUnsupported
		case s.sender.isTyping():
			err = i18n.Errorf("a post is being typed into this seat; try again in a moment")
		default:
			s.press(s.plan.InterruptKeys)
		}
	})
	if call != nil {
		return call(ctx)
	}
	return err
}

// LastWords returns what the seat's model wrote in its pane at the end of its last
// turn. The error is errors.ErrUnsupported if its adapter cannot tell.
func (s *Seat) LastWords(ctx context.Context) (string, error) {
	defer s.contain()
	if s.Status().Started.IsZero() {
		return "", nil
	}
	adapter, ok := s.adapter.(LastWorder)
	if !ok {
		return "", errors.ErrUnsupported
	}
	s.mu.Lock()
	session := s.ledger.Session
	s.mu.Unlock()
	return adapter.LastWords(ctx, session)
}
