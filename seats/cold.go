package seats

import (
	"time"

	"pullcept/internal/config"
)

// coldGuard knows when a large conversation has left its provider's cache, so that the next
// turn would pay for all of it again. The seat's lock guards it.
type coldGuard struct {
	ledger   *ledger
	recovery *recovery
	settings func() config.Settings

	wasCold bool // when the seat was last idle
}

// at returns when an idle conversation goes cold, or the zero time if never.
func (g *coldGuard) at() time.Time {
	guards, usage := g.settings().Guards, g.ledger.Usage
	last := usage.RespondedAt
	if guards.ColdAfter.Duration == 0 || last.IsZero() || usage.Tokens < guards.ColdTokens {
		return time.Time{}
	}
	if g.ledger.Unlocked.After(last) {
		last = g.ledger.Unlocked
	}
	return last.Add(guards.ColdAfter.Duration)
}

// expired reports whether the conversation is large and old enough to be cold. A seat
// on its way out of a usage limit is exempt.
func (g *coldGuard) expired(now time.Time) bool {
	at := g.at()
	return !at.IsZero() && !wallClock(now).Before(at) && !g.recovery.willLeaveLimit(now)
}

// unlock restarts the time after which the conversation is cold.
func (g *coldGuard) unlock(now time.Time) {
	g.ledger.Unlocked = wallClock(now)
	g.ledger.save()
}
