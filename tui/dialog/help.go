package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/textmatch"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// The widths from which the help has room for all of an action's keys, and for its name.
const (
	allKeysFrom = 56
	namesFrom   = 100
)

type help struct {
	look      *look.Look
	place     keys.Context
	filter    *look.Field
	top, page int
}

// Help lists every key, with those of the context first at the top. Typing narrows the list.
func Help(l *look.Look, first keys.Context) Dialog {
	return &help{look: l, place: first, filter: look.NewField("")}
}

func (h *help) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		return true, nil
	case tea.MouseWheelMsg:
		h.top += look.WheelRows(msg)
	case tea.PasteMsg:
		h.edit(msg)
	case tea.KeyPressMsg:
		return h.press(msg), nil
	}
	return false, nil
}

// press gives letters to the filter, even those that move in other lists.
func (h *help) press(key tea.KeyPressMsg) (closed bool) {
	action, _ := h.look.Keys.Lookup(uv.Key(key), keys.List, keys.Room)
	step := keys.ListStep(action, h.page)
	switch {
	case action == keys.Help && h.filter.Text() == "":
		return true
	case keys.Types(uv.Key(key)):
	case step != 0:
		h.top = max(h.top+step, 0) // Draw stops it at the end
		return false
	case slices.Contains([]keys.Action{keys.ListClose, keys.ListChoose, keys.Help, keys.Quit}, action):
		return true
	}
	h.edit(key)
	return false
}

func (h *help) edit(msg tea.Msg) {
	h.filter.Update(msg)
	h.top = 0
}

func (h *help) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	l, area := h.look, centre(bounds, 126, max(bounds.Dy()-4, 24))
	in := padded(theme.Box(scr, area, l.Tr.T("Keys"), l.Focus))
	if in.Dx() < 4 || in.Dy() < 2 {
		return uv.Position{}, false
	}
	x := theme.Put(scr, in.Min.X, in.Min.Y, in.Max.X, "› ", l.Key)
	if h.filter.Text() == "" {
		theme.Put(scr, x, in.Min.Y, in.Max.X, theme.Truncate(l.Tr.T("type to narrow the list"), in.Max.X-x), l.Faint)
	}
	cursor := h.filter.Draw(scr, uv.Rect(x, in.Min.Y, in.Max.X-x, 1), l.Text)
	in.Min.Y++

	h.page = in.Dy()
	lines := h.lines(in.Dx())
	h.top = max(min(h.top, len(lines)-h.page), 0)
	end := min(h.top+h.page, len(lines))
	for i, line := range lines[h.top:end] {
		line.Draw(scr, in.Min.X, in.Min.Y+i, in.Max.X)
	}
	if where := fmt.Sprintf(" %d%% ", 100*end/len(lines)); len(lines) > h.page && len(where) < in.Dx() {
		theme.Put(scr, in.Max.X-len(where), area.Max.Y-1, in.Max.X, where, l.Muted)
	}
	return cursor, true
}

// lines returns at least one line.
func (h *help) lines(width int) (lines []theme.Line) {
	l, query := h.look, textmatch.Parse(h.filter.Text())
	here, rest := l.Keys.HelpGroups(h.place)
	prefixExplained := len(query) > 0
	for i, group := range slices.Concat(here, rest) {
		rows := slices.DeleteFunc(h.rows(group), func(r helpRow) bool { return !query.Matches(r.searched) })
		if len(rows) == 0 {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, h.heading(group, i == 0 && len(here) > 0, width))
		var about, table []theme.Line
		if group.Context == keys.Room && !prefixExplained {
			about, prefixExplained = h.aboutPrefix(width), true
		}
		for _, row := range rows {
			table = append(table, h.rowLines(row, query, width)...)
		}
		if len(about) > h.page/3 { // in a small window the keys come first
			lines = slices.Concat(lines, table, about)
		} else {
			lines = slices.Concat(lines, about, table)
		}
	}
	if len(lines) == 0 {
		return []theme.Line{{{Text: l.Tr.T("nothing matches"), Style: l.Muted}}}
	}
	return lines
}

func (h *help) heading(group keys.Group, isHere bool, width int) theme.Line {
	l := h.look
	line := theme.Line{{Text: l.Tr.T(group.Title) + " ", Style: l.Title}}
	if mark := "· " + l.Tr.T("you are here") + " "; isHere && line.Width()+theme.Width(mark) <= width {
		line = append(line, theme.Span{Text: mark, Style: l.Good})
	}
	return append(line, theme.Span{Text: strings.Repeat("─", max(width-line.Width(), 0)), Style: l.Faint}).Truncate(width)
}

func (h *help) aboutPrefix(width int) []theme.Line {
	l := h.look
	text := l.Tr.T("Press %[1]s, let go, then press the key that follows it. Inside a pane all other keys go to its program, and %[1]s twice sends %[1]s.", l.Keys.Prefix())
	return theme.Line{{Text: text, Style: l.Muted}}.Wrap(width)
}

// helpRow is one action, or a numbered run of them.
type helpRow struct {
	labels     []string
	text, name string
	searched   string // in English too, for those who know the action by its English word
}

func (h *help) rows(group keys.Group) (rows []helpRow) {
	l := h.look
	for rest := group.Bindings; len(rest) > 0; {
		b, count := rest[0], numberedRun(rest)
		row := helpRow{labels: l.Keys.LabelsOf(b), text: l.Tr.T(b.Help), name: string(b.Action)}
		if count > 1 {
			last := fmt.Sprint("…", count)
			row.labels[0], row.name = row.labels[0]+last, row.name+last
		}
		row.searched = strings.Join(append([]string{row.text, row.name, b.Help, group.Title, l.Tr.T(group.Title)}, row.labels...), "\n")
		rows, rest = append(rows, row), rest[count:]
	}
	return rows
}

// numberedRun counts the first bindings that differ only in a number, from 1 up. It is at least 1.
func numberedRun(list []keys.Binding) int {
	first, count := list[0], 1
	if len(first.Keys) != 1 || !strings.HasSuffix(first.Keys[0], "1") {
		return count
	}
	stem := strings.TrimSuffix(first.Keys[0], "1")
	for count < len(list) && list[count].Help == first.Help && slices.Equal(list[count].Keys, []string{fmt.Sprint(stem, count+1)}) {
		count++
	}
	return count
}

// rowLines writes the keys and their meaning side by side, and where there is
// room the action's name, which is what a user rebinds.
func (h *help) rowLines(row helpRow, query textmatch.Query, width int) []theme.Line {
	const nameColumn = 24
	l, keyColumn := h.look, min(max(width/3, 14), 32, width/2)
	if width < allKeysFrom {
		row.labels = row.labels[:min(len(row.labels), 1)]
	}
	if width < namesFrom {
		row.name = ""
	} else {
		width -= nameColumn
	}
	marked := func(text string, style uv.Style) theme.Line {
		return theme.Line{{Text: text, Style: style}}.Restyle(query.Ranges(text), func(s *theme.Span) { s.Style = l.Match })
	}
	labels, text := packLabels(row.labels, keyColumn-2), marked(row.text, l.Text).Wrap(width-keyColumn)
	lines := make([]theme.Line, max(len(labels), len(text)))
	for i := range lines {
		if i < len(labels) {
			lines[i] = marked(labels[i], l.Key)
		}
		if i < len(text) {
			lines[i] = append(padTo(lines[i], keyColumn), text[i]...)
		}
	}
	lines[0] = append(padTo(lines[0], width+1), marked(row.name, l.Faint)...)
	return lines
}

// packLabels lists keys in rows of at most width cells, and never breaks one.
func packLabels(labels []string, width int) []string {
	rows := []string{""}
	for _, label := range labels {
		switch last := &rows[len(rows)-1]; {
		case *last == "":
			*last = label
		case theme.Width(*last+", "+label) <= width:
			*last += ", " + label
		default:
			*last += ","
			rows = append(rows, "  "+label)
		}
	}
	return rows
}

// padTo adds spaces up to a column, and at least one.
func padTo(line theme.Line, column int) theme.Line {
	return append(line, theme.Span{Text: strings.Repeat(" ", max(column-line.Width(), 1))})
}

func (h *help) Hints() []look.Hint {
	l := h.look
	return []look.Hint{l.Hint(keys.ListClose), {Key: l.Keys.Label(keys.ListUp) + l.Keys.Label(keys.ListDown), Text: l.Tr.T("scroll")}}
}
