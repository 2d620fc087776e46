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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// realCodex returns a seat of the pinned Codex, and its scripted model.
func realCodex(t *testing.T) (*seat, *model.Server) {
	scripted := model.Start()
	t.Cleanup(scripted.Close)
	env, err := agent.System(t.TempDir())
	must(t, err)
	account, err := agent.Prepare(agent.Options{Kind: "codex", Home: t.TempDir(), Dir: t.TempDir(), Model: scripted.URL})
	must(t, err)
	return &seat{Launch: seats.Launch{Path: account.Command, Dir: account.Dir, Env: append(env, account.Env...)}}, scripted
}

func TestASeatThatMissesEveryNotificationStillFollowsAndInterruptsItsTurn(t *testing.T) {
	ctx := t.Context()
	s, scripted := realCodex(t)
	s.Link = &recorder{}
	r := newServerSeat(*s)
	srv, err := s.startServer(ctx, nil, nil)
	must(t, err)
	defer srv.Close()
	turnEnded := make(chan struct{}, 2)
	c, err := dial(ctx, srv, func(_ *conn, m message) {
		if m.Method == "turn/completed" {
			turnEnded <- struct{}{}
		}
	})
	must(t, err)
	r.conn = c
	expect := func(want seats.State) {
		t.Helper()
		r.resync(c)
		must(t, r.follow(ctx, c))
		if got := r.view(seats.Sight{}).State; got != want {
			t.Fatalf("the seat is %s, want %s", got, want)
		}
	}
	must(t, c.call(ctx, "thread/start", struct{}{}, nil))
	expect(seats.Idle)

	scripted.Then(model.Text("my last words"), model.Text("never").After(model.NewGate()))
	must(t, r.send(ctx, seats.Input{ID: "1", Text: "first"}))
	<-turnEnded
	if words, err := r.LastWords(ctx, seats.Session{ID: r.joinedThread}); words != "my last words" {
		t.Errorf("its last words are %q, %v", words, err)
	}
	called := scripted.Changed()
	must(t, r.send(ctx, seats.Input{ID: "2", Text: "second"}))
	<-called
	expect(seats.Working)
	must(t, r.interrupt(ctx))
	<-turnEnded
	expect(seats.Idle)
}

// The real server is driven here without a seat, which would never let an input
// wait in Codex's queue for long enough to be caught there.
func TestCodexsOwnQueueNeitherRepeatsNorOutlivesAnInput(t *testing.T) {
	ctx := t.Context()
	s, scripted := realCodex(t)
	send := func(c *conn, thread, id string) {
		t.Helper()
		must(t, c.enqueue(ctx, thread, seats.Input{ID: id, Text: id}))
	}

	srv, err := s.startServer(ctx, nil, nil)
	must(t, err)
	defer srv.Close()
	if _, err := dial(ctx, &server{url: srv.url, token: "wrong"}, nil); err == nil {
		t.Error("the server took a wrong token")
	}
	c, err := dial(ctx, srv, func(*conn, message) {})
	must(t, err)
	var started struct{ Thread threadInfo }
	must(t, c.call(ctx, "thread/start", struct{}{}, &started))
	thread, called := started.Thread.ID, scripted.Changed()
	scripted.Then(model.Text("never").After(model.NewGate()))
	must(t, c.instruct(ctx, thread, "brief"))
	send(c, thread, "running")
	<-called
	send(c, thread, "waiting")
	send(c, thread, "waiting")
	var queue struct{ Data []json.RawMessage }
	must(t, c.call(ctx, "thread/queue/list", queueParams{Thread: thread}, &queue))
	if len(queue.Data) != 1 {
		t.Errorf("the queue holds %s", queue.Data)
	}
	// The launcher would pass a gentler signal on, and the server finish its turn.
	launcher, err := os.FindProcess(srv.PID())
	must(t, err)
	must(t, launcher.Kill())
	srv.Close()

	must(t, s.withServer(ctx, nil, func(c *conn) error {
		must(t, c.withdraw(ctx, thread))
		called := scripted.Changed()
		must(t, c.call(ctx, "thread/resume", queueParams{Thread: thread}, nil))
		send(c, thread, "next")
		<-called
		return nil
	}))
	if last := scripted.Last(); len(scripted.Requests()) != 2 || strings.Contains(last.Conversation, "waiting") {
		t.Errorf("the model saw:\n%s", scripted)
	}
}
