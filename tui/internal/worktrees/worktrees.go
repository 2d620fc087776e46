// Package worktrees lists the seats' worktrees, to open, to seat someone in or to discard.
package worktrees

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
)

type view struct{ *ui.Env }

// New returns the command that shows the list.
func New(env *ui.Env) ui.Commands {
	return ui.Commands{keys.ShowWorktrees: view{env}.load}
}

func (v view) load() tea.Cmd {
	return func() tea.Msg {
		trees, err := v.Session.Worktrees().List(context.Background())
		return ui.Then(func() tea.Cmd {
			if err != nil {
				return v.Fail(err)
			}
			return v.list(trees)
		})
	}
}

// offer opens a dialog that had to wait for git, unless the person has opened another meanwhile.
func (v view) offer(d dialog.Dialog) tea.Cmd {
	if v.Dialog != nil {
		return nil
	}
	return v.Show(d)
}

func (v view) list(trees []actions.Worktree) tea.Cmd {
	tr := v.Look.Tr
	if len(trees) == 0 {
		return v.Say(tr.T("No seat has a worktree"))
	}
	var items []picker.Item
	for _, w := range trees {
		users := strings.Join(w.Seats, ", ")
		if w.Kept {
			users = tr.T("kept")
		}
		detail := strings.Trim(w.Summary(tr)+" · "+users, " ·")
		items = append(items, picker.Item{Label: room.OneLine(w.Branch), Also: w.Name + " " + w.Repo, Detail: detail, Value: w.ID})
	}
	return v.offer(dialog.Pick(v.Look, tr.T("Worktrees"), items, func(id string) tea.Cmd {
		return v.menu(trees[slices.IndexFunc(trees, func(w actions.Worktree) bool { return w.ID == id })])
	}))
}

func (v view) menu(w actions.Worktree) tea.Cmd {
	tr := v.Look.Tr
	var items []dialog.Item
	if !w.Missing {
		items = append(items,
			dialog.Item{Key: "o", Label: tr.T("open a shell there"), Run: func() tea.Cmd { return v.OpenShell(w.Dir) }},
			dialog.Item{Key: "s", Label: tr.T("seat an account there"), Run: func() tea.Cmd { return v.chooseAccount(w) }},
			dialog.Item{Key: "y", Label: tr.T("copy its path"), Run: func() tea.Cmd { return v.Copy(w.Dir) }})
	}
	if len(w.Seats) == 0 {
		items = append(items, dialog.Item{Key: "d", Label: tr.T("discard it, after asking"), Danger: true, Run: func() tea.Cmd { return v.discard(w) }})
	}
	return v.Show(dialog.Menu(v.Look, room.OneLine(w.Branch), room.OneLine(w.Dir), items...))
}

// openTopicFor opens the worktree's own topic if none is open, or else a new one.
func (v view) openTopicFor(w actions.Worktree) (opened tea.Cmd, err error) {
	if v.Topic == nil && w.Owner.Topic != "" {
		opened = v.OpenTopic(w.Owner.Topic)
	}
	made, err := v.EnsureTopic()
	return tea.Batch(opened, made), err
}

// chooseAccount offers the accounts that could be seated in the open topic, and are not running there.
func (v view) chooseAccount(w actions.Worktree) tea.Cmd {
	opened, err := v.openTopicFor(w)
	if err != nil {
		return v.Fail(err)
	}
	topic := v.Topic
	var items []picker.Item
	for _, account := range v.Session.Config().Accounts() {
		seat, seated := v.Seat(account.ID)
		isRunning := seated && seat.State != seats.Exited
		if account.IsSeat() && v.CanSit(account) && !isRunning {
			items = append(items, picker.Item{Label: account.Name, Detail: account.Kind, Value: account.ID})
		}
	}
	if len(items) == 0 {
		return tea.Batch(opened, v.Fail(i18n.Errorf("every account is running here; stop the one that is to move")))
	}
	v.Show(dialog.Pick(v.Look, v.Look.Tr.T("Who is to work in %s?", room.OneLine(w.Branch)), items, func(id string) tea.Cmd {
		options := seats.StartOptions{In: w.ID, Dir: v.Dir, Since: new(topic.End())}
		v.Focus.TilesHidden = false
		return v.Attempt(func() error {
			account, err := v.Session.Config().Find(id)
			if err == nil {
				_, err = v.Session.StartSeat(topic, account, options)
			}
			return err
		})
	}))
	return opened
}

// discard names the work that would be lost. It only forces the removal if there was some.
func (v view) discard(w actions.Worktree) tea.Cmd {
	tr, trees := v.Look.Tr, v.Session.Worktrees()
	return func() tea.Msg {
		work := trees.CheckRemovable(context.Background(), w.ID)
		text := tr.T("Delete this worktree and the branch %s? They hold no work.", w.Branch)
		if work != nil {
			text = tr.T("Delete this worktree and the branch %s? Work will be lost: %s", w.Branch, tr.Error(work))
		}
		remove := func() tea.Msg {
			err := trees.Remove(context.Background(), w.ID, work != nil)
			return ui.Then(func() tea.Cmd {
				if err != nil {
					return v.Fail(err)
				}
				return v.Say(tr.T("Discarded %s", room.OneLine(w.Branch)))
			})
		}
		return ui.Then(func() tea.Cmd {
			return v.offer(dialog.Confirm(v.Look, tr.T("Discard the worktree"), room.OneLine(text), tr.T("discard"), func() tea.Cmd { return remove }))
		})
	}
}
