package commands

import (
	"pullcept/internal/i18n"
	"pullcept/room"
)

// topicFlag is the --topic of every command that works in one topic.
type topicFlag struct {
	Topic string `short:"t" placeholder:"TOPIC" help:"The topic, by id, start of id or title. Default: a seat's own, else the one that you last created or opened."`
}

// findTopic returns the topic that ref names or, with no ref, the default one,
// which is nil while there is none.
func (c *Call) findTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return c.Session.CurrentTopic()
	}
	return c.Session.FindTopic(ref)
}

// namedTopic returns the topic that ref names, or nil for no ref.
func (c *Call) namedTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return nil, nil //nolint:nilnil // the action then chooses
	}
	return c.Session.FindTopic(ref)
}

// ensureTopic is findTopic for a command that starts a topic where there is none.
func (c *Call) ensureTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return c.Session.EnsureTopic()
	}
	return c.Session.FindTopic(ref)
}

// existingTopic is findTopic for a command that can do nothing without one.
func (c *Call) existingTopic(ref string) (*room.Topic, error) {
	topic, err := c.findTopic(ref)
	if topic == nil && err == nil {
		err = i18n.Errorf("you have no current topic; name one of those that `pullcept topic list` shows")
	}
	return topic, err
}

func (f *topicFlag) ProvideTopic(c *Call) (*room.Topic, error) { return c.existingTopic(f.Topic) }
