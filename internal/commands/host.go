package commands

import (
	"pullcept/internal/i18n"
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
	if cmd.Seat != "" {
		seat, err := c.findSeat(cmd.Seat, cmd.Topic)
		if err != nil {
			return err
		}
		topicID, accountID = seat.Topic().ID(), seat.Account().ID
	} else if cmd.Topic != "" {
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
	// Successor is how a restart starts the next host, which reads the handover from its input.
	Successor bool `hidden:""`
}

// Run is reached only over ssh.
func (*ServeOptions) Run(*Call) error { return ErrLocalOnly }

// DoctorOptions are the flags of `doctor`, which the client runs too.
type DoctorOptions struct {
	Live bool `help:"Also seat each installed CLI in a scratch topic and, after asking you, have it answer one post."`
}

// Run is reached only over ssh.
func (*DoctorOptions) Run(*Call) error { return ErrLocalOnly }

// ErrLocalOnly is the error for a command that has to be run on the host's machine.
var ErrLocalOnly = i18n.Errorf("this command does not run over pullcept's ssh; run it in a shell on the host's machine")

type stopCmd struct{}

func (*stopCmd) Run(c *Call) error {
	if c.Session == nil {
		return nil
	}
	return c.Session.StopHost()
}
