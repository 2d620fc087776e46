package dialog

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Item is one choice of a menu.
type Item struct {
	Key    string // chooses it at once; may be empty
	Label  string
	Danger bool
	Run    func() tea.Cmd // nil only closes the menu
}

type menu struct {
	look        *look.Look
	title, text string
	items       []Item
	selected    int

	area, list uv.Rectangle // as last drawn
	top        int
}

// Menu offers items, each with a key of its own, under an optional text.
func Menu(l *look.Look, title, text string, items ...Item) Dialog {
	return &menu{look: l, title: title, text: text, items: items}
}

// Confirm asks before something that cannot be undone. Enter alone declines.
func Confirm(l *look.Look, title, text, yes string, run func() tea.Cmd) Dialog {
	return ConfirmOneOf(l, title, text, Item{Key: "y", Label: yes, Danger: true, Run: run})
}

// ConfirmOneOf is Confirm for something that can be done in several ways.
func ConfirmOneOf(l *look.Look, title, text string, ways ...Item) Dialog {
	return &menu{look: l, title: title, text: text, selected: len(ways), items: append(ways, Item{Key: "n", Label: l.Tr.T("cancel")})}
}

func (m *menu) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		at := uv.Pos(msg.X, msg.Y)
		if at.In(m.list) {
			return m.choose(m.top + at.Y - m.list.Min.Y)
		}
		return !at.In(m.area), nil
	case tea.KeyPressMsg:
		return m.press(uv.Key(msg))
	}
	return false, nil
}

func (m *menu) press(key uv.Key) (bool, tea.Cmd) {
	name := keys.PlainName(key)
	for i, item := range m.items {
		if item.Key == name {
			return m.choose(i)
		}
	}
	n := max(len(m.items), 1)
	switch action, _ := m.look.Keys.Lookup(key, keys.List); action {
	case keys.ListUp:
		m.selected = (m.selected + n - 1) % n
	case keys.ListDown:
		m.selected = (m.selected + 1) % n
	case keys.ListFirst, keys.ListPageUp:
		m.selected = 0
	case keys.ListLast, keys.ListPageDown:
		m.selected = n - 1
	case keys.ListChoose:
		return m.choose(m.selected)
	case keys.ListClose:
		return true, nil
	}
	return name == "ctrl+c", nil
}

func (m *menu) choose(i int) (bool, tea.Cmd) {
	if i >= len(m.items) || m.items[i].Run == nil {
		return true, nil
	}
	return true, m.items[i].Run()
}

func (m *menu) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	const frame, mostText = 4, 56
	l, keyWidth, inner := m.look, 0, max(theme.Width(m.title)+4, min(theme.Width(m.text), mostText))
	for _, item := range m.items {
		keyWidth = max(keyWidth, theme.Width(keys.Label(item.Key)))
	}
	for _, item := range m.items {
		inner = max(inner, keyWidth+4+theme.Width(item.Label))
	}
	inner = max(min(inner, bounds.Dx()-frame), 1)
	var text []string
	if m.text != "" {
		text = append(theme.Wrap(m.text, inner), "")
		text = text[:min(len(text), max(bounds.Dy()-2-len(m.items), 1))]
	}
	m.area = centre(bounds, inner+frame, len(text)+len(m.items)+2)
	in := theme.Box(scr, m.area, m.title, l.Focus)
	for i, row := range text[:min(len(text), in.Dy())] {
		theme.Put(scr, in.Min.X+1, in.Min.Y+i, in.Max.X, row, l.Text)
	}
	m.list = in
	m.list.Min.Y += len(text)
	m.top = max(min(m.top, m.selected), m.selected-max(m.list.Dy(), 1)+1)
	for i := m.top; i < len(m.items) && i-m.top < m.list.Dy(); i++ {
		item, y := m.items[i], m.list.Min.Y+i-m.top
		surface, mark, style := uv.Style{}, "  ", l.Text
		if i == m.selected {
			surface, mark = l.Selected, "▸ "
		}
		if item.Danger {
			style = l.Bad
		}
		theme.Fill(scr, uv.Rect(in.Min.X, y, in.Dx(), 1), surface)
		key := keys.Label(item.Key)
		theme.Line{
			{Text: mark, Style: l.Accent},
			{Text: key + strings.Repeat(" ", keyWidth+2-theme.Width(key)), Style: l.Key},
			{Text: item.Label, Style: style},
		}.Truncate(in.Dx()).DrawOn(scr, in.Min.X, y, in.Max.X, surface)
	}
	return uv.Position{}, false
}

func (m *menu) Hints() []look.Hint { return closeHints(m.look, m.look.Tr.T("choose")) }
