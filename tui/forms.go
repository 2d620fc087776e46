package tui

import (
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/tui/forms"
	"pullcept/tui/keys"
	"pullcept/tui/look"
)

// form makes a dialog of a form, which shows its own keys.
type form struct {
	*forms.Form
	screen *screen
}

func (f *form) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case forms.ClosedMsg:
		f.Close()
		delete(f.screen.pictures, msg.Account)
		signal(f.screen.wakes.host)
		if msg.Note == "" {
			return true, f.screen.findOffers()
		}
		return true, tea.Batch(f.screen.say(msg.Note), f.screen.findOffers())
	case tea.KeyPressMsg:
		if action, ok := f.screen.look.Keys.Lookup(uv.Key(msg), keys.Form); ok {
			return false, f.Do(action)
		}
	}
	return false, f.Form.Update(msg)
}

func (f *form) Hints() []look.Hint { return nil }

func (s *screen) openForm(right actions.Right, open func(forms.Env) *forms.Form) tea.Cmd {
	if err := s.session.Need(right); err != nil {
		return s.fail(err)
	}
	f := open(forms.Env{Session: s.session, Theme: s.look.Theme, Tr: s.look.Tr, Keys: s.look.Keys})
	return tea.Batch(s.show(&form{f, s}), f.Init())
}

func (s *screen) closeForm() {
	if f, ok := s.dialog.(*form); ok {
		f.Close()
	}
}

// editAccount opens the form of the account with an id, or with none of a new one.
func (s *screen) editAccount(id string) tea.Cmd {
	right := actions.ManageAccounts
	switch id {
	case "":
		return s.openForm(right, forms.NewAccount)
	case s.session.Account().ID:
		right = actions.EditProfile
	}
	return s.openForm(right, func(env forms.Env) *forms.Form { return forms.Account(env, id) })
}

func (s *screen) deleteAccount(id string) tea.Cmd {
	return s.openForm(actions.ManageAccounts, func(env forms.Env) *forms.Form { return forms.DeleteAccount(env, id) })
}

func (s *screen) editSettings() tea.Cmd  { return s.openForm(actions.ManageAccounts, forms.Settings) }
func (s *screen) importDesktop() tea.Cmd { return s.openForm(actions.ManageAccounts, forms.Import) }

// loadPicture reads an account's avatar for its details.
func (s *screen) loadPicture(account config.Account) tea.Cmd {
	const cols = 16
	if account.Avatar != config.AvatarImage {
		return nil
	}
	return func() tea.Msg {
		picture, err := s.session.Avatar(account.ID)
		return then(func() tea.Cmd {
			if picture != nil {
				s.pictures[account.ID] = forms.Avatar(s.look.Theme, picture, cols)
				s.listPeople()
			}
			return s.fail(err)
		})
	}
}
