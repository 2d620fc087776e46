package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

type help struct {
	look      *look.Look
	first     keys.Context
	top, page int
}

// Help lists every key, those of the context first at the top.
func Help(l *look.Look, first keys.Context) Dialog { return &help{look: l, first: first} }

func (h *help) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		return true, nil
	case tea.MouseWheelMsg:
		h.top += look.WheelRows(msg)
	case tea.KeyPressMsg:
		action, _ := h.look.Keys.Lookup(uv.Key(msg), keys.List, keys.Room)
		h.top = max(h.top+keys.ListStep(action, h.page), 0) // Draw stops it at the end
		return slices.Contains([]keys.Action{keys.ListClose, keys.ListChoose, keys.Help, keys.Quit}, action), nil
	}
	return false, nil
}

func (h *help) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	area := centre(bounds, 126, max(bounds.Dy()-4, 24))
	in := padded(theme.Box(scr, area, h.look.Tr.T("Keys"), h.look.Focus))
	if in.Empty() {
		return uv.Position{}, false
	}
	h.page = in.Dy()
	lines := h.lines(in.Dx())
	h.top = max(min(h.top, len(lines)-h.page), 0)
	end := min(h.top+h.page, len(lines))
	for i, line := range lines[h.top:end] {
		line.Draw(scr, in.Min.X, in.Min.Y+i, in.Max.X)
	}
	if where := fmt.Sprintf(" %d%% ", 100*end/len(lines)); len(lines) > h.page && len(where) < in.Dx() {
		theme.Put(scr, in.Max.X-len(where), area.Max.Y-1, in.Max.X, where, h.look.Muted)
	}
	return uv.Position{}, false
}

func (h *help) lines(width int) []theme.Line {
	l := h.look
	intro := l.Tr.T("Press %[1]s, let go, then press the key that follows it. Inside a pane all other keys go to its program, and %[1]s twice sends %[1]s.", l.Keys.Prefix())
	about := theme.Line{{Text: intro, Style: l.Muted}}.Wrap(width)
	var lines []theme.Line
	groups := slices.Clone(l.Keys.Groups())
	if i := slices.IndexFunc(groups, func(g keys.Group) bool { return g.Context == h.first }); i > 0 {
		first := groups[i]
		groups = slices.Insert(slices.Delete(groups, i, i+1), 0, first)
	}
	for _, g := range groups {
		if len(g.Bindings) > 0 {
			lines = append(lines, nil, theme.Line{{Text: l.Tr.T(g.Title), Style: l.Title}})
		}
		for _, b := range g.Bindings {
			lines = append(lines, h.binding(b, width)...)
		}
	}
	if len(about) > h.page/3 { // in a small window the keys come first
		return slices.Concat(lines[1:], []theme.Line{nil}, about)
	}
	return append(about, lines...)
}

// binding writes the keys and their meaning side by side, and where there is
// room the action's name, which is what a user rebinds.
func (h *help) binding(b keys.Binding, width int) []theme.Line {
	const nameColumn = 26
	l, keyColumn, name := h.look, min(width*2/5, 36), ""
	if width >= 110 {
		width, name = width-nameColumn, string(b.Action)
	}
	labels := []string{""}
	for _, label := range l.Keys.Labels(b.Action) {
		switch last := &labels[len(labels)-1]; {
		case *last == "":
			*last = label
		case theme.Width(*last+", "+label) < keyColumn-1:
			*last += ", " + label
		default:
			*last += ","
			labels = append(labels, "  "+label)
		}
	}
	text := theme.Wrap(l.Tr.T(b.Help), width-keyColumn)
	cell := func(rows []string, i, width int) string {
		if i >= len(rows) {
			return strings.Repeat(" ", width)
		}
		return rows[i] + strings.Repeat(" ", max(width-theme.Width(rows[i]), 1))
	}
	lines := make([]theme.Line, max(len(labels), len(text)))
	for i := range lines {
		lines[i] = theme.Line{
			{Text: cell(labels, i, keyColumn), Style: l.Key},
			{Text: cell(text, i, width-keyColumn)},
			{Text: cell([]string{name}, i, 0), Style: l.Faint},
		}
	}
	return lines
}

func (h *help) Hints() []look.Hint {
	l := h.look
	return []look.Hint{{Key: l.Keys.Label(keys.ListUp) + l.Keys.Label(keys.ListDown), Text: l.Tr.T("scroll")}, l.Hint(keys.ListClose)}
}
