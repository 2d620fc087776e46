package tui

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
	"pullcept/tui/tty"
)

// button is a place that does something when it is clicked.
type button struct {
	area uv.Rectangle
	run  func() tea.Cmd
}

func mouseMsg(event uv.MouseEvent) tea.Msg {
	switch e := event.(type) {
	case uv.MouseClickEvent:
		return tea.MouseClickMsg(e)
	case uv.MouseWheelEvent:
		return tea.MouseWheelMsg(e)
	case uv.MouseReleaseEvent:
		return tea.MouseReleaseMsg(e)
	}
	return tea.MouseMotionMsg(event.Mouse())
}

// askForMouse has the terminal report every move only while a program wants that.
func (s *screen) askForMouse() {
	want := uv.MouseModeDrag
	if t := s.focused(); !s.settings.Mouse {
		want = uv.MouseModeNone
	} else if t != nil && t.FollowsPointer() {
		want = uv.MouseModeMotion
	}
	if want != s.reports {
		s.reports = want
		s.raw.WriteString(tty.Mouse(want))
	}
}

// hover passes on a move with no button down, which changes nothing of ours.
func (s *screen) hover(event uv.MouseMotionEvent) {
	if t := s.focused(); t != nil && s.dialog == nil && t.FollowsPointer() && uv.Pos(event.X, event.Y).In(pane.Body(t.area)) {
		_, _ = t.Mouse(event, s.session.Can(actions.TypeInPanes)) // a lost move is not worth a message
	}
}

// mouse gives an event to what lies under it, topmost first.
func (s *screen) mouse(event uv.MouseEvent) tea.Cmd {
	defer s.remember()
	s.setMode(usual)
	s.redraw()
	msg, at, a := mouseMsg(event), uv.Pos(event.Mouse().X, event.Mouse().Y), s.areas
	switch grab := s.grab; event.(type) {
	case uv.MouseReleaseEvent:
		if s.grab = nil; grab != nil {
			return grab(event)
		}
		return nil
	case uv.MouseMotionEvent:
		if grab != nil {
			return grab(event)
		}
		return nil
	}
	_, click := event.(uv.MouseClickEvent)
	switch {
	case s.dialog != nil:
		return s.toDialog(msg)
	case at.In(a.topics):
		return s.mouseList(msg, inTopics, s.topics, keys.ListChoose, keys.TopicMenu)
	case at.In(a.people):
		return s.mouseList(msg, inPeople, s.people, keys.PersonDetails, keys.PersonMenu)
	}
	for _, b := range a.buttons {
		if click && at.In(b.area) {
			return b.run()
		}
	}
	if click && at.In(a.divider) {
		s.grab = s.dragDivider
	}
	for _, t := range s.panes.tiles {
		if at.In(t.area) {
			return s.mousePane(t, event, at)
		}
	}
	return s.mouseRoom(msg, at, click)
}

func (s *screen) dragDivider(e uv.MouseEvent) tea.Cmd {
	if _, moved := e.(uv.MouseMotionEvent); moved {
		s.view.tiling = s.view.tiling.Divide(s.areas.plan, uv.Pos(e.Mouse().X, e.Mouse().Y))
	}
	return nil
}

func (s *screen) mouseRoom(msg tea.Msg, at uv.Position, click bool) tea.Cmd {
	a := s.areas
	switch wheel, turned := msg.(tea.MouseWheelMsg); {
	case at.In(a.card) && turned:
		s.card.Scroll(look.WheelRows(wheel))
	case at.In(a.card):
		s.setFocus(inCard)
	case at.In(a.composer), at.In(a.room) && s.focus == inComposer && s.composer.Context() == keys.Picker:
		if click {
			s.setFocus(inComposer)
		}
		return s.composer.Update(msg)
	case at.In(a.transcript):
		// A click that only brings the window forward should not take the keys from a typist.
		if click && s.focus != inTranscript && s.focus != inComposer {
			s.setFocus(inComposer)
			return nil
		} else if click && !s.composer.Typing() {
			s.setFocus(inTranscript)
		}
		return s.transcript.Update(msg)
	}
	return nil
}

func (s *screen) mouseList(msg tea.Msg, p part, list interface {
	Click(uv.Position) bool
	Scroll(int)
}, left, right keys.Action) tea.Cmd {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		list.Scroll(look.WheelRows(msg))
	case tea.MouseClickMsg:
		if s.setFocus(p); !list.Click(uv.Pos(msg.X, msg.Y)) {
			return nil
		}
		if msg.Button == tea.MouseRight {
			return s.do(right)
		}
		return s.do(left)
	}
	return nil
}

func (s *screen) mousePane(t *tile, event uv.MouseEvent, at uv.Position) tea.Cmd {
	give := func(e uv.MouseEvent) tea.Cmd {
		text, err := t.Mouse(e, s.session.Can(actions.TypeInPanes))
		return tea.Batch(s.fail(err), s.copy(text))
	}
	if _, click := event.(uv.MouseClickEvent); click {
		if s.focusPane(t); at.Y == t.area.Min.Y {
			return nil
		}
		s.grab = give
	}
	return give(event)
}
