package commands

import (
	"fmt"
	"strconv"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/config"
)

type serverCmd struct {
	List    serverListCmd    `cmd:"" help:"List local MCP servers and their states."`
	Log     serverLogCmd     `cmd:"" help:"Print a server's log."`
	Restart serverRestartCmd `cmd:"" help:"End a server, and start it as its entry now stands."`
}

type serverListCmd struct{ jsonArrayFlag }

type serverJSON struct {
	Name   string    `json:"name"`
	Key    string    `json:"key"`
	State  string    `json:"state"`
	PID    int       `json:"pid,omitempty"`
	Error  string    `json:"error,omitempty"`
	Retry  time.Time `json:"retry_at,omitzero"`
	Edited bool      `json:"edited,omitempty"`
}

func (cmd *serverListCmd) Run(c *Call) error {
	accounts, err := c.Session.Accounts().List()
	if err != nil {
		return err
	}
	list, rows := []serverJSON{}, [][]string{c.headings("NAME", "STATE", "PID", "")}
	for _, a := range accounts {
		if a.Kind != config.KindMCP {
			continue
		}
		status, err := c.Session.Servers().Status(a)
		if err != nil {
			return err
		}
		s := serverJSON{Name: a.Name, Key: a.Server, State: string(status.State), PID: status.PID, Retry: status.Retry, Edited: status.Edited}
		remark := when(s.Edited, c.Tr.T("Its entry has changed; a restart applies it."))
		if status.Err != nil {
			s.Error, remark = status.Err.Error(), c.Tr.Error(status.Err)
		}
		list, rows = append(list, s), append(rows, []string{s.Name, s.State, when(s.PID != 0, strconv.Itoa(s.PID)), remark})
	}
	return c.list(cmd.JSON, list, rows)
}

type (
	serverLogCmd     struct{ accountArg }
	serverRestartCmd struct{ accountArg }
)

func (cmd *serverLogCmd) Run(c *Call, d actions.AccountDraft) error {
	status, err := c.Session.Servers().Status(d.Account)
	for _, line := range status.Log {
		fmt.Fprintln(c.Out, c.reader().In(line.Time).Format(time.DateTime), line.Text)
	}
	return err
}

func (cmd *serverRestartCmd) Run(c *Call, d actions.AccountDraft) error {
	return c.Session.Servers().Restart(d.Account)
}
