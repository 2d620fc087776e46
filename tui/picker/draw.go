package picker

import (
	"fmt"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/sahilm/fuzzy"

	"pullcept/internal/textmatch"
	"pullcept/tui/theme"
)

// minDetail is the fewest cells that a detail is cut to. Less, and half a key's name would show.
const minDetail = 12

// minDetailRow is the narrowest row in which a label makes way for any detail.
const minDetailRow = 50

// Height returns the rows that the picker would like, frame included, and at
// most limit.
func (m *Model) Height(limit int) int {
	rows := 2 + max(len(m.matches), 1)
	if !m.Inline {
		rows++
	}
	return min(rows, limit)
}

// Draw draws the picker in a frame that fills area, and returns where the
// terminal's cursor belongs in the query row.
func (m *Model) Draw(scr uv.Screen, area uv.Rectangle) uv.Position {
	t := m.theme
	in := theme.Box(scr, area, m.Title, t.Focus)
	cursor := in.Min
	if in.Empty() {
		return area.Min
	}
	if !m.Inline {
		cursor = m.drawQuery(scr, in)
		in.Min.Y++
	}
	m.page, m.listY = max(in.Dy(), 1), in.Min.Y
	m.top = max(min(m.top, m.selected), m.selected-m.page+1)
	if len(m.matches) == 0 && !in.Empty() {
		theme.Put(scr, in.Min.X+2, in.Min.Y, in.Max.X, theme.Truncate(m.Empty, in.Dx()-2), t.Muted)
	}
	shown, icons := m.matches[m.top:min(m.top+in.Dy(), len(m.matches))], 0
	for _, match := range shown {
		icons = max(icons, theme.Width(m.items[match.Index].Icon.Text))
	}
	for i, match := range shown {
		m.drawRow(scr, uv.Rect(in.Min.X, in.Min.Y+i, in.Dx(), 1), match, icons, m.top+i == m.selected)
	}
	if count := fmt.Sprintf(" %d/%d ", m.selected+1, len(m.matches)); len(m.matches) > m.page && len(count) < in.Dx() {
		theme.Put(scr, in.Max.X-1-len(count), area.Max.Y-1, in.Max.X, count, t.Muted)
	}
	return cursor
}

// drawQuery shows the end of a query that is too long for the row.
func (m *Model) drawQuery(scr uv.Screen, in uv.Rectangle) uv.Position {
	y := in.Min.Y
	x := theme.Put(scr, in.Min.X, y, in.Max.X, "› ", m.theme.Key)
	if m.query == "" {
		theme.Put(scr, x, y, in.Max.X, theme.Truncate(m.Placeholder, in.Max.X-x), m.theme.Faint)
	}
	hidden := theme.Width(m.query) - (in.Max.X - x - 1)
	for g, w := range theme.Graphemes(m.query) {
		if hidden > 0 {
			hidden -= w
			continue
		}
		x = theme.Put(scr, x, y, in.Max.X, g, m.theme.Text)
	}
	return uv.Pos(x, y)
}

func (m *Model) drawRow(scr uv.Screen, row uv.Rectangle, match fuzzy.Match, icons int, selected bool) {
	t, item := m.theme, m.items[match.Index]
	surface, style, line := uv.Style{}, t.Text, theme.Line{{Text: "  "}}
	if selected {
		surface, line[0] = t.Selected, theme.Span{Text: "▸ ", Style: t.Accent}
	}
	if item.Dim {
		style = t.Muted
	}
	if icons > 0 {
		line = append(line, item.Icon, theme.Span{Text: strings.Repeat(" ", icons+1-theme.Width(item.Icon.Text))})
	}
	// The detail may take up to a third of the row from a long label.
	keep := 0
	if item.Detail != "" && (item.KeepDetail || row.Dx() >= minDetailRow) {
		keep = min(theme.Width(item.Detail), row.Dx()/3) + 2
	}
	label := theme.Clean(item.Label)
	if m.Mark != nil {
		label = fromFirstMark(label, m.Mark(label), row.Dx()-1-keep-line.Width())
	}
	line = append(line, theme.Line{{Text: label, Style: style}}.Restyle(m.marks(label, match), func(s *theme.Span) { s.Style = t.Key })...)
	theme.Fill(scr, row, surface)
	x := line.Truncate(row.Dx()-1-keep).DrawOn(scr, row.Min.X, row.Min.Y, row.Max.X, surface)
	if room := row.Max.X - x - 3; room >= min(theme.Width(item.Detail), minDetail) {
		detail := theme.Line{{Text: item.Detail, Style: t.Muted}}.Truncate(room)
		detail.DrawOn(scr, row.Max.X-1-detail.Width(), row.Min.Y, row.Max.X, surface)
	}
}

// marks returns the ranges of a label that the query matched.
func (m *Model) marks(label string, match fuzzy.Match) (ranges [][]int) {
	if m.Mark != nil {
		return m.Mark(label)
	}
	at, matchedAt := 0, 0 // in the label, and in its normal form
	for g := range theme.Graphemes(label) {
		if slices.Contains(match.MatchedIndexes, matchedAt) {
			ranges = append(ranges, []int{at, at + len(g)})
		}
		at, matchedAt = at+len(g), matchedAt+len(textmatch.Normal(g))
	}
	return ranges
}

// fromFirstMark drops the start of a label whose first mark would be cut off at width.
func fromFirstMark(label string, marks [][]int, width int) string {
	if len(marks) == 0 || marks[0][0] == 0 || theme.Width(label[:marks[0][1]]) < width {
		return label
	}
	return "…" + label[marks[0][0]:]
}
