package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"pullcept/internal/i18n"
)

// Machine returns a short name for where the account's seats run: the last word of its
// Via that is no option. It is empty for this machine.
func (a Account) Machine() (name string) {
	words, _ := SplitArgs(a.Via) // a saved one has been checked
	for i, word := range words {
		if i == 0 {
			word = filepath.Base(word)
		}
		if !strings.HasPrefix(word, "-") {
			name = cmp.Or(word, name)
		}
	}
	return name
}

func (a Account) checkVia() error {
	_, err := SplitArgs(a.Via)
	switch {
	case a.Via != "" && !a.IsSeat():
		return i18n.Errorf("only a seat can run on another machine")
	case strings.ContainsFunc(a.Via, isControl):
		return i18n.Errorf("write the command on one line")
	}
	return err
}

// InspectAccounts returns the accounts of home, or none if its file holds a mistake. It changes nothing.
func InspectAccounts(home Home) []Account {
	accounts, _, _ := (&Store{home: home}).accountsOnDisk()
	return accounts
}
