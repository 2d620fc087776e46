package tui

import (
	tea "charm.land/bubbletea/v2"

	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
)

// helpDialog is the help, perhaps over another dialog, which comes back as it was.
type helpDialog struct {
	dialog.Dialog
	env   *ui.Env
	under dialog.Dialog
}

// toggleHelp opens the help on the keys of the place that has the keyboard, or closes it.
func (s *screen) toggleHelp() {
	place := s.Focus.Part().Context()
	switch d := s.Dialog.(type) {
	case nil:
	case *helpDialog:
		s.Dialog = d.under
		return
	case interface{ KeyContext() keys.Context }:
		place = d.KeyContext()
	default:
		place = keys.List
	}
	s.Show(&helpDialog{dialog.Help(s.Look, place), s.Env, s.Dialog})
}

// Update gives the person's input to the help, and the results of work to the dialog that began it.
func (h *helpDialog) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseMsg:
		if closed, _ := h.Dialog.Update(msg); closed {
			h.env.Dialog = h.under
		}
		return false, nil
	}
	if h.under == nil {
		return false, nil
	}
	closed, cmd := h.under.Update(msg)
	if closed {
		h.under = nil
	}
	return false, cmd
}

// Close is called when the screen ends.
func (h *helpDialog) Close() {
	if d, ok := h.under.(interface{ Close() }); ok {
		d.Close()
	}
}
