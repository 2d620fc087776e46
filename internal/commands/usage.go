package commands

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/bill"
	"pullcept/room"
	"pullcept/seats"
)

type usageCmd struct {
	topicFlag
	All  bool `help:"List the seats of every topic."`
	JSON bool `help:"Print a JSON array, with an object per seat."`
}

type usageJSON struct {
	bill.Line
	Topic string `json:"topic"`
}

func (cmd *usageCmd) Run(c *Call) error {
	topics, err := cmd.topics(c)
	if err != nil {
		return err
	}
	list, rows, titles := []usageJSON{}, [][]string{c.headings("SEAT", "TURNS", "INPUT", "OUTPUT", "COST", "TOPIC")}, c.topicTitles()
	var last bill.Bill
	for _, topic := range topics {
		last, err = c.Session.Bill(topic)
		if err != nil {
			return err
		}
		for _, line := range last.Lines {
			if line.Cost != nil {
				line.Cost = new(math.Round(*line.Cost*1e8) / 1e8) // a sum's last digits are noise
			}
			list, rows = append(list, usageJSON{line, topic.ID()}), append(rows, usageRow(line.Name, line.Spending, titles[topic.ID()]))
		}
		if len(last.Lines) > 0 {
			rows = append(rows, usageRow(c.Tr.T("(total)"), last.Total(), titles[topic.ID()]))
		}
	}
	if cmd.JSON {
		return c.JSON(list)
	}
	if err := c.table(rows); err != nil || cmd.All || last.Budget == (bill.Budget{}) {
		return err
	}
	return c.printBudget(last)
}

func (cmd *usageCmd) topics(c *Call) (topics []*room.Topic, _ error) {
	if err := c.Session.Need(actions.WatchPanes); err != nil {
		return nil, err
	}
	if !cmd.All {
		topic, err := c.findTopic(cmd.Topic)
		if topic == nil {
			return nil, err
		}
		return []*room.Topic{topic}, nil
	}
	for _, info := range c.Session.Topics() {
		topic, err := c.Session.Topic(info.ID)
		if err != nil {
			return nil, err
		}
		topics = append(topics, topic)
	}
	return topics, nil
}

func usageRow(name string, s seats.Spending, topic string) []string {
	return []string{name, strconv.Itoa(s.Turns), figure("%d", s.Input), figure("%d", s.Output), figure("$%.2f", s.Cost), topic}
}

func figure[N int64 | float64](format string, n *N) string {
	if n == nil {
		return "-"
	}
	return fmt.Sprintf(format, *n)
}

func (c *Call) printBudget(b bill.Bill) error {
	if names := b.Uncounted(); len(names) > 0 {
		c.note(c.Tr.T("Not counted, for lack of such figures: %s", strings.Join(names, ", ")))
	}
	text := c.Tr.T("Budget: %s, %d%% used", b.Budget, b.Percent())
	if b.Budget == (bill.Budget{}) {
		text = c.Tr.T("No budget")
	}
	return c.println(text)
}

type budgetCmd struct {
	topicFlag
	JSON   bool     `help:"Print a JSON object."`
	Limits []string `arg:"" optional:"" help:"The new budget, such as 5 usd, 2M tokens or 40 turns, or several of these; off removes it."`
}

func (cmd *budgetCmd) Run(c *Call, topic *room.Topic) error {
	if len(cmd.Limits) > 0 {
		budget, err := bill.ParseBudget(strings.Join(cmd.Limits, " "))
		if err != nil {
			return exitError{err, ExitUsage}
		}
		if err := c.Session.SetBudget(topic, budget); err != nil {
			return err
		}
	}
	b, err := c.Session.Bill(topic)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.JSON(struct {
			bill.Budget
			Percent int `json:"used_percent"`
		}{b.Budget, b.Percent()})
	}
	return c.printBudget(b)
}
