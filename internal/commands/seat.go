package commands

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/version"
	"pullcept/seats"
)

type seatCmd struct {
	Start     seatStartCmd     `cmd:"" help:"Start an account's CLI in a topic, resuming its conversation there."`
	Stop      seatStopCmd      `cmd:"" help:"End a seat and its whole process tree. Its pane stays."`
	Interrupt seatInterruptCmd `cmd:"" help:"End a seat's turn, and return when it is over."`
	Dismiss   seatDismissCmd   `cmd:"" help:"Stop a seat and take its pane away."`
	Diff      seatDiffCmd      `cmd:"" help:"Print all that a seat has changed since its branch left the base, new files included."`
	Screen    seatScreenCmd    `cmd:"" help:"Print a seat's screen, a line per row."`
	Keys      seatKeysCmd      `cmd:"" help:"Press keys in a seat, as a person would."`
	Land      seatLandCmd      `cmd:"" help:"Merge a seat's commits into its base branch, if the project's check passes on the result."`
	Pair      seatPairCmd      `cmd:"" help:"Print a code that pairs a phone with a Codex seat's own remote control."`
	Safe      seatSafeCmd      `cmd:"" help:"Say that a post may be typed into a screen that pullcept does not recognise."`
	Explain   seatExplainCmd   `cmd:"" help:"Print the signals behind a seat's state, for a bug report."`
}

// seatArg names a seat.
type seatArg struct {
	topicFlag
	Name string `arg:"" help:"The account, by name or id."`
}

func (c *Call) findSeat(name, topicRef string) (*seats.Seat, error) {
	topic, err := c.namedTopic(topicRef)
	if err != nil {
		return nil, err
	}
	return c.Session.FindSeat(name, topic)
}

func (arg *seatArg) ProvideSeat(c *Call) (*seats.Seat, error) { return c.findSeat(arg.Name, arg.Topic) }

func (arg *seatArg) ProvidePane(seat *seats.Seat) (*panes.Pane, error) {
	if pane := seat.Pane(); pane != nil {
		return pane, nil
	}
	return nil, i18n.Errorf("%s has no pane now; `pullcept status` shows what it is doing", seat.Status().Name)
}

// The largest pane that --size makes.
const (
	maxCols = 1000
	maxRows = 500
)

// paneSize is a size written as 120x40.
type paneSize struct{ cols, rows int }

func (s *paneSize) UnmarshalText(text []byte) error {
	cols, rows, _ := strings.Cut(strings.ToLower(string(text)), "x")
	s.cols, _ = strconv.Atoi(cols)
	s.rows, _ = strconv.Atoi(rows)
	if s.cols < 2 || s.cols > maxCols || s.rows < 1 || s.rows > maxRows {
		return fmt.Errorf("%q is not a size; write columns and rows as in 120x40, up to %dx%d", text, maxCols, maxRows)
	}
	return nil
}

type seatStartCmd struct {
	seatArg
	Size    paneSize      `placeholder:"COLSxROWS" help:"The pane's size while no terminal shows it. Default: 120x40."`
	Fresh   bool          `help:"Start a new conversation, though there is one to resume."`
	In      string        `placeholder:"OTHER" help:"Work in this seat's worktree, as a reviewer does, or in the one with this id. The seat's own name moves it back."`
	Wait    bool          `help:"Return once the seat can take a post."`
	Timeout time.Duration `default:"2m" placeholder:"TIME" help:"With --wait, exit with 4 after this long; 0 waits for good. Default: ${default}."`
}

func (cmd *seatStartCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.ManageSeats); err != nil {
		return err
	}
	named, err := c.namedTopic(cmd.Topic)
	if err != nil {
		return err
	}
	account, err := c.Session.FindAccount(cmd.Name, named)
	if err != nil {
		return err
	}
	topic, err := c.ensureTopic(cmd.Topic)
	if err != nil {
		return err
	}
	in, err := c.findWorkplace(cmd.In, topic)
	if err != nil {
		return err
	}
	seat, err := c.Session.StartSeat(topic, account, seats.StartOptions{Fresh: cmd.Fresh, In: in, Cols: cmd.Size.cols, Rows: cmd.Size.rows})
	if errors.Is(err, seats.ErrRunning) && !cmd.Fresh && in == "" {
		c.Warn(err)
		if !cmd.Wait {
			return nil
		}
		seat, err = c.Session.FindSeat(account.ID, topic)
	}
	if err == nil && seat.Status().SettingUp && seat.IsFar() {
		c.Warn(i18n.Errorf("%s starts when the setup of its worktree on %s ends", account.Name, account.Machine()))
	} else if err == nil && seat.Status().SettingUp {
		c.Warn(i18n.Errorf("%s starts when the setup of its worktree ends; `pullcept pane list` shows the pane that runs it", account.Name))
	}
	if err != nil || !cmd.Wait {
		return err
	}
	ctx, cancel := c.within(cmd.Timeout, i18n.Errorf("%s is running, but was not ready within %s; `pullcept seat screen` shows what it waits for", account.Name, cmd.Timeout))
	defer cancel()
	c.waiting(c.Tr.T("waiting until %s can take a post; Ctrl+C ends the wait, not the seat", account.Name))
	err = c.Session.WaitReady(ctx, seat, c.Warn)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type (
	seatStopCmd    struct{ seatArg }
	seatDismissCmd struct{ seatArg }
	seatSafeCmd    struct{ seatArg }
)

type seatExplainCmd struct {
	seatArg
	JSON bool `help:"Print a JSON array of names and values."`
}

func (cmd *seatExplainCmd) Run(c *Call, seat *seats.Seat) error {
	host := seats.Signal{Name: "pullcept", Value: version.String() + " " + runtime.GOOS + "/" + runtime.GOARCH}
	signals := append([]seats.Signal{host}, seat.Explain()...)
	var rows [][]string
	for _, signal := range signals {
		rows = append(rows, []string{signal.Name, signal.Value})
	}
	return c.list(cmd.JSON, signals, rows)
}

func (*seatStopCmd) Run(c *Call, s *seats.Seat) error    { return c.Session.StopSeat(s) }
func (*seatDismissCmd) Run(c *Call, s *seats.Seat) error { return c.Session.DismissSeat(s) }
func (*seatSafeCmd) Run(c *Call, s *seats.Seat) error    { return c.Session.MarkSafe(s) }

type (
	seatScreenCmd struct {
		seatArg
		screenFlags
	}
	seatKeysCmd struct {
		seatArg
		keyArgs
	}
)
