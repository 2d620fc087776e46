package commands

// postArg names a post.
type postArg struct {
	topicFlag
	ID string `arg:"" name:"id" help:"The post's id, as say prints it and log shows it."`
}

func (arg *postArg) pin(c *Call, pin bool) error {
	all, err := c.tasksIn(arg.Topic)
	if err != nil {
		return err
	}
	return all.Pin(arg.ID, pin)
}

type (
	pinCmd   struct{ postArg }
	unpinCmd struct{ postArg }
)

func (cmd *pinCmd) Run(c *Call) error   { return cmd.pin(c, true) }
func (cmd *unpinCmd) Run(c *Call) error { return cmd.pin(c, false) }

type pinsCmd struct {
	topicFlag
	JSON bool `help:"Print a JSON array."`
}

func (cmd *pinsCmd) Run(c *Call) error {
	topic, err := c.existingTopic(cmd.Topic)
	if err != nil {
		return err
	}
	posts, err := c.Session.Tasks(topic).Pinned()
	if err != nil {
		return err
	}
	if !cmd.JSON {
		return c.printPosts(c.Out, topic.ID(), false)(posts)
	}
	list := []postJSON{}
	for _, p := range posts {
		list = append(list, newPostJSON(topic.ID(), p))
	}
	return c.JSON(list)
}
