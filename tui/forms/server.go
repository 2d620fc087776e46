package forms

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/tui/theme"
)

func (a *accountForm) stateLines(width int) []theme.Line {
	t, tr := a.env.Theme, a.env.Tr
	status, err := a.env.Session.Servers().Status(a.original.Account)
	if err != nil {
		return wrap(tr.Error(err), t.Bad, width)
	}
	state := tr.T(string(status.State))
	switch {
	case status.Err != nil:
		return wrap(tr.T("%s: %s. Next try at %s.", state, tr.Error(status.Err), a.env.reader().In(status.Retry).Format(time.TimeOnly)), t.Bad, width)
	case status.PID == 0:
		return wrap(state, t.Muted, width)
	}
	lines := wrap(tr.T("%s, process %d", state, status.PID), t.Good, width)
	if status.Edited {
		lines = append(lines, wrap(tr.T("Its entry has changed; a restart applies it."), t.Warn, width)...)
	}
	return lines
}

// followServer has a frame drawn after each change of the server, until the form closes.
func (a *accountForm) followServer() tea.Cmd {
	if !a.isServer() {
		return nil
	}
	wake := make(chan struct{}, 1)
	context.AfterFunc(a.ctx, a.env.Session.Servers().Watch(wake))
	return a.redrawOn(a.ctx, wake)
}

func (a *accountForm) restart() tea.Cmd {
	return a.await(func() error { return a.env.Session.Servers().Restart(a.original.Account) }, func() tea.Cmd { return nil })
}

func (a *accountForm) showLog() tea.Cmd {
	t, tr := a.env.Theme, a.env.Tr
	log := func(width int) (lines []theme.Line) {
		status, _ := a.env.Session.Servers().Status(a.original.Account) // the state's row shows an error
		for _, line := range status.Log {
			lines = append(lines, theme.Line{
				{Text: a.env.reader().In(line.Time).Format(time.TimeOnly) + " ", Style: t.Muted}, {Text: theme.Clean(line.Text), Style: t.Text},
			}.Wrap(width)...)
		}
		return lines
	}
	return a.push(&page{
		title: tr.T("Log: %s", a.original.Name), atEnd: true,
		rows:    []*row{{text: log}, {text: a.stateLines}},
		buttons: []*row{button(tr.T("Back"), a.pop), button(tr.T("Restart"), a.restart)},
	})
}
