package forms

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// styleKey tells whether an edit of a character still belongs to the draft.
func styleKey(a config.Account) string { return a.Character + "\x00" + a.Kind + "\x00" + a.Dir }

// sharedCharacterWarning warns that an edit reaches other accounts.
func (f *Form) sharedCharacterWarning(edit *actions.CharacterEdit) *row {
	r := f.warningRow(f.env.Tr.T("Also worn by: %s", strings.Join(edit.Wearers, ", ")))
	r.shown = func() bool { return len(edit.Wearers) > 0 }
	return r
}

// editCharacter opens the character's file. It is written when the account is saved.
func (a *accountForm) editCharacter() tea.Cmd {
	d, _ := a.draft()
	if d.Style != nil {
		return a.showCharacter(*d.Style, styleKey(d.Account))
	}
	var edit *actions.CharacterEdit
	return a.await(func() (err error) {
		edit, err = a.env.Session.Accounts().OpenCharacter(d.Account)
		if names, _ := a.env.Session.Accounts().Characters(d.Account); err != nil && len(names) > 0 {
			err = i18n.Errorf("%w; this folder has: %s", err, strings.Join(names, ", "))
		}
		return err
	}, func() tea.Cmd {
		if a.style != nil && !edit.Was.Exists { // a name or folder was corrected after the text was written
			edit.Text = edit.Was.WithBody(config.Character{Text: a.style.Text}.Body() + "\n")
		}
		return a.showCharacter(*edit, styleKey(d.Account))
	})
}

func (a *accountForm) showCharacter(edit actions.CharacterEdit, key string) tea.Cmd {
	tr, area := a.env.Tr, newTextArea(edit.Text, 0)
	if area.value() != edit.Text {
		return a.fail(i18n.Errorf("%s has control characters; change it in your editor", edit.Was.Path))
	}
	if edit.Was.Exists {
		area.set("", edit.Text)
	}
	done := func() tea.Cmd {
		edit.Text = area.value()
		if len(edit.Text) > config.MaxCharacterSize {
			return a.fail(i18n.Errorf("the file is larger than %d KiB; shorten it", config.MaxCharacterSize>>10))
		}
		a.style, a.styleFor = &edit, key
		if edit.Was.Exists && edit.Text == edit.Was.Text {
			a.style = nil
		}
		return a.pop()
	}
	return a.push(&page{
		title:   tr.T("Character: %s", edit.Was.Name),
		rows:    []*row{a.sharedCharacterWarning(&edit), fieldRow("", "", tr.T("It is written when you save the account."), area)},
		buttons: []*row{button(tr.T("Done"), done), button(tr.T("Back"), a.back)},
	})
}
