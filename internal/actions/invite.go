package actions

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// keyLine is the one spelling of a public key, without its comment.
func keyLine(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// SignInKey signs in the person who was invited with a key. The caller has
// checked that the other side holds its private half.
func (svc *Service) SignInKey(key ssh.PublicKey) (*Session, error) {
	line := keyLine(key)
	c, g, err := svc.access.signIn(svc.Config, func(c credential) bool { return c.Key == line })
	if err != nil {
		return nil, err
	}
	return svc.person(c.Account, c.Role, g), nil
}

// ranks are the roles of people, lowest first.
var ranks = []Role{Viewer, Member, Admin}

// Invite lets the holder of the public keys in text sign in as the person of
// that name, whose account is made if need be. The role holds for all of the
// person's keys, and connections made under another role end.
func (s Guests) Invite(name string, text []byte, role Role) (config.Account, error) {
	if err := s.Need(ManageAccess); err != nil {
		return config.Account{}, err
	}
	if !slices.Contains(ranks, role) {
		return config.Account{}, i18n.Errorf("%q is not a role; use admin, member or viewer", string(role))
	}
	keys, err := parseKeys(text)
	if err != nil {
		return config.Account{}, err
	}
	s.svc.editing.Lock()
	defer s.svc.editing.Unlock()
	person, err := s.svc.Config.Find(name)
	switch {
	case errors.Is(err, config.ErrNoAccount):
		person = config.Account{Name: name, Kind: config.KindPerson}
		if err := s.svc.checkNewGuestName(name); err != nil {
			return config.Account{}, err
		}
	case err != nil:
		return person, err
	case person.Kind != config.KindPerson:
		return person, i18n.Errorf("%s is not a person's account; choose another name", person.Name)
	}
	err = s.svc.access.change(func(file *accessFile) error {
		added, err := file.newKeys(s.svc.Config, person, keys, role)
		if err == nil {
			err = file.checkCapacity(s.svc.Config, len(added))
		}
		if err == nil && person.ID == "" {
			person, err = s.svc.Config.Save(person)
		}
		if err == nil {
			file.addKeys(person.ID, added, role)
		}
		return err
	})
	return person, err
}

// newKeys returns those of keys that the person does not have yet. To raise a role,
// keys must hold one that they do have: people choose their own names, so a name
// alone may lead to someone other than the newcomer who was meant.
func (f *accessFile) newKeys(accounts *config.Store, person config.Account, keys []string, role Role) ([]string, error) {
	added, oldRole := slices.Clone(keys), role
	for _, c := range f.Keys {
		holder, exists := accounts.Account(c.Account)
		switch {
		case !exists:
		case holder.ID == person.ID:
			added, oldRole = slices.DeleteFunc(added, func(key string) bool { return key == c.Key }), c.Role
		case slices.Contains(keys, c.Key):
			return nil, i18n.Errorf("that key already signs in as %s; revoke them first", holder.Name)
		}
	}
	if len(added) == len(keys) && slices.Index(ranks, role) > slices.Index(ranks, oldRole) {
		return nil, i18n.Errorf("%s already signs in as %s with another key, which would become %s too; keep that role, give one of their keys as well, or revoke them first",
			person.Name, string(oldRole), string(role))
	}
	return added, nil
}

func (f *accessFile) addKeys(account string, keys []string, role Role) {
	for i := range f.Keys {
		if f.Keys[i].Account == account {
			f.Keys[i].Role = role
		}
	}
	for _, key := range keys {
		f.Keys = append(f.Keys, credential{Account: account, Role: role, Key: key})
	}
}
