package commands

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/vterm"
)

type paneCmd struct {
	New    paneNewCmd    `cmd:"" help:"Open your shell, or a command, in a pane that receives no posts, and print the pane's id."`
	List   paneListCmd   `cmd:"" help:"List the panes, those of seats too."`
	Screen paneScreenCmd `cmd:"" help:"Print a pane's screen, a line per row."`
	Keys   paneKeysCmd   `cmd:"" help:"Press keys in a pane, as a person would."`
	Close  paneCloseCmd  `cmd:"" help:"End a pane's program and take the pane away. A seat is dismissed."`
}

type paneNewCmd struct {
	topicFlag
	Seat    string   `placeholder:"NAME" help:"Start in this seat's folder, and in its topic."`
	Dir     string   `placeholder:"DIR" help:"The folder to start in. Default: that of --seat, else your own."`
	Size    paneSize `placeholder:"COLSxROWS" help:"The pane's size while no terminal shows it. Default: 120x40."`
	Command []string `arg:"" optional:"" help:"After --, a program and its arguments. Default: your shell."`
}

func (cmd *paneNewCmd) Run(c *Call) (err error) {
	if err := c.Session.Need(actions.UseShells); err != nil {
		return err
	}
	options := actions.PaneOptions{Dir: c.Path(cmd.Dir), Command: cmd.Command, Cols: cmd.Size.cols, Rows: cmd.Size.rows}
	if cmd.Seat == "" {
		options.Topic, err = c.ensureTopic(cmd.Topic)
	} else {
		options.Seat, err = c.findSeat(cmd.Seat, cmd.Topic)
	}
	if err != nil {
		return err
	}
	pane, err := c.Session.OpenPane(options)
	if err != nil {
		return err
	}
	return c.println(pane.ID)
}

type paneListCmd struct {
	Topic string `short:"t" placeholder:"TOPIC" help:"Only this topic's panes, by id, start of id or title."`
	jsonArrayFlag
}

// paneJSON is a pane as scripts get it. Account is the name of a seat's account.
type paneJSON struct {
	ID        string        `json:"id"`
	Topic     string        `json:"topic"`
	Title     string        `json:"title"`
	Dir       string        `json:"dir"`
	PID       int           `json:"pid"`
	Account   string        `json:"account,omitempty"`
	AccountID string        `json:"account_id,omitempty"`
	ExitCode  optional[int] `json:"exit_code,omitzero"`
}

func (c *Call) newPaneJSON(pane *panes.Pane) paneJSON {
	account, _ := c.Session.Config().Account(pane.Account)
	ended, english := !pane.Running(), i18n.New(i18n.English)
	return paneJSON{
		ID: pane.ID, Topic: pane.Topic, Title: cmp.Or(account.Name, pane.Title.In(english)), Dir: pane.Dir, PID: pane.PID(),
		Account: account.Name, AccountID: pane.Account, ExitCode: optional[int]{pane.ExitCode(), ended},
	}
}

func (cmd *paneListCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.WatchPanes); err != nil {
		return err
	}
	only, err := c.namedTopic(cmd.Topic)
	if err != nil {
		return err
	}
	list := []paneJSON{}
	for _, pane := range c.Session.Panes() {
		if only == nil || pane.Topic == only.ID() {
			list = append(list, c.newPaneJSON(pane))
		}
	}
	titles := c.topicTitles()
	rows := [][]string{c.headings("ID", "TITLE", "PID", "TOPIC", "FOLDER")}
	for _, pane := range list {
		title := pane.Title + when(pane.ExitCode.has, fmt.Sprintf(" (exited %d)", pane.ExitCode.value))
		rows = append(rows, []string{pane.ID, title, strconv.Itoa(pane.PID), titles[pane.Topic], pane.Dir})
	}
	return c.list(cmd.JSON, list, rows)
}

// paneArg names a pane.
type paneArg struct {
	Pane string `arg:"" help:"The pane's id."`
}

func (arg *paneArg) ProvidePane(c *Call) (*panes.Pane, error) { return c.Session.FindPane(arg.Pane) }

type (
	paneScreenCmd struct {
		paneArg
		screenFlags
	}
	paneKeysCmd struct {
		paneArg
		keyArgs
	}
	paneCloseCmd struct{ paneArg }
)

func (*paneCloseCmd) Run(c *Call, pane *panes.Pane) error { return c.Session.ClosePane(pane) }

// screenFlags are the flags and the Run of `pane screen` and `seat screen`.
type screenFlags struct {
	Scrollback bool `help:"Print the lines that have scrolled off first."`
	ANSI       bool `help:"Keep colours and styles, as escape sequences."`
}

func (f *screenFlags) Run(c *Call, pane *panes.Pane) error {
	_, err := io.WriteString(c.Out, pane.Terminal().Capture(f.Scrollback, f.ANSI))
	return err
}

// keyArgs are the arguments and the Run of `pane keys` and `seat keys`.
type keyArgs struct {
	Literal bool     `short:"l" help:"Type every argument as text, even one that names a key."`
	Keys    []string `arg:"" name:"key" help:"Keys by tmux's names, such as Enter, Escape, Up, BSpace, C-c or M-x. Anything else is typed as text."`
}

func (a *keyArgs) Run(c *Call, pane *panes.Pane) error {
	for _, name := range a.Keys {
		keys := []byte(name)
		if key, ok := vterm.ParseKey(name); ok && !a.Literal {
			keys = pane.Terminal().EncodeKey(key)
		}
		if err := c.Session.TypeInPane(pane, keys); err != nil {
			return err
		}
	}
	return nil
}
