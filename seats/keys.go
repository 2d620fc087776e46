package seats

import (
	"time"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
)

// Errors of Input.
var (
	errCold   = i18n.Errorf("the seat is cold and takes no keys; unlock it first")
	errEnded  = i18n.Errorf("the seat has ended")
	errNoPane = i18n.Errorf("the seat has no pane")
)

// Input passes on what the person named by has typed. While a post is being typed
// into the input box the keys are held, and follow it. It never waits for the disk.
func (s *Seat) Input(by string, data []byte) error {
	pane := s.Pane()
	if pane == nil {
		return errNoPane
	}
	return pane.Type(by, data)
}

// refuseKeys is the pane's RefuseKeys. It checks the time itself, because the timer
// that turns a seat cold stands still while the machine sleeps.
func (s *Seat) refuseKeys() error {
	current := s.published.Load()
	turnedCold := !current.coldAt.IsZero() && !time.Now().Before(current.coldAt)
	switch {
	case current.status.State == Exited:
		return errEnded
	case current.status.Held == HeldOffline:
		return i18n.Errorf("%s is offline; try again when the link is back", current.status.Machine)
	case current.status.State == Cold, turnedCold:
		s.poke()
		return errCold
	}
	return nil
}

// onKeys is the pane's OnKeys.
func (s *Seat) onKeys(keys []byte) {
	defer s.recoverPanic()
	s.adapter.Keys(keys)
	if s.Status().Pending > 0 {
		s.poke() // a program that echoes nothing would not wake us
	}
}

// gateMode returns what is to become of people's keys now. The caller holds mu.
func (s *Seat) gateMode() panes.GateMode {
	// Soon after our text, a screen with no input box is only a frame half drawn.
	boxIsGone := s.sender.snapshot.box == hidden && s.sender.snapshot.now.Sub(s.wroteAt) > stepTimeout/2
	switch {
	case s.sender.holdsKeys(s.sender.snapshot):
		return panes.Closed
	case s.sender.snapshot.dialog:
		return panes.Dialog
	case boxIsGone:
		return panes.MaybeDialog
	}
	return panes.Open
}

// updateGate holds people's keys or lets them go. The caller holds mu.
func (s *Seat) updateGate() { s.setGate(s.gateMode) }

// setGate updates the snapshot's lastKey, and sets the gate to what decide returns. No key
// can pass in between.
func (s *Seat) setGate(decide func() panes.GateMode) {
	if s.pane == nil {
		decide()
		return
	}
	s.pane.SetGate(func(lastKey time.Time) panes.GateMode {
		s.sender.snapshot.lastKey = lastKey
		return decide()
	})
}

// stepDelivery decides the delivery's next action. If that is to type, the gate
// closes in the same moment, so that no key comes between the decision and our
// text. The caller holds mu, and calls updateGate after the action.
func (s *Seat) stepDelivery() (act action) {
	s.setGate(func() panes.GateMode {
		s.sender.delivery, act = s.sender.step(s.sender.snapshot)
		if act == wait || act == send || act == sendFallback || act == countAsReceived || act == giveUp {
			return s.gateMode()
		}
		return panes.Closed
	})
	return act
}
