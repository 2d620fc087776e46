package commands

import "pullcept/room"

// postArg names a post.
type postArg struct {
	topicFlag
	ID string `arg:"" name:"id" help:"The post's id, as say prints it and log shows it."`
}

type (
	pinCmd   struct{ postArg }
	unpinCmd struct{ postArg }
)

func (cmd *pinCmd) Run(c *Call, topic *room.Topic) error {
	return c.Session.Tasks(topic).Pin(cmd.ID, true)
}

func (cmd *unpinCmd) Run(c *Call, topic *room.Topic) error {
	return c.Session.Tasks(topic).Pin(cmd.ID, false)
}

type pinsCmd struct {
	topicFlag
	jsonArrayFlag
}

func (cmd *pinsCmd) Run(c *Call, topic *room.Topic) error {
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
