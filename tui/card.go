package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
)

// approvalCard shows the open topic's permission requests, and answers them.
type approvalCard struct {
	*ui.Env
	*panel.Card
}

var decisions = map[keys.Action]seats.Decision{keys.AllowOnce: seats.Once, keys.AllowAlways: seats.Always, keys.Deny: seats.Deny}

func (c *approvalCard) refresh() {
	requests := slices.DeleteFunc(c.Session.Approvals(), func(a seats.Approval) bool { return a.Topic != c.TopicID() })
	stillOpen := c.Set(requests, c.Session.Can(actions.Approve))
	if !stillOpen && c.Focus.Part() == c { // the keys meant for one request never reach the next
		c.Focus.Reset()
	}
}

func (c *approvalCard) Context() keys.Context { return keys.Card }

func (c *approvalCard) Hints() []look.Hint {
	hints := []look.Hint{c.Look.Hint(keys.CardPane), c.Look.Hint(keys.ListClose)}
	if c.Several() {
		hints = append(hints, c.Look.Hint(keys.CardNext))
	}
	return hints
}

func (c *approvalCard) Do(action keys.Action) tea.Cmd {
	request, ok := c.Shown()
	decision, isAnswer := decisions[action]
	switch tile := c.Tiles.Find(request.Account); {
	case ok && isAnswer && c.Drawn():
		c.Focus.Reset()
		return c.Attempt(func() error { return c.Session.Answer(request.ID, decision, "card") })
	case action == keys.CardPane && tile != nil:
		c.Focus.Set(tile)
	default:
		c.Card.Do(action)
	}
	return nil
}

func (c *approvalCard) Update(msg tea.Msg) tea.Cmd {
	if wheel, ok := msg.(tea.MouseWheelMsg); ok {
		c.Scroll(look.WheelRows(wheel))
	}
	return nil
}

func (c *approvalCard) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (uv.Position, bool) {
	c.Card.Draw(scr, area, focused)
	return uv.Position{}, false
}
