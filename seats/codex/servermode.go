package codex

import (
	"context"
	"strings"
	"sync"
	"time"

	"pullcept/internal/wake"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// A lost connection is tried again after these times, doubling.
const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// resyncAfter is how long the TUI may stand still, in a seat that is not idle, before
// the server is asked whether we missed a notification.
const resyncAfter = 5 * time.Second

// serverSeat is a seat with an app-server. The goroutine that runs supervise owns the
// server, and makes the calls that follow the TUI from thread to thread. The connection's
// reader updates the state under mu.
type serverSeat struct {
	seat
	// wake has the supervisor catch up with the TUI.
	wake       chan struct{}
	stop       context.CancelFunc
	supervisor sync.WaitGroup

	mu   sync.Mutex
	conn *conn // nil while it is lost
	// tuiThread is the thread that the TUI is in, and joinedThread the one that we are
	// subscribed to and deliver to. They differ for a moment after the TUI has switched.
	tuiThread, joinedThread string
	threads                 map[string]*thread
	limits                  rateLimits
	// cards closes the room's card for a request, by the request's id.
	cards map[string]context.CancelFunc
	// blocked is set while the TUI says that a dialog waits.
	blocked bool
	// resynced is set once the server has been asked about this still screen.
	resynced bool
}

func newServerSeat(s seat) *serverSeat {
	return &serverSeat{
		seat: s, wake: make(chan struct{}, 1), stop: func() {},
		threads: map[string]*thread{}, cards: map[string]context.CancelFunc{},
	}
}

func (r *serverSeat) Plan() (seats.Plan, error) { return r.planAt("ws://127.0.0.1:PORT"), nil }

func (r *serverSeat) planAt(url string) seats.Plan {
	own := append([]string{"--remote", url, "--remote-auth-token-env", tokenVariable}, r.screenFlags()...)
	if r.options.dir == "" {
		// A TUI on a server asks whether to trust a folder only if it is told of one.
		own = append(own, "--cd", r.Dir)
	}
	plan := r.plan(own...)
	plan.Send, plan.Allowed, plan.Interrupt = r.send, r.allowed, r.interrupt
	return plan
}

func (r *serverSeat) Prepare(ctx context.Context, plan *seats.Plan) error {
	past, err := r.prepare()
	if err != nil {
		return err
	}
	if r.resumed.ID != "" {
		r.thread(r.resumed.ID).briefed = past.briefed
	}
	srv, err := r.startServer(ctx, r.roomFlags(), nil)
	if err != nil {
		return err
	}
	c, err := dial(ctx, srv, r.handle)
	if err == nil && r.Session.ID != "" {
		// An input that a crash left in Codex's queue is owed again from the log. An old
		// thread that is gone has no queue, and that is no failure.
		err = c.withdraw(ctx, r.Session.ID)
		if r.resumed.ID == "" {
			err = nil
		}
	}
	if err != nil {
		srv.Close()
		return err
	}
	plan.Args, plan.Env = r.planAt(srv.url).Args, []string{tokenVariable + "=" + srv.token}
	r.change(func() { r.conn = c })
	life, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.supervisor.Go(func() { r.supervise(life, srv, c) })
	return nil
}

func (r *serverSeat) Close() {
	r.stop()
	r.supervisor.Wait()
}

// supervise holds a connection until ctx ends, and then ends the server. A server that
// dies is started again where the TUI is looking for it.
func (r *serverSeat) supervise(ctx context.Context, srv *server, c *conn) {
	defer func() { srv.Close() }()
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		if c != nil {
			since := time.Now()
			r.serve(ctx, c)
			r.change(r.resetConnection)
			if time.Since(since) > lastRetry {
				pause = firstRetry
			}
		}
		if !wake.Sleep(ctx, pause) {
			return
		}
		var err error
		srv, c, err = r.reconnect(ctx, srv)
		if err != nil {
			r.Log.Warn("Codex's app-server cannot be reached", "error", err)
		}
	}
}

func (r *serverSeat) reconnect(ctx context.Context, srv *server) (*server, *conn, error) {
	ctx, cancel := context.WithTimeout(ctx, callWait)
	defer cancel()
	if wake.IsClosed(srv.Done()) {
		srv.Close()
		next, err := r.startServer(ctx, r.roomFlags(), srv)
		if err != nil {
			return srv, nil, err
		}
		srv = next
	}
	c, err := dial(ctx, srv, r.handle)
	r.change(func() { r.conn = c })
	return srv, c, err
}

// serve follows the TUI until the connection or ctx ends.
func (r *serverSeat) serve(ctx context.Context, c *conn) {
	defer c.close()
	defer c.recoverPanic()
	r.startRemoteControl(ctx, c)
	for {
		if err := r.follow(ctx, c); err != nil {
			c.fail(err)
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
			return
		case <-c.ctx.Done():
			r.Log.Warn("the connection to Codex's app-server is lost", "error", context.Cause(c.ctx))
			return
		}
	}
}

// resetConnection drops the state that goes out of date with no connection. The caller holds mu.
func (r *serverSeat) resetConnection() {
	r.conn, r.joinedThread = nil, ""
	for _, t := range r.threads {
		t.status, t.tools = threadStatus{}, nil
	}
}

func (r *serverSeat) change(f func()) { adapt.Change(r.Link, &r.mu, f) }

func (r *serverSeat) Status(status vterm.Status) {
	r.change(func() { r.blocked = status.State == "blocked" })
}

// Look goes by the protocol. A draft or a menu in the TUI holds nothing up, since
// no key is pressed.
func (r *serverSeat) Look(sight seats.Sight) seats.View {
	r.mu.Lock()
	defer r.mu.Unlock()
	view := r.view(sight)
	view.HasDraft = view.State == seats.Idle && readBox(sight.Screen).Box == seats.BoxFilled
	if r.tuiThread == "" {
		view.Problem = signInProblem(sight.Screen)
	}
	switch {
	case view.State == seats.Idle || r.conn == nil:
	case sight.Quiet < resyncAfter:
		r.resynced, view.Again = false, resyncAfter-sight.Quiet
	case !r.resynced:
		r.resynced = true
		go r.resync(r.conn)
	}
	return view
}

// view returns the state that the server has reported. The caller holds mu.
func (r *serverSeat) view(sight seats.Sight) seats.View {
	switch {
	case r.conn == nil:
		return seats.View{State: seats.Unknown}
	case r.tuiThread == "" && (r.blocked || showsMenu(sight.Screen)):
		return seats.View{State: seats.Asking}
	case r.tuiThread == "" || r.tuiThread != r.joinedThread:
		return adapt.Starting(sight)
	}
	view := r.thread(r.joinedThread).view()
	for _, t := range r.threads {
		if t.subagent && t.status.Type == "active" {
			view.Activity.Subagents++
		}
	}
	if len(r.cards) > 0 {
		view.State, view.Activity.Permission = seats.Asking, true
	}
	return view
}

func (r *serverSeat) current() (*conn, string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn == nil || r.joinedThread == "" {
		return nil, "", errLost
	}
	return r.conn, r.joinedThread, nil
}

func (r *serverSeat) send(ctx context.Context, input seats.Input) error {
	c, thread, err := r.current()
	if err != nil {
		return err
	}
	if mention.MatchString(input.Text) {
		known, err := r.listSkills(ctx, c)
		if err != nil {
			return err
		}
		input.Text = known.escape(input.Text)
	}
	return c.enqueue(ctx, thread, input)
}

func (r *serverSeat) allowed(ctx context.Context) (bool, error) {
	c, _, err := r.current()
	if err != nil {
		return false, err
	}
	return c.allowed(ctx, r.Link)
}

func (r *serverSeat) interrupt(ctx context.Context) error {
	c, thread, err := r.current()
	if err != nil {
		return err
	}
	r.mu.Lock()
	turn := r.thread(thread).turnID
	r.mu.Unlock()
	return c.call(ctx, "turn/interrupt", map[string]string{"threadId": thread, "turnId": turn}, nil)
}

func (r *serverSeat) Signals() []seats.Signal {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.thread(r.joinedThread)
	return []seats.Signal{
		adapt.Signal("mode", "app-server"),
		adapt.Signal("connected", r.conn != nil),
		adapt.Signal("thread found", r.tuiThread != ""),
		adapt.Signal("thread joined", r.tuiThread != "" && r.tuiThread == r.joinedThread),
		adapt.Signal("thread status", strings.Join(append([]string{t.status.Type}, t.status.ActiveFlags...), " ")),
		adapt.Signal("TUI reports a dialog", r.blocked),
		adapt.Signal("tools running", len(t.tools)),
		adapt.Signal("approvals waiting", len(r.cards)),
	}
}
