package board

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"
	"golang.org/x/text/width"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/tasks"
	"pullcept/room"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/theme"
)

// form is a task that is being written. Nothing is sent until it is saved, since an
// owner would start at once.
type form struct {
	env    *ui.Env
	number int // 0 for a new task
	tasks.Draft
}

func add(env *ui.Env) tea.Cmd {
	if !env.Allowed(actions.Post) {
		return nil
	}
	f := &form{env: env, Draft: tasks.Draft{Key: uuid.NewString()}}
	return env.Show(dialog.Prompt(env.Look, env.Look.Tr.T("New task"), "", func(title string) tea.Cmd {
		if strings.TrimSpace(title) == "" {
			return nil
		}
		f.Title = title
		return f.show()
	}))
}

// FromPost offers to make a task of a post of the open topic.
func FromPost(env *ui.Env, p room.Post) tea.Cmd {
	if !env.Allowed(actions.Post) {
		return nil
	}
	f := &form{env: env, Draft: tasks.FromPost(p)}
	f.Key = uuid.NewString()
	return f.show()
}

func edit(env *ui.Env, t tasks.Task) tea.Cmd {
	return (&form{env, t.Number, tasks.Draft{Title: t.Title, Detail: t.Detail, After: t.After}}).show()
}

func (f *form) show() tea.Cmd {
	const valueWidth = 44
	l := f.env.Look
	field := func(key, label, value string, change func() tea.Cmd) dialog.Item {
		return dialog.Item{Key: key, Label: label + ": " + cmp.Or(theme.Truncate(room.OneLine(value), valueWidth), "-"), Run: change}
	}
	text := func(key, label, value string, set func(string) error) dialog.Item {
		return field(key, label, value, func() tea.Cmd {
			return f.env.Show(dialog.Prompt(l, label, room.OneLine(value), func(typed string) tea.Cmd {
				if typed != room.OneLine(value) { // which would lose a detail's line breaks
					f.env.Fail(set(typed))
				}
				return f.show()
			}))
		})
	}
	title, items := l.Tr.T("Task %d", f.number), []dialog.Item{
		{Key: "s", Label: l.Tr.T("save"), Run: f.save},
		text("t", l.Tr.T("Task title"), f.Title, func(typed string) error { f.Title = typed; return nil }),
		text("d", l.Tr.T("Detail"), f.Detail, func(typed string) error { f.Detail = typed; return nil }),
		text("a", l.Tr.T("After tasks"), tasks.Numbers(f.After), f.setAfter),
	}
	if f.number == 0 {
		title, items = l.Tr.T("New task"), append(items, field("o", l.Tr.T("Task owner"), f.Owner.Name, f.pickOwner))
	}
	return f.env.Show(dialog.Menu(l, title, "", items...))
}

func (f *form) pickOwner() tea.Cmd {
	return pickOwner(f.env, true, func(a config.Account) tea.Cmd {
		f.Owner = tasks.Party{ID: a.ID, Name: a.Name}
		return f.show()
	})
}

func (f *form) setAfter(typed string) error {
	var after []int
	for _, word := range strings.FieldsFunc(width.Fold.String(typed), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",、#", r) }) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return i18n.Errorf("%q is no task's number; write numbers such as 1, 3", word)
		}
		after = append(after, n)
	}
	f.After = after
	return nil
}

// save shows the form again if it is refused, so that nothing typed is lost.
func (f *form) save() tea.Cmd {
	env := f.env
	opened, err := env.EnsureTopic()
	if err != nil {
		f.show()
		return env.Fail(err)
	}
	topic, all := env.Topic, env.Session.Tasks(env.Topic)
	return tea.Batch(opened, func() tea.Msg {
		var r tasks.Result
		var err error
		if f.number == 0 {
			r, err = all.Add(f.Draft, f.Owner.ID)
		} else {
			r, err = all.Edit(f.number, tasks.Edit{Title: &f.Title, Detail: &f.Detail, After: &f.After})
		}
		return ui.Then(func() tea.Cmd {
			if err != nil && env.Dialog == nil && env.Topic == topic {
				f.show()
			}
			return tell(env, r, err)
		})
	})
}
