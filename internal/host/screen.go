package host

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/seats"
	"pullcept/tui"
)

// ErrNoTerminal is the error for a screen that has no terminal to open on.
var ErrNoTerminal = i18n.Errorf("the screen needs a terminal; over ssh, add -t, and in a script use the commands that `pullcept --help` lists")

// Screen runs the screen on the caller's terminal until they leave.
func (c *call) Screen(session *actions.Session, topic, seat string) error {
	if c.pty == nil {
		return ErrNoTerminal
	}
	if slices.Contains(c.request.Env, panes.HostMark()) {
		return i18n.Errorf("this terminal is already inside pullcept; if it is not, unset %s", panes.HostVariable)
	}
	if err := session.Need(actions.WatchPanes); err != nil {
		return err
	}
	if err := session.Welcome(topic); err != nil {
		slog.Warn("cannot seat the guide", "error", err) // the room is of use without it
	}
	defer session.Phone().AttachScreen()()
	err := tui.Run(c.Ctx, tui.Options{
		Session: session, In: c.In, Out: c.ssh, Env: c.request.Env, Dir: c.Dir,
		Cols: c.pty.Window.Width, Rows: c.pty.Window.Height, Resize: c.resizes,
		Topic: topic, Seat: seat, Closed: func(open string) { topic = open },
	})
	if errors.Is(err, errRestarting) {
		if !c.askToReattach(session, topic) {
			c.Warn(err)
		}
		return nil
	}
	if errors.Is(err, errStopped) { // someone asked for that, perhaps on this very screen
		c.Warn(err)
		return nil
	}
	if err == nil && c.Ctx.Err() == nil {
		c.sayDetached(session)
	}
	return err
}

// sayDetached tells someone who has left the screen what goes on without them.
func (c *call) sayDetached(session *actions.Session) {
	running := len(slices.DeleteFunc(session.SeatStatuses(), func(s seats.Status) bool { return s.State == seats.Exited }))
	text := c.Tr.T("Detached.")
	if running > 0 {
		text = c.Tr.N(running, "Detached; %d seat keeps working.", "Detached; %d seats keep working.", running)
	}
	if session.Can(actions.StopHost) && running > 0 {
		text += " " + c.Tr.T("`pullcept` brings the screen back, and `pullcept stop` ends everything.")
	}
	fmt.Fprintln(c.Err, text)
}
