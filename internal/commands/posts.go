package commands

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
)

type sayCmd struct {
	topicFlag
	To       []string `sep:"none" placeholder:"NAME" help:"Who should answer. Everyone is still told. May be repeated."`
	Attach   []string `sep:"none" placeholder:"FILE" help:"A file to copy under the topic. May be repeated."`
	Now      bool     `help:"Interrupt the seats that it names, or all if it names nobody, so that they read it next."`
	LastSeen string   `placeholder:"ID" help:"The newest post that you have read. If others have posted since, print their posts and exit with 3 instead of posting."`
	ID       string   `placeholder:"ID" help:"The post's id. The same post with the same id is posted once, however often it is sent."`
	Text     []string `arg:"" help:"The text, or - to read it from standard input. A - after other words puts the input below them."`
}

func (cmd *sayCmd) Run(c *Call) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" && len(cmd.Attach) == 0 {
		return room.ErrEmpty // before a topic is made for it
	}
	topic, err := c.ensureTopic(cmd.Topic)
	if err != nil {
		return err
	}
	draft := room.Draft{ID: cmp.Or(cmd.ID, c.MessageID), Content: text, To: cmd.To, Floor: room.SeenID(cmd.LastSeen)}
	for _, path := range cmd.Attach {
		if !c.Session.IsFar() {
			path = c.Path(path)
		}
		draft.Attachments = append(draft.Attachments, path)
	}
	var result room.Result
	if cmd.Now {
		result, err = c.Session.PostNow(c.Ctx, topic, draft)
	} else {
		result, err = c.Session.Post(topic, draft)
	}
	if err != nil {
		return err
	}
	if result.Refused() {
		_ = c.printPosts(c.Err, topic.ID(), false)(result.Missed)
		return exitError{i18n.Errorf("not posted: you missed %d of the posts, of which the newest are above; to post all the same, use --last-seen %s",
			result.MissedCount, result.Missed[len(result.Missed)-1].ID), ExitRefused}
	}
	for _, warning := range result.Warnings {
		c.note(c.Tr.T("warning: %s", room.OneLine(c.Tr.Error(warning))))
	}
	return c.println(result.Post.ID)
}

type askCmd struct {
	topicFlag
	Timeout time.Duration `default:"10m" placeholder:"TIME" help:"Exit with 4 after this long; 0 waits for good. Default: ${default}."`
	JSON    bool          `help:"Print the answer as a JSON object."`
	Name    string        `arg:"" help:"Whom to ask."`
	Text    []string      `arg:"" help:"The text, or - to read it from standard input. A - after other words puts the input below them."`
}

func (cmd *askCmd) Run(c *Call) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	topic, err := c.namedTopic(cmd.Topic)
	if err != nil {
		return err
	}
	ctx, cancel := c.within(cmd.Timeout, i18n.Errorf("%s did not answer within %s; the question stands, and `pullcept status` says whether it waits", cmd.Name, cmd.Timeout))
	defer cancel()
	c.waiting(c.Tr.T("waiting for %s to answer; Ctrl+C ends the wait, and the post stays", cmd.Name))
	answer, err := c.Session.Ask(ctx, topic, cmd.Name, room.Draft{ID: c.MessageID, Content: text}, c.Warn)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.JSON(newPostJSON(answer.Topic.ID, answer.Post))
	}
	return c.println(room.Plain(answer.Post.Content))
}

type logCmd struct {
	topicFlag
	JSON   bool   `help:"Print a JSON object per line."`
	Tail   *uint  `short:"n" xor:"start" placeholder:"N" help:"Print only the last N posts."`
	After  string `xor:"start" placeholder:"ID" help:"Print only the posts after this one."`
	Follow bool   `short:"f" help:"Go on printing posts as they come."`
}

func (cmd *logCmd) Run(c *Call) error {
	topic, err := c.findTopic(cmd.Topic)
	if topic == nil && err == nil && cmd.Follow {
		c.waiting(c.Tr.T("waiting for the first topic"))
		topic, err = c.Session.AwaitTopic(c.Ctx)
	}
	if topic == nil {
		return err
	}
	start, err := cmd.start(topic)
	if err != nil {
		return err
	}
	show := c.printPosts(c.Out, topic.ID(), cmd.JSON)
	if cmd.Follow {
		return actions.FollowPosts(c.Ctx, topic, start, show)
	}
	_, err = actions.ReadPosts(topic, start, show)
	return err
}

// start finds the position from which to print.
func (cmd *logCmd) start(topic *room.Topic) (room.Pos, error) {
	if cmd.After != "" {
		post, err := topic.Locate(cmd.After)
		return post.Pos, err
	}
	if cmd.Tail == nil {
		return 0, nil
	}
	return actions.BeforeLast(topic, *cmd.Tail)
}

type searchCmd struct {
	JSON  bool     `help:"Print a JSON object per line."`
	Limit uint32   `placeholder:"N" help:"Print only the newest N."`
	Text  []string `arg:"" help:"Words that a post must all hold, in any order, letter case and width. Put a phrase in double quotes that the shell passes on."`
}

func (cmd *searchCmd) Run(c *Call) error {
	text := strings.Join(cmd.Text, " ")
	if strings.TrimSpace(text) == "" {
		return exitError{i18n.Errorf("the text to look for is empty"), ExitUsage}
	}
	out, heading, count := bufio.NewWriter(c.Out), "", uint32(0)
	err := c.Session.Search(c.Ctx, text, func(hit room.Hit) bool {
		var unwritten error
		if cmd.JSON {
			unwritten = writeJSON(out, newPostJSON(hit.Topic.ID, hit.Post))
		} else {
			if heading != hit.Topic.ID {
				heading = hit.Topic.ID
				fmt.Fprintf(out, "# %s [%s]\n", room.OneLine(hit.Topic.Title), hit.Topic.ID)
			}
			_, unwritten = fmt.Fprintln(out, describePost(hit.Post, c.reader()))
		}
		count++
		return unwritten == nil && count != cmd.Limit
	})
	return cmp.Or(out.Flush(), err)
}

type exportCmd struct{ topicFlag }

func (cmd *exportCmd) Run(c *Call, topic *room.Topic) error {
	return topic.Export(c.Out)
}
