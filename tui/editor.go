package tui

import (
	"cmp"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/i18n"
	"pullcept/tui/composer"
)

// edit opens the draft in the person's editor, in a zoomed pane.
func (s *screen) edit(msg composer.EditMsg) tea.Cmd {
	if i := slices.IndexFunc(s.panes.tiles, func(t *tile) bool { return t.seat == nil }); i >= 0 {
		s.focusPane(s.panes.tiles[i])
		return s.fail(i18n.Errorf("the editor is open already; finish there first"))
	}
	editor, err := s.session.OpenEditor(cmp.Or(s.env.Getenv("VISUAL"), s.env.Getenv("EDITOR")), msg.Text)
	if err != nil {
		return s.fail(err)
	}
	t := s.newTile(nil, editor.Terminal, func(input []byte) error {
		_, err := editor.Terminal.Write(input)
		return err
	})
	t.Status.Name = s.look.Tr.T("Editor")
	s.replaceTile(nil, t)
	was := s.view
	s.focusPane(t)
	s.view.zoomed = true
	wait := sync.OnceValues(editor.Wait)
	t.end = func() { // a dropped link keeps what the editor had saved
		editor.Terminal.Close()
		if text, _ := wait(); text != "" {
			s.composer.Update(msg.Done(text))
		}
	}
	return func() tea.Msg {
		text, err := wait()
		return then(func() tea.Cmd {
			if t == s.focused() {
				defer func() { s.view.hidden, s.view.zoomed = was.hidden, was.zoomed }()
			}
			if s.replaceTile(t, nil); err != nil {
				return s.fail(err)
			}
			return s.update(msg.Done(text))
		})
	}
}
