package commands

import (
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
)

type inviteCmd struct {
	Name string `arg:"" help:"The person's name. Their account is made if there is none."`
	Key  string `required:"" placeholder:"FILE" help:"Their public key: a .pub file, or - for standard input. It may hold several."`
	Role string `enum:"admin,member,viewer" default:"member" placeholder:"ROLE" help:"admin does everything, member posts and watches, viewer only watches. Default: ${default}."`
}

func (cmd *inviteCmd) Run(c *Call) error {
	text, err := c.readText(cmd.Key)
	if err != nil {
		return err
	}
	person, err := c.Session.Guests().Invite(cmd.Name, text, actions.Role(cmd.Role))
	if err != nil {
		return err
	}
	if addr := c.Host.Endpoints().SSHAddr; addr != "" {
		c.note(c.Tr.T("%s can now connect to port %s with ssh, as %s", person.Name, addr[strings.LastIndex(addr, ":")+1:], cmd.Role))
	} else {
		c.note(c.Tr.T("%s is invited as %s, and can connect once you set ssh = \":2222\" in config.toml or run `pullcept serve --ssh :2222`", person.Name, cmd.Role))
	}
	return nil
}

type revokeCmd struct {
	Name string `arg:"" help:"The person, or a token's name. An account and its posts stay."`
}

func (cmd *revokeCmd) Run(c *Call) error { return c.Session.Guests().Revoke(cmd.Name) }

type tokenCmd struct {
	Name   string `arg:"" help:"Whom it speaks as: an account, or any other name."`
	Topic  string `short:"t" xor:"use" placeholder:"TOPIC" help:"Confine it to one topic. Default: it reads and posts in all."`
	Revoke bool   `xor:"use" help:"Withdraw all of the name's tokens instead, and end their connections."`
}

func (cmd *tokenCmd) Run(c *Call) error {
	if cmd.Revoke {
		return c.Session.Guests().RevokeTokens(cmd.Name)
	}
	var topicID string
	if cmd.Topic != "" {
		topic, err := c.Session.FindTopic(cmd.Topic)
		if err != nil {
			return err
		}
		topicID = topic.ID()
	}
	token, err := c.Session.Guests().IssueToken(cmd.Name, topicID)
	if err != nil {
		return err
	}
	return c.println(token)
}

type guestsCmd struct{ jsonArrayFlag }

func (cmd *guestsCmd) Run(c *Call) error {
	guests, err := c.Session.Guests().List()
	if err != nil {
		return err
	}
	rows := [][]string{c.headings("NAME", "ROLE", "KEY", "TOPIC")}
	for _, guest := range guests {
		rows = append(rows, []string{guest.Name, string(guest.Role), guest.Fingerprint, guest.Topic})
	}
	return c.list(cmd.JSON, guests, rows)
}

type mcpCmd struct {
	topicFlag
	Name string `required:"" placeholder:"NAME" help:"Whom the agent speaks as."`
}

func (cmd *mcpCmd) Run(c *Call) error {
	agent, err := c.Session.Visit(cmd.Name)
	if err != nil {
		return err
	}
	// It is only a warning, since set-ups have the name already. The role tells its posts from notices.
	if room.SameName(cmd.Name, room.App().Name) {
		c.Warn(i18n.Errorf("%s would be taken for someone else; choose another name", cmd.Name))
	}
	topic, err := c.ensureTopic(cmd.Topic)
	if err != nil {
		return err
	}
	return c.Host.Tools(agent, topic)
}
