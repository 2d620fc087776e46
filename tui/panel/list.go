// Package panel draws what stands around the conversation: the topics, the
// participants and the card of a permission request. Each shows the rows that
// it is given and acts on nothing.
package panel

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// entry is a row of one or more lines. One without a key is a heading.
type entry struct {
	key   string
	lines []theme.Line
}

// list scrolls entries and keeps one selected, by key, so that the selection
// stays on its row when others come and go.
type list struct {
	look     *look.Look
	keys     []string
	selected string

	top          int
	showSelected bool         // bring the selection into view at the next draw
	body         uv.Rectangle // as last drawn
	lineKeys     []string     // the key of each line
}

func (l *list) setKeys(keys []string) {
	was := max(slices.Index(l.keys, l.selected), 0)
	l.keys = keys
	if !slices.Contains(keys, l.selected) && len(keys) > 0 {
		l.selected = keys[min(was, len(keys)-1)]
	}
}

// Select moves the selection to the row with this key.
func (l *list) Select(key string) {
	if slices.Contains(l.keys, key) {
		l.selected, l.showSelected = key, true
	}
}

// Move does a list's movement, and reports whether the action was one.
func (l *list) Move(a keys.Action) bool {
	by := keys.ListStep(a, max(l.body.Dy()/2, 1))
	if by != 0 && len(l.keys) > 0 {
		l.Select(l.keys[min(max(slices.Index(l.keys, l.selected)+by, 0), len(l.keys)-1)])
	}
	return by != 0
}

// Scroll moves the view by lines and leaves the selection where it is.
func (l *list) Scroll(lines int) { l.top, l.showSelected = l.top+lines, false }

// Click selects the row at a position, and reports whether there is one.
func (l *list) Click(at uv.Position) bool {
	i := l.top + at.Y - l.body.Min.Y
	if !at.In(l.body) || i >= len(l.lineKeys) || l.lineKeys[i] == "" {
		return false
	}
	l.selected = l.lineKeys[i]
	return true
}

func (l *list) draw(scr uv.Screen, area uv.Rectangle, title string, entries []entry, focused bool) {
	theme.Fill(scr, area, uv.Style{})
	theme.Fill(scr, uv.Rect(area.Min.X, area.Min.Y, area.Dx(), 1), l.look.Bar)
	style := theme.Over(theme.Bold(l.look.Muted), l.look.Bar)
	if focused {
		style = l.look.Pill
	}
	theme.Put(scr, area.Min.X, area.Min.Y, area.Max.X, " "+title+" ", style)
	l.body = area
	l.body.Min.Y++

	var lines []theme.Line
	l.lineKeys = l.lineKeys[:0]
	for _, e := range entries {
		if focused && l.showSelected && e.key == l.selected {
			l.top = min(max(l.top, len(lines)+len(e.lines)-l.body.Dy()), max(len(lines)-1, 0))
		}
		for _, line := range e.lines {
			lines, l.lineKeys = append(lines, line), append(l.lineKeys, e.key)
		}
	}
	l.top = max(min(l.top, len(lines)-l.body.Dy()), 0)
	for i := l.top; i < len(lines) && i-l.top < l.body.Dy(); i++ {
		y, surface := l.body.Min.Y+i-l.top, uv.Style{}
		if focused && l.lineKeys[i] != "" && l.lineKeys[i] == l.selected {
			surface = l.look.Selected
			theme.Fill(scr, uv.Rect(area.Min.X, y, area.Dx(), 1), surface)
			lines[i] = l.withoutFaint(lines[i])
		}
		lines[i].Truncate(area.Dx()).DrawOn(scr, area.Min.X, y, area.Max.X, surface)
	}
	more := ""
	if l.top > 0 {
		more = "↑"
	}
	if len(lines)-l.top > l.body.Dy() {
		more += "↓"
	}
	theme.Put(scr, area.Max.X-1-theme.Width(more), area.Min.Y, area.Max.X, more, theme.Over(l.look.Muted, l.look.Bar))
}

// withoutFaint strengthens the faint text of a line, which the selection's colour would drown.
func (l *list) withoutFaint(line theme.Line) theme.Line {
	line = slices.Clone(line)
	for i := range line {
		if line[i].Style == l.look.Faint {
			line[i].Style = l.look.Muted
		}
	}
	return line
}
