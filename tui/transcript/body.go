package transcript

import (
	"strings"

	"pullcept/internal/event"
	"pullcept/room"
	"pullcept/tui/markdown"
	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

// bodyKey is all that the rows of a post depend on.
type bodyKey struct {
	width         int
	look          theme.ID
	lang          string
	whole, source bool
}

// laidOut is the text of a post as rows.
type laidOut struct {
	key  bodyKey
	rows []markdown.Row
}

// InBackground keeps slow work out of the frames: code is coloured, and very long posts
// are laid out, on other goroutines. They call redraw when they have a result.
func (m *Model) InBackground(redraw func()) {
	m.redraw = redraw
	m.markdown.InBackground(redraw)
}

// body returns the rows of a post's text. A very long post keeps the rows that it had
// until its new ones are ready.
func (m *Model) body(e *entry) []markdown.Row {
	select {
	case e.body = <-e.nextBody:
		e.nextBody = nil
	default:
	}
	key := bodyKey{m.textWidth(), m.theme.ID(), m.tr.Lang(), e.whole, e.source}
	if e.body.key == key {
		return e.body.rows
	}
	text := event.Text(e.Post, m.reader())
	if !e.whole {
		text, _ = fold(text)
	}
	switch {
	case fromApp(e.Post):
		e.body = laidOut{key, m.notice(e, room.Plain(text), key.width)}
	case len(text) <= maxBytes || m.redraw == nil:
		e.body = layOut(m.markdown, text, e.To, key)
	case e.nextBody == nil:
		result, renderer, to := make(chan laidOut, 1), m.markdown.Copy(), e.To
		e.nextBody = result
		go func() {
			result <- layOut(renderer, text, to, key)
			m.redraw()
		}()
	}
	return e.body.rows
}

func layOut(renderer *markdown.Renderer, text string, to []string, key bodyKey) laidOut {
	text = room.Plain(text)
	if !key.source {
		return laidOut{key, renderer.Render(text, key.width, to)}
	}
	var lines []theme.Line
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, theme.Line{{Text: syntax.Expand(line)}}.Wrap(key.width)...)
	}
	return laidOut{key, markdown.Plain(lines...)}
}

// notice lays out a post of pullcept's own.
func (m *Model) notice(e *entry, text string, width int) (rows []markdown.Row) {
	if event.HasCard(e.Post) {
		return m.card(e, text, width)
	}
	stamp := theme.Span{Text: clock(e.when) + " ", Style: m.theme.Faint}
	for _, row := range theme.Wrap(m.tr.T(text), max(width-len(stamp.Text), 2)) {
		rows = append(rows, markdown.Plain(theme.Line{stamp, {Text: row, Style: m.theme.Muted}})...)
		stamp.Text = strings.Repeat(" ", len(stamp.Text))
	}
	return rows
}
