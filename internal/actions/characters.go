package actions

import (
	"cmp"
	"os"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// A CharacterEdit is a character's file, opened to be changed.
type CharacterEdit struct {
	// Was is the file as it was read, or a template if there was none.
	Was config.Character
	// Text is what Accounts.Save writes.
	Text string
	// Wearers are the names of the other accounts that the change would reach.
	Wearers []string

	styles config.Styles
}

// stylesOf returns where an account's characters are, to a caller who may manage accounts.
func (s Accounts) stylesOf(a config.Account) (config.Styles, error) {
	if err := s.Need(ManageAccounts); err != nil {
		return config.Styles{}, err
	}
	styles := config.Styles{Dir: config.ExpandHome(cmp.Or(a.Dir, a.Project)), Folder: s.KindOf(a).Styles}
	switch {
	case styles.Folder == "":
		return styles, i18n.Errorf("an account of kind %s cannot wear a character", a.Kind)
	case a.Via != "":
		return styles, i18n.Errorf("characters are kept in the working folder, which is on %s; edit them there", a.Machine())
	case styles.Dir == "":
		return styles, i18n.Errorf("characters are kept in the working folder; give the account one first")
	}
	return styles, nil
}

// Characters returns the names of those in an account's working folder.
func (s Accounts) Characters(a config.Account) ([]string, error) {
	styles, err := s.stylesOf(a)
	if err != nil {
		return nil, err
	}
	return styles.List(), nil
}

// OpenCharacter reads the character that an account, which need not be saved yet, wears.
func (s Accounts) OpenCharacter(a config.Account) (*CharacterEdit, error) {
	styles, err := s.stylesOf(a)
	if err != nil {
		return nil, err
	}
	if a.Character == "" {
		return nil, i18n.Errorf("name the character first")
	}
	character, err := styles.Read(a.Character)
	if err != nil {
		return nil, err
	}
	edit := &CharacterEdit{Was: character, Text: character.Text, styles: styles}
	for _, other := range s.svc.Config.Accounts() {
		if other.ID != a.ID && s.wears(other, edit) {
			edit.Wearers = append(edit.Wearers, other.Name)
		}
	}
	return edit, nil
}

// characterName spells a draft's character as its file will. A person may give it in
// another letter case or by its file's name, and a CLI would then wear none.
func (s Accounts) characterName(d AccountDraft) string {
	if d.Style != nil {
		return d.Style.Was.NameWith(d.Style.Text)
	}
	if edit, err := s.OpenCharacter(d.Account); err == nil && edit.Was.Exists {
		return edit.Was.Name
	}
	return d.Character
}

// wears reports whether an account has the character being edited. It reads the file,
// since an account may name it by its file name or by the name in its front matter.
func (s Accounts) wears(a config.Account, edit *CharacterEdit) bool {
	styles, err := s.stylesOf(a)
	if err != nil || styles.Folder != edit.styles.Folder || !sameFolder(styles.Dir, edit.styles.Dir) {
		return false
	}
	theirs, err := edit.styles.Read(a.Character)
	return err == nil && config.SameName(theirs.Name, edit.Was.Name)
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
