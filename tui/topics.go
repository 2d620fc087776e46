package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/forms"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/picker"
)

// newTopicRow is the id in the list of a topic that has not been used yet.
const newTopicRow = "/"

// topicList is the side panel of topics.
type topicList struct {
	*ui.Env
	*panel.Topics
}

func (l *topicList) commands() ui.Commands {
	return ui.Commands{
		keys.NewTopic:      l.newTopic,
		keys.FindTopic:     l.find,
		keys.NextTopic:     func() tea.Cmd { return l.step(1) },
		keys.PreviousTopic: func() tea.Cmd { return l.step(-1) },
	}
}

func (l *topicList) refresh(waiting []waiter) {
	running := map[string]int{}
	for _, seat := range l.Session.Seats() {
		if status := seat.Status(); status.State != seats.Exited {
			running[status.Topic]++
		}
	}
	var rows []panel.Topic
	if l.Topic == nil {
		rows = append(rows, panel.Topic{Info: room.Info{ID: newTopicRow, Dir: l.Here}, Open: true})
	}
	for _, info := range l.Session.Topics() {
		rows = append(rows, panel.Topic{
			Info: info, Open: info.ID == l.TopicID(), Unread: l.Session.Screen().ReadMark(info) < info.End, Seats: running[info.ID],
			Waiting: slices.ContainsFunc(waiting, func(w waiter) bool { return w.topic == info.ID }),
		})
	}
	l.Set(rows)
}

func (l *topicList) Context() keys.Context { return keys.Topics }

func (l *topicList) SetFocus(bool) { l.Select(l.TopicID()) }

func (l *topicList) Update(msg tea.Msg) tea.Cmd {
	return mouseInList(msg, l, keys.ListChoose, keys.TopicMenu)
}

func (l *topicList) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (uv.Position, bool) {
	l.Topics.Draw(scr, area, focused)
	return uv.Position{}, false
}

func (l *topicList) Do(action keys.Action) tea.Cmd {
	switch t, ok := l.Selected(); {
	case l.Move(action):
	case action == keys.TopicNew:
		return l.newTopic()
	case action == keys.TopicShowArchived:
		l.ToggleArchived()
	case ok && action == keys.ListChoose:
		return l.visit(t.ID)
	case ok && t.ID != newTopicRow && l.Allowed(actions.ManageTopics):
		return l.manage(t, action)
	}
	return nil
}

func (l *topicList) visit(id string) tea.Cmd {
	l.Focus.Reset()
	if id == newTopicRow {
		return nil
	}
	return l.OpenTopic(id)
}

func (l *topicList) newTopic() tea.Cmd {
	if !l.Allowed(actions.CreateTopics) {
		return nil
	}
	return l.visit("")
}

func (l *topicList) step(by int) tea.Cmd {
	rows := l.Rows()
	if len(rows) < 2 {
		return nil
	}
	at := slices.IndexFunc(rows, func(t panel.Topic) bool { return t.Open })
	return l.visit(rows[(at+by+len(rows))%len(rows)].ID)
}

func (l *topicList) find() tea.Cmd {
	var items []picker.Item
	for _, info := range l.Session.Topics() {
		item := picker.Item{Label: panel.Title(l.Look, info), Value: info.ID, Dim: info.Archived}
		if !info.LastPost.IsZero() {
			item.Detail = l.Look.Clock(info.LastPost)
		}
		if info.Dir != "" {
			item.Also = project.Project{Dir: info.Dir}.Name()
			item.Detail = strings.TrimSpace(item.Also + "  " + item.Detail)
		}
		items = append(items, item)
	}
	return l.Show(dialog.Pick(l.Look, l.Look.Tr.T("Topics"), items, l.visit))
}

func (l *topicList) manage(t panel.Topic, action keys.Action) tea.Cmd {
	tr, title := l.Look.Tr, panel.Title(l.Look, t.Info)
	switch action {
	case keys.TopicRename:
		return l.Show(dialog.Prompt(l.Look, tr.T("Rename the topic"), t.Title, func(title string) tea.Cmd {
			return l.Attempt(func() error { return l.Session.RenameTopic(t.ID, title) })
		}))
	case keys.TopicProject:
		return openForm(l.Env, actions.HostFiles, func(env forms.Env) *forms.Form { return forms.Project(env, t.Info) })
	case keys.TopicPin:
		return l.Attempt(func() error { return l.Session.PinTopic(t.ID, !t.Pinned) })
	case keys.TopicArchive:
		return l.Attempt(func() error { return l.Session.ArchiveTopic(t.ID, !t.Archived) })
	case keys.TopicDelete:
		text := tr.T("Delete “%s”? This ends its seats and removes its posts and attachments for good.", title)
		return l.Show(dialog.Confirm(l.Look, tr.T("Delete the topic"), text, tr.T("delete"), func() tea.Cmd {
			return l.Attempt(func() error { return l.Session.DeleteTopic(t.ID) })
		}))
	}
	var items []dialog.Item
	for _, a := range []keys.Action{keys.TopicRename, keys.TopicProject, keys.TopicPin, keys.TopicArchive, keys.TopicDelete} {
		items = append(items, menuItem(l.Look, a, func() tea.Cmd { return l.manage(t, a) }))
	}
	return l.Show(dialog.Menu(l.Look, title, "", items...))
}

// menuItem offers an action under the key that it has in its list.
func menuItem(l *look.Look, a keys.Action, run func() tea.Cmd) dialog.Item {
	b := l.Keys.Binding(a)
	item := dialog.Item{Label: l.Tr.T(b.Help), Run: run}
	if len(b.Keys) > 0 {
		item.Key = strings.TrimPrefix(b.Keys[0], "prefix ")
	}
	return item
}
