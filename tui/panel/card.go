package panel

import (
	"fmt"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Card shows a topic's open permission requests, one at a time. It has keys
// only after the person has gone to it.
type Card struct {
	look       *look.Look
	requests   []seats.Approval
	answerable bool

	shown     string // a request's id
	drawn     string // the one last drawn
	top, page int

	// The shown request as rows, kept because a command can be long.
	rows      []string
	rowsOf    string
	rowsWidth int
}

// NewCard returns a card with nothing to show.
func NewCard(l *look.Look) *Card { return &Card{look: l} }

// Set replaces the requests, and reports whether the one shown is still among them.
func (c *Card) Set(requests []seats.Approval, answerable bool) bool {
	c.requests, c.answerable = requests, answerable
	if c.index() >= 0 {
		return true
	}
	if c.shown, c.top = "", 0; len(requests) > 0 {
		c.shown = requests[0].ID
	}
	return false
}

func (c *Card) index() int {
	return slices.IndexFunc(c.requests, func(a seats.Approval) bool { return a.ID == c.shown })
}

// Show turns to the request with an id, and reports whether there is one.
func (c *Card) Show(id string) bool {
	open := slices.ContainsFunc(c.requests, func(a seats.Approval) bool { return a.ID == id })
	if open {
		c.shown, c.top = id, 0
	}
	return open
}

// Shown returns the request on the card.
func (c *Card) Shown() (seats.Approval, bool) {
	if i := c.index(); i >= 0 {
		return c.requests[i], true
	}
	return seats.Approval{}, false
}

// Drawn reports whether the request on the card has been on the screen, so that
// keys typed ahead cannot answer one that nobody saw.
func (c *Card) Drawn() bool { return c.drawn == c.shown }

// Several reports whether other requests wait behind the one on the card.
func (c *Card) Several() bool { return len(c.requests) > 1 }

// Scroll moves through a long command.
func (c *Card) Scroll(rows int) { c.top += rows }

// Do scrolls, or turns to the next request.
func (c *Card) Do(a keys.Action) {
	if a == keys.CardNext && len(c.requests) > 0 {
		c.Show(c.requests[(c.index()+1)%len(c.requests)].ID)
	}
	c.Scroll(keys.ListStep(a, c.page))
}

func (c *Card) wrap(request seats.Approval, width int) []string {
	if width = max(width, 1); c.rowsOf != request.ID || c.rowsWidth != width {
		c.rows, c.rowsOf, c.rowsWidth = theme.Wrap(seats.SpellOut(request.Detail), width), request.ID, width
	}
	return c.rows
}

// cardMargins are the columns of the frame and a space inside it.
const cardMargins = 4

func (c *Card) footer(request seats.Approval, width int, focused bool) []theme.Line {
	l := c.look
	switch {
	case !c.answerable:
		return []theme.Line{{{Text: l.Tr.T("An admin can answer this."), Style: l.Muted}}}
	case !focused:
		return []theme.Line{l.HintLine([]look.Hint{{Key: l.Keys.Label(keys.Jump), Text: l.Tr.T("answer")}}, width)}
	}
	answers := l.HintLine([]look.Hint{l.Hint(keys.Deny), l.Hint(keys.AllowOnce), l.Hint(keys.AllowAlways)}, 2*width).Wrap(width)
	if request.Always == "" {
		return answers
	}
	always := theme.Line{{Text: l.Tr.T("always: %s", seats.SpellOut(request.Always)), Style: l.Muted}}.Wrap(width)
	return append(always[:min(len(always), 3)], answers...)
}

// Height returns the rows that the card wants, at most limit: none without a request.
func (c *Card) Height(width, limit int, focused bool) int {
	request, ok := c.Shown()
	if !ok {
		return 0
	}
	const glimpse = 6
	rows := len(c.wrap(request, width-cardMargins))
	if !focused {
		rows = min(rows, glimpse)
	}
	return min(2+rows+len(c.footer(request, max(width-cardMargins, 1), focused)), limit)
}

// Draw draws the card.
func (c *Card) Draw(scr uv.Screen, area uv.Rectangle, focused bool) {
	request, ok := c.Shown()
	if !ok || area.Dy() < 3 || area.Dx() <= cardMargins {
		return
	}
	l, style := c.look, c.look.Warn
	if focused {
		style = l.Focus
	}
	title := l.Tr.T("%s asks to use %s", request.Name, request.Tool)
	if len(c.requests) > 1 {
		const corners = 6
		count := fmt.Sprintf(" (%d/%d)", c.index()+1, len(c.requests))
		title = theme.Truncate(title, area.Dx()-corners-len(count)) + count
	}
	in := theme.Box(scr, area, title, style)
	in.Min.X, in.Max.X = in.Min.X+1, in.Max.X-1
	rows, footer := c.wrap(request, in.Dx()), c.footer(request, in.Dx(), focused)
	footer = footer[max(len(footer)-(in.Dy()-1), 0):]
	c.drawn, c.page = request.ID, in.Dy()-len(footer)
	c.top = max(min(c.top, len(rows)-c.page), 0)
	end := min(c.top+c.page, len(rows))
	for i, row := range rows[c.top:end] {
		theme.Put(scr, in.Min.X, in.Min.Y+i, in.Max.X, row, l.Title)
	}
	for i, line := range footer {
		line.Draw(scr, in.Min.X, in.Min.Y+c.page+i, in.Max.X)
	}
	if more := len(rows) - end; more > 0 {
		label := " ↓ " + l.Tr.N(more, "%d more line", "%d more lines", more) + " "
		theme.Put(scr, max(in.Max.X-theme.Width(label), in.Min.X), area.Max.Y-1, in.Max.X, label, theme.Bold(l.Warn))
	}
}
