package commands

import (
	"errors"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/room"
)

type seatLandCmd struct {
	seatArg
	Squash  bool          `help:"Land the commits as one."`
	NoCheck bool          `help:"Run neither the project's setup nor its check."`
	Timeout time.Duration `placeholder:"TIME" help:"Stop a check that takes longer than this. Default: 30m."`
	Cancel  bool          `help:"Cancel the seat's landing, whether it waits or runs."`
	JSON    bool          `help:"Print a JSON object."`
}

// outcomeJSON gives scripts the reason as one text.
type outcomeJSON struct {
	landing.Outcome
	Why string `json:"why,omitempty"`
}

func (cmd *seatLandCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.Land); err != nil {
		return err
	}
	if cmd.Timeout < 0 {
		return exitError{i18n.Errorf("--timeout takes a length of time, such as 45m"), ExitUsage}
	}
	topic, account, err := cmd.find(c)
	if err != nil {
		return err
	}
	if cmd.Cancel {
		return c.Session.CancelLanding(topic, account)
	}
	queued, err := c.Session.Land(c.Ctx, landing.Request{Topic: topic, Account: account.ID, Squash: cmd.Squash, NoCheck: cmd.NoCheck, Timeout: cmd.Timeout})
	if err != nil {
		return err
	}
	if status, ok := c.Session.LandingOf(topic.ID(), account.ID); ok && status.Ahead > 0 && !cmd.JSON {
		c.note(account.Name + ": " + status.Describe(c.Tr))
	}
	c.waiting(c.Tr.T("waiting for the landing; `pullcept pane list` shows the pane of its check"))
	outcome, err := queued.Wait(c.Ctx)
	if err != nil {
		return err
	}
	card := outcome.Card(c.reader())
	text := room.Plain(card.Title + when(card.Body != "", "\n"+card.Body))
	switch {
	case cmd.JSON:
		err, text = c.JSON(outcomeJSON{outcome, outcome.Why.In(c.reader())}), card.Title
	case outcome.Result.OK():
		err = c.println(text)
	}
	if err == nil && !outcome.Result.OK() {
		return errors.New(text)
	}
	return err
}

// find also serves an account whose seat is gone, and whose worktree was kept.
func (cmd *seatLandCmd) find(c *Call) (*room.Topic, config.Account, error) {
	if seat, err := c.findSeat(cmd.Name, cmd.Topic); err == nil {
		return seat.Topic(), seat.Account(), nil
	}
	topic, err := c.existingTopic(cmd.Topic)
	if err != nil {
		return nil, config.Account{}, err
	}
	account, err := c.Session.FindAccount(cmd.Name, topic)
	return topic, account, err
}
