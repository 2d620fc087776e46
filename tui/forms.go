package tui

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/forms"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
)

// formDialog makes a dialog of a form, which shows its own keys.
type formDialog struct {
	*forms.Form
	env *ui.Env
}

func (f *formDialog) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case ui.Changed:
		return false, nil
	case forms.ClosedMsg:
		f.Close()
		if msg.Note == "" {
			return true, nil
		}
		return true, f.env.Say(msg.Note)
	case tea.KeyPressMsg:
		if action, ok := f.env.Look.Keys.Lookup(uv.Key(msg), keys.Form); ok {
			return false, f.Do(action)
		}
	}
	return false, f.Form.Update(msg)
}

func (f *formDialog) Hints() []look.Hint       { return nil }
func (f *formDialog) KeyContext() keys.Context { return keys.Form }

func openForm(env *ui.Env, right actions.Right, open func(forms.Env) *forms.Form) tea.Cmd {
	if !env.Allowed(right) {
		return nil
	}
	f := open(forms.Env{Session: env.Session, Theme: env.Look.Theme, Tr: env.Look.Tr, Keys: env.Look.Keys, Zone: env.Look.Zone})
	env.Show(&formDialog{f, env})
	return f.Init()
}

// editAccount opens the form of the account with an id, or with "" of a new one.
func editAccount(env *ui.Env, id string) tea.Cmd {
	right := actions.ManageAccounts
	switch id {
	case "":
		return openForm(env, right, forms.NewAccount)
	case env.Session.Account().ID:
		right = actions.EditProfile
	}
	return openForm(env, right, func(env forms.Env) *forms.Form { return forms.Account(env, id) })
}
