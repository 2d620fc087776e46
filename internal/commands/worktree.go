package commands

import (
	"cmp"
	"strings"

	"pullcept/room"
)

type worktreeCmd struct {
	List worktreeListCmd `cmd:"" help:"List the seats' worktrees, those that were kept too."`
	Rm   worktreeRmCmd   `cmd:"" help:"Delete a worktree and its branch, unless they hold work."`
}

type worktreeListCmd struct{ jsonArrayFlag }

// worktreeJSON is a worktree as scripts get it. Account is its owner's name.
type worktreeJSON struct {
	ID        string   `json:"id"`
	Topic     string   `json:"topic,omitempty"`
	Account   string   `json:"account,omitempty"`
	AccountID string   `json:"account_id,omitempty"`
	Dir       string   `json:"dir"`
	Repo      string   `json:"repo"`
	Base      string   `json:"base,omitempty"`
	Seats     []string `json:"seats"`
	Kept      bool     `json:"kept"`
	Missing   bool     `json:"missing,omitempty"`

	Branch           string `json:"branch"`
	Ahead            int    `json:"ahead"`
	Behind           int    `json:"behind"`
	Uncommitted      bool   `json:"uncommitted"`
	UncommittedFiles int    `json:"uncommitted_files"`
	Conflict         bool   `json:"conflict"`
}

func (cmd *worktreeListCmd) Run(c *Call) error {
	trees, err := c.Session.Worktrees().List(c.Ctx)
	if err != nil {
		return err
	}
	list, titles := []worktreeJSON{}, c.topicTitles()
	rows := [][]string{c.headings("ID", "BRANCH", "SEATS", "WORK", "TOPIC", "FOLDER")}
	for _, w := range trees {
		list = append(list, worktreeJSON{
			ID: w.ID, Topic: w.Owner.Topic, Account: w.Name, AccountID: w.Owner.Account, Dir: w.Dir, Repo: w.Repo, Base: w.Base,
			Seats: append([]string{}, w.Seats...), Kept: w.Kept, Missing: w.Missing,
			Branch: w.Branch, Ahead: w.Ahead, Behind: w.Behind, Uncommitted: w.Uncommitted > 0, UncommittedFiles: w.Uncommitted, Conflict: w.Conflict,
		})
		seats := cmp.Or(strings.Join(w.Seats, ", "), when(w.Kept, c.Tr.T("kept")), "-")
		rows = append(rows, []string{w.ID, w.Branch, seats, cmp.Or(w.Summary(c.Tr), "-"), cmp.Or(titles[w.Owner.Topic], "-"), w.Dir})
	}
	return c.list(cmd.JSON, list, rows)
}

type worktreeRmCmd struct {
	Worktree string `arg:"" help:"The worktree, by id or branch."`
	Force    bool   `help:"Delete it though it holds commits that are not merged, or files that are not committed."`
}

func (cmd *worktreeRmCmd) Run(c *Call) error {
	return c.Session.Worktrees().Remove(c.Ctx, cmd.Worktree, cmd.Force)
}

// findWorkplace turns the value of --in into that of seats.StartOptions.In.
func (c *Call) findWorkplace(ref string, topic *room.Topic) (string, error) {
	if ref == "" {
		return "", nil
	}
	account, err := c.Session.FindAccount(ref, topic)
	if err != nil {
		if id, notFound := c.Session.Worktrees().ID(ref); notFound == nil {
			return id, nil
		}
	}
	return account.ID, err
}
