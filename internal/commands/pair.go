package commands

import (
	"time"

	"pullcept/room"
	"pullcept/seats"
)

type seatPairCmd struct {
	seatArg
	JSON bool `help:"Print a JSON object."`
}

type pairingJSON struct {
	Code    string    `json:"code"`
	Expires time.Time `json:"expires"`
}

func (cmd *seatPairCmd) Run(c *Call, seat *seats.Seat) error {
	pairing, err := c.Session.Phone().Pair(c.Ctx, seat)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.JSON(pairingJSON{pairing.Code, pairing.Expires.UTC()})
	}
	c.note(c.Tr.T("Enter this code in the ChatGPT app before %s.", c.reader().Time(pairing.Expires)))
	return c.println(room.OneLine(pairing.Code))
}
