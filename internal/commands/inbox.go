package commands

import (
	"fmt"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/room"
)

type inboxCmd struct {
	List    inboxListCmd    `cmd:"" default:"withargs" help:"List all that waits for a person, in every topic, oldest first."`
	Dismiss inboxDismissCmd `cmd:"" help:"Close a question with no answer, or take a finished or failed turn off the list."`
}

type inboxListCmd struct{ jsonArrayFlag }

func (cmd *inboxListCmd) Run(c *Call) error {
	items, err := c.Session.Inbox().List()
	if err != nil {
		return err
	}
	if cmd.JSON {
		list := []inbox.ItemJSON{}
		for _, i := range items {
			list = append(list, i.JSON())
		}
		return c.JSON(list)
	}
	titles := c.topicTitles()
	for _, item := range items {
		lines := []string{room.OneLine(fmt.Sprintf("%s %s %s (%s)", item.ID, item.Kind, item.Name, titles[item.Topic]))}
		lines = append(lines, strings.Split(room.Plain(item.Text.In(c.reader())), "\n")...)
		for _, option := range item.Options {
			lines = append(lines, "- "+option)
		}
		if err := c.println(strings.Join(lines, "\n  ")); err != nil {
			return err
		}
	}
	return nil
}

type inboxDismissCmd struct {
	ID string `arg:"" name:"id" help:"The item, as inbox lists it."`
}

func (cmd *inboxDismissCmd) Run(c *Call) error { return c.Session.Inbox().Dismiss(cmd.ID) }

type questionCmd struct {
	topicFlag
	Option   []string `sep:"none" placeholder:"TEXT" help:"An answer that one key gives. May be repeated, up to 9 times."`
	Withdraw string   `placeholder:"ID" help:"Close a question of your own instead."`
	Text     []string `arg:"" optional:"" help:"The question, or - to read it from standard input."`
}

func (cmd *questionCmd) Run(c *Call) error {
	if (cmd.Withdraw == "") == (len(cmd.Text) == 0) {
		return exitError{i18n.Errorf("give either a question or --withdraw"), ExitUsage}
	}
	topic, err := c.ensureTopic(cmd.Topic)
	if err != nil {
		return err
	}
	if cmd.Withdraw != "" {
		return c.Session.Inbox().Withdraw(topic, cmd.Withdraw)
	}
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	id, err := c.Session.Inbox().Ask(topic, text, cmd.Option)
	if err == nil {
		err = c.println(id)
	}
	return err
}

type answerCmd struct {
	ID   string   `arg:"" name:"id" help:"The question, as inbox lists it."`
	Text []string `arg:"" help:"The answer, or - to read it from standard input."`
}

func (cmd *answerCmd) Run(c *Call) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	post, err := c.Session.Inbox().Answer(cmd.ID, text)
	if err == nil {
		err = c.println(post.ID)
	}
	return err
}
