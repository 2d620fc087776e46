package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/panes"
	"pullcept/tui/internal/ui"
	"pullcept/tui/panel"
	"pullcept/vterm"
)

// alerts passes on the bells and notifications of every pane that the person may
// see, in any topic.
type alerts struct {
	*ui.Env
	terminals *terminals
	watched   map[*panes.Pane]*watchedPane // nil before the first refresh
}

type watchedPane struct {
	passedOn vterm.Alerts
	stop     func()
}

// refresh watches the panes that are new, and passes on the last alerts of those that have gone.
func (a *alerts) refresh() tea.Cmd {
	open, justAttached := a.Session.Panes(), a.watched == nil
	for t := range a.terminals.all() {
		open = append(open, t.program) // the editor is in no list
	}
	if justAttached {
		a.watched = map[*panes.Pane]*watchedPane{}
	}
	for _, p := range open {
		if a.watched[p] != nil {
			continue
		}
		a.watched[p] = &watchedPane{stop: p.Terminal().WatchAlerts(a.Wakes.Alert)}
		if justAttached {
			a.watched[p].passedOn = p.Terminal().Alerts()
		} else {
			a.Wakes.Alert.Signal() // it may have rung already
		}
	}
	var cmd tea.Cmd
	for p, w := range a.watched {
		if !slices.Contains(open, p) {
			cmd = tea.Batch(cmd, a.passOnFrom(p))
			w.stop()
			delete(a.watched, p)
		}
	}
	return cmd
}

func (a *alerts) close() {
	for _, w := range a.watched {
		w.stop()
	}
}

func (a *alerts) passOn() (cmd tea.Cmd) {
	for p := range a.watched {
		cmd = tea.Batch(cmd, a.passOnFrom(p))
	}
	return cmd
}

// passOnFrom also says on the status line what the outer terminal may not show:
// a notification's text, and whose bell it was if the pane is out of view.
func (a *alerts) passOnFrom(p *panes.Pane) tea.Cmd {
	before, now := a.watched[p].passedOn, p.Terminal().Alerts()
	a.watched[p].passedOn = now
	if now == before || a.Outer.NotifyBy == "off" {
		return nil
	}
	a.Redraw()
	if now.Notifications > before.Notifications {
		text := a.name(p) + ": " + now.Text
		a.Outer.PassOn(text)
		return a.Say(text)
	}
	a.Outer.Ring()
	for t := range a.terminals.all() {
		if t.program == p && !t.area.Empty() {
			return nil
		}
	}
	return a.Say(a.Look.Tr.T("%s rang the bell", a.name(p)))
}

// name returns a pane's name, with its topic's if that is not the open one.
func (a *alerts) name(p *panes.Pane) string {
	account, _ := a.Session.Config().Account(p.Account)
	name := cmp.Or(account.Name, p.Title.In(a.Look.Tr), a.Look.Tr.T("Editor"))
	for _, info := range a.Session.Topics() {
		if info.ID == p.Topic && info.ID != a.TopicID() {
			return name + " (" + panel.Title(a.Look, info) + ")"
		}
	}
	return name
}
