package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/host"
	"pullcept/internal/i18n"
	"pullcept/internal/textmatch"
	"pullcept/internal/version"
	"pullcept/internal/wake"
)

// restart is `pullcept restart`. The host starts its own successor, so the restart is
// finished even if this command ends with the shell pane that it runs in.
func (c *client) restart() (int, error) {
	if !isOwner(c.home) {
		return c.run() // to be refused
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	program, err := ownProgram(c.home)
	if err != nil {
		return 0, err
	}
	c.request.Program, c.request.Release = program, version.String()
	var code int
	if address := host.ReadAddress(c.home); address.PID != 0 && !address.Restarts && host.Running(c.home) {
		code, err = c.replaceOldHost(ctx, address)
	} else {
		code, err = c.askToRestart(ctx)
	}
	if err != nil || code != commands.ExitDone {
		return code, err
	}
	stop()
	outcome := c.another("restart", "--outcome")
	code, err = outcome.run()
	if errors.Is(err, errNoHost) {
		return 0, errNotBack(c.home)
	}
	return code, err
}

// askToRestart returns ExitDone once the host is on its way out. To hang up calls that off.
func (c *client) askToRestart(ctx context.Context) (int, error) {
	code, err := wake.Await(ctx, c.run)
	switch {
	case (ctx.Err() != nil || errors.Is(err, errLost)) && host.Restarting(c.home):
		return commands.ExitDone, nil
	case ctx.Err() != nil:
		return 0, commands.ErrRestartCalledOff
	}
	return code, err
}

func errNotBack(home config.Home) error {
	return i18n.Errorf("no host came back after the restart; see %s, or run `pullcept`, which says why or offers to resume the seats", home.HostLog())
}

// another returns a client for a command line of our own.
func (c *client) another(args ...string) *client {
	command, _ := commands.Parse(args, nil, localTranslator, os.Stdout, os.Stderr)
	return newClient(c.home, command, args)
}

// isOwner reports whether our commands are those of the person whose machine this is.
func isOwner(home config.Home) bool { return os.Getenv(tokenVariable) == "" && !far.IsSeatHome(home) }

// isOlder reports whether a host is known to be of an earlier version than this program.
func isOlder(address host.Address) bool {
	return address.PID != 0 && (!address.Restarts || version.IsNewer(version.String(), address.Release))
}

// offerRestart tells the owner of a host that is older than this program. Before a screen
// it asks, and its error is then that of a restart which did not go well.
func (c *client) offerRestart() error {
	address, name := host.ReadAddress(c.home), c.command.Name()
	if !isOlder(address) || name == "stop" || name == "__complete" || !isOwner(c.home) || !host.Running(c.home) {
		return nil
	}
	if name != "attach" || !c.request.Terminal {
		localCall().Warn(i18n.Errorf("the host is an older version (%s); `pullcept restart` replaces it with this one (%s) and resumes its seats", address.Release, version.String()))
		return nil
	}
	fmt.Fprint(os.Stderr, localTranslator().T("The host is an older version (%s). Replace it with this one (%s) once the seats' turns have ended?", address.Release, version.String()), " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if !textmatch.IsYes(answer) {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// In a process of its own, because a read that it left behind would take the screen's keys.
	cmd := exec.Command(self, "restart")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Run() != nil {
		return i18n.Errorf("run `pullcept` again to open the screen")
	}
	return nil
}
