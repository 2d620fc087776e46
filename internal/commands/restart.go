package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/version"
	"pullcept/internal/wake"
	"pullcept/seats"
)

// RestartOptions are the flags of `restart`. The host waits and hands over; the client
// does both for a host that is too old to.
type RestartOptions struct {
	Now     bool          `help:"Do not wait for turns to end. Landings are still waited for."`
	Yes     bool          `short:"y" help:"End shell panes without asking. Without a terminal, this is the only way to end them."`
	Timeout time.Duration `default:"1h" placeholder:"TIME" help:"Call the restart off and exit with 4 after waiting this long; 0 waits for good. Default: ${default}."`
	// Outcome is how the client asks the next host what became of the restart.
	Outcome bool `hidden:""`
}

// Run returns once the seats of this host are gone.
func (o *RestartOptions) Run(c *Call) error {
	switch {
	case c.Session == nil:
		return c.println(c.Tr.T("No host is running, so there is nothing to replace. The next command starts one."))
	case o.Outcome:
		return c.printRestartOutcome()
	}
	if err := c.Session.Need(actions.StopHost); err != nil {
		return err
	}
	if err := c.Host.CheckRestart(); err != nil {
		return err
	}
	// The seats are not held during a question, since nobody may be there to answer it.
	var agreed []*panes.Pane
	for {
		opened := c.shellPanesBesides(agreed)
		if err := o.askToEnd(c, opened); err != nil {
			return err
		}
		agreed = append(agreed, opened...)
		if err := o.holdAndRestart(c, agreed); !errors.Is(err, errNewShellPane) {
			return err
		}
	}
}

// errNewShellPane means that the caller has to be asked about a pane that was opened during the wait.
var errNewShellPane = errors.New("a shell pane was opened")

// holdAndRestart holds the seats until their turns have ended, and then restarts the host.
// agreed are the shell panes that may end with it.
func (o *RestartOptions) holdAndRestart(c *Call, agreed []*panes.Pane) error {
	release, err := c.Session.HoldForRestart()
	if err != nil {
		return err
	}
	defer release()
	if err := o.Await(c, c.Session.Watch, func() ([]error, error) { return o.unfinished(c), nil }); err != nil {
		return err
	}
	if !o.Yes && len(c.shellPanesBesides(agreed)) > 0 {
		return errNewShellPane
	}
	return c.Host.Restart()
}

func (c *Call) shellPanesBesides(known []*panes.Pane) []*panes.Pane {
	return slices.DeleteFunc(c.Session.ShellPanes(), func(pane *panes.Pane) bool { return slices.Contains(known, pane) })
}

// askToEnd returns an error unless the caller agrees to the end of these panes.
func (o *RestartOptions) askToEnd(c *Call, shells []*panes.Pane) error {
	if len(shells) == 0 || o.Yes {
		return nil
	}
	var names []string
	titles := c.topicTitles()
	for _, pane := range shells {
		names = append(names, fmt.Sprintf("%s %s (%s)", pane.ID, pane.Title, titles[pane.Topic]))
	}
	list := strings.Join(names, ", ")
	switch {
	case !c.Terminal:
		return i18n.Errorf("a restart would end these shell panes: %s; close them, or add --yes", list)
	case !c.confirm(c.Tr.T("A restart ends these shell panes: %s. Go on?", list)):
		return ErrRestartCalledOff
	}
	return nil
}

// ErrRestartCalledOff is the error for a restart that a person has ended in time.
var ErrRestartCalledOff = i18n.Errorf("the restart is called off; the host and its seats go on")

// Await returns once unfinished, which it calls after each change, has nothing to wait
// for. It prints each reason as that arises.
func (o *RestartOptions) Await(c *Call, changes wake.Source, unfinished func() (reasons []error, err error)) error {
	ctx, cancel := c.within(o.Timeout, i18n.Errorf("the restart is called off after waiting %s; run it again, or add --now to cut the turns short", o.Timeout))
	defer cancel()
	var printed []string
	err := wake.Until(ctx, changes, func() (bool, error) {
		reasons, err := unfinished()
		if printed == nil && len(reasons) > 0 {
			c.note(c.Tr.T("the restart waits for what follows; Ctrl+C calls it off, and --now does not wait for turns"))
		}
		var lines []string
		for _, reason := range reasons {
			line := c.Tr.Error(reason)
			if !slices.Contains(printed, line) {
				c.note(line)
			}
			lines = append(lines, line)
		}
		printed = lines
		return len(reasons) == 0, err
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// unfinished returns the reasons why the host is not to be replaced yet.
func (o *RestartOptions) unfinished(c *Call) (reasons []error) {
	titles := c.topicTitles()
	for _, seat := range c.Session.SeatStatuses() {
		if seat.Unfinished != "" && !o.Now {
			reasons = append(reasons, DescribeUnfinished(seat.Unfinished, seat.Name, titles[seat.Topic]))
		}
	}
	for _, landing := range c.Session.RunningLandings() {
		account, _ := c.Session.Config().Account(landing.Account)
		reasons = append(reasons, i18n.Errorf("the work of %s (%s) is being landed", account.Name, titles[landing.Topic]))
	}
	return reasons
}

// DescribeUnfinished says what a seat in a topic is at, and what a person can do about it.
func DescribeUnfinished(what seats.Unfinished, name, topic string) error {
	seat, argument := name+" ("+topic+")", config.QuoteWord(name)
	switch what {
	case seats.UnfinishedDialog:
		return i18n.Errorf("%s needs an answer to end its turn; see `pullcept approvals`, or `pullcept attach --seat %s`", seat, argument)
	case seats.UnfinishedUnknown:
		return i18n.Errorf("%s shows a screen that pullcept does not recognise; look at it with `pullcept attach --seat %s`", seat, argument)
	case seats.UnfinishedText:
		return i18n.Errorf("%s has half-typed text in its pane, which would be lost; send or clear it with `pullcept attach --seat %s`", seat, argument)
	case seats.UnfinishedSetup:
		return i18n.Errorf("the worktree of %s is being set up", seat)
	case seats.UnfinishedLink:
		return i18n.Errorf("the machine of %s has yet to answer", seat)
	default:
		return i18n.Errorf("%s is in a turn", seat)
	}
}

func (c *Call) printRestartOutcome() error {
	resumed, err := c.Session.RestartOutcome(c.Ctx)
	fmt.Fprintln(c.Out, c.Tr.T("The host is version %s.", version.String()))
	if resumed > 0 {
		fmt.Fprintln(c.Out, c.Tr.N(resumed, "%d seat is back.", "%d seats are back.", resumed))
	}
	return err
}
