package actions

import (
	"slices"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// Guests lets people and programs in by keys and tokens, and withdraws those.
type Guests struct{ *caller }

// Guests returns the part of the session for keys and tokens.
func (s *Session) Guests() Guests { return Guests{&s.caller} }

// Guest describes an invited key or an issued token, with nothing secret.
type Guest struct {
	Name        string `json:"name"`
	Role        Role   `json:"role"`
	Fingerprint string `json:"fingerprint,omitempty"` // of a key
	Topic       string `json:"topic,omitempty"`       // to which a token is confined
}

// List lists the keys and then the tokens that sign someone in.
func (s Guests) List() ([]Guest, error) {
	if err := s.Need(ManageAccess); err != nil {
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

// Revoke withdraws all the keys and tokens of a name, which ends their
// connections at once. An account and its posts stay.
func (s Guests) Revoke(name string) error {
	return s.revoke(name, true, i18n.Errorf("%s has no key or token; `pullcept guests` lists those who do", name))
}

// RevokeTokens is Revoke that leaves the keys.
func (s Guests) RevokeTokens(name string) error {
	return s.revoke(name, false, i18n.Errorf("%s has no token; `pullcept guests` lists those who do", name))
}

func (s Guests) revoke(name string, keysToo bool, errNone error) error {
	if err := s.Need(ManageAccess); err != nil {
		return err
	}
	who, err := s.svc.newCredential(name)
	if err != nil {
		return err
	}
	theirs := func(c credential) bool {
		if c.Account == "" {
			return config.SameName(c.Name, name)
		}
		return c.Account == who.Account && (keysToo || c.Key == "")
	}
	return s.svc.access.change(func(file *accessFile) error {
		if !file.drop(theirs) {
			return errNone
		}
		return nil
	})
}
