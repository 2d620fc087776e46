package host

import (
	"errors"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
)

// Screen runs the screen on the caller's terminal until they leave.
func (c *call) Screen(session *actions.Session, topic, seat string) error {
	return errors.ErrUnsupported
}

// ErrNoTerminal is the error for a screen that has no terminal to open on.
var ErrNoTerminal = i18n.Errorf("the screen needs a terminal; over ssh, add -t, and in a script use the commands that `pullcept --help` lists")
