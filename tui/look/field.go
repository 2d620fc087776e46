package look

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/theme"
)

// maxField is the most characters that a Field holds.
const maxField = 1000

// Field is one line of text being edited, under the terminal's real cursor.
type Field struct{ input textinput.Model }

// NewField returns a field that holds text.
func NewField(text string) *Field {
	input := textinput.New()
	input.CharLimit = maxField
	input.KeyMap.Paste.SetEnabled(false) // it would read the host's clipboard, not the typist's
	input.SetVirtualCursor(false)
	input.SetValue(text)
	input.Focus()
	return &Field{input}
}

// Text returns what the field holds.
func (f *Field) Text() string { return f.input.Value() }

// Update takes a key press or a paste.
func (f *Field) Update(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Draw draws the part of the text around the cursor, and returns the cursor's place.
func (f *Field) Draw(scr uv.Screen, row uv.Rectangle, style uv.Style) uv.Position {
	text := []rune(f.Text())
	before, after := text[:f.input.Position()], text[f.input.Position():]
	before = before[max(len(before)-row.Dx(), 0):]
	for len(before) > 0 && theme.Width(string(before)) >= row.Dx() {
		before = before[1:]
	}
	x := theme.Put(scr, row.Min.X, row.Min.Y, row.Max.X, string(before), style)
	theme.Put(scr, x, row.Min.Y, row.Max.X, string(after), style)
	return uv.Pos(x, row.Min.Y)
}
