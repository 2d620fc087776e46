package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/gofrs/flock"
	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
)

var errRestarting = i18n.Errorf("the host is restarting; connect again in a moment")

// Successor is the host that is to follow one which has ended for a restart.
type Successor struct {
	Program string
	// SSH is the value for its --ssh flag.
	SSH      string
	Handover actions.Handover
	// Lock is from LockRestart. Close it once there is a host again.
	Lock io.Closer
}

// LockRestart keeps the home folder for a host's successor: until the lock is closed,
// Running is true, so clients wait and do not start a host of their own.
func LockRestart(home config.Home) (io.Closer, error) {
	lock := flock.New(restartLock(home))
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	switch _, err := lock.TryLockContext(ctx, lockWait/30); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errRestarting
	case err != nil:
		return nil, unusableHome(home, err)
	}
	return lock, nil
}

// Restarting reports whether a host is being replaced, and it is too late to call that off.
func Restarting(home config.Home) bool { return isLocked(restartLock(home)) }

func restartLock(home config.Home) string { return home.Path("restart.lock") }

// CheckFiles returns a mistake in the home folder that a running host puts up with, but
// that would keep a new one from starting.
func CheckFiles(home config.Home) error {
	if err := cmp.Or(config.Inspect(home, ConfigOptions()), InspectSignIn(home)); err != nil {
		return i18n.Errorf("a new host could not start, so this one goes on: %w", err)
	}
	return nil
}

// CheckRestart returns why the caller cannot have the host replaced, or nil.
func (c *call) CheckRestart() error {
	if c.request.Program == "" { // which only the local client can name
		return commands.ErrLocalOnly
	}
	return CheckFiles(c.home)
}

// Restart ends the host in favour of the caller's program, and returns once the seats are gone.
func (c *call) Restart() error {
	if err := c.CheckRestart(); err != nil { // again, since the wait may have been long
		return err
	}
	lock, err := LockRestart(c.home)
	if err != nil {
		return err
	}
	if c.Ctx.Err() != nil {
		_ = lock.Close()
		return context.Cause(c.Ctx)
	}
	slog.Info("restarting", "program", c.request.Program, "version", c.request.Release)
	next := &Successor{Program: c.request.Program, Handover: c.svc.Handover(), Lock: lock}
	if c.guests.fixed {
		next.SSH = c.Endpoints().SSHAddr
	}
	c.successor.Store(next)
	if c.request.Release != version.String() {
		c.svc.Seats.EndFarSeats() // their keepers are of this version, and the next host could not talk to them
	}
	c.stop(errRestarting)
	<-c.seatsGone
	return nil
}

// askToReattach reports whether the caller will open its screen again on the next host.
// Plain ssh will not.
func (c *call) askToReattach(session *actions.Session, topicID string) bool {
	screen := Reattach{Topic: topicID, ReadOnly: session.Role() == actions.Viewer}
	will, err := c.ssh.SendRequest(ReattachRequest, true, gossh.Marshal(screen))
	return will && err == nil
}
