package transcript

import (
	"strconv"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

const codesWidth = 70

// Draw draws the transcript on a blank area. It returns a cursor only while a
// picker is open.
func (m *Model) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (cursor uv.Position, ok bool) {
	if area.Empty() {
		return cursor, false
	}
	m.width, m.height, m.rowsAt = area.Dx(), area.Dy(), m.rowsAt[:0]
	m.focused = focused
	if !focused {
		m.selected, m.codes = none, nil
		m.search.close()
	}
	if m.search.picker != nil {
		return m.search.picker.Draw(scr, area), true
	}
	if len(m.blocks) > 0 {
		m.drawPosts(scr, area)
	} else if m.loaded {
		m.drawEmpty(scr, area)
	}
	m.drawPill(scr, area)
	if m.codes != nil {
		height := m.codes.Height(area.Dy())
		return m.codes.Draw(scr, uv.Rect(area.Min.X, area.Max.Y-height, min(area.Dx(), codesWidth), height)), true
	}
	return cursor, false
}

func (m *Model) drawPosts(scr uv.Screen, area uv.Rectangle) {
	if e := m.revealing; e != nil && (e.nextBody == nil || len(e.nextBody) > 0) {
		m.revealing = nil
		if e.Start == m.selected {
			m.show(e.Start)
		}
	}
	top := m.first()
	if m.focused && m.selected == none && m.target == none && (!m.following || m.to >= m.topic.End()) {
		m.Select()
	}
	var all []blockRows
	used := -top.Row
	for i := top.Item; i < len(m.blocks) && used < area.Dy(); i++ {
		all = append(all, m.rows(i))
		used += all[len(all)-1].len()
	}
	// A few posts sit at the foot, next to the composer.
	y := area.Min.Y + max(area.Dy()-used, 0)
	m.firstY = y
	for i, rows := range all {
		b := &m.blocks[top.Item+i]
		for row := top.Row; row < rows.len() && y < area.Max.Y; row, y = row+1, y+1 {
			m.drawRow(scr, uv.Rect(area.Min.X, y, area.Dx(), 1), b, rows, row)
			m.rowsAt = append(m.rowsAt, b.Start)
			if row >= len(rows.head) {
				m.seen = max(m.seen, b.end)
			}
		}
		top.Row = 0
	}
}

func (m *Model) drawRow(scr uv.Screen, at uv.Rectangle, b *block, rows blockRows, row int) {
	t, x, y := m.theme, at.Min.X, at.Min.Y
	speaker := rows.named && row == len(rows.head)-1
	if row < len(rows.head) && !speaker {
		rows.head[row].Draw(scr, x+1, y, at.Max.X)
		return
	}
	surface, edge := uv.Style{}, theme.Span{}
	switch {
	case b.Start == m.selected:
		edge = theme.Span{Text: "┃", Style: t.Key}
		if t.Profile >= colorprofile.ANSI256 {
			surface = t.Selected
		}
	case b.own(m.session.Account().ID):
		surface, edge = t.Own, theme.Span{Text: "▏", Style: t.Accent}
	}
	if !surface.IsZero() {
		theme.Fill(scr, at, surface)
	}
	theme.Line{edge}.DrawOn(scr, x, y, at.Max.X, surface)
	switch row -= len(rows.head); {
	case speaker:
		m.speaker(b).DrawOn(scr, x+1, y, at.Max.X, surface)
	case row < len(rows.body):
		if row == 0 && !rows.named && !b.Notice() {
			// Where one post of a run ends and the next begins.
			theme.Line{{Text: "·", Style: t.Faint}}.DrawOn(scr, x+m.indent()/2, y, at.Max.X, surface)
		}
		m.search.highlight(rows.body[row].Line(), t).DrawOn(scr, x+m.indent(), y, at.Max.X, surface)
	default:
		rows.foot[row-len(rows.body)].Truncate(at.Dx()-m.indent()).DrawOn(scr, x+m.indent(), y, at.Max.X, surface)
	}
}

func (m *Model) drawEmpty(scr uv.Screen, area uv.Rectangle) {
	lines := theme.Line{{Text: m.tr.T("No posts yet"), Style: m.theme.Title}}.Wrap(area.Dx())
	if m.session.Can(actions.Post) {
		lines = append(lines, theme.Line{{Text: m.tr.T("What you write below reaches everyone in this topic."), Style: m.theme.Muted}}.Wrap(area.Dx()-2)...)
	}
	y := area.Min.Y + max(area.Dy()-len(lines), 0)/2
	for _, line := range lines[:min(len(lines), area.Dy())] {
		line.Draw(scr, area.Min.X+(area.Dx()-line.Width())/2, y, area.Max.X)
		y++
	}
}

// drawPill draws the one label at the foot: a problem, an answer to the last
// key, or the way back to the end.
func (m *Model) drawPill(scr uv.Screen, area uv.Rectangle) {
	back := m.keys.Label(keys.DraftEnd)
	if m.focused {
		back = m.keys.Label(keys.LastPost)
	}
	pill := theme.Span{Text: m.note, Style: m.theme.Pill}
	switch n := m.newCount(); {
	case m.problem != nil:
		pill = theme.Span{Text: m.tr.T("The log cannot be read: %s", m.tr.Error(m.problem)), Style: theme.Over(m.theme.Bad, m.theme.Chip)}
	case m.note != "" && m.focused:
	case m.following:
		return
	case n > 0:
		count := strconv.Itoa(n)
		if n >= maxNew {
			count = strconv.Itoa(maxNew) + "+"
		}
		pill = theme.Span{Text: "↓ " + m.tr.N(n, "%s new post", "%s new posts", count) + " · " + back, Style: m.theme.Pill}
	default:
		pill = theme.Span{Text: "↓ " + m.tr.T("newest") + " · " + back, Style: theme.Over(m.theme.Key, m.theme.Chip)}
	}
	pill.Text = " " + theme.Truncate(pill.Text, area.Dx()-3) + " "
	theme.Line{pill}.Draw(scr, max(area.Max.X-1-theme.Width(pill.Text), area.Min.X), area.Max.Y-1, area.Max.X)
}
