package pane

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
)

// Mouse takes an event in the screen's coordinates. It goes to the program if
// that wants it and forward allows it. Otherwise the wheel scrolls back, and a
// drag selects; the text is returned when the button comes up.
func (p *Pane) Mouse(event uv.MouseEvent, forward bool) (copied string, err error) {
	at := uv.Pos(event.Mouse().X, event.Mouse().Y).Sub(p.area.Min)
	if forward && p.Live() && !p.area.Empty() {
		x, y := min(max(at.X, 0), p.area.Dx()-1), min(max(at.Y, 0), p.area.Dy()-1)
		if report := p.term.EncodeMouse(event, x, y+p.cropped); report != nil || p.drawn.Modes.Mouse {
			return "", p.write(report)
		}
	}
	switch event := event.(type) {
	case uv.MouseWheelEvent:
		p.wheel(look.WheelRows(tea.MouseWheelMsg(event)))
	case uv.MouseClickEvent:
		p.press = nil
		if event.Button == uv.MouseLeft {
			p.press = &at
		}
		if p.copy != nil {
			p.copy.anchor, p.copy.at = nil, cellPos{p.copy.top + int64(at.Y), at.X}
		}
	case uv.MouseMotionEvent:
		p.drag(at)
	case uv.MouseReleaseEvent:
		dragged := p.press != nil && p.copy != nil && p.copy.anchor != nil
		p.press = nil
		if dragged {
			return p.Do(keys.CopyYank), nil
		}
	}
	return "", nil
}

func (p *Pane) wheel(rows int) {
	if p.copy == nil {
		if rows >= 0 {
			return
		}
		p.StartCopy()
		p.copy.byWheel = true
	}
	c := p.copy
	c.scroll(rows)
	c.clampCursor()
	extent := p.term.Extent()
	atEnd := c.top >= min(extent.Top+int64(p.cropped), extent.End-int64(c.rows))
	if atEnd && c.byWheel && c.anchor == nil {
		p.copy = nil
	}
}

func (p *Pane) drag(to uv.Position) {
	if p.press == nil {
		return
	}
	p.StartCopy()
	c := p.copy
	if c.anchor == nil {
		c.anchor, c.lines = new(c.charStart(cellPos{c.top + int64(p.press.Y), p.press.X})), false
	}
	c.at = cellPos{c.top + int64(to.Y), to.X}
	c.clampCursor()
}
