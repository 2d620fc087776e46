package dialog

import (
	"slices"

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

	// As last drawn.
	area, list        uv.Rectangle
	lineItems         []int // the item of each line of the list
	top               int   // the first of those lines in view
	textTop, textPage int   // textPage is 0 if the whole text fits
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
			return m.choose(m.lineItems[m.top+at.Y-m.list.Min.Y])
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
	action, _ := m.look.Keys.Lookup(key, keys.List)
	if turnsPage := action == keys.ListPageUp || action == keys.ListPageDown; turnsPage && m.textPage > 0 {
		m.textTop += keys.ListStep(action, m.textPage)
		return false, nil
	}
	switch action {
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
	l, keyWidth, labelWidth := m.look, 0, 0
	for _, item := range m.items {
		keyWidth = max(keyWidth, theme.Width(keys.Label(item.Key)))
		labelWidth = max(labelWidth, theme.Width(item.Label))
	}
	inner := max(theme.Width(m.title)+4, min(theme.Width(m.text), mostText), keyWidth+4+labelWidth)
	inner = max(min(inner, bounds.Dx()-frame), 1)
	list := m.itemLines(keyWidth, inner)
	text := m.textLines(inner, max(bounds.Dy()-2-len(list), 2))
	m.area = centre(bounds, inner+frame, len(text)+len(list)+2)
	in := theme.Box(scr, m.area, m.title, l.Focus)
	text = text[:min(len(text), max(in.Dy()-1, 0))]
	for i, line := range text {
		line.Draw(scr, in.Min.X+1, in.Min.Y+i, in.Max.X)
	}
	m.list = uv.Rect(in.Min.X, in.Min.Y+len(text), in.Dx(), min(in.Dy()-len(text), len(list)))
	m.drawList(scr, list)
	return uv.Position{}, false
}

// textLines wraps the text, with an empty row after it. If that is more than room,
// the last row says how to see the rest.
func (m *menu) textLines(width, room int) (lines []theme.Line) {
	m.textPage = 0
	if m.text == "" {
		return nil
	}
	for _, row := range theme.WrapIndented(m.text, width) {
		lines = append(lines, theme.Line{{Text: row}})
	}
	if len(lines) <= room {
		return append(lines, nil)[:min(len(lines)+1, room)]
	}
	l := m.look
	m.textPage = room - 1
	m.textTop = max(min(m.textTop, len(lines)-m.textPage), 0)
	more := len(lines) - m.textTop - m.textPage
	hint := look.Hint{Key: l.Keys.Label(keys.ListPageDown), Text: l.Tr.N(more, "%d more line", "%d more lines", more)}
	if more == 0 {
		hint = look.Hint{Key: l.Keys.Label(keys.ListPageUp), Text: l.Tr.T("back")}
	}
	return append(lines[m.textTop:m.textTop+m.textPage], l.HintLine([]look.Hint{hint}, width))
}

// itemLines hangs each label beside its key.
func (m *menu) itemLines(keyWidth, width int) (lines []theme.Line) {
	l := m.look
	m.lineItems = nil
	for i, item := range m.items {
		mark, key, style := "  ", keys.Label(item.Key), l.Text
		if i == m.selected {
			mark = "▸ "
		}
		if item.Danger {
			style = l.Bad
		}
		for _, label := range (theme.Line{{Text: item.Label, Style: style}}).Wrap(max(width-keyWidth-2, 2)) {
			lead := padTo(theme.Line{{Text: mark, Style: l.Accent}, {Text: key, Style: l.Key}}, keyWidth+4)
			lines, m.lineItems = append(lines, append(lead, label...)), append(m.lineItems, i)
			mark, key = "", ""
		}
	}
	return lines
}

func (m *menu) drawList(scr uv.Screen, lines []theme.Line) {
	if m.list.Empty() {
		return
	}
	first, _ := slices.BinarySearch(m.lineItems, m.selected)
	end, _ := slices.BinarySearch(m.lineItems, m.selected+1)
	m.top = min(max(m.top, end-m.list.Dy()), first, len(lines)-m.list.Dy())
	for i := range m.list.Dy() {
		surface, y := uv.Style{}, m.list.Min.Y+i
		if m.lineItems[m.top+i] == m.selected {
			surface = m.look.Selected
		}
		theme.Fill(scr, uv.Rect(m.list.Min.X, y, m.list.Dx(), 1), surface)
		lines[m.top+i].DrawOn(scr, m.list.Min.X, y, m.list.Max.X, surface)
	}
	if m.top+m.list.Dy() < len(lines) {
		theme.Put(scr, max(m.list.Max.X-4, m.list.Min.X), m.area.Max.Y-1, m.list.Max.X, " ↓ ", m.look.Muted)
	}
}

func (m *menu) Hints() []look.Hint { return closeHints(m.look, m.look.Tr.T("choose")) }
