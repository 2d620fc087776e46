package seats

import (
	"context"
	"time"

	"pullcept/internal/i18n"
)

// Pairing is a short-lived code that lets a phone's app control a CLI. It is a secret.
type Pairing struct {
	Code    string
	Expires time.Time
}

// Pairer is an Adapter whose CLI gives pairing codes for its own remote control.
type Pairer interface {
	Pair(context.Context) (Pairing, error)
}

// Pair asks the seat's CLI for a pairing code.
func (s *Seat) Pair(ctx context.Context) (Pairing, error) {
	defer s.recoverPanic()
	status := s.Status()
	if status.Started.IsZero() || status.State == Exited {
		return Pairing{}, i18n.Errorf("%s gives a pairing code only while it runs", status.Name)
	}
	if !s.account.RemoteControl {
		return Pairing{}, i18n.Errorf("%s was started without remote control; run `pullcept account edit %s --remote-control`, and start it again",
			status.Name, s.manager.options.Config.Argument(s.account))
	}
	pairer, ok := s.adapter.(Pairer)
	if !ok {
		return Pairing{}, i18n.Errorf("%s gives no pairing code. Only Codex does, on this machine and not in hook mode", status.Name)
	}
	return pairer.Pair(ctx)
}
