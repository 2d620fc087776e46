package commands

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
)

type topicCmd struct {
	New       topicNewCmd       `cmd:"" help:"Create a topic, make it your current one, and print its id."`
	List      topicListCmd      `cmd:"" help:"List topics, newest first."`
	Use       topicUseCmd       `cmd:"" help:"Make a topic your current one."`
	Edit      topicEditCmd      `cmd:"" help:"Change a topic's folder or base branch."`
	Rename    topicRenameCmd    `cmd:"" help:"Give a topic a title."`
	Pin       topicPinCmd       `cmd:"" help:"Pin a topic, so that it is never archived by itself."`
	Unpin     topicUnpinCmd     `cmd:"" help:"Unpin a topic."`
	Archive   topicArchiveCmd   `cmd:"" help:"Put a topic in the archive."`
	Unarchive topicUnarchiveCmd `cmd:"" help:"Take a topic out of the archive."`
	Rm        topicRmCmd        `cmd:"" help:"Delete a topic: end its seats and remove its files."`
}

// projectFlags name a topic's project.
type projectFlags struct {
	Dir  string `placeholder:"DIR" help:"The project's folder, where the topic's seats work."`
	Base string `placeholder:"BRANCH" help:"The branch that work starts from and lands on. Default: the one checked out."`
}

type topicNewCmd struct {
	projectFlags
	Team  bool     `help:"Seat the team of the project's .pullcept.toml. With no --dir, the project is the one that you are in."`
	Title []string `arg:"" optional:"" help:"Its title. Default: the start of its first post."`
}

func (cmd *topicNewCmd) Run(c *Call) (err error) {
	projects := c.Session.Projects()
	var in project.Project
	var team []config.Account
	if cmd.Dir != "" || cmd.Base != "" || cmd.Team {
		in, err = projects.Choose(c.Path(cmd.Dir), cmd.Base)
	}
	if err == nil && cmd.Team {
		team, err = projects.Team(in)
	}
	if err != nil {
		return err
	}
	topic, err := projects.NewTopic(strings.Join(cmd.Title, " "), in)
	if err != nil {
		return err
	}
	if err := c.println(topic.ID()); err != nil || !cmd.Team {
		return err
	}
	return projects.StartTeam(topic, in, team, seats.StartOptions{})
}

type topicEditCmd struct {
	topicArg
	projectFlags
	NoProject bool `help:"Take the folder and the base branch away."`
}

func (cmd *topicEditCmd) Run(c *Call) error {
	if changes := cmd.Dir != "" || cmd.Base != ""; changes == cmd.NoProject {
		return exitError{i18n.Errorf("give --dir, --base or --no-project"), ExitUsage}
	}
	topic, err := cmd.ProvideTopic(c)
	if err != nil {
		return err
	}
	projects := c.Session.Projects()
	if cmd.NoProject {
		return projects.Set(topic.ID(), project.Project{})
	}
	to, err := projects.Choose(cmp.Or(c.Path(cmd.Dir), topic.Info().Dir), cmd.Base)
	if err != nil {
		return err
	}
	return projects.Set(topic.ID(), to)
}

type topicListCmd struct {
	jsonArrayFlag
	All bool `short:"a" help:"List archived topics too."`
}

type topicJSON struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Posts    int       `json:"posts"`
	Pinned   bool      `json:"pinned"`
	Archived bool      `json:"archived"`
	Current  bool      `json:"current"`
	Created  time.Time `json:"created_at"`
	Dir      string    `json:"dir"`
	Base     string    `json:"base"`
}

func (cmd *topicListCmd) Run(c *Call) error {
	current := c.Session.DefaultTopic()
	topics := []topicJSON{}
	for _, info := range c.Session.Topics() {
		if cmd.All || !info.Archived {
			topics = append(topics, topicJSON{
				ID: info.ID, Title: info.Title, Posts: info.Posts, Pinned: info.Pinned, Archived: info.Archived,
				Current: current != nil && current.ID() == info.ID, Created: info.Created, Dir: info.Dir, Base: info.Base,
			})
		}
	}
	rows := [][]string{c.headings("ID", "POSTS", "TITLE", "", "")}
	for _, t := range topics {
		marks := when(t.Current, c.Tr.T("current")+" ") + when(t.Pinned, c.Tr.T("pinned")+" ") + when(t.Archived, c.Tr.T("archived"))
		rows = append(rows, []string{t.ID, strconv.Itoa(t.Posts), t.Title, marks, t.Dir})
	}
	return c.list(cmd.JSON, topics, rows)
}

// topicArg names a topic in either of the ways that people try.
type topicArg struct {
	topicFlag
	Ref string `arg:"" optional:"" name:"topic" help:"The same as --topic."`
}

// ProvideTopic takes the place of topicFlag's.
func (arg *topicArg) ProvideTopic(c *Call) (*room.Topic, error) {
	if arg.Ref != "" && arg.Topic != "" {
		return nil, exitError{i18n.Errorf("name the topic once, with --topic or without"), ExitUsage}
	}
	return c.existingTopic(cmp.Or(arg.Ref, arg.Topic))
}

type (
	topicUseCmd       struct{ topicArg }
	topicPinCmd       struct{ topicArg }
	topicUnpinCmd     struct{ topicArg }
	topicArchiveCmd   struct{ topicArg }
	topicUnarchiveCmd struct{ topicArg }
)

func (*topicUseCmd) Run(c *Call, t *room.Topic) error { return c.Session.UseTopic(t.ID()) }

func (*topicPinCmd) Run(c *Call, t *room.Topic) error { return c.Session.PinTopic(t.ID(), true) }

func (*topicUnpinCmd) Run(c *Call, t *room.Topic) error { return c.Session.PinTopic(t.ID(), false) }

func (*topicArchiveCmd) Run(c *Call, t *room.Topic) error {
	return c.Session.ArchiveTopic(t.ID(), true)
}

func (*topicUnarchiveCmd) Run(c *Call, t *room.Topic) error {
	return c.Session.ArchiveTopic(t.ID(), false)
}

type topicRenameCmd struct {
	topicFlag
	First  string  `arg:"" name:"topic" help:"The topic. With no title after it, this is the title, for the topic of --topic."`
	Second *string `arg:"" optional:"" name:"title" help:"The new title."`
}

func (cmd *topicRenameCmd) Run(c *Call) error {
	arg, title := topicArg{topicFlag: cmd.topicFlag}, cmd.First
	if cmd.Second != nil {
		arg.Ref, title = cmd.First, *cmd.Second
	}
	topic, err := arg.ProvideTopic(c)
	if err != nil {
		return err
	}
	return c.Session.RenameTopic(topic.ID(), title)
}

type topicRmCmd struct {
	topicArg
	Yes bool `short:"y" help:"Do not ask. Without a terminal nothing is asked."`
}

func (cmd *topicRmCmd) Run(c *Call) error {
	if cmd.Ref == "" && cmd.Topic == "" {
		return exitError{i18n.Errorf("name the topic to delete; `pullcept topic list` shows them"), ExitUsage}
	}
	topic, err := cmd.ProvideTopic(c)
	if err != nil {
		return err
	}
	ask := !cmd.Yes && c.Session.Can(actions.ManageTopics)
	if ask && !c.confirm(c.Tr.T("Delete %q and its %d posts for good?", cmp.Or(topic.Info().Title, topic.ID()), topic.Info().Posts)) {
		return i18n.Errorf("nothing was deleted")
	}
	return c.Session.DeleteTopic(topic.ID())
}
