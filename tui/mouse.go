package tui

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
)

// button is an area that does something when it is clicked.
type button struct {
	area uv.Rectangle
	run  func() tea.Cmd
}

func (a *areas) addButton(area uv.Rectangle, run func() tea.Cmd) {
	a.buttons = append(a.buttons, button{area, run})
}

// mouseMode has the terminal report every move only while a program wants that.
func (s *screen) mouseMode() uv.MouseMode {
	switch t := s.terminals.focused(); {
	case !s.settings.Mouse:
		return uv.MouseModeNone
	case t != nil && t.pane.FollowsPointer():
		return uv.MouseModeMotion
	}
	return uv.MouseModeDrag
}

// hover passes on a move with no button down, which changes nothing of ours.
func (s *screen) hover(event uv.MouseMotionEvent) {
	t := s.terminals.focused()
	if t != nil && s.Dialog == nil && t.pane.FollowsPointer() && uv.Pos(event.X, event.Y).In(pane.Body(t.area)) {
		_, _ = t.pane.Mouse(event, s.Session.Can(actions.TypeInPanes)) // a lost move is not worth a message
	}
}

// mouse gives a click or a turn of the wheel to what lies under it, topmost first.
func (s *screen) mouse(event uv.MouseEvent) tea.Cmd {
	defer s.layout.save()
	s.status.setMode(normal)
	s.Redraw()
	at, a := uv.Pos(event.Mouse().X, event.Mouse().Y), &s.layout.areas
	var msg tea.Msg
	switch e := event.(type) {
	case uv.MouseClickEvent:
		msg = tea.MouseClickMsg(e)
	case uv.MouseWheelEvent:
		msg = tea.MouseWheelMsg(e)
	default:
		return s.layout.continueDrag(event)
	}
	if s.Dialog != nil {
		return s.toDialog(msg)
	}
	_, click := msg.(tea.MouseClickMsg)
	part := s.partAt(at)
	if click && part != s.topics && part != s.people { // those may lie over the rest
		for _, b := range a.buttons {
			if at.In(b.area) {
				return b.run()
			}
		}
		if at.In(a.divider) {
			s.layout.drag = s.layout.dragDivider
		}
	}
	switch focused := s.Focus.Part(); {
	case part == nil:
		return nil
	case !click:
	case part != s.transcript:
		s.Focus.Set(part)
	case focused != s.transcript && focused != s.composer:
		s.Focus.Reset()
		return nil
	case !s.composer.Typing(): // a click that only raises the window must not take the keys from a typist
		s.Focus.Set(part)
	}
	t, isTerminal := part.(*terminalTile)
	switch {
	case !isTerminal:
		return part.Update(msg)
	case click && at.Y == t.area.Min.Y:
		return nil
	case click:
		s.layout.drag = t.mouse
	}
	return t.mouse(event)
}

func (s *screen) partAt(at uv.Position) ui.Part {
	a := &s.layout.areas
	parts := []ui.Part{s.topics, s.people, s.card, s.composer, s.transcript}
	for _, t := range s.Tiles {
		parts = append(parts, t)
	}
	if pickerOpen := s.Focus.Part() == s.composer && s.composer.Context() == keys.Picker; pickerOpen && at.In(a.room) {
		return s.composer
	}
	for _, part := range parts {
		if at.In(a.of[part]) {
			return part
		}
	}
	return nil
}

func (l *layout) continueDrag(event uv.MouseEvent) tea.Cmd {
	drag := l.drag
	if _, released := event.(uv.MouseReleaseEvent); released {
		l.drag = nil
	}
	if drag == nil {
		return nil
	}
	return drag(event)
}

// mouseInList scrolls a side panel, or runs the action of a left or a right click on a row.
func mouseInList(msg tea.Msg, list interface {
	Click(uv.Position) bool
	Scroll(int)
	Do(keys.Action) tea.Cmd
}, left, right keys.Action) tea.Cmd {
	if wheel, ok := msg.(tea.MouseWheelMsg); ok {
		list.Scroll(look.WheelRows(wheel))
	}
	click, ok := msg.(tea.MouseClickMsg)
	switch {
	case !ok || !list.Click(uv.Pos(click.X, click.Y)):
		return nil
	case click.Button == tea.MouseRight:
		return list.Do(right)
	}
	return list.Do(left)
}
