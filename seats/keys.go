package seats

import (
	"time"

	"pullcept/internal/i18n"
)

// maxHeldKeys bounds what a person can type or paste during one delivery.
const maxHeldKeys = 16 << 20

// Errors of Input.
var (
	errCold  = i18n.Errorf("the seat is cold and takes no keys; unlock it first")
	errEnded = i18n.Errorf("the seat has ended")
)

// Input passes on what the person named by has typed. While our text is in the
// input box the keys are kept, and follow it.
func (s *Seat) Input(by string, data []byte) (err error) {
	defer s.contain()
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	switch {
	case s.ended:
		return errEnded
	case s.isCold(now):
		s.poke()
		return errCold
	case len(s.heldKeys)+len(data) > maxHeldKeys && s.holdsKeys():
		return i18n.Errorf("a post is being typed into this seat; paste again in a moment")
	case s.holdsKeys():
		s.heldKeys = append(s.heldKeys, data...)
		return nil
	}
	s.typist = by
	return s.press(data, now)
}

// holdsKeys reports whether a key pressed now has to wait. Keys that were kept
// never go to a dialog, which the person had not seen when they pressed them;
// new ones do, ahead of those.
func (s *Seat) holdsKeys() bool {
	return s.delivery.holdsKeys(s.scene) || len(s.heldKeys) > 0 && !s.mayBeDialog()
}

// mayBeDialog also counts a screen that has shown no input box for too long after
// our text to be a frame half drawn.
func (s *Seat) mayBeDialog() bool {
	return s.scene.dialog || s.scene.box == hidden && s.scene.now.Sub(s.wrote) > patience/2
}

func (s *Seat) releaseKeys(now time.Time) {
	if len(s.heldKeys) == 0 || s.mayBeDialog() || s.delivery.holdsKeys(s.scene) {
		return
	}
	if err := s.press(s.heldKeys, now); err != nil {
		s.log.Warn("kept keys were not taken", "error", err)
	}
	s.heldKeys = nil
}

func (s *Seat) press(data []byte, now time.Time) error {
	_, err := s.terminal.Write(data)
	if !s.scene.dialog {
		s.lastKey = now
	}
	s.adapter.Keys(data)
	if len(s.owed) > 0 {
		s.poke() // a program that echoes nothing would not wake us
	}
	return err
}
