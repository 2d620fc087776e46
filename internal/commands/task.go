package commands

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/tasks"
	"pullcept/room"
)

type taskCmd struct {
	Add      taskAddCmd      `cmd:"" help:"Add a task, and print its number."`
	List     taskListCmd     `cmd:"" default:"withargs" help:"List the tasks that are not done or dropped."`
	Show     taskShowCmd     `cmd:"" help:"Print one task, with its detail."`
	Claim    taskClaimCmd    `cmd:"" help:"Take a task, and print its number. If someone else has it, say who and exit with 1."`
	Done     taskDoneCmd     `cmd:"" help:"Say that a task is finished, and print its state: done, or review while its owner's work has not landed. For a task in review, an admin's word makes it done."`
	Release  taskReleaseCmd  `cmd:"" help:"Leave a task with no owner."`
	Drop     taskDropCmd     `cmd:"" help:"End a task that is not to be done."`
	Assign   taskAssignCmd   `cmd:"" help:"Give a task to someone. If it is in review, or its owner has stopped, failed or is limited, the branch goes with it."`
	Edit     taskEditCmd     `cmd:"" help:"Change a task's title, its detail or what it comes after."`
	Handover taskHandoverCmd `cmd:"" help:"Give all of a seat's tasks, and its branch, to another seat, and start that one if need be."`
}

// advise prints what a result says to do next, and returns err.
func (c *Call) advise(r tasks.Result, err error) error {
	if advice := r.Advice.In(c.reader()); advice != "" {
		c.note(advice)
	}
	return err
}

// detail returns the text of --detail, which for "-" is the caller's input.
func (c *Call) detail(flag string) (string, error) { return c.text([]string{flag}) }

type taskAddCmd struct {
	topicFlag
	Title  []string `arg:"" optional:"" help:"What is to be done, in one line."`
	Detail string   `placeholder:"TEXT" help:"All that its owner needs to know. With -, it is read from standard input."`
	For    string   `placeholder:"NAME" help:"Its owner, who is woken when it is ready."`
	After  []int    `placeholder:"N" help:"A task that has to be done first. May be repeated."`
	Post   string   `placeholder:"ID" help:"Make the task of this post, whose first line is the title unless you give one."`
}

func (cmd *taskAddCmd) Validate() error {
	if len(cmd.Title) == 0 && cmd.Post == "" {
		return i18n.Errorf("a task needs a title")
	}
	return nil
}

func (cmd *taskAddCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.Post); err != nil {
		return err
	}
	detail, err := c.detail(cmd.Detail)
	if err != nil {
		return err
	}
	topic, err := c.ensureTopic(cmd.Topic)
	if err != nil {
		return err
	}
	var draft tasks.Draft
	if cmd.Post != "" {
		post, err := topic.Locate(cmd.Post)
		if err != nil {
			return err
		}
		draft = tasks.FromPost(post)
	}
	if len(cmd.Title) > 0 {
		draft.Title, draft.Detail = strings.Join(cmd.Title, " "), cmp.Or(draft.Detail, draft.Title)
	}
	draft.Detail, draft.After, draft.Key = cmp.Or(detail, draft.Detail), cmd.After, cmp.Or(c.MessageID, uuid.NewString())
	r, err := c.Session.Tasks(topic).Add(draft, cmd.For)
	if err == nil {
		err = c.println(r.Task.Number)
	}
	return c.advise(r, err)
}

// taskJSON is a task as scripts get it. Owner and Author are names; Owner may be empty.
type taskJSON struct {
	Number   int         `json:"number"`
	Title    string      `json:"title"`
	State    tasks.State `json:"state"`
	Owner    string      `json:"owner"`
	After    []int       `json:"after"`
	Author   string      `json:"author"`
	Detail   string      `json:"detail,omitempty"`
	Note     string      `json:"note,omitempty"`
	Post     string      `json:"post,omitempty"`
	Stalled  tasks.Stall `json:"stalled,omitempty"`
	Failures int         `json:"failures,omitempty"`
}

func newTaskJSON(t tasks.Task) taskJSON {
	return taskJSON{t.Number, t.Title, t.State, t.Owner.Name, append([]int{}, t.After...), t.Author.Name, t.Detail, t.Note, t.Post, t.Stalled, t.Failures}
}

type taskListCmd struct {
	topicFlag
	All bool `help:"List those that are done or dropped too."`
	jsonArrayFlag
}

func (cmd *taskListCmd) Run(c *Call) error {
	list := &tasks.List{}
	topic, err := c.findTopic(cmd.Topic)
	if topic != nil {
		list, err = c.Session.Tasks(topic).List()
	}
	if err != nil {
		return err
	}
	shown, rows := []taskJSON{}, [][]string{c.headings("N", "STATE", "OWNER", "AFTER", "TITLE")}
	for _, t := range list.Tasks {
		if cmd.All || !t.State.Ended() {
			shown = append(shown, newTaskJSON(t))
			rows = append(rows, []string{strconv.Itoa(t.Number), string(t.State), ownerText(t), tasks.Numbers(t.After), t.Title})
		}
	}
	return c.list(cmd.JSON, shown, rows)
}

func ownerText(t tasks.Task) string {
	return t.Owner.Name + when(t.Stalled != "", " ("+string(t.Stalled)+")")
}

// taskArg names a task.
type taskArg struct {
	topicFlag
	Number int `arg:"" name:"n" help:"The task's number."`
}

type taskShowCmd struct {
	taskArg
	JSON bool `help:"Print a JSON object."`
}

func (cmd *taskShowCmd) Run(c *Call, topic *room.Topic) error {
	all := c.Session.Tasks(topic)
	t, err := all.Get(cmd.Number)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.JSON(newTaskJSON(t))
	}
	for _, field := range [][2]string{
		{"number", strconv.Itoa(t.Number)}, {"title", t.Title}, {"state", string(t.State)}, {"owner", ownerText(t)}, {"author", t.Author.Name},
		{"after", tasks.Numbers(t.After)}, {"post", t.Post}, {"note", t.Note}, {"waits", t.Trouble(c.reader())}, {"detail", t.Detail},
	} {
		if field[1] != "" && err == nil {
			_, err = fmt.Fprintf(c.Out, "%-7s %s\n", field[0], strings.ReplaceAll(room.Plain(field[1]), "\n", "\n        "))
		}
	}
	return err
}

type taskClaimCmd struct {
	topicFlag
	Number *int `arg:"" optional:"" name:"n" help:"The task's number. Default: the oldest that is ready."`
}

func (cmd *taskClaimCmd) Run(c *Call, topic *room.Topic) error {
	all := c.Session.Tasks(topic)
	n := 0
	if cmd.Number != nil {
		n = *cmd.Number
		if _, err := all.Get(n); err != nil {
			return err
		}
	}
	r, err := all.Claim(c.Ctx, n)
	if err == nil {
		err = c.println(r.Task.Number)
	}
	return c.advise(r, err)
}

type taskDoneCmd struct {
	taskArg
	Note []string `arg:"" optional:"" help:"What its author should know."`
}

func (cmd *taskDoneCmd) Run(c *Call, topic *room.Topic) error {
	r, err := c.Session.Tasks(topic).Finish(c.Ctx, cmd.Number, strings.Join(cmd.Note, " "))
	if err == nil {
		err = c.println(r.Task.State)
	}
	return c.advise(r, err)
}

type (
	taskReleaseCmd struct{ taskArg }
	taskDropCmd    struct{ taskArg }
)

func (cmd *taskReleaseCmd) Run(c *Call, topic *room.Topic) error {
	return c.advise(c.Session.Tasks(topic).Release(cmd.Number))
}

func (cmd *taskDropCmd) Run(c *Call, topic *room.Topic) error {
	return c.advise(c.Session.Tasks(topic).Drop(cmd.Number))
}

type taskAssignCmd struct {
	taskArg
	Name string `arg:"" help:"The new owner."`
}

func (cmd *taskAssignCmd) Run(c *Call, topic *room.Topic) error {
	return c.advise(c.Session.Tasks(topic).Assign(c.Ctx, cmd.Number, cmd.Name))
}

type taskEditCmd struct {
	taskArg
	Title   *string `placeholder:"TEXT" help:"A new title."`
	Detail  *string `placeholder:"TEXT" help:"A new detail. With -, it is read from standard input."`
	After   []int   `placeholder:"N" xor:"after" help:"The tasks that have to be done first, in place of the present ones. May be repeated."`
	NoAfter bool    `xor:"after" help:"Let it wait for no other task."`
}

func (cmd *taskEditCmd) Run(c *Call, topic *room.Topic) error {
	edit := tasks.Edit{Title: cmd.Title}
	if cmd.Detail != nil {
		detail, err := c.detail(*cmd.Detail)
		if err != nil {
			return err
		}
		edit.Detail = &detail
	}
	if cmd.NoAfter || len(cmd.After) > 0 {
		edit.After = &cmd.After
	}
	if edit == (tasks.Edit{}) {
		return exitError{i18n.Errorf("give --title, --detail, --after or --no-after"), ExitUsage}
	}
	return c.advise(c.Session.Tasks(topic).Edit(cmd.Number, edit))
}

type taskHandoverCmd struct {
	topicFlag
	From string `arg:"" help:"The seat that cannot go on."`
	To   string `arg:"" help:"The account that takes over, of any kind."`
}

func (cmd *taskHandoverCmd) Run(c *Call, topic *room.Topic) error {
	all := c.Session.Tasks(topic)
	numbers, err := all.HandOver(c.Ctx, cmd.From, cmd.To)
	for _, n := range numbers {
		fmt.Fprintln(c.Out, n)
	}
	return err
}
