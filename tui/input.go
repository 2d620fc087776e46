package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/tui/keys"
	"pullcept/tui/tty"
)

// mode says how the next key is read.
type mode int

const (
	usual mode = iota
	afterPrefix
	resizing
)

// input takes what the terminal sent.
func (s *screen) input(events []uv.Event) tea.Cmd {
	var cmds []tea.Cmd
	for _, event := range events {
		if cmd := tea.Batch(s.event(event), s.serve()); cmd != nil {
			cmds = append(cmds, cmd)
		}
	}
	return tea.Batch(cmds...)
}

func (s *screen) event(event uv.Event) tea.Cmd {
	switch e := event.(type) {
	case uv.KeyPressEvent:
		return tea.Batch(s.touched(), s.press(uv.Key(e)))
	case uv.PasteEvent:
		s.setMode(usual)
		return tea.Batch(s.touched(), s.deliver(tea.PasteMsg(e)))
	case tty.PasteTooLarge:
		return s.fail(i18n.Errorf("nothing was pasted: a paste may hold %d MiB; use a file", tty.MaxPaste>>20))
	case uv.MouseEvent:
		if move, ok := e.(uv.MouseMotionEvent); ok && move.Button == uv.MouseNone {
			s.hover(move)
			return nil
		}
		return tea.Batch(s.touched(), s.mouse(e))
	case uv.FocusEvent, uv.BlurEvent:
		_, s.blurred = e.(uv.BlurEvent)
		if t := s.focused(); t != nil {
			t.SetFocus(!s.blurred)
		}
		if !s.blurred {
			s.redraw()
			return s.comeBack()
		}
	case uv.ForegroundColorEvent:
		s.foreground = e.Color
	case uv.BackgroundColorEvent:
		s.background, s.light = e.Color, !e.IsDark()
		s.shade()
		s.remember()
		s.tellColours(s.panes.tiles...)
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		s.query()
		s.redraw()
	}
	return nil
}

// touched notes that the person is at this terminal.
func (s *screen) touched() tea.Cmd {
	s.blurred = false
	s.pace.pressed(time.Now())
	s.fitPanes(actions.Used)
	if s.flash.text != "" {
		s.flash.text = ""
		s.redraw()
	}
	return s.comeBack()
}

func (s *screen) setMode(m mode) {
	if s.mode != m {
		s.mode = m
		s.redraw()
	}
}

// press offers a key to the prefix, the focused part's bindings, the banners in
// view and the room's bindings, in that order, and else types it.
func (s *screen) press(key uv.Key) tea.Cmd {
	bindings, was := s.look.Keys, s.mode
	s.setMode(usual)
	switch {
	case bindings.IsPrefix(key) && was == afterPrefix:
		return s.deliver(tea.KeyPressMsg(key))
	case bindings.IsPrefix(key):
		s.setMode(afterPrefix)
		return nil
	case was == afterPrefix:
		action, _ := bindings.AfterPrefix(key)
		return s.command(action)
	case was == resizing:
		action, _ := bindings.Lookup(key, keys.Resize)
		s.resizeStep(action)
		return nil
	}
	if action, ok := bindings.Always(key); ok {
		return s.command(action)
	}
	if s.dialog != nil {
		return s.deliver(tea.KeyPressMsg(key))
	}
	contexts := s.contexts()
	if action, ok := bindings.Lookup(key, contexts...); ok {
		s.redraw()
		return s.do(action)
	}
	typing := s.focus == inComposer || contexts[0] == keys.Picker
	indents := s.focus == inComposer && s.composer.InCode() && keys.Name(key) == "tab"
	if s.focus != inPane && !indents && (!typing || !keys.Types(key)) {
		if action, ok := bindings.Lookup(key, keys.Stopped); ok {
			if tiles := s.bannersOffering(action); len(tiles) > 0 {
				s.redraw()
				return s.whichSeat(tiles, func(t *tile) tea.Cmd { return s.doPane(t, action) })
			}
		}
		if action, ok := bindings.Lookup(key, keys.Room); ok {
			return s.command(action)
		}
	}
	return s.deliver(tea.KeyPressMsg(key))
}

// contexts returns the bindings of the focused part, its own first.
func (s *screen) contexts() []keys.Context {
	switch s.focus {
	case inTranscript:
		return []keys.Context{s.transcript.Context()}
	case inTopics:
		return []keys.Context{keys.Topics, keys.List}
	case inPeople:
		return []keys.Context{keys.People, keys.List}
	case inCard:
		return []keys.Context{keys.Card, keys.List}
	case inPane:
		return []keys.Context{s.panes.current.Context()}
	case inComposer:
	}
	return []keys.Context{s.composer.Context()}
}

// do gives the focused part one of its own actions.
func (s *screen) do(action keys.Action) tea.Cmd {
	if action == keys.ListClose {
		s.setFocus(inComposer)
		return nil
	}
	switch s.focus {
	case inTranscript:
		return s.transcript.Do(action)
	case inTopics:
		return s.doTopics(action)
	case inPeople:
		return s.doPeople(action)
	case inCard:
		return s.doCard(action)
	case inPane:
		return s.doPane(s.panes.current, action)
	case inComposer:
	}
	return s.composer.Do(action)
}

// deliver gives an unbound key or a paste to whatever has the keyboard. For a
// pane no frame is drawn: its program's echo brings one.
func (s *screen) deliver(msg tea.Msg) tea.Cmd {
	if t := s.focused(); t != nil && s.dialog == nil {
		if t.Live() {
			s.fit(t, actions.Typed)
			t.terminal.Favor(s.wakes.focused)
		} else {
			s.redraw()
		}
		return s.fail(t.Type(msg))
	}
	s.redraw()
	switch {
	case s.dialog != nil:
		return s.toDialog(msg)
	case s.focus == inComposer:
		return s.composer.Update(msg)
	case s.focus == inTranscript:
		return s.transcript.Update(msg)
	}
	return nil
}

func (s *screen) resizeStep(action keys.Action) {
	step, ok := map[keys.Action]uv.Position{
		keys.Narrower: {X: -1}, keys.Wider: {X: 1}, keys.Shorter: {Y: -1}, keys.Taller: {Y: 1},
	}[action]
	switch {
	case ok:
		plan := s.arrange().plan
		s.view.tiling = s.view.tiling.Grow(plan, s.panes.place(s.focused(), plan), step.X, step.Y)
	case action == keys.ResizeEven:
		s.view.tiling.Share, s.view.tiling.Columns, s.view.tiling.Rows = 0, nil, nil
	default:
		return
	}
	s.setMode(resizing)
	s.remember()
}
