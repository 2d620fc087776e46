package commands

import (
	"pullcept/room"
	"pullcept/seats"
)

type seatInterruptCmd struct{ seatArg }

func (cmd *seatInterruptCmd) Run(c *Call, seat *seats.Seat) error {
	c.waiting(c.Tr.T("waiting for the turn of %s to end", seat.Status().Name))
	return c.Session.Interrupt(c.Ctx, seat)
}

type pauseCmd struct{ topicFlag }

func (cmd *pauseCmd) Run(c *Call, topic *room.Topic) error {
	unstopped, err := c.Session.Pause(c.Ctx, topic)
	if unstopped != nil {
		c.note(c.Tr.T("warning: %s", c.Tr.Error(unstopped)))
	}
	return err
}

type unlockCmd struct {
	topicFlag
	Name string `arg:"" optional:"" help:"The account, by name or id. Without one, the topic's pause ends."`
}

func (cmd *unlockCmd) Run(c *Call) error {
	if cmd.Name != "" {
		seat, err := c.findSeat(cmd.Name, cmd.Topic)
		if err != nil {
			return err
		}
		return c.Session.Unlock(seat)
	}
	topic, err := c.existingTopic(cmd.Topic)
	if err != nil {
		return err
	}
	return c.Session.Resume(topic)
}
