package actions

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/google/uuid"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// SignInToken signs in a running seat, or the holder of an issued token.
func (svc *Service) SignInToken(token string) (*Session, error) {
	if seat := svc.Seats.ByToken(token); seat != nil {
		account := seat.Account().ID
		return &Session{caller{
			svc: svc, role: Seated, grant: &grant{done: seat.Done()}, seat: seat,
			account: account, origin: room.SeatOrigin(account), only: seat.Topic().ID(),
		}}, nil
	}
	sum := digest(token)
	c, g, err := svc.access.signIn(svc.Config, func(c credential) bool { return c.SHA256 == sum })
	if err != nil {
		return nil, err
	}
	return svc.visitor(c, g), nil
}

func (svc *Service) visitor(c credential, g *grant) *Session {
	return &Session{caller{svc: svc, role: Visitor, grant: g, account: c.Account, name: c.Name, origin: "conn:" + c.ID, only: c.Topic}}
}

// newCredential returns an unsaved credential for a name, which may be an account's.
func (svc *Service) newCredential(name string) (credential, error) {
	account, err := svc.Config.Find(name)
	if errors.Is(err, config.ErrNoAccount) {
		account, err = config.Account{Name: name}, config.CheckName(name)
	}
	return credential{ID: uuid.NewString(), Account: account.ID, Name: account.Name}, err
}

// checkNewGuestName refuses a name that is no account's, but that a reader would take
// for one's or for pullcept's own.
func (svc *Service) checkNewGuestName(name string) error {
	passesFor := func(a config.Account) bool { return room.SameName(a.Name, name) || room.SameName(a.FullName, name) }
	if room.SameName(name, room.App().Name) || name != "" && slices.ContainsFunc(svc.Config.Accounts(), passesFor) {
		return i18n.Errorf("%s would be taken for someone else; choose another name", name)
	}
	return nil
}

// IssueToken returns a new bearer token that speaks as name: in the topic with
// this id, or with none in any. It cannot be shown again, since only its hash is kept.
func (s Guests) IssueToken(name, topicID string) (string, error) {
	if err := s.Need(ManageAccess); err != nil {
		return "", err
	}
	c, err := s.svc.newCredential(name)
	if err == nil && c.Account == "" {
		err = s.svc.checkNewGuestName(name)
	}
	if err != nil {
		return "", err
	}
	token := rand.Text()
	c.SHA256, c.Topic = digest(token), topicID
	return token, s.svc.access.change(func(file *accessFile) error {
		if err := file.checkCapacity(s.svc.Config, 1); err != nil {
			return err
		}
		file.Tokens = append(file.Tokens, c)
		return nil
	})
}

// Visit returns the session of an agent that the caller brings along. An admin
// may give it any name; anyone else's agent speaks as they do.
func (s *Session) Visit(name string) (*Session, error) {
	if err := s.Need(Post); err != nil {
		return nil, err
	}
	if account := s.Account(); !s.Can(ManageAccess) && (config.SameName(name, account.Name) || name == account.ID) {
		return s, nil
	}
	if err := s.Need(ManageAccess); err != nil {
		return nil, err
	}
	c, err := s.svc.newCredential(name)
	if err != nil {
		return nil, err
	}
	return s.svc.visitor(c, s.grant), nil
}
