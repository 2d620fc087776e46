package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/tty"
)

// input takes what the terminal sent.
func (s *screen) input(events []uv.Event) tea.Cmd {
	var cmds []tea.Cmd
	for _, event := range events {
		cmds = append(cmds, s.event(event), s.runRequests())
	}
	return tea.Batch(cmds...)
}

func (s *screen) event(event uv.Event) tea.Cmd {
	switch e := event.(type) {
	case uv.KeyPressEvent:
		return tea.Batch(s.noteActivity(), s.press(uv.Key(e)))
	case uv.PasteEvent:
		s.status.setMode(normal)
		return tea.Batch(s.noteActivity(), s.toFocused(tea.PasteMsg(e)))
	case tty.PasteTooLarge:
		return s.Fail(i18n.Errorf("nothing was pasted: a paste may hold %d MiB; use a file", tty.MaxPaste>>20))
	case uv.MouseEvent:
		if move, ok := e.(uv.MouseMotionEvent); ok && move.Button == uv.MouseNone {
			s.hover(move)
			return nil
		}
		return tea.Batch(s.noteActivity(), s.mouse(e))
	case uv.FocusEvent, uv.BlurEvent:
		_, s.Outer.Blurred = e.(uv.BlurEvent)
		if t := s.terminals.focused(); t != nil {
			t.SetFocus(!s.Outer.Blurred)
		}
		if !s.Outer.Blurred {
			s.Redraw()
			return s.attention.noteActivity()
		}
	case uv.ForegroundColorEvent:
		s.Outer.Foreground = e.Color
	case uv.BackgroundColorEvent:
		s.Outer.Background, s.Outer.Light = e.Color, !e.IsDark()
		s.applyTheme()
		s.layout.save()
		for t := range s.terminals.all() {
			t.setColours()
		}
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		s.queryColours()
	}
	return nil
}

// noteActivity records that the person is at this terminal.
func (s *screen) noteActivity() tea.Cmd {
	s.Outer.Blurred = false
	s.pace.pressed(time.Now())
	s.Session.Phone().TouchScreen()
	for t := range s.terminals.all() {
		t.fit(panes.Used)
	}
	if s.Message.Text != "" {
		s.Message = ui.Message{}
		s.Redraw()
	}
	seen := s.attention.noteSeen(func(account string) bool { return s.Dialog == nil && !s.layout.areas.of[s.Tiles.Find(account)].Empty() })
	return tea.Batch(seen, s.attention.noteActivity())
}

// press offers a key to the prefix, the focused part's bindings, the banners in
// view and the room's bindings, in that order, and else types it.
func (s *screen) press(key uv.Key) tea.Cmd {
	bindings, mode := s.Look.Keys, s.status.mode
	s.status.setMode(normal)
	switch {
	case bindings.IsPrefix(key) && mode == afterPrefix:
		return s.toFocused(tea.KeyPressMsg(key))
	case bindings.IsPrefix(key):
		s.status.setMode(afterPrefix)
		return nil
	case mode == afterPrefix:
		action, _ := bindings.AfterPrefix(key)
		return s.command(action)
	case mode == resizing:
		if action, _ := bindings.Lookup(key, keys.Resize); s.layout.resizeStep(action) {
			s.status.setMode(resizing)
		}
		return nil
	}
	if action, ok := bindings.Always(key); ok {
		return s.command(action)
	}
	if s.Dialog != nil {
		if action, _ := bindings.Lookup(key, keys.Room); action == keys.Help && !keys.Types(key) {
			return s.command(action)
		}
		return s.toFocused(tea.KeyPressMsg(key))
	}
	part := s.Focus.Part()
	if action, ok := bindings.Lookup(key, part.Context().Stack()...); ok {
		s.Redraw()
		if action == keys.ListClose && s.Focus.Tile() == nil {
			s.Focus.Reset()
			return nil
		}
		return part.Do(action)
	}
	isText := keys.Types(key) && (part == s.composer || part.Context() == keys.Picker || part.Context() == keys.Comment)
	indents := part == s.composer && s.composer.InCode() && keys.Name(key) == "tab"
	if s.terminals.focused() != nil || isText || indents {
		return s.toFocused(tea.KeyPressMsg(key))
	}
	if action, ok := bindings.Lookup(key, keys.Stopped); ok {
		takenByOffer := action == keys.StoppedResume && s.offers.showsResume()
		if offering := s.terminals.bannersOffering(action); len(offering) > 0 && !takenByOffer {
			s.Redraw()
			return s.seats.choose(offering, func(seat ui.Seat) tea.Cmd { return s.seats.doBanner(seat, action) })
		}
	}
	if action, ok := bindings.Lookup(key, keys.Room); ok {
		return s.command(action)
	}
	return s.toFocused(tea.KeyPressMsg(key))
}

// toFocused gives an unbound key or a paste to whatever has the keyboard.
func (s *screen) toFocused(msg tea.Msg) tea.Cmd {
	if s.Dialog != nil || s.terminals.focused() == nil {
		s.Redraw()
	}
	if s.Dialog != nil {
		return s.toDialog(msg)
	}
	return s.Focus.Part().Update(msg)
}
