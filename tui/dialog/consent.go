package dialog

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// A Paragraph is part of what a person is asked to agree to.
type Paragraph struct {
	Text  string
	Style uv.Style
	// Quoted marks someone else's words. A bar stands before each of their rows, so
	// that none can pass for ours.
	Quoted bool
}

type consent struct {
	look       *look.Look
	title, yes string
	text       []Paragraph
	agree      func() tea.Cmd

	rows      []theme.Line // text, wrapped to wrappedAt
	wrappedAt int
	top, page int
	seen      int // the rows from the first on that have been drawn
}

// Consent asks a person to agree to a text. Until all of it has been in view, the key
// that agrees only shows more.
func Consent(l *look.Look, title string, text []Paragraph, yes string, agree func() tea.Cmd) Dialog {
	return &consent{look: l, title: title, text: text, yes: yes, agree: agree}
}

func (c *consent) allSeen() bool { return c.seen > 0 && c.seen >= len(c.rows) }

func (c *consent) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		c.top += look.WheelRows(msg)
	case tea.KeyPressMsg:
		name := keys.PlainName(uv.Key(msg))
		action, _ := c.look.Keys.Lookup(uv.Key(msg), keys.List)
		switch {
		case name == "y" && c.allSeen():
			return true, c.agree()
		case name == "y":
			c.top = c.seen
		case name == "n" || name == "ctrl+c" || action == keys.ListClose:
			return true, nil
		default:
			c.top += keys.ListStep(action, c.page)
		}
	}
	return false, nil
}

func (c *consent) wrap(columns int) {
	if columns == c.wrappedAt {
		return
	}
	c.rows, c.wrappedAt, c.top, c.seen = nil, columns, 0, 0
	bar := theme.Span{Text: " │ ", Style: c.look.Muted}
	for _, p := range c.text {
		if !p.Quoted {
			c.rows = append(c.rows, theme.Line{{Text: p.Text, Style: p.Style}}.Wrap(columns)...)
			continue
		}
		inner := max(columns-theme.Width(bar.Text), 2)
		for _, row := range theme.Wrap(p.Text, inner) {
			c.rows = append(c.rows, theme.Line{bar, {Text: row, Style: p.Style}})
		}
	}
}

func (c *consent) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	const mostColumns, frameColumns, otherRows = 100, 4, 4 // the frame, an empty row and the keys
	c.wrap(max(min(bounds.Dx(), mostColumns)-frameColumns, 1))
	in := padded(theme.Box(scr, centre(bounds, mostColumns, len(c.rows)+otherRows), c.title, c.look.Focus))
	c.page = in.Dy() - 2
	if c.page < 1 {
		return uv.Position{}, false
	}
	c.top = max(min(c.top, len(c.rows)-c.page), 0)
	end := min(c.top+c.page, len(c.rows))
	for i, row := range c.rows[c.top:end] {
		row.Draw(scr, in.Min.X, in.Min.Y+i, in.Max.X)
	}
	if c.top <= c.seen {
		c.seen = max(c.seen, end)
	}
	hints := c.Hints()
	if c.look.HintLine(hints, mostColumns).Width() > in.Dx() { // the first takes the empty row
		c.look.HintLine(hints[:1], in.Dx()).Draw(scr, in.Min.X, in.Max.Y-2, in.Max.X)
		hints = hints[1:]
	}
	c.look.HintLine(hints, in.Dx()).Draw(scr, in.Min.X, in.Max.Y-1, in.Max.X)
	return uv.Position{}, false
}

func (c *consent) Hints() []look.Hint {
	tr, yes := c.look.Tr, c.yes
	if !c.allSeen() {
		yes = tr.T("read on (%d more rows)", len(c.rows)-c.seen)
	}
	return []look.Hint{{Key: "y", Text: yes}, {Key: "n", Text: tr.T("cancel")}}
}
