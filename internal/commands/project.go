package commands

import (
	"cmp"
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
)

type trustCmd struct {
	Dir    string `arg:"" optional:"" help:"The project's folder. Default: that of the project that you are in, else your current topic's."`
	DryRun bool   `xor:"mode" help:"Print what the file would run, and agree to nothing."`
	Revoke bool   `xor:"mode" help:"Withdraw the agreement."`
}

func (cmd *trustCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.ManageAccounts); err != nil {
		return err
	}
	projects := c.Session.Projects()
	dir := cmp.Or(c.Path(cmd.Dir), projects.Here())
	if topic := c.Session.DefaultTopic(); dir == "" && topic != nil {
		dir = topic.Info().Dir
	}
	dir = cmp.Or(strings.TrimSuffix(dir, project.FileName), c.Dir)
	if cmd.Revoke {
		return projects.Distrust(dir)
	}
	f, err := projects.Read(dir)
	if err != nil {
		return err
	}
	if !f.Exists {
		return i18n.Errorf("there is no %s, so there is nothing to trust", f.Path())
	}
	if err := c.describe(f); err != nil || cmd.DryRun {
		return err
	}
	if !f.Trusted && !c.confirm(c.Tr.T("Let all this run as you?")) {
		return i18n.Errorf("nothing was trusted")
	}
	if err := projects.Trust(f); err != nil {
		return err
	}
	c.note(c.Tr.T("trusted until the file changes"))
	return nil
}

// describe prints all that a project's file runs.
func (c *Call) describe(f project.File) error {
	lines := []string{room.OneLine(f.Path())}
	for _, section := range f.Describe(c.Tr) {
		lines = append(lines, section.Heading)
		for _, line := range section.Lines {
			lines = append(lines, "    "+line)
		}
	}
	return c.println(strings.Join(lines, "\n"))
}

type initCmd struct{ topicFlag }

func (cmd *initCmd) Run(c *Call) error {
	topic, in, err := c.topicAndProject(cmd.Topic)
	if err != nil {
		return err
	}
	f, err := c.Session.Projects().Init(topic, in)
	if err != nil {
		return err
	}
	return c.describe(f)
}

// topicAndProject returns a topic, which is nil while there is none, and its project
// or else the caller's.
func (c *Call) topicAndProject(ref string) (*room.Topic, project.Project, error) {
	topic, err := c.findTopic(ref)
	if err != nil {
		return nil, project.Project{}, err
	}
	in, err := c.Session.Projects().OfTopic(topic)
	return topic, in, err
}

type teamCmd struct {
	Start teamStartCmd `cmd:"" help:"Seat the team of the topic's project. Seats that run already are left alone."`
}

type teamStartCmd struct {
	topicFlag
	Pair bool `help:"With no .pullcept.toml, seat two installed CLIs on worktrees: one to implement and one to review."`
}

func (cmd *teamStartCmd) Run(c *Call) error {
	topic, in, err := c.topicAndProject(cmd.Topic)
	if err != nil {
		return err
	}
	projects := c.Session.Projects()
	accounts := projects.Team
	if cmd.Pair {
		accounts = projects.Pair
	}
	team, err := accounts(in)
	if err == nil && topic == nil {
		topic, err = c.Session.EnsureTopic()
	}
	if err != nil {
		return err
	}
	return projects.StartTeam(topic, in, team, seats.StartOptions{})
}
