package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/room"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/board"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
)

var itemKinds = map[inbox.Kind]string{
	inbox.Approval: i18n.Msg("asks for permission"),
	inbox.Dialog:   i18n.Msg("needs you"),
	inbox.Question: i18n.Msg("has a question"),
	inbox.Review:   i18n.Msg("has work to land"),
	inbox.Failed:   i18n.Msg("cannot go on"),
	inbox.Finished: i18n.Msg("has finished"),
}

// leastItemText is how many cells of an item's words are shown in any window.
const leastItemText = 64

// inboxList is the dialog of all that waits for a person. It answers nothing itself,
// but takes them to where an item can be read whole.
type inboxList struct {
	*ui.Env
	goTo func(waiter) tea.Cmd
}

func (b inboxList) open() tea.Cmd {
	tr := b.Look.Tr
	return b.Show(&dialog.List{
		Look: b.Look, Title: tr.T("Inbox"), Empty: tr.T("Nobody is waiting for you"), Context: keys.Inbox, Rows: b.rows, Do: b.do,
	})
}

func itemText(l *look.Look, item inbox.Item) string {
	text := item.Text.In(l.Reader())
	if item.Kind == inbox.Finished {
		return look.LastLine(text)
	}
	const enough = 2000 // bytes for any line; a request can hold megabytes
	return room.OneLine(strings.ToValidUTF8(text[:min(len(text), enough)], ""))
}

func (b inboxList) rows(width int) (rows []dialog.Row) {
	l, titles := b.Look, map[string]string{}
	for _, info := range b.Session.Topics() {
		titles[info.ID] = panel.Title(l, info)
	}
	for _, item := range b.Session.Inbox().Items() {
		kind := theme.Span{Text: l.Tr.T(itemKinds[item.Kind]), Style: l.Warn}
		switch {
		case item.Asks:
			kind.Text = l.Tr.T("asks in its pane")
		case item.Kind == inbox.Failed:
			kind.Style = l.Bad
		case item.Kind == inbox.Finished, item.Kind == inbox.Review:
			kind.Style = l.Good
		}
		account, _ := b.Session.Config().Account(item.Account)
		head := theme.Line{{Text: item.Name + "  ", Style: theme.Bold(l.Speaker(item.Name, account.Hue))}, kind}
		where := theme.Line{{Text: theme.Truncate(titles[item.Topic], width/3) + " · " + l.Clock(item.Since), Style: l.Muted}}
		if head.Width()+where.Width() >= width {
			where[0].Text = l.Clock(item.Since)
		}
		text := theme.Line{{Text: itemText(l, item)}}.Truncate(max(width-2, leastItemText)).Wrap(max(width-2, 2))
		lines := []theme.Line{look.Spread(head, where, width)}
		for _, row := range text {
			lines = append(lines, append(theme.Line{{Text: "  "}}, row...))
		}
		rows = append(rows, dialog.Row{Key: item.ID, Lines: lines})
	}
	return rows
}

func (b inboxList) do(action keys.Action, id string) (closed bool, _ tea.Cmd) {
	items := b.Session.Inbox().Items()
	i := slices.IndexFunc(items, func(item inbox.Item) bool { return item.ID == id })
	switch {
	case i < 0:
		return false, nil
	case action == keys.InboxDismiss:
		return false, b.Attempt(func() error { return b.Session.Inbox().Dismiss(id) })
	}
	item := items[i]
	if item.Kind == inbox.Failed && item.Task != 0 {
		return true, tea.Batch(b.OpenTopic(item.Topic), board.HandOver(b.Env, item.Account))
	}
	return true, b.goTo(waiterOf(item))
}

func waiterOf(item inbox.Item) waiter {
	w := waiter{topic: item.Topic, name: item.Name, account: item.Account, item: item.ID, hasWork: item.Kind == inbox.Review}
	if item.Kind == inbox.Approval || item.Kind == inbox.Question {
		w.approval = item.ID
	}
	return w
}

// addInbox lists the inbox's items that no request or seat stands for already, and
// announces the new ones.
func (a *attention) addInbox(before []waiter) {
	a.news, a.finished = nil, nil
	if !a.Session.Can(actions.AnswerQuestions) {
		return
	}
	for _, item := range a.Session.Inbox().Items() {
		w, ofSeat := waiterOf(item), item.Kind == inbox.Failed && item.Task == 0
		seatIsListed := slices.Contains(a.waiting, waiter{topic: item.Topic, name: item.Name, account: item.Account})
		if item.Kind == inbox.Finished {
			a.finished = append(a.finished, item)
		}
		switch {
		case item.Kind == inbox.Approval, item.Kind == inbox.Dialog, ofSeat && seatIsListed:
		case ofSeat, item.Kind == inbox.Finished && !item.Asks:
			a.news = append(a.news, w)
		default:
			a.waiting = append(a.waiting, w)
			if !slices.Contains(before, w) && item.Since.After(a.opened) {
				a.Outer.Notify(item.Name + ": " + theme.Truncate(itemText(a.Look, item), 120))
			}
		}
	}
}

// noteSeen takes the finished turns off the inbox whose panes are in view. It is called
// at a key, since a screen that nobody looks at shows them too.
func (a *attention) noteSeen(inView func(account string) bool) (cmd tea.Cmd) {
	a.finished = slices.DeleteFunc(a.finished, func(item inbox.Item) bool {
		seen := item.Topic == a.TopicID() && inView(item.Account)
		if seen {
			cmd = tea.Batch(cmd, func() tea.Msg {
				_ = a.Session.Inbox().Dismiss(item.ID) // it may have gone by itself
				return ui.Then(do(func() {}))
			})
		}
		return seen
	})
	return cmd
}

// describe returns what an item that has no card waits for, or nothing.
func (a *attention) describe(w waiter) string {
	for _, item := range a.Session.Inbox().Items() {
		if item.ID == w.item && w.approval == "" {
			return item.Name + ": " + theme.Truncate(itemText(a.Look, item), 200)
		}
	}
	return ""
}
