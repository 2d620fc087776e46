package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"pullcept/internal/i18n"
)

// ErrNoAccount is wrapped by the error for a name or id that fits no account.
var ErrNoAccount = i18n.Errorf("no such account")

type accountsFile struct {
	Version  int       `toml:"version"`
	Accounts []Account `toml:"account,omitempty"`
}

func parseAccounts(path string, text []byte, opts Options) ([]Account, error) {
	var file accountsFile
	if err := decodeTOML(path, text, &file); err != nil {
		return nil, err
	}
	i, err := checkAccounts(file.Accounts, opts)
	return file.Accounts, locate(err, path, text, "account."+strconv.Itoa(i))
}

// checkAccounts returns the first mistake, and the index of its account.
func checkAccounts(accounts []Account, opts Options) (int, error) {
	if len(accounts) > maxAccounts {
		return maxAccounts, atKey("name", i18n.Errorf("there can be at most %d accounts; remove some", maxAccounts))
	}
	ids := map[string]bool{}
	for i := range accounts {
		if err := accounts[i].check(opts.Kinds); err != nil {
			return i, err
		}
		id := strings.ToLower(accounts[i].ID) // ids name files, and some disks ignore case
		if id != "" && ids[id] {
			return i, atKey("id", i18n.Errorf("another account has the id %s; leave the line out to get a new one", accounts[i].ID))
		}
		ids[id] = true
	}
	return 0, nil
}

// Accounts returns every account in the order of the file, and then one for
// each local MCP server that has none of its own.
func (s *Store) Accounts() []Account {
	all := slices.Clone(s.current.Load().allAccounts)
	for i := range all {
		all[i] = all[i].clone()
	}
	return all
}

// Account returns the account with this id.
func (s *Store) Account(id string) (Account, bool) {
	allAccounts := s.current.Load().allAccounts
	if i := indexOf(allAccounts, id); i >= 0 {
		return allAccounts[i].clone(), true
	}
	return Account{}, false
}

func indexOf(accounts []Account, id string) int {
	return slices.IndexFunc(accounts, func(a Account) bool { return a.ID == id })
}

// Find returns the account with this id, or else with this name in any letter
// case, or else with this full name. It refuses a name that fits several.
func (s *Store) Find(nameOrID string) (Account, error) { return s.FindIn(nameOrID, "") }

// FindIn is Find for the project in a folder. Of the accounts that a name fits, that
// project's come first, and then those that belong to none.
func (s *Store) FindIn(nameOrID, project string) (Account, error) {
	if a, ok := s.Account(nameOrID); ok {
		return a, nil
	}
	var byName, byFullName []Account
	for _, a := range s.current.Load().allAccounts {
		if SameName(a.Name, nameOrID) {
			byName = append(byName, a)
		} else if a.FullName != "" && SameName(a.FullName, nameOrID) {
			byFullName = append(byFullName, a)
		}
	}
	if len(byName) == 0 {
		byName = byFullName
	}
	for _, owner := range []string{project, ""} {
		if owned := slices.DeleteFunc(slices.Clone(byName), func(a Account) bool { return a.Project != owner }); len(owned) > 0 {
			byName = owned
			break
		}
	}
	switch len(byName) {
	case 0:
		return Account{}, i18n.Errorf("%w: %q; `pullcept account list` shows them all", ErrNoAccount, nameOrID)
	case 1:
		return byName[0].clone(), nil
	}
	ids := make([]string, len(byName))
	for i, a := range byName {
		ids[i] = a.ID
	}
	return Account{}, i18n.Errorf("%q fits more than one account; use one of these ids: %s", nameOrID, strings.Join(ids, ", "))
}

// Check returns a as Save would store it, or the reason that Save would refuse it.
func (s *Store) Check(a Account) (Account, error) {
	a = a.clone()
	err := a.check(s.opts.Kinds)
	return a, err
}

// Save adds an account, or replaces the one with its id, and returns it as
// stored: with a new id if it had none, and its environment sealed.
func (s *Store) Save(a Account) (Account, error) {
	if a.ID == "" {
		a.ID = uuid.NewString()
	}
	err := s.changeAccounts(func(accounts []Account) []Account {
		if i := indexOf(accounts, a.ID); i >= 0 {
			accounts[i] = a.clone()
			return accounts
		}
		return append(accounts, a.clone())
	})
	if err != nil {
		return Account{}, err
	}
	saved, _ := s.Account(a.ID)
	return saved, nil
}

// Remove deletes an account with its picture and, if it is a local MCP
// server's, with that server's entry.
func (s *Store) Remove(id string) error {
	a, ok := s.Account(id)
	if !ok {
		return ErrNoAccount
	}
	if err := s.CheckAccountsFile(); err != nil {
		return err
	}
	if a.Kind == KindMCP {
		if err := s.changeServers(func(entries object) { delete(entries, a.Server) }); err != nil {
			return err
		}
	}
	err := s.changeAccounts(func(accounts []Account) []Account {
		return slices.DeleteFunc(accounts, func(a Account) bool { return a.ID == id })
	})
	if err != nil {
		return err
	}
	return s.home.RemoveAvatar(id)
}

// CheckAccountsFile returns the mistake that keeps accounts from being saved. Ask
// before a change that writes other files first, so that it is not left half made.
func (s *Store) CheckAccountsFile() error {
	_, _, err := s.accountsOnDisk()
	return err
}

func (s *Store) accountsOnDisk() (accounts []Account, text []byte, err error) {
	text, err = readOptional(s.home.Accounts())
	if err == nil {
		accounts, err = parseAccounts(s.home.Accounts(), text, s.opts)
	}
	return accounts, text, err
}

// changeAccounts edits the file as it is on disk now, so that a hand edit that
// has not been noticed yet is kept, and a broken one is never written over.
func (s *Store) changeAccounts(edit func([]Account) []Account) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.rewriteAccounts(edit)
	s.load()
	return err
}

func (s *Store) rewriteAccounts(edit func([]Account) []Account) ([]Account, error) {
	before, text, err := s.accountsOnDisk()
	if err != nil {
		return nil, err
	}
	for i := range before {
		if before[i].ID == "" {
			before[i].ID = s.idFor(before[i], before)
		}
	}
	after := edit(slices.Clone(before))
	if _, err := checkAccounts(after, s.opts); err != nil {
		return nil, err
	}
	for i := range after {
		after[i].Env, err = s.vault.seal(after[i].Env)
		if err != nil {
			return nil, err
		}
	}
	text, err = encodeTOML(accountsFile{formatVersion, after}, text, func(path string) string {
		parts := strings.SplitN(path, ".", 3)
		if len(parts) > 1 {
			i, _ := strconv.Atoi(parts[1])
			parts[1] = strconv.Itoa(indexOf(before, after[i].ID))
		}
		return strings.Join(parts, ".")
	})
	if err != nil {
		return nil, err
	}
	return after, writeText(s.home.Accounts(), text)
}

// idFor chooses an id for an account written by hand without one. An editor
// that saves twice drops the id added in between, so a known name keeps its id.
func (s *Store) idFor(a Account, inFile []Account) string {
	for _, old := range s.current.Load().accounts {
		if old.Name == a.Name && old.Kind == a.Kind && indexOf(inFile, old.ID) < 0 {
			return old.ID
		}
	}
	return uuid.NewString()
}

// readAccounts also completes what a person wrote by hand: it gives new
// accounts their ids, and seals values that were typed in the clear.
func (s *Store) readAccounts() ([]Account, error) {
	accounts, _, err := s.accountsOnDisk()
	if err != nil || !slices.ContainsFunc(accounts, func(a Account) bool { return a.ID == "" || !a.Env.sealed() }) {
		return accounts, err
	}
	accounts, err = s.rewriteAccounts(slices.Clone)
	if err != nil && !errors.As(err, new(*Mistake)) {
		err = &Mistake{File: s.home.Accounts(), Err: err}
	}
	return accounts, err
}
