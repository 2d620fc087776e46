package host

import (
	"context"
	"sync"
	"time"

	"charm.land/ssh"

	"pullcept/internal/i18n"
)

// Shares of one listener's maxSSHConnections. What is left over lets a connection
// be told that it is refused, and lets the owner stop the host.
const (
	maxPerCaller = 256             // one token, or one invited person
	maxForOthers = 448             // in all; past it, only the owner is let in
	maxSignedIn  = 480             // in all, for the owner too
	refusalTime  = 5 * time.Second // for which a refused connection may stay
)

// theOwner is the owner's name in a quota. No token or account id is empty.
const theOwner = ""

// quota counts the signed-in connections of one listener, so that no caller can lock out the rest.
type quota struct {
	mu       sync.Mutex
	byCaller map[string]int
	total    int
}

// take counts one more connection of a caller until release is called, or says why not.
func (q *quota) take(caller string) (release func(), refusal error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case caller != theOwner && q.byCaller[caller] >= maxPerCaller:
		return nil, i18n.Errorf("you have %d connections open, which is the limit; end some, such as `pullcept log -f`", maxPerCaller)
	case caller != theOwner && q.total >= maxForOthers, q.total >= maxSignedIn:
		return nil, i18n.Errorf("%d connections are open, which is the limit; end some, such as `pullcept log -f`", q.total)
	}
	if q.byCaller == nil {
		q.byCaller = map[string]int{}
	}
	q.byCaller[caller]++
	q.total++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.total--
		q.byCaller[caller]--
		if q.byCaller[caller] == 0 {
			delete(q.byCaller, caller)
		}
	}, nil
}

// countSignIn charges a connection to its caller's quota. One that is over it is
// still let in for a moment, since only a command can be told why it is refused.
func countSignIn(ctx ssh.Context, caller string) {
	c := connectionOf(ctx)
	c.counted.Do(func() {
		release, refusal := c.quota.take(caller)
		if refusal != nil {
			c.refusal = refusal
			time.AfterFunc(refusalTime, func() { _ = c.Close() })
			return
		}
		context.AfterFunc(ctx, release)
	})
}
