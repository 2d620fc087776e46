// Package pane shows terminals as tiles: their layout, their titles, and copy
// mode. What a program prints reaches the screen only as cells.
package pane

import (
	"fmt"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
	"pullcept/tui/tty"
	"pullcept/vterm"
)

// Pane is one terminal as one viewer sees it.
type Pane struct {
	// Status is that of the seat. A pane that is no seat's has only a Name and,
	// once its program has ended, State and ExitCode.
	Status seats.Status
	Hue    *float64
	// Shell is set for a shell or a command, which cannot be resumed.
	Shell bool

	look *look.Look
	term *vterm.Emulator
	send func([]byte) error

	area    uv.Rectangle // the program's cells, as last drawn
	drawn   vterm.Screen
	cropped int // rows of the program's screen above the area
	copy    *copyMode
	press   *uv.Position // where a button went down that the program is not told of

	bells, copies uint64
}

// New returns a pane of term, whose input goes to send.
func New(l *look.Look, term *vterm.Emulator, send func([]byte) error) *Pane {
	return &Pane{look: l, term: term, send: send}
}

// Body returns the part of a tile that the program has.
func Body(tile uv.Rectangle) uv.Rectangle {
	tile.Min.Y = min(tile.Min.Y+1, tile.Max.Y)
	return tile
}

// stopped reports whether the program takes no keys, having ended or checked cold.
func (p *Pane) stopped() bool { return p.Status.State == seats.Exited || p.Status.State == seats.Cold }

// Context returns the bindings that apply in the pane, or "" if keys are not looked up.
func (p *Pane) Context() keys.Context {
	switch {
	case p.copy != nil && p.copy.field != nil:
	case p.copy != nil:
		return keys.Copy
	case p.stopped():
		return keys.Stopped
	}
	return ""
}

// Live reports whether keys go to the program.
func (p *Pane) Live() bool { return p.copy == nil && !p.stopped() }

// Type gives a key press or a paste to the program, or to a search being typed.
func (p *Pane) Type(msg tea.Msg) error {
	if p.copy != nil {
		p.copy.edit(msg)
		return nil
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return p.write(p.term.EncodeKey(uv.Key(msg)))
	case tea.PasteMsg:
		return p.write(p.term.EncodePaste(msg.Content))
	}
	return nil
}

// SetFocus tells a program that asked for it that it gained or lost the keyboard.
func (p *Pane) SetFocus(focused bool) {
	_ = p.write(p.term.EncodeFocus(focused)) // someone who may only watch has no focus to report
}

func (p *Pane) write(input []byte) error {
	if len(input) == 0 || p.stopped() {
		return nil
	}
	return p.send(input)
}

// SkipSignals forgets the bells and copies so far.
func (p *Pane) SkipSignals() {
	now := p.term.Snapshot()
	p.bells, p.copies = now.Bells, now.Copies
}

// Rang reports whether a pane that is not drawn has rung the bell since it was last asked.
func (p *Pane) Rang() bool {
	heard := p.bells
	p.bells = p.term.Bells()
	return p.bells > heard
}

// FollowsPointer reports whether the program wants the mouse even with no button down.
func (p *Pane) FollowsPointer() bool { return p.Live() && p.drawn.Modes.MouseMotion }

// Signals returns whether the program rang the bell, and what it copied, between
// the last call and the last draw.
func (p *Pane) Signals() (bell bool, copied string) {
	now := p.drawn
	if p.copy != nil {
		now = p.term.Snapshot()
	}
	if now.Copies > p.copies {
		copied, p.copies = p.term.Clipboard()
	}
	bell, p.bells = now.Bells > p.bells, max(now.Bells, p.bells)
	return bell, copied
}

// view returns the program's screen. Of one taller than the area, because it has
// another terminal's size, it keeps the last rows in use.
func (p *Pane) view() vterm.Screen {
	s := p.term.Snapshot()
	p.cropped = 0
	if height := p.area.Dy(); s.Rows > height {
		last := len(s.Lines) - 1
		for last > s.Cursor.Y && s.Lines[last] == (vterm.Line{}) {
			last--
		}
		p.cropped = max(last+1-height, 0)
		if s.Cursor.Visible {
			p.cropped = min(p.cropped, s.Cursor.Y)
		}
		s.Lines, s.Cursor.Y = s.Lines[p.cropped:], s.Cursor.Y-p.cropped
	}
	return s
}

// Draw draws all of the pane but its title.
func (p *Pane) Draw(scr uv.Screen, tile uv.Rectangle, focused bool) {
	p.area = Body(tile)
	if p.copy != nil {
		p.copy.draw(scr, p.area, focused)
		return
	}
	banner := p.banner(p.area.Dx() - 2)
	banner = banner[max(len(banner)-p.area.Dy(), 0):]
	p.area.Max.Y -= len(banner)
	p.drawn = p.view()
	p.drawn.Draw(scr, p.area)
	theme.Fill(scr, uv.Rect(p.area.Min.X, p.area.Max.Y, p.area.Dx(), len(banner)), p.look.Bar)
	for i, line := range banner {
		line.DrawOn(scr, p.area.Min.X+1, p.area.Max.Y+i, p.area.Max.X, p.look.Bar)
	}
}

// Refresh draws the rows that changed since Draw, which is all that an echoed
// key costs. It reports false if that is not enough, and Draw is due.
func (p *Pane) Refresh(scr uv.Screen) bool {
	if p.copy != nil {
		return false
	}
	now := p.view()
	if now.Cols != p.drawn.Cols || now.Rows != p.drawn.Rows {
		return false
	}
	now.DrawChanged(scr, p.area, p.drawn)
	p.drawn = now
	return true
}

// Cursor returns where the terminal's cursor belongs while the pane has the focus.
func (p *Pane) Cursor() tty.Cursor {
	if p.copy != nil {
		return tty.Cursor{Position: p.copy.cursor, Visible: true}
	}
	c := p.drawn.Cursor
	cursor := tty.Cursor{Position: p.area.Min.Add(uv.Pos(c.X, c.Y)), Visible: c.Visible, Placed: true}
	if !cursor.In(p.area) || p.stopped() {
		return tty.Cursor{}
	}
	if c.Styled {
		cursor.Style = c.Shape.Encode(c.Blink)
	}
	return cursor
}

// titleNote is what the right end of the title says.
func (p *Pane) titleNote(tile uv.Rectangle) theme.Span {
	if p.copy != nil {
		return theme.Span{Text: " " + p.copy.titleNote() + " ", Style: p.look.Match}
	}
	if cols, rows := p.term.Size(); cols != tile.Dx() || rows != Body(tile).Dy() {
		return theme.Span{Text: fmt.Sprintf(" %d×%d ", cols, rows), Style: p.look.Muted}
	}
	return theme.Span{}
}
