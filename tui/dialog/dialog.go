// Package dialog holds the boxes that open over the screen and take its keys
// until they close: menus, questions, pickers and the help.
package dialog

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/picker"
	"pullcept/tui/theme"
)

// Dialog is one such box. If its keys are not those of [keys.List], it also has a method
// KeyContext() keys.Context, by which the help opens on them.
type Dialog interface {
	// Update takes a key, a paste, the mouse or the result of a command.
	Update(tea.Msg) (closed bool, cmd tea.Cmd)
	// Draw places the box within bounds, and returns the cursor if it has one.
	Draw(scr uv.Screen, bounds uv.Rectangle) (cursor uv.Position, ok bool)
	// Hints returns its keys for the hint line.
	Hints() []look.Hint
}

// centre returns an area of at most the given size, a little above the middle of bounds.
func centre(bounds uv.Rectangle, width, height int) uv.Rectangle {
	width, height = min(width, bounds.Dx()), min(height, bounds.Dy())
	return uv.Rect(bounds.Min.X+(bounds.Dx()-width)/2, bounds.Min.Y+(bounds.Dy()-height)/3, width, height)
}

// padded leaves a column free on both sides of an area.
func padded(area uv.Rectangle) uv.Rectangle {
	if area.Dx() > 2 {
		area.Min.X, area.Max.X = area.Min.X+1, area.Max.X-1
	}
	return area
}

func closeHints(l *look.Look, enter string) []look.Hint {
	return []look.Hint{{Key: "Enter", Text: enter}, {Key: "Esc", Text: l.Tr.T("cancel")}}
}

type prompt struct {
	look   *look.Look
	title  string
	verb   string // what Enter does
	field  *look.Field
	accept func(string) tea.Cmd
}

// Prompt asks for a line of text, starting from text.
func Prompt(l *look.Look, title, text string, accept func(string) tea.Cmd) Dialog {
	return &prompt{l, title, l.Tr.T("save"), look.NewField(text), accept}
}

// Reply asks for a line of text that is sent to someone.
func Reply(l *look.Look, title string, send func(string) tea.Cmd) Dialog {
	return &prompt{l, title, l.Tr.T("send"), look.NewField(""), send}
}

func (p *prompt) Update(msg tea.Msg) (bool, tea.Cmd) {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch keys.Name(uv.Key(key)) {
		case "enter":
			return true, p.accept(p.field.Text())
		case "esc", "ctrl+c":
			return true, nil
		}
	}
	p.field.Update(msg)
	return false, nil
}

func (p *prompt) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	const mostWidth, frame, besideTitle = 60, 4, 6
	title, width := p.title, min(bounds.Dx(), mostWidth)
	var question []string // a title that the frame would cut
	if theme.Width(title) > width-besideTitle {
		title, question = "", theme.Wrap(title, max(width-frame, 1))
	}
	in := padded(theme.Box(scr, centre(bounds, width, len(question)+3), title, p.look.Focus))
	if in.Empty() {
		return uv.Position{}, false
	}
	for _, row := range question[:min(len(question), in.Dy()-1)] {
		theme.Put(scr, in.Min.X, in.Min.Y, in.Max.X, row, theme.Bold(p.look.Focus))
		in.Min.Y++
	}
	return p.field.Draw(scr, in, p.look.Text), true
}

func (p *prompt) KeyContext() keys.Context { return keys.Room }

func (p *prompt) Hints() []look.Hint { return closeHints(p.look, p.verb) }

type pick struct {
	look   *look.Look
	picker *picker.Model
	rows   int
	area   uv.Rectangle
	chosen func(value string) tea.Cmd
}

// Pick asks for one of items, narrowed by typing.
func Pick(l *look.Look, title string, items []picker.Item, chosen func(value string) tea.Cmd) Dialog {
	p := picker.New(l.Theme, title, items)
	p.Placeholder, p.Empty = l.Tr.T("type to narrow the list"), l.Tr.T("nothing matches")
	const mostRows = 18
	return &pick{look: l, picker: p, rows: p.Height(mostRows), chosen: chosen}
}

func (p *pick) Update(msg tea.Msg) (bool, tea.Cmd) {
	if click, ok := msg.(tea.MouseClickMsg); ok && !uv.Pos(click.X, click.Y).In(p.area) {
		return true, nil
	}
	result := p.picker.Update(msg)
	if item, ok := p.picker.Selected(); ok && result == picker.Chosen {
		return true, p.chosen(item.Value)
	}
	return result == picker.Cancelled, nil
}

// Draw keeps the top of the box where it is while the list shrinks.
func (p *pick) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	p.area = centre(bounds, 76, p.rows)
	p.area.Max.Y = p.area.Min.Y + p.picker.Height(p.area.Dy())
	return p.picker.Draw(scr, p.area), true
}

func (p *pick) KeyContext() keys.Context { return keys.Picker }

func (p *pick) Hints() []look.Hint { return closeHints(p.look, p.look.Tr.T("choose")) }
