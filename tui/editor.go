package tui

import (
	"cmp"
	"sync"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/i18n"
	"pullcept/tui/composer"
	"pullcept/tui/internal/ui"
)

// editorID is the id of the editor's tile, which only this screen has.
const editorID = "editor"

// openEditor opens the draft in the person's editor, in a zoomed pane.
func (ts *terminals) openEditor(msg composer.EditMsg) tea.Cmd {
	if t := ts.Tiles.Find(editorID); t != nil {
		ts.Focus.Set(t)
		return ts.Fail(i18n.Errorf("the editor is open already; finish there first"))
	}
	editor, err := ts.Session.Files().OpenEditor(cmp.Or(ts.Outer.Env.Getenv("VISUAL"), ts.Outer.Env.Getenv("EDITOR")), msg.Text)
	if err != nil {
		return ts.Fail(err)
	}
	t := ts.add(editorID, editor.Pane, func(input []byte) error { return ts.Session.TypeInPane(editor.Pane, input) })
	t.pane.Status.Name = ts.Look.Tr.T("Editor")
	ts.Wakes.Host.Signal() // so that its bell is watched
	before := ts.Focus
	ts.Focus.Set(t)
	ts.Focus.Zoomed = true
	wait := sync.OnceValues(editor.Wait)
	t.onClose = func() { // a dropped link keeps what the editor had saved
		editor.Pane.Close()
		if text, _ := wait(); text != "" {
			ts.Focus.Composer.Update(msg.Done(text))
		}
	}
	return func() tea.Msg {
		text, err := wait()
		return ui.Then(func() tea.Cmd {
			wasFocused := t == ts.focused()
			t.onClose = nil
			ts.RemoveTile(t)
			if wasFocused {
				ts.Focus.TilesHidden, ts.Focus.Zoomed = before.TilesHidden, before.Zoomed
			}
			if err != nil {
				return ts.Fail(err)
			}
			return ts.Focus.Composer.Update(msg.Done(text))
		})
	}
}
