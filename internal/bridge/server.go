package bridge

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// State is where a server is in its life. Its text can be translated.
type State string

// The states of a server.
var (
	Starting = State(i18n.Msg("starting")) // has not answered initialize yet
	Running  = State(i18n.Msg("running"))
	Ended    = State(i18n.Msg("ended"))    // after running
	Failed   = State(i18n.Msg("failed"))   // before running
	Stopped  = State(i18n.Msg("stopped"))  // has no entry
	Disabled = State(i18n.Msg("disabled")) // its entry is turned off
)

// Status describes a server at one moment.
type Status struct {
	State  State
	PID    int       // 0 with no process
	Err    error     // why it ended or failed
	Retry  time.Time // when it will be started again; zero if not waiting
	Edited bool      // its entry has changed since it was started
	Log    []Line    // its last maxLogLines lines, oldest first; they span restarts
}

// A server that ends is started again after a wait that doubles each time, and
// starts over once it has stayed up.
const (
	firstBackoff = time.Second
	maxBackoff   = 5 * time.Minute
	steadyAfter  = time.Minute
)

func nextBackoff(last, ranFor time.Duration) time.Duration {
	if ranFor >= steadyAfter {
		return firstBackoff
	}
	return min(max(2*last, firstBackoff), maxBackoff)
}

type server struct {
	m       *Manager
	key     string
	log     *log
	queue   *queue
	stop    context.CancelFunc
	restart chan struct{}
	live    atomic.Pointer[connection] // nil unless running

	mu      sync.Mutex
	now     Status
	started config.Server
}

func (m *Manager) start(entry config.Server) *server {
	ctx, stop := context.WithCancel(m.ctx)
	s := &server{
		m: m, key: entry.Key, log: &log{changed: m.watchers.Notify}, queue: newQueue(), stop: stop,
		restart: make(chan struct{}, 1), now: Status{State: Starting}, started: entry,
	}
	m.running.Go(func() { s.keepRunning(ctx) })
	m.running.Go(func() { s.queue.drain(ctx, func(b batch) { s.post(ctx, b) }) })
	return s
}

func (s *server) status() Status {
	entry, _ := s.m.config.Server(s.key)
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.now
	status.Edited = !reflect.DeepEqual(entry, s.started)
	return status
}

func (s *server) set(status Status) {
	s.mu.Lock()
	s.now = status
	s.mu.Unlock()
	s.m.watchers.Notify()
}

func (s *server) keepRunning(ctx context.Context) {
	var backoff time.Duration
	for ctx.Err() == nil {
		entry, _ := s.m.config.Server(s.key)
		s.mu.Lock()
		s.started = entry
		s.mu.Unlock()
		if status, idle := idleStatus(entry); idle {
			s.set(status)
			select {
			case <-s.restart:
			case <-ctx.Done():
			}
			continue
		}
		ranFor, err := s.runOnce(ctx, entry)
		if err == nil {
			backoff = 0
			continue
		}
		backoff = nextBackoff(backoff, ranFor)
		status := Status{State: Failed, Err: err, Retry: time.Now().Add(backoff)}
		if ranFor > 0 {
			status.State = Ended
		}
		s.log.remark("%v; starting again in %v", err, backoff)
		s.set(status)
		select {
		case <-time.After(backoff):
		case <-s.restart:
			backoff = 0
		case <-ctx.Done():
		}
	}
}

// idleStatus returns the status of an entry that only an edit can make run.
func idleStatus(entry config.Server) (status Status, idle bool) {
	if entry.IsOff() {
		return Status{State: Disabled}, true
	}
	err := unsupported(entry)
	return Status{State: Failed, Err: err}, err != nil
}

// runOnce runs the process until it ends, which is an error, or until it is
// told to stop or restart. ranFor is zero if it never answered.
func (s *server) runOnce(ctx context.Context, entry config.Server) (ranFor time.Duration, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	s.set(Status{State: Starting})
	c, err := s.connect(ctx, entry)
	if err != nil {
		return 0, err
	}
	defer c.close()
	defer s.live.Store(nil)
	s.log.remark("started as process %d", c.process.PID())
	s.set(Status{State: Starting, PID: c.process.PID()})

	initialized := make(chan error, 1)
	go func() { initialized <- c.initialize(ctx) }()
	var since time.Time
	for {
		select {
		case err := <-initialized:
			if err != nil {
				return 0, c.whyNotStarted(err)
			}
			since = time.Now()
			s.live.Store(c)
			s.set(Status{State: Running, PID: c.process.PID()})
		case <-c.process.Done():
			if !since.IsZero() {
				ranFor = max(time.Since(since), 1)
			}
			return ranFor, c.exitError()
		case <-s.restart:
			s.log.remark("restarting")
			return 0, nil
		case <-ctx.Done():
			return 0, nil
		}
	}
}
