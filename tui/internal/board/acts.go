package board

import (
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/tasks"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/land"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
)

// run does an act, and shows its error or its advice.
func run(env *ui.Env, do func() (tasks.Result, error)) tea.Cmd {
	return func() tea.Msg {
		r, err := do()
		return ui.Then(func() tea.Cmd { return tell(env, r, err) })
	}
}

func tell(env *ui.Env, r tasks.Result, err error) tea.Cmd {
	if advice := r.Advice.In(env.Look.Reader()); advice != "" {
		return env.Say(advice)
	}
	return env.Fail(err)
}

// applies reports whether an action is worth offering for a row.
func applies(r row, action keys.Action) bool {
	t := r.task
	if r.pin.ID != "" || t.State.Ended() {
		return r.pin.ID != "" && action == keys.TaskUnpin
	}
	switch action {
	case keys.TaskClaim:
		return t.State == tasks.Open
	case keys.TaskDone:
		return t.State != tasks.Blocked
	case keys.TaskLand:
		return t.State == tasks.Review
	case keys.TaskRelease, keys.TaskHandOver:
		return t.Owner.ID != ""
	default:
		return action == keys.TaskAssign || action == keys.TaskEdit || action == keys.TaskDrop
	}
}

func menu(env *ui.Env, r row) tea.Cmd {
	l := env.Look
	var items []dialog.Item
	for _, b := range l.Keys.Bindings(keys.Board) {
		if !applies(r, b.Action) {
			continue
		}
		item := dialog.Item{Label: l.Tr.T(b.Help), Run: func() tea.Cmd { return act(env, r, b.Action) }}
		if len(b.Keys) > 0 {
			item.Key = b.Keys[0]
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		return nil
	}
	if r.pin.ID != "" {
		return env.Show(dialog.Menu(l, r.pin.Speaker, r.pin.Excerpt, items...))
	}
	return env.Show(dialog.Menu(l, l.Tr.T("Task %d", r.task.Number), r.task.Title, items...))
}

// act runs a key of the board on a row. The rules refuse what does not apply, and say why.
func act(env *ui.Env, r row, action keys.Action) tea.Cmd {
	t, tr, ctx := r.task, env.Look.Tr, context.Background()
	isForRow := (action == keys.TaskUnpin) == (r.pin.ID != "")
	if keys.ListStep(action, 1) != 0 || !isForRow || !env.Allowed(actions.Post) {
		return nil
	}
	all := env.Session.Tasks(env.Topic)
	switch action {
	case keys.TaskUnpin:
		return env.Attempt(func() error { return all.Pin(r.pin.ID, false) })
	case keys.TaskEdit:
		return edit(env, t)
	case keys.TaskClaim:
		return run(env, func() (tasks.Result, error) { return all.Claim(ctx, t.Number) })
	case keys.TaskRelease:
		return run(env, func() (tasks.Result, error) { return all.Release(t.Number) })
	case keys.TaskAssign:
		return pickOwner(env, false, func(to config.Account) tea.Cmd {
			return run(env, func() (tasks.Result, error) { return all.Assign(ctx, t.Number, to.ID) })
		})
	case keys.TaskDone:
		title := tr.T("Finish task %d, with a note if you like", t.Number)
		if t.State == tasks.Review {
			title = tr.T("Finish task %d without landing it", t.Number)
		}
		return env.Show(dialog.Prompt(env.Look, title, "", func(note string) tea.Cmd {
			return run(env, func() (tasks.Result, error) { return all.Finish(ctx, t.Number, note) })
		}))
	case keys.TaskDrop:
		return env.Show(dialog.Confirm(env.Look, tr.T("Drop task %d", t.Number), t.Title, tr.T("drop"), func() tea.Cmd {
			return run(env, func() (tasks.Result, error) { return all.Drop(t.Number) })
		}))
	case keys.TaskLand, keys.TaskHandOver:
		if t.Owner.ID == "" {
			return env.Fail(i18n.Errorf("task %d has no owner", t.Number))
		}
		if action == keys.TaskLand {
			return land.Ask(env, t.Owner.ID)
		}
		return HandOver(env, t.Owner.ID)
	default:
		return nil
	}
}

// TogglePin pins a post of the open topic, or unpins it.
func TogglePin(env *ui.Env, p room.Post) tea.Cmd {
	all, pin := env.Session.Tasks(env.Topic), !shown(env).IsPinned(p.ID)
	return env.Attempt(func() error { return all.Pin(p.ID, pin) })
}

// candidates returns the accounts that can own a task here: seats that can work, the
// other accounts of agents, and then people.
func candidates(env *ui.Env) []config.Account {
	rank := func(a config.Account) int {
		seat, seated := env.Seat(a.ID)
		switch {
		case !a.IsSeat():
			return 3
		case seated && seat.State == seats.Idle && len(shown(env).Of(a.ID)) == 0:
			return 0
		case seated && seat.State != seats.Exited && seat.State != seats.Limited:
			return 1
		}
		return 2
	}
	accounts := slices.DeleteFunc(env.Session.Config().Accounts(), func(a config.Account) bool {
		_, seated := env.Seat(a.ID)
		return a.Kind == config.KindMCP || !seated && !env.CanSit(a)
	})
	slices.SortStableFunc(accounts, func(a, b config.Account) int { return rank(a) - rank(b) })
	return accounts
}

// describe says what kind an account is, and what its seat is doing.
func describe(env *ui.Env, a config.Account) string {
	if seat, seated := env.Seat(a.ID); seated {
		_, words := env.Look.State(seat.Status)
		return a.Kind + ", " + words.Text
	}
	return env.Look.Kind(a)
}

// pickOwner asks for an account. With orNobody, chosen may get the zero one.
func pickOwner(env *ui.Env, orNobody bool, chosen func(config.Account) tea.Cmd) tea.Cmd {
	l := env.Look
	var items []picker.Item
	for _, a := range candidates(env) {
		items = append(items, picker.Item{Label: a.Name, Detail: describe(env, a), Icon: l.Badge(a.Name, a.Avatar, a.Hue), Value: a.ID})
	}
	if orNobody {
		items = append(items, picker.Item{Label: l.Tr.T("nobody"), Dim: true})
	}
	return env.Show(dialog.Pick(l, l.Tr.T("Who does it?"), items, func(id string) tea.Cmd {
		account, _ := env.Session.Config().Account(id)
		return chosen(account)
	}))
}

// digit is the key of a menu's item, for the first nine.
func digit(i int) string {
	if i >= 9 {
		return ""
	}
	return strconv.Itoa(i + 1)
}

// chooseStalled hands over for the owner that cannot go on. If all can, any owner will do.
func chooseStalled(env *ui.Env) tea.Cmd {
	owners := func(match func(tasks.Task) bool) (found []tasks.Party) {
		for _, t := range shown(env).Tasks {
			if t.Owner.ID != "" && !t.State.Ended() && match(t) && !slices.Contains(found, t.Owner) {
				found = append(found, t.Owner)
			}
		}
		return found
	}
	found := owners(func(t tasks.Task) bool { return t.Stalled != "" })
	if len(found) == 0 {
		found = owners(func(tasks.Task) bool { return true })
	}
	switch len(found) {
	case 0:
		return env.Fail(i18n.Errorf("nobody here has a task to hand over"))
	case 1:
		return HandOver(env, found[0].ID)
	}
	var items []dialog.Item
	for i, owner := range found {
		items = append(items, dialog.Item{Key: digit(i), Label: owner.Name, Run: func() tea.Cmd { return HandOver(env, owner.ID) }})
	}
	return env.Show(dialog.Menu(env.Look, env.Look.Tr.T("Which seat?"), "", items...))
}

// HandOver asks which seat is to take an account's tasks and its branch, in the open topic.
func HandOver(env *ui.Env, accountID string) tea.Cmd {
	if !env.Allowed(actions.Post) {
		return nil
	}
	all, tr := env.Session.Tasks(env.Topic), env.Look.Tr
	from, _ := env.Session.Config().Account(accountID)
	var items []dialog.Item
	for _, to := range candidates(env) {
		if to.ID == accountID || !to.IsSeat() {
			continue
		}
		items = append(items, dialog.Item{Key: digit(len(items)), Label: to.Name + " (" + describe(env, to) + ")", Run: func() tea.Cmd {
			return env.Attempt(func() error {
				_, err := all.HandOver(context.Background(), accountID, to.ID)
				return err
			})
		}})
	}
	if len(items) == 0 {
		return env.Fail(i18n.Errorf("there is no other agent to take over; %s adds one", env.Look.Keys.Label(keys.NewAccount)))
	}
	text := tr.T("Who takes the tasks and the branch of %s? Its uncommitted changes are committed first.", from.Name)
	return env.Show(dialog.Menu(env.Look, tr.T("Hand over"), text, items...))
}
