package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
)

func (ts *terminals) commands() ui.Commands {
	stopSeat := ts.seats.forSeat(anySeat, ts.seats.stop)
	return ui.Commands{
		keys.OpenShell: ts.openShell,
		keys.StopSeat: func() tea.Cmd {
			if t := ts.focused(); t != nil && t.pane.Shell {
				return t.closeShell()
			}
			return stopSeat()
		},
	}
}

// openShell opens the user's shell in the folder of the seat or pane that has the
// keyboard, or else of the topic's project.
func (ts *terminals) openShell() tea.Cmd {
	seat, inSeat := ts.seats.focused()
	switch t := ts.focused(); {
	case seat.Machine != "":
		return ts.Fail(i18n.Errorf("that seat's folder is on %s; open a pane here, and connect from it", seat.Machine))
	case inSeat:
		return ts.openShellIn(seat.Dir)
	case t != nil && t.pane.Shell:
		return ts.openShellIn(t.program.Dir)
	}
	return ts.openShellIn(cmp.Or(ts.ProjectDir(), ts.Dir))
}

// openShellIn is Env.OpenShell. It waits for the shell to start, so that the keys
// typed next go to it and not to a seat.
func (ts *terminals) openShellIn(dir string) tea.Cmd {
	if !ts.Allowed(actions.UseShells) {
		return nil
	}
	options := actions.PaneOptions{Dir: dir}
	opened, err := ts.EnsureTopic()
	if err != nil {
		return ts.Fail(err)
	}
	area := ts.layout.nextPane()
	options.Topic, options.Cols, options.Rows = ts.Topic, area.Dx(), area.Dy()
	program, err := ts.Session.OpenPane(options)
	if err == nil {
		ts.refresh()
		if t := ts.Tiles.Find(program.ID); t != nil { // else it has ended already
			ts.Focus.Set(t)
		}
	}
	return tea.Batch(opened, ts.Fail(err))
}

// closeShell closes a pane that is no seat's, and asks first if its program is running.
func (t *terminalTile) closeShell() tea.Cmd {
	closePane := t.Attempt(func() error { return t.Session.ClosePane(t.program) })
	if !t.program.Running() {
		return closePane
	}
	tr := t.Look.Tr
	text := tr.T("Close this pane and end %s?", t.program.Title.In(tr))
	return t.Show(dialog.Confirm(t.Look, tr.T("Close the pane"), text, tr.T("close"), func() tea.Cmd { return closePane }))
}
