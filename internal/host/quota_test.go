package host

import (
	"strings"
	"testing"

	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
)

func TestOthersAtTheirLimitLeaveRoomForTheOwner(t *testing.T) {
	var q quota
	fill := func(caller string) (n int, release func()) {
		for {
			next, refusal := q.take(caller)
			if refusal != nil {
				return n, release
			}
			n, release = n+1, next
		}
	}
	first, release := fill("first")
	second, _ := fill("second")
	owner, _ := fill(theOwner)
	if first != maxPerCaller || first+second != maxForOthers || owner != maxSignedIn-maxForOthers {
		t.Errorf("they got %d, %d and %d connections", first, second, owner)
	}
	release()
	if more, _ := fill(theOwner); more != 1 {
		t.Errorf("one that ended made room for %d", more)
	}
}

func TestOneTokenCannotLockOutTheOwner(t *testing.T) {
	h, _ := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	token, err := h.svc.Owner().Guests().IssueToken("script", "")
	if err != nil {
		t.Fatal(err)
	}
	dial := func(auth gossh.AuthMethod) *gossh.Client {
		client, err := gossh.Dial("tcp", ReadAddress(h.home).Local, &gossh.ClientConfig{
			Auth: []gossh.AuthMethod{auth}, HostKeyCallback: gossh.FixedHostKey(h.keys.Host.PublicKey()),
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	for range maxPerCaller {
		dial(gossh.Password(token))
	}
	if out, status := run(t, dial(gossh.Password(token)), "log"); status != 1 || !strings.Contains(out, "256 connections") {
		t.Errorf("past its limit the token got %d: %s", status, out)
	}
	if out, status := run(t, dial(gossh.PublicKeys(h.keys.Owner)), "say hello"); status != 0 {
		t.Errorf("the owner got %d: %s", status, out)
	}
}
