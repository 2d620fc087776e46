package far

import (
	"context"
	"errors"
	"sync"
	"time"

	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/vterm"
)

const (
	// steadyAfter is how long a connection must last for the next try to be a quick one.
	steadyAfter = time.Second
	// drainWait bounds the wait for the last output of a CLI that has ended.
	drainWait = 2 * time.Second
	// actWait bounds a call that a person waits for.
	actWait = 20 * time.Second
	// maxApprovals bounds the requests that one far seat has open in the room.
	maxApprovals = 256
)

// link is one far seat as the host holds it, through any number of connections.
type link struct {
	seats.Base
	machines *Machines
	launch   seats.FarLaunch
	mirror   seats.Mirror
	route    route
	terminal *vterm.Terminal
	// endTerminal ends the pane, and with it the seat.
	endTerminal func(exitCode int)

	ctx      context.Context // ends with the link
	cancel   context.CancelFunc
	launched chan error // gets the outcome of the first launch; buffered
	running  sync.WaitGroup
	closing  sync.Once
	watchers wake.Set // told when the orders may have changed

	mu        sync.Mutex
	current   *connection // nil while offline
	reached   bool        // a keeper was asked to launch the CLI, so it has to be told to stop
	started   bool        // the keeper has reported a successful launch
	exitCode  int
	spent     spending
	told      room.Pos // see orders.Told
	approvals map[string]*approval
	effects   toolEffects // not yet sent to the keeper
	toolCalls int         // MCP requests in progress
}

// Link returns the link for a launch. It connects when its Start is called.
func (m *Machines) Link(launch seats.FarLaunch) seats.Remote {
	seat := launch.Mirror.Seat()
	l := &link{
		machines: m, launch: launch, mirror: launch.Mirror, reached: launch.Rejoin, started: launch.Rejoin,
		route:    route{seat.Account().Via, keyOf(seat.Topic().ID(), seat.Account().ID), launch.Env},
		launched: make(chan error, 1), approvals: map[string]*approval{},
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.terminal, l.endTerminal = vterm.NewMirror(launch.Terminal, farProgram{l})
	return l
}

func (l *link) Terminal() *vterm.Terminal { return l.terminal }

func (l *link) Start(ctx context.Context) error {
	l.running.Go(l.stayConnected)
	if l.launch.Rejoin {
		return nil
	}
	select {
	case err := <-l.launched:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *link) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// online returns the connection, or why there is none.
func (l *link) online() (*connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		return nil, i18n.Errorf("%s is offline; try again when the link is back", l.mirror.Seat().Account().Machine())
	}
	return l.current, nil
}

func (l *link) stayConnected() {
	for retry := new(backoff); ; {
		lasted, err := l.connect()
		var started bool
		l.locked(func() { l.current, started = nil, l.started })
		switch {
		case l.ctx.Err() != nil:
			return
		case !started:
			l.launched <- err
			return
		case errors.As(err, new(launchError)):
			l.mirror.Failed(err)
			l.locked(func() { l.exitCode = 1 })
			go l.Close()
			return
		case lasted > steadyAfter:
			retry = new(backoff)
		}
		l.mirror.Offline(err)
		if !retry.wait(l.ctx, err) {
			return
		}
	}
}

// launchError is a keeper's report that the CLI cannot start.
type launchError struct{ error }

func (e launchError) Unwrap() error { return e.error }

// Close stops the seat on its machine, now or when that can be reached. If the host is
// shutting down it only disconnects, and the next host rejoins the seat.
func (l *link) Close() {
	l.closing.Do(func() {
		keepsRunning := l.mirror.HostIsClosing()
		stopped := !keepsRunning && l.stopNow()
		l.cancel()
		l.running.Wait()
		if !keepsRunning {
			if l.reached && !stopped {
				l.machines.stopLater(pendingStop{route: l.route, Seating: l.launch.Seating})
			}
			l.mirror.Ended()
		}
		l.endTerminal(l.exitCode)
	})
}

func (l *link) stopNow() bool {
	c, err := l.online()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(l.ctx, stopWait)
	defer cancel()
	last, err := ask[report](ctx, c.session, callStop, stopArgs{Seating: l.launch.Seating})
	if err != nil {
		return false
	}
	l.mirror.Received(last.Received, last.Typed)
	l.locked(func() { l.exitCode = last.Status.ExitCode })
	if c.showsPane.Load() {
		select {
		case <-c.paneEnded:
		case <-time.After(drainWait):
		}
	}
	return true
}

func (l *link) Tidy() {
	l.machines.stopLater(pendingStop{route: l.route, Seating: l.launch.Seating, Tidy: true})
}

// askKeeper makes a call over the seat's connection.
func askKeeper[R, A any](ctx context.Context, l *link, name call, args A) (value R, err error) {
	c, err := l.online()
	if err != nil {
		return value, err
	}
	ctx, cancel := context.WithTimeout(ctx, actWait)
	defer cancel()
	return ask[R](ctx, c.session, name, args)
}

func (l *link) Do(ctx context.Context, act seats.FarAct) error {
	if c, err := l.online(); err == nil {
		// Send the orders first, so that a pause is in force before the interrupt that goes
		// with it. If that fails, so does the call below.
		_ = c.send(nil)
	}
	supported, err := askKeeper[bool](ctx, l, callAct, act)
	if err == nil && !supported {
		return errors.ErrUnsupported
	}
	return err
}

func (l *link) LastWords(ctx context.Context, _ seats.Session) (string, error) {
	return askKeeper[string](ctx, l, callLastWords, none{})
}

func (l *link) Signals() []seats.Signal {
	signals, err := askKeeper[[]seats.Signal](l.ctx, l, callSignals, none{})
	if err != nil {
		return []seats.Signal{{Name: "link", Value: "offline"}}
	}
	for i, signal := range signals {
		signals[i] = seats.Signal{Name: "there: " + room.OneLine(signal.Name), Value: room.OneLine(signal.Value)}
	}
	return signals
}

// Plan and Look are never called: the keeper's own adapter does that work.
func (l *link) Plan() (seats.Plan, error)   { return seats.Plan{}, errors.ErrUnsupported }
func (l *link) Look(seats.Sight) seats.View { return seats.View{State: seats.Unknown} }

// approval is a request of the far CLI's that the room has been shown.
type approval struct {
	withdraw context.CancelFunc
	answer   seats.Decision
}

// showApprovals asks the room about each request that is new, and withdraws those that the
// keeper no longer has open. Requests and their answers survive a dropped connection.
func (l *link) showApprovals(open []seats.Approval) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.approvals
	l.approvals = map[string]*approval{}
	for _, request := range open[:min(len(open), maxApprovals)] {
		a := before[request.ID]
		if a == nil {
			a = l.askRoom(request.Request)
		}
		l.approvals[request.ID] = a
		delete(before, request.ID)
	}
	for _, a := range before {
		a.withdraw()
	}
}

// awaitCopies returns when the keeper has been sent all that the seat is owed.
func (l *link) awaitCopies(ctx context.Context) {
	_ = wake.Until(ctx, l.watchers.Watch, func() (bool, error) {
		c, _ := l.online()
		if c == nil {
			return false, nil
		}
		posts, err := l.mirror.Owed(c.sent.Load())
		return len(posts) == 0, err
	})
}

func (l *link) askRoom(request seats.Request) *approval {
	ctx, withdraw := context.WithCancel(l.ctx)
	a := &approval{withdraw: withdraw}
	go func() {
		answer := l.mirror.Ask(ctx, request)
		l.awaitCopies(ctx) // the reason for a denial is a post, which must arrive before the answer
		l.locked(func() { a.answer = answer })
		l.watchers.Notify()
	}()
	return a
}
