//go:build unix

package codex

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
	"pullcept/seats"
)

// The real server is driven here without a seat, which would never let an input
// wait in Codex's queue for long enough to be caught there.
func TestCodexsOwnQueueNeitherRepeatsNorOutlivesAnInput(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, scripted := t.Context(), model.Start()
	defer scripted.Close()
	env, err := agent.System(t.TempDir())
	must(err)
	account, err := agent.Prepare(agent.Options{Kind: "codex", Home: t.TempDir(), Dir: t.TempDir(), Model: scripted.URL})
	must(err)
	s := &seat{Launch: seats.Launch{Path: account.Command, Dir: account.Dir, Env: append(env, account.Env...)}}
	send := func(c *conn, thread, id string) {
		t.Helper()
		must(c.enqueue(ctx, thread, seats.Input{ID: id, Text: id}))
	}

	srv, err := s.startServer(ctx, nil, nil)
	must(err)
	defer srv.Close()
	if _, err := dial(ctx, &server{url: srv.url, token: "wrong"}, nil); err == nil {
		t.Error("the server took a wrong token")
	}
	c, err := dial(ctx, srv, func(*conn, message) {})
	must(err)
	var started struct{ Thread threadInfo }
	must(c.call(ctx, "thread/start", struct{}{}, &started))
	thread, called := started.Thread.ID, scripted.Changed()
	scripted.Then(model.Text("never").After(model.NewGate()))
	must(c.instruct(ctx, thread, "brief"))
	send(c, thread, "running")
	<-called
	send(c, thread, "waiting")
	send(c, thread, "waiting")
	var queue struct{ Data []json.RawMessage }
	must(c.call(ctx, "thread/queue/list", queueParams{Thread: thread}, &queue))
	if len(queue.Data) != 1 {
		t.Errorf("the queue holds %s", queue.Data)
	}
	// The launcher would pass a gentler signal on, and the server finish its turn.
	launcher, err := os.FindProcess(srv.PID())
	must(err)
	must(launcher.Kill())
	srv.Close()

	must(s.withServer(ctx, nil, func(c *conn) error {
		must(c.withdraw(ctx, thread))
		called := scripted.Changed()
		must(c.call(ctx, "thread/resume", queueParams{Thread: thread}, nil))
		send(c, thread, "next")
		<-called
		return nil
	}))
	if last := scripted.Last(); len(scripted.Requests()) != 2 || strings.Contains(last.Conversation, "waiting") {
		t.Errorf("the model saw:\n%s", scripted)
	}
}
