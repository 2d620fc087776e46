package commands

import (
	"fmt"
	"os"

	"pullcept/internal/i18n"
	"pullcept/internal/version"
)

type attachCmd struct {
	topicFlag
	Seat     string `placeholder:"NAME" help:"Open this seat's pane, zoomed and focused."`
	ReadOnly bool   `short:"r" help:"Only watch."`
}

func (cmd *attachCmd) Run(c *Call) error {
	session, topicID, accountID := c.Session, "", ""
	if cmd.ReadOnly {
		session = session.ReadOnly()
	}
	if cmd.Topic != "" {
		topic, err := session.FindTopic(cmd.Topic)
		if err != nil {
			return err
		}
		topicID = topic.ID()
	}
	return c.Host.Screen(session, topicID, accountID)
}

// ServeOptions are the flags of `serve`, which the client runs in its own process.
type ServeOptions struct {
	SSH string `placeholder:"ADDR" help:"Let invited people in at this address, such as :2222. Default: the ssh setting."`
	// OnDemand is how a command starts a host for itself.
	OnDemand bool `hidden:""`
}

// Run is reached only over ssh.
func (*ServeOptions) Run(*Call) error { return errLocalOnly() }

type doctorCmd struct{}

func (*doctorCmd) Run(*Call) error { return errLocalOnly() }

func errLocalOnly() error {
	return i18n.Errorf("this command does not run over pullcept's ssh; run it in a shell on the host's machine")
}

type stopCmd struct{}

func (*stopCmd) Run(c *Call) error {
	if c.Session == nil {
		return nil
	}
	return c.Session.StopHost()
}

type statusCmd struct {
	JSON bool `help:"Print a JSON object."`
}

type statusJSON struct {
	Running bool   `json:"running"`
	PID     int    `json:"pid"`
	Version string `json:"version,omitempty"`
	Endpoints
	Seats []struct{} `json:"seats"`
}

func (cmd *statusCmd) Run(c *Call) error {
	status := statusJSON{Seats: []struct{}{}}
	if c.Session != nil {
		status.Running, status.PID, status.Version, status.Endpoints = true, os.Getpid(), version.String(), c.Host.Endpoints()
	}
	switch {
	case cmd.JSON:
		return c.JSON(status)
	case !status.Running:
		_, err := fmt.Fprintln(c.Out, c.Tr.T("No host is running."))
		return err
	}
	return c.table([][]string{{"host", fmt.Sprintf("pid %d, version %s", status.PID, status.Version)}})
}
