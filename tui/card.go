package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
)

// approvalCard shows the open topic's permission requests and questions, and answers them.
// A key answers only a card that has been in view for readingTime, and allows only
// one whose every row has been.
type approvalCard struct {
	*ui.Env
	*panel.Card
	timed              string // the id of the request that the timers are for
	appeared, finished readingTimer
}

var decisions = map[keys.Action]seats.Decision{keys.AllowOnce: seats.Once, keys.AllowAlways: seats.Always, keys.Deny: seats.Deny}

func (c *approvalCard) refresh() {
	requests := slices.DeleteFunc(c.Session.Approvals(), func(a seats.Approval) bool { return a.Topic != c.TopicID() })
	questions := slices.DeleteFunc(c.Session.Inbox().Items(), func(i inbox.Item) bool { return i.Topic != c.TopicID() || i.Kind != inbox.Question })
	stillOpen := c.SetWithQuestions(requests, questions, c.Session.Can(actions.Approve))
	if !stillOpen && c.Focus.Part() == c { // the keys meant for one request never reach the next
		c.Focus.Reset()
	}
	if _, isQuestion := c.Question(); isQuestion && len(requests) > 0 && c.Focus.Part() != c { // a request cannot wait as long
		c.Card.Show(requests[0].ID)
	}
}

// noteShown takes whether the frame just drawn has the card with nothing over it.
func (c *approvalCard) noteShown(uncovered bool) tea.Cmd {
	request, ok := c.Shown()
	inView := ok && uncovered && c.Drawn()
	if request.ID != c.timed {
		c.timed = request.ID
		c.resetTimers()
	}
	if inView {
		c.MarkRead()
	}
	return tea.Batch(c.appeared.update(inView), c.finished.update(inView && c.AllRead()))
}

func (c *approvalCard) resetTimers() {
	c.appeared.reset()
	c.finished.reset()
}

// accepts reports whether a key may give the request on the card this answer now.
func (c *approvalCard) accepts(decision seats.Decision) bool {
	request, ok := c.Shown()
	return ok && request.ID == c.timed && c.appeared.done() && (decision == seats.Deny || c.finished.done())
}

var errJustAppeared = i18n.Errorf("this has only just appeared; read it first")

// Height gives the card its seat's folder before it lays the request out.
func (c *approvalCard) Height(width, limit int, focused bool) int {
	request, _ := c.Shown()
	seat, _ := c.Seat(request.Account)
	c.Card.Dir = seat.Dir
	return c.Card.Height(width, limit, focused)
}

func (c *approvalCard) Context() keys.Context {
	if _, isQuestion := c.Question(); isQuestion {
		return keys.Question
	}
	return keys.Card
}

func (c *approvalCard) Hints() []look.Hint {
	hints := []look.Hint{c.Look.Hint(keys.CardPane), c.Look.Hint(keys.ListClose)}
	if c.Several() {
		hints = append(hints, c.Look.Hint(keys.CardNext))
	}
	if c.Context() == keys.Card {
		hints = append(hints, c.Look.Hint(keys.DenyWithReason))
	}
	return hints
}

// decide runs answer if the card may be given this decision now.
func (c *approvalCard) decide(decision seats.Decision, answer func() tea.Cmd) tea.Cmd {
	switch {
	case c.accepts(decision):
		c.Focus.Reset()
		return answer()
	case c.accepts(seats.Deny) && !c.AllRead():
		c.ReadOn()
		return nil
	}
	c.resetTimers() // or a key that is held down would answer in the end
	return c.Fail(errJustAppeared)
}

func (c *approvalCard) Do(action keys.Action) tea.Cmd {
	if question, ok := c.Question(); ok {
		if cmd, done := c.doQuestion(action, question); done {
			return cmd
		}
	}
	request, _ := c.Shown()
	decision, isAnswer := decisions[action]
	switch tile := c.Tiles.Find(request.Account); {
	case isAnswer:
		return c.decide(decision, func() tea.Cmd {
			return c.Attempt(func() error { return c.Session.Answer(request.ID, decision, "card") })
		})
	case action == keys.DenyWithReason:
		return c.decide(seats.Deny, func() tea.Cmd {
			return c.prompt(c.Look.Tr.T("Why deny the request of %s?", request.Name), func(reason string) tea.Cmd {
				return c.Attempt(func() error { return c.Session.Deny(request.ID, reason, "card") })
			})
		})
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
	c.HideDeny, c.HideAllow = !c.accepts(seats.Deny), !c.accepts(seats.Once)
	c.Card.Draw(scr, area, focused)
	return uv.Position{}, false
}
