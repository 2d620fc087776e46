package actions

import (
	"errors"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/push"
)

func TestOnlyTheOwnerConnectsAPhone(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	token := must(svc.SignInToken(must(svc.Owner().Guests().IssueToken(svc.Owner().Account().Name, ""))))
	for _, s := range []*Session{guest(svc, "Ann", Admin), guest(svc, "Mio", Member), svc.Owner().ReadOnly(), token} {
		phone := s.Phone()
		for _, err := range []error{second(phone.Set(t.Context(), push.Setup{Server: "ftp://127.0.0.1"})), second(phone.Status()), second(phone.Pair(t.Context(), nil))} {
			if !errors.Is(err, ErrDenied) {
				t.Errorf("a %s got %v", s.Role(), err)
			}
		}
		for _, err := range []error{phone.Off(), phone.Test(t.Context())} {
			if errors.Is(err, ErrDenied) == (s.Role() == Admin) {
				t.Errorf("a %s got %v", s.Role(), err)
			}
		}
	}
}
