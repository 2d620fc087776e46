package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/event"
	"pullcept/internal/inbox"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// doQuestion runs an action on a question, by the rules for a permission request: to
// answer is to allow, and to dismiss is to deny. It reports whether the action was one.
func (c *approvalCard) doQuestion(action keys.Action, question inbox.Item) (_ tea.Cmd, ok bool) {
	answer := func(text string) tea.Cmd {
		return c.Attempt(func() error {
			_, err := c.Session.Inbox().Answer(question.ID, text)
			return err
		})
	}
	for i, option := range question.Options {
		if action == keys.Option(i+1) {
			return c.decide(seats.Once, func() tea.Cmd { return answer(option) }), true
		}
	}
	switch action {
	case keys.WriteAnswer:
		const mostCells = 200
		asked := theme.Truncate(room.OneLine(question.Text.In(event.Reader{})), mostCells) // the prompt may cover the card
		title := c.Look.Tr.T("Your answer to %s", question.Name) + ": " + asked
		return c.decide(seats.Once, func() tea.Cmd { return c.prompt(title, answer) }), true
	case keys.DismissQuestion:
		return c.decide(seats.Deny, func() tea.Cmd {
			return c.Attempt(func() error { return c.Session.Inbox().Dismiss(question.ID) })
		}), true
	case keys.AllowOnce, keys.AllowAlways, keys.Deny, keys.DenyWithReason:
		return nil, true
	}
	return nil, false
}

// prompt asks for a line of text, and does nothing with an empty one.
func (c *approvalCard) prompt(title string, send func(string) tea.Cmd) tea.Cmd {
	return c.Env.Show(dialog.Reply(c.Look, title, func(text string) tea.Cmd {
		if strings.TrimSpace(text) == "" {
			return nil
		}
		return send(text)
	}))
}
