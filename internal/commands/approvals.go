package commands

import (
	"fmt"
	"strings"

	"pullcept/internal/actions"
	"pullcept/room"
	"pullcept/seats"
)

type approvalsCmd struct{ jsonArrayFlag }

// approvalJSON is a permission request as scripts get it. Account is its seat's name.
type approvalJSON struct {
	ID        string `json:"id"`
	Account   string `json:"account"`
	AccountID string `json:"account_id"`
	Topic     string `json:"topic"`
	Tool      string `json:"tool"`
	Detail    string `json:"detail"`
	Always    string `json:"always,omitempty"`
}

func newApprovalJSON(a seats.Approval) approvalJSON {
	return approvalJSON{ID: a.ID, Account: a.Name, AccountID: a.Account, Topic: a.Topic, Tool: a.Tool, Detail: a.Detail, Always: a.Always}
}

// describe shows all of the detail.
func (a approvalJSON) describe() string {
	return room.OneLine(fmt.Sprintf("%s %s: %s", a.ID, a.Account, a.Tool)) + strings.ReplaceAll("\n"+seats.SpellOut(a.Detail), "\n", "\n  ")
}

func (cmd *approvalsCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.WatchPanes); err != nil {
		return err
	}
	open := []approvalJSON{}
	for _, approval := range c.Session.Approvals() {
		open = append(open, newApprovalJSON(approval))
	}
	if cmd.JSON {
		return c.JSON(open)
	}
	for _, approval := range open {
		if err := c.println(approval.describe()); err != nil {
			return err
		}
	}
	return nil
}

type denyCmd struct {
	ID     string `arg:"" name:"id" help:"The request, as approvals lists it."`
	Reason string `placeholder:"TEXT" help:"Why, or what to do instead. The model gets it."`
}

func (cmd *denyCmd) Run(c *Call) error { return c.Session.Deny(cmd.ID, cmd.Reason, "command") }

type approveCmd struct {
	ID     string `arg:"" name:"id" help:"The request, as approvals lists it."`
	Always bool   `help:"Also allow the like of it for the rest of the conversation."`
}

func (cmd *approveCmd) Run(c *Call) error {
	if cmd.Always {
		return c.Session.Answer(cmd.ID, seats.Always, "command")
	}
	return c.Session.Answer(cmd.ID, seats.Once, "command")
}
