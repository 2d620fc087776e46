package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/host"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/seats"
)

// A host of the first release has no `restart`, so the client makes do with its `status`
// and `stop`. Such a host has no shell panes, landings or far seats, and gives all of its
// seats its own environment. It cannot hold posts back, so we wait for a quiet moment.

// statusPause is the wait between two looks at such a host.
const statusPause = 200 * time.Millisecond

// oldStatus is what we need of its `status --json`.
type oldStatus struct {
	SSHAddr string `json:"ssh_addr"`
	Seats   []struct {
		Name    string      `json:"account"`
		Account string      `json:"account_id"`
		Topic   string      `json:"topic"`
		State   seats.State `json:"state"`
		Pending int         `json:"pending"`
		Held    seats.Hold  `json:"held"`
	} `json:"seats"`
}

// replaceOldHost returns ExitDone once the new host is ready.
func (c *client) replaceOldHost(ctx context.Context, address host.Address) (int, error) {
	if err := host.CheckFiles(c.home); err != nil {
		return 0, err
	}
	call := localCall()
	call.Ctx = ctx
	status, err := c.awaitQuiet(call)
	if ctx.Err() != nil {
		return 0, commands.ErrRestartCalledOff
	}
	if err != nil {
		return call.Fail(err), nil
	}
	launch := hostLaunch{home: c.home, program: c.request.Program, handover: new(actions.Handover)}
	if !launch.copyOldLaunch(address.PID, status) {
		call.Warn(i18n.Errorf("the old host cannot say how it was started, so the new one has this shell's environment and runs in the background; " +
			"if you had run `pullcept serve`, run `pullcept stop` and then that again"))
	}
	for _, seat := range status.Seats {
		if seat.State != seats.Exited {
			launch.handover.Seats = append(launch.handover.Seats, seats.Resumption{Topic: seat.Topic, Account: seat.Account})
		}
	}
	if err := c.startNewAndStopOld(launch); err != nil {
		return 0, err
	}
	if !launch.options.OnDemand {
		call.Warn(i18n.Errorf("the old `pullcept serve` has ended, and the new host serves in the background until `pullcept stop`"))
	}
	return commands.ExitDone, nil
}

// awaitQuiet returns the status at a moment when no turn runs or is about to.
func (c *client) awaitQuiet(call *commands.Call) (status oldStatus, err error) {
	options, titles := commands.OptionsOf[commands.RestartOptions](c.command), map[string]string{}
	var topics []struct{ ID, Title string }
	if err := c.readJSON(&topics, "topic", "list", "--json"); err != nil {
		return status, err
	}
	for _, topic := range topics {
		titles[topic.ID] = topic.Title
	}
	err = options.Await(call, everyPause, func() (reasons []error, err error) {
		status = oldStatus{}
		err = c.readJSON(&status, "status", "--json")
		for _, seat := range status.Seats {
			var what seats.Unfinished
			switch postIsDue := seat.Pending > 0 && seat.Held == ""; {
			case options.Now || seat.State == seats.Exited:
				continue
			case seat.State == seats.Asking:
				what = seats.UnfinishedDialog
			case seat.State == seats.Working || postIsDue:
				what = seats.UnfinishedTurn
			default:
				continue
			}
			reasons = append(reasons, commands.DescribeUnfinished(what, seat.Name, cmp.Or(titles[seat.Topic], seat.Topic)))
		}
		return reasons, err
	})
	return status, err
}

// everyPause is a wake.Source that signals after each statusPause.
func everyPause(c chan<- struct{}) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for wake.Sleep(ctx, statusPause) {
			wake.Send(c)
		}
	}()
	return stop
}

// readJSON runs a command on the host, and decodes what it prints.
func (c *client) readJSON(v any, args ...string) error {
	var out, messages bytes.Buffer
	reader := c.another(args...)
	reader.stdout, reader.stderr = &out, &messages
	code, err := reader.run()
	switch {
	case err != nil:
		return err
	case code != commands.ExitDone:
		return errors.New(strings.TrimSpace(messages.String()))
	}
	return json.Unmarshal(out.Bytes(), v)
}

// copyOldLaunch gives the launch the flags and the environment of the old host, and reports
// whether they could be read, as they can on Linux.
func (l *hostLaunch) copyOldLaunch(pid int, status oldStatus) bool {
	line, lineErr := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	env, envErr := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if lineErr != nil || envErr != nil {
		l.env, l.options.OnDemand = consoleEnv(), true
		if status.SSHAddr != "" && config.InspectSettings(l.home).SSH == "" { // so it was `serve --ssh`
			l.options = commands.ServeOptions{SSH: status.SSHAddr}
		}
		return false
	}
	args := strings.Split(string(line), "\x00")
	l.env = strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")
	l.options.OnDemand = slices.Contains(args, "--on-demand")
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--ssh") }) {
		l.options.SSH = status.SSHAddr
	}
	return true
}

// startNewAndStopOld starts the new host before it stops the old. The new one then waits at the
// lock, ahead of any host that an old client starts.
func (c *client) startNewAndStopOld(launch hostLaunch) error {
	lock, err := host.LockRestart(c.home)
	if err != nil {
		return err
	}
	defer lock.Close()
	child, err := launch.start()
	if err != nil {
		return err
	}
	deadline := time.Now().Add(hostTimeout)
	code, err := c.another("stop").try(deadline)
	if stopped := errors.Is(err, errLost) || err == nil && code == commands.ExitDone; !stopped {
		child.kill()
		return errors.Join(err, commands.ErrRestartCalledOff)
	}
	if err := child.awaitReady(deadline); err != nil {
		child.kill()
		return i18n.Errorf("the new host did not start: %w\nNo post is lost. Once that is mended, `pullcept` offers to resume the seats", err)
	}
	return nil
}
