package forms

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// A field edits one value. The commands that its library returns are dropped:
// they blink a cursor, or read the clipboard of the host and not the person's.
type field interface {
	value() string
	update(tea.Msg)
	focus()
	blur()
	// view returns the field's lines, with the cursor's cell in reverse video.
	view(width, spare int) string
}

// unstyled leaves the styling to Draw, which knows the terminal's colours.
var unstyled = huh.ThemeFunc(func(bool) *huh.Styles {
	styles := huh.FieldStyles{
		Base:          lipgloss.NewStyle().Inline(true),
		PrevIndicator: lipgloss.NewStyle().SetString("‹ "),
		NextIndicator: lipgloss.NewStyle().SetString(" ›"),
	}
	return &huh.Styles{Focused: styles, Blurred: styles}
})

// plainInput makes text of a key pressed with AltGr, and one line end of CRLF.
func plainInput(msg tea.Msg) tea.Msg {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if keys.Types(uv.Key(msg)) {
			return tea.PasteMsg{Content: msg.Text}
		}
	case tea.PasteMsg:
		return tea.PasteMsg{Content: strings.ReplaceAll(msg.Content, "\r\n", "\n")}
	}
	return msg
}

// textLine is a field of one line.
type textLine struct {
	input   *huh.Input
	text    string
	focused bool
}

func newTextLine(text string) *textLine {
	l := &textLine{text: text}
	l.input = huh.NewInput().Prompt("").Value(&l.text)
	l.input.WithTheme(unstyled).Blur() // sets l.text to the text as huh has cleaned it
	return l
}

func (l *textLine) value() string      { return l.text }
func (l *textLine) update(msg tea.Msg) { l.input.Update(plainInput(msg)) }
func (l *textLine) focus()             { l.focused = true; l.input.Focus() }
func (l *textLine) blur()              { l.focused = false; l.input.Blur() }

func (l *textLine) view(width, _ int) string {
	if !l.focused {
		return theme.Truncate(l.text, width)
	}
	l.input.WithWidth(width - 1).Update(nil) // scrolls to the cursor, at the new width
	return l.input.View()
}

// choice is a field that Left, Right and Space turn.
type choice struct {
	list   *huh.Select[string]
	chosen string
}

func newChoice(chosen string, options ...huh.Option[string]) *choice {
	c := &choice{chosen: chosen}
	c.list = huh.NewSelect[string]().Value(&c.chosen).Options(options...).Inline(true)
	c.list.WithTheme(unstyled).WithKeyMap(&huh.KeyMap{Select: huh.SelectKeyMap{
		Left: key.NewBinding(key.WithKeys("left")), Right: key.NewBinding(key.WithKeys("right", "space")),
	}})
	return c
}

func (c *choice) value() string      { return c.chosen }
func (c *choice) update(msg tea.Msg) { c.list.Update(msg) }
func (c *choice) focus()             { c.list.Focus() }
func (c *choice) blur()              { c.list.Blur() }

func (c *choice) view(width, _ int) string {
	c.list.WithWidth(max(width, 200)).Update(nil) // wide, so that Draw cuts it and huh does not wrap it
	return strings.TrimSpace(ansi.Strip(c.list.View()))
}

// cursorIn finds the cursor in a field's view. The terminal's own is put there,
// so that an input method opens its window in the right place.
func cursorIn(view string) (uv.Position, bool) {
	styled := uv.NewStyledString(view)
	size := styled.Bounds()
	cells := uv.NewScreenBuffer(size.Dx()+1, size.Dy())
	cells.Method = ansi.GraphemeWidth
	styled.Draw(cells, cells.Bounds())
	for y := range size.Dy() {
		column := 0 // by the theme's widths, with which the field is drawn
		for _, cell := range cells.Line(y) {
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				return uv.Pos(column, y), true
			}
			column += theme.Width(cell.Content)
		}
	}
	return uv.Position{}, false
}
