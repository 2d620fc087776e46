package tui

import (
	"cmp"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/tui/composer"
	"pullcept/tui/internal/ui"
)

// editorID is the id of the editor's tile, which only this screen has.
const editorID = "editor"

// openEditor opens the draft in the person's editor.
func (ts *terminals) openEditor(msg composer.EditMsg) tea.Cmd {
	if ts.editorIsOpen() {
		return nil
	}
	editor, err := ts.Session.Files().OpenEditor(ts.editorCommand(), msg.Text)
	if err != nil {
		return ts.Fail(err)
	}
	wait := sync.OnceValues(editor.Wait)
	t, leave := ts.showEditor(editor.Pane)
	t.onClose = func() { // a dropped link keeps what the editor had saved
		editor.Pane.Close()
		if text, _ := wait(); text != "" {
			ts.Focus.Composer.Update(msg.Done(text))
		}
	}
	return func() tea.Msg {
		text, err := wait()
		return ui.Then(func() tea.Cmd {
			leave()
			if err != nil {
				return ts.Fail(err)
			}
			return ts.Focus.Composer.Update(msg.Done(text))
		})
	}
}

// editFile is Env.EditFile.
func (ts *terminals) editFile(dir, name string, line int) tea.Cmd {
	if ts.editorIsOpen() {
		return nil
	}
	editor, err := ts.Session.Files().EditFile(ts.editorCommand(), dir, name, line)
	if err != nil {
		return ts.Fail(err)
	}
	t, leave := ts.showEditor(editor)
	t.onClose = func() { editor.Close() }
	return func() tea.Msg {
		<-editor.Done()
		return ui.Then(func() tea.Cmd {
			leave()
			if code := editor.ExitCode(); code != 0 {
				return ts.Fail(i18n.Errorf("the editor ended with code %d", code))
			}
			return nil
		})
	}
}

func (ts *terminals) editorCommand() string {
	return cmp.Or(ts.Outer.Env.Getenv("VISUAL"), ts.Outer.Env.Getenv("EDITOR"))
}

// editorIsOpen also takes the person there.
func (ts *terminals) editorIsOpen() bool {
	t := ts.Tiles.Find(editorID)
	if t != nil {
		ts.Focus.Set(t)
		ts.Fail(i18n.Errorf("the editor is open already; finish there first"))
	}
	return t != nil
}

// showEditor gives an editor a zoomed tile. leave takes that away, and goes back to
// where the person was.
func (ts *terminals) showEditor(editor *panes.Pane) (t *terminalTile, leave func()) {
	t = ts.add(editorID, editor, func(input []byte) error { return ts.Session.TypeInPane(editor, input) })
	t.pane.Status.Name = ts.Look.Tr.T("Editor")
	ts.Wakes.Host.Signal() // so that its bell is watched
	before := ts.Focus
	ts.Focus.Set(t)
	ts.Focus.Zoomed = true
	return t, func() {
		wasFocused := t == ts.focused()
		t.onClose = nil
		ts.RemoveTile(t)
		if !wasFocused {
			return
		}
		if slices.Contains(ts.Tiles, before.Tile()) {
			ts.Focus.Set(before.Tile())
		}
		ts.Focus.TilesHidden, ts.Focus.Zoomed = before.TilesHidden, before.Zoomed
	}
}
