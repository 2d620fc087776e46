package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/picker"
)

func (s *screen) topicID() string {
	if s.topic == nil {
		return ""
	}
	return s.topic.ID()
}

// open shows the topic with an id, or with none a topic that is yet to be made.
// The seats of the one that is left keep running.
func (s *screen) open(id string) tea.Cmd {
	if id != "" && id == s.topicID() {
		return nil
	}
	var topic *room.Topic
	leave := func() {}
	if id != "" {
		var err error
		if topic, leave, err = s.session.OpenTopic(id); err != nil {
			return s.fail(err)
		}
	}
	s.leaveTopic()
	if s.topic != nil || topic == nil { // else it is the new topic, now made
		s.offers.reopen()
	}
	s.topic, s.leaveTopic, s.attention.away = topic, leave, away{}
	s.panes.claim = actions.Arrived
	s.redraw()
	opened, read := s.transcript.Open(topic), s.readMark()
	s.transcript.MarkNew(read)
	return tea.Batch(opened, s.composer.Open(topic), s.refresh(), s.summarise(read))
}

func (s *screen) readMark() room.Pos {
	if s.topic == nil {
		return 0
	}
	return s.session.ReadMark(s.topic.Info())
}

func (s *screen) visit(id string) tea.Cmd {
	s.setFocus(inComposer)
	return s.open(id)
}

func (s *screen) newTopic() tea.Cmd {
	if err := s.session.Need(actions.CreateTopics); err != nil {
		return s.fail(err)
	}
	return s.visit("")
}

func (s *screen) listTopics() {
	running, waiting := map[string]int{}, map[string]bool{}
	for _, seat := range s.session.Seats() {
		if status := seat.Status(); status.State != seats.Exited {
			running[status.Topic]++
		}
	}
	for _, n := range s.attention.needs {
		waiting[n.topic] = true
	}
	var rows []panel.Topic
	if s.topic == nil {
		rows = append(rows, panel.Topic{Info: room.Info{ID: unmade}, Open: true})
	}
	for _, info := range s.session.Topics() {
		rows = append(rows, panel.Topic{
			Info: info, Open: info.ID == s.topicID(), Unread: s.session.ReadMark(info) < info.End,
			Seats: running[info.ID], Waiting: waiting[info.ID],
		})
	}
	s.topics.Set(rows)
}

// unmade stands in the list for the id of a topic that has not been used yet.
const unmade = "/"

func (s *screen) visitRow(id string) tea.Cmd {
	if id == unmade {
		s.setFocus(inComposer)
		return nil
	}
	return s.visit(id)
}

func (s *screen) stepTopic(step int) tea.Cmd {
	rows := s.topics.Rows()
	if len(rows) < 2 {
		return nil
	}
	at := slices.IndexFunc(rows, func(t panel.Topic) bool { return t.Open })
	return s.visitRow(rows[(at+step+len(rows))%len(rows)].ID)
}

func (s *screen) findTopic() tea.Cmd {
	var items []picker.Item
	for _, info := range s.session.Topics() {
		item := picker.Item{Label: panel.Title(s.look, info), Value: info.ID, Dim: info.Archived}
		if !info.LastPost.IsZero() {
			item.Detail = look.Clock(info.LastPost)
		}
		items = append(items, item)
	}
	return s.show(dialog.Pick(s.look, s.look.Tr.T("Topics"), items, s.visit))
}

func (s *screen) doTopics(action keys.Action) tea.Cmd {
	t, ok := s.topics.Selected()
	switch {
	case s.topics.Move(action):
	case action == keys.TopicNew:
		return s.newTopic()
	case action == keys.TopicShowArchived:
		s.topics.ToggleArchived()
	case ok && action == keys.ListChoose:
		return s.visitRow(t.ID)
	case ok && t.ID != unmade:
		return s.manageTopic(t, action)
	}
	return nil
}

func (s *screen) manageTopic(t panel.Topic, action keys.Action) tea.Cmd {
	if err := s.session.Need(actions.ManageTopics); err != nil {
		return s.fail(err)
	}
	l, tr, title := s.look, s.look.Tr, panel.Title(s.look, t.Info)
	switch action {
	case keys.TopicRename:
		return s.show(dialog.Prompt(l, tr.T("Rename the topic"), t.Title, func(title string) tea.Cmd {
			return s.attempt(func() error { return s.session.RenameTopic(t.ID, title) })
		}))
	case keys.TopicPin:
		return s.attempt(func() error { return s.session.PinTopic(t.ID, !t.Pinned) })
	case keys.TopicArchive:
		return s.attempt(func() error { return s.session.ArchiveTopic(t.ID, !t.Archived) })
	case keys.TopicDelete:
		text := tr.T("Delete “%s”? This ends its seats and removes its posts and attachments for good.", title)
		return s.show(dialog.Confirm(l, tr.T("Delete the topic"), text, tr.T("delete"), func() tea.Cmd {
			return s.attempt(func() error { return s.session.DeleteTopic(t.ID) })
		}))
	}
	var items []dialog.Item
	for _, a := range []keys.Action{keys.TopicRename, keys.TopicPin, keys.TopicArchive, keys.TopicDelete} {
		items = append(items, s.menuItem(a, func() tea.Cmd { return s.manageTopic(t, a) }))
	}
	return s.show(dialog.Menu(l, title, "", items...))
}

// menuItem offers an action under the key that it has in its list.
func (s *screen) menuItem(a keys.Action, run func() tea.Cmd) dialog.Item {
	b := s.look.Keys.Binding(a)
	item := dialog.Item{Label: s.look.Tr.T(b.Help), Run: run}
	if len(b.Keys) > 0 {
		item.Key = strings.TrimPrefix(b.Keys[0], "prefix ")
	}
	return item
}
