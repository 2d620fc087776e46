package codex

import (
	"cmp"
	"context"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
)

// enableRemoteControl has the app-server connect to OpenAI's relay. Being ephemeral,
// that is not saved among the user's own settings.
func enableRemoteControl(ctx context.Context, c *conn) error {
	return c.call(ctx, "remoteControl/enable", map[string]bool{"ephemeral": true}, nil)
}

// startRemoteControl turns remote control on if the account asks for it. A seat is of use
// without it, so a refusal is only logged. Pair tries again, and returns the error.
func (r *serverSeat) startRemoteControl(ctx context.Context, c *conn) {
	if !r.Account.RemoteControl {
		return
	}
	if err := enableRemoteControl(ctx, c); err != nil {
		r.Log.Warn("Codex's remote control did not start", "error", err)
	}
}

// Pair implements seats.Pairer.
func (r *serverSeat) Pair(ctx context.Context) (seats.Pairing, error) {
	r.mu.Lock()
	c := r.conn
	r.mu.Unlock()
	if c == nil {
		return seats.Pairing{}, errLost
	}
	var reply struct {
		PairingCode, ManualPairingCode string
		ExpiresAt                      int64
	}
	err := enableRemoteControl(ctx, c)
	if err == nil {
		err = c.call(ctx, "remoteControl/pairing/start", map[string]bool{"manualCode": true}, &reply)
	}
	if err != nil {
		return seats.Pairing{}, i18n.Errorf("Codex gave no pairing code; its remote control needs a sign-in with ChatGPT, and a moment after the start: %w", err)
	}
	return seats.Pairing{Code: cmp.Or(reply.ManualPairingCode, reply.PairingCode), Expires: time.Unix(reply.ExpiresAt, 0)}, nil
}
