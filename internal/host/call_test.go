package host

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"charm.land/ssh"
	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
	"pullcept/internal/config"
)

// connect starts a host in this process, and connects to a listener of it that signs in by who.
func connect(t *testing.T, signIn func(*host) *actions.Session) (*host, *gossh.Client) {
	t.Helper()
	t.Setenv("PULLCEPT_KEYRING", "off")
	h := newHost(config.Home(t.TempDir()))
	t.Cleanup(h.close)
	listener, err := listenLoopback(0)
	if err = errors.Join(err, h.open(Options{})); err != nil {
		t.Fatal(err)
	}
	server := h.serveSSH(listener, func(ssh.Context) (*actions.Session, error) { return signIn(h), nil }, false)
	t.Cleanup(func() { _ = server.Close() })
	client, err := gossh.Dial("tcp", listener.Addr().String(), &gossh.ClientConfig{HostKeyCallback: gossh.FixedHostKey(h.keys.Host.PublicKey())})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return h, client
}

func run(t *testing.T, client *gossh.Client, command string) (output string, status int) {
	t.Helper()
	session, err := client.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	out, err := session.CombinedOutput(command)
	if exit, ok := errors.AsType[*gossh.ExitError](err); ok {
		return string(out), exit.ExitStatus()
	} else if err != nil {
		t.Fatal(err)
	}
	return string(out), 0
}

func TestEndlessVariablesEndOnlyTheirSession(t *testing.T) {
	_, client := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	channel, requests, err := client.OpenChannel("session", nil)
	if err != nil {
		t.Fatal(err)
	}
	go gossh.DiscardRequests(requests)
	variable := gossh.Marshal(struct{ Name, Value string }{"A", strings.Repeat("x", 1<<10)})
	for sent := 0; err == nil; sent += len(variable) {
		if sent > 2*maxEnvBytes {
			t.Fatal("the session is still open")
		}
		_, err = channel.SendRequest("env", true, variable)
	}
	if said, _ := io.ReadAll(channel.Stderr()); !strings.Contains(string(said), "over the limit") {
		t.Errorf("the host said %q", said)
	}
	if output, status := run(t, client, "status"); status != 0 {
		t.Errorf("the next command gave %d: %s", status, output)
	}
}

func TestAPanicEndsOneCommandAlone(t *testing.T) {
	var calls atomic.Int32
	_, client := connect(t, func(h *host) *actions.Session {
		if calls.Add(1) == 1 {
			panic("a bug")
		}
		return h.svc.Owner()
	})
	if out, status := run(t, client, "say one"); status != 1 || !strings.Contains(out, "host.log") {
		t.Errorf("the panic gave %d: %s", status, out)
	}
	if out, status := run(t, client, "say two"); status != 0 {
		t.Errorf("the next command gave %d: %s", status, out)
	}
}

func TestAStoppingHostRunsNothingNew(t *testing.T) {
	h, client := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	h.stop(errStopped)
	if out, status := run(t, client, "topic new"); status != ExitLeaving || len(h.svc.Rooms.Topics()) != 0 {
		t.Errorf("got %d: %s", status, out)
	}
}

func TestSessionsOnOneConnectionAreBounded(t *testing.T) {
	_, client := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	for i := range maxSessions + 1 {
		if _, err := client.NewSession(); (err != nil) != (i == maxSessions) {
			t.Fatalf("session %d: %v", i+1, err)
		}
	}
}

func TestAnEmptyArgumentOverSSHKeepsItsPlace(t *testing.T) {
	h, client := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	for _, line := range []string{"topic new Plans", `say --last-seen '' all of "it"`} {
		if out, status := run(t, client, line); status != 0 {
			t.Fatalf("%s gave %d: %s", line, status, out)
		}
	}
	if posts, err := h.svc.Owner().DefaultTopic().After(0, 0); err != nil || posts[0].Content != "all of it" {
		t.Errorf("got %+v (%v)", posts, err)
	}
}

func TestATerminalMayChangeSizeBeforeItsCommandStarts(t *testing.T) {
	_, client := connect(t, func(h *host) *actions.Session { return h.svc.Owner() })
	defer time.AfterFunc(20*time.Second, func() { _ = client.Close() }).Stop()
	session, err := client.NewSession()
	if err == nil {
		err = errors.Join(session.RequestPty("xterm", 24, 80, nil), session.WindowChange(30, 100), session.Run("status"))
	}
	if err != nil {
		t.Error(err)
	}
}
