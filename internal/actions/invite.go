package actions

import (
	"bytes"
	"errors"
	"os"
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

// parseKeys reads the lines of a .pub or authorized_keys file. It refuses a line
// with options, which would promise a restriction that nothing here enforces.
func parseKeys(text []byte) ([]string, error) {
	if bytes.Contains(text, []byte("PRIVATE KEY")) {
		return nil, i18n.Errorf("that is a private key, which its owner must keep; use the .pub file beside it")
	}
	var keys []string
	for number, line := range bytes.Split(text, []byte("\n")) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		key, _, options, _, err := ssh.ParseAuthorizedKey(line)
		if err != nil || len(options) > 0 {
			return nil, i18n.Errorf("line %d is not a plain OpenSSH public key; it should start like \"ssh-ed25519 AAAA\"", number+1)
		}
		keys = append(keys, keyLine(key))
	}
	if len(keys) == 0 {
		return nil, i18n.Errorf("there is no key in it; use a file such as id_ed25519.pub")
	}
	return keys, nil
}

// ReadKeyFile reads a file on the host that is to hold public keys.
func (s *Session) ReadKeyFile(path string) ([]byte, error) {
	if err := s.need(ManageAccess); err != nil {
		return nil, err
	}
	// A pipe or /dev/stdin would be the host's own, not the caller's.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, i18n.Errorf("%s is not a file on the host's machine; name a .pub file, or pipe the key to --key -", path)
	}
	return config.ReadText(path)
}

// Invite lets the holder of the public keys in text sign in as the person of
// that name, whose account is made if need be. The role holds for all of the
// person's keys, and connections made under another role end.
func (s *Session) Invite(name string, text []byte, role Role) (config.Account, error) {
	if err := s.need(ManageAccess); err != nil {
		return config.Account{}, err
	}
	if !slices.Contains([]Role{Admin, Member, Viewer}, role) {
		return config.Account{}, i18n.Errorf("%q is not a role; use admin, member or viewer", string(role))
	}
	keys, err := parseKeys(text)
	if err != nil {
		return config.Account{}, err
	}
	person, err := s.svc.Config.Find(name)
	switch {
	case errors.Is(err, config.ErrNoAccount):
		person = config.Account{Name: name, Kind: config.KindPerson}
	case err != nil:
		return person, err
	case person.Kind != config.KindPerson:
		return person, i18n.Errorf("%s is not a person's account; choose another name", person.Name)
	}
	err = s.svc.access.change(func(file *accessFile) (err error) {
		file.Keys = slices.DeleteFunc(file.Keys, func(c credential) bool { return c.orphaned(s.svc.Config) })
		for _, c := range file.Keys {
			if c.Account != person.ID && slices.Contains(keys, c.Key) {
				holder, _ := s.svc.Config.Account(c.Account)
				return i18n.Errorf("that key already signs in as %s; revoke them first", holder.Name)
			}
		}
		if person.ID == "" {
			if person, err = s.svc.Config.Save(person); err != nil {
				return err
			}
		}
		file.addKeys(person.ID, keys, role)
		return nil
	})
	return person, err
}

func (f *accessFile) addKeys(account string, keys []string, role Role) {
	for i := range f.Keys {
		if f.Keys[i].Account == account {
			f.Keys[i].Role = role
		}
	}
	for _, key := range keys {
		if c := (credential{Account: account, Role: role, Key: key}); !slices.Contains(f.Keys, c) {
			f.Keys = append(f.Keys, c)
		}
	}
}

// Revoke withdraws all of a person's keys and tokens, which ends their
// connections at once. Their account and their posts stay.
func (s *Session) Revoke(name string) error {
	if err := s.need(ManageAccess); err != nil {
		return err
	}
	person, err := s.svc.Config.Find(name)
	if err != nil {
		return err
	}
	theirs := func(c credential) bool { return c.Account == person.ID }
	return s.svc.access.change(func(file *accessFile) error {
		if !slices.ContainsFunc(slices.Concat(file.Keys, file.Tokens), theirs) {
			return i18n.Errorf("%s has no key or token; `pullcept guests` lists those who do", person.Name)
		}
		file.Keys, file.Tokens = slices.DeleteFunc(file.Keys, theirs), slices.DeleteFunc(file.Tokens, theirs)
		return nil
	})
}

// Guest describes an invited key or an issued token, with nothing secret.
type Guest struct {
	Name        string `json:"name"`
	Role        Role   `json:"role"`
	Fingerprint string `json:"fingerprint,omitempty"` // of a key
	Topic       string `json:"topic,omitempty"`       // to which a token is confined
}

// Guests lists the keys and then the tokens that sign someone in.
func (s *Session) Guests() ([]Guest, error) {
	if err := s.need(ManageAccess); err != nil {
		return nil, err
	}
	guests := []Guest{}
	file := s.svc.access.read()
	for _, c := range slices.Concat(file.Keys, file.Tokens) {
		if c.orphaned(s.svc.Config) {
			continue
		}
		guest := Guest{Name: c.Name, Role: Visitor, Topic: c.Topic}
		if account, ok := s.svc.Config.Account(c.Account); ok {
			guest.Name = account.Name
		}
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(c.Key)); err == nil {
			guest.Role, guest.Fingerprint = c.Role, ssh.FingerprintSHA256(key)
		}
		guests = append(guests, guest)
	}
	return guests, nil
}
