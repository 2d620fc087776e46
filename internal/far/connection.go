package far

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// connection is a link's work from one dial until it drops.
type connection struct {
	*link
	session *yamux.Session
	seat    *stream // orders and reports
	welcome welcome

	sent      atomic.Int64 // the position up to which the keeper has been sent posts
	showsPane atomic.Bool
	pane      atomic.Pointer[stream]
	paneEnded chan none
	copied    sync.Map // the names of the attachments that the keeper is known to have

	sending      sync.Mutex // keeps orders in order, and guards the last that were sent
	lastOrders   orders
	lastSetup    setup
	lastReminder reminder
}

// connect runs one connection, and returns how long it lasted and why it ended.
func (l *link) connect() (lasted time.Duration, err error) {
	session, err := l.route.dial(l.ctx)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	ctx, cancel := context.WithCancel(l.ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer session.Close()
	defer cancel()

	c := &connection{link: l, session: session, paneEnded: make(chan none)}
	if err := c.open(ctx); err != nil {
		return 0, err
	}
	l.locked(func() { l.current = c })
	go serve(ctx, session, map[call]handler{callTools: answers(c.serveTools), callCommand: streams(c.serveCommand)})
	for _, work := range []func(context.Context) error{c.sendPosts, c.sendOrders} {
		workers.Go(func() {
			defer cancel()
			if err := work(ctx); ctx.Err() == nil {
				l.launch.Log.Info("the link cannot send", "error", err)
			}
		})
	}
	for {
		var r report
		if err := c.seat.receive(&r); err != nil {
			return time.Since(began), err
		}
		if r.Failure != nil {
			return 0, launchError{*r.Failure}
		}
		if !r.Status.Started.IsZero() && c.showsPane.CompareAndSwap(false, true) {
			c.openPane(ctx)
		}
		c.take(r)
	}
}

func (c *connection) open(ctx context.Context) (err error) {
	topic := c.mirror.Seat().Topic()
	c.lastSetup = c.setup()
	o := opening{
		Seating: c.launch.Seating, Topic: topic.ID(), Title: topic.Info().Title, Env: c.launch.Own, Setup: c.lastSetup, Size: c.size(),
	}
	if c.lastSetup.Account.Worktree {
		o.Script = c.shareProject(ctx)
	}
	c.locked(func() {
		c.reached = true
		o.Fresh, o.Unread = c.launch.Fresh && !c.started, c.launch.Unread && !c.started
	})
	c.seat, err = open(ctx, c.session, callSeat, o)
	if err == nil {
		c.welcome, err = receiveReply[welcome](c.seat)
	}
	return err
}

// shareProject sends the topic's base, for the worktree to start from. It returns the
// project's setup, unless the seat's folder is no clone of it.
func (c *connection) shareProject(ctx context.Context) script {
	seat := c.mirror.Seat()
	err := sendBase(ctx, c.session, WorkRequest{Topic: seat.Topic(), Account: seat.Account(), Dir: project.Of(seat.Topic()).Dir}, Move{})
	if errors.Is(err, ErrNotAClone) {
		return script{}
	}
	if err != nil {
		c.launch.Log.Warn("the base was not sent", "error", err)
		return script{Refusal: worded(err)}
	}
	text, refusal := c.mirror.SetupScript()
	return script{text, worded(refusal)}
}

func (l *link) setup() setup {
	account := l.mirror.Seat().Account()
	if now, ok := l.machines.Config.Account(account.ID); ok { // the edits that need no new launch
		account.Name, account.FullName, account.Wake, account.NoAutoResume = now.Name, now.FullName, now.Wake, now.NoAutoResume
	}
	settings := l.machines.Config.Settings()
	guards := settings.Guards
	guards.LoopPosts = 0 // only the room sees all that is said
	return setup{forKeeper(account), settings.Language, settings.Keys.Prefix, guards}
}

func (l *link) size() size {
	cols, rows := l.terminal.Size()
	return size{cols, rows}
}

// take brings the seat here up to a report.
func (c *connection) take(r report) {
	var told room.Pos
	var first bool
	c.locked(func() {
		told, first = c.told, r.Launched && !c.started
		c.spent.add(r.Status.Launch, r.Spending, c.launch.Rejoin && c.spent.launch == "")
	})
	for _, n := range r.Notices {
		if n.Pos > told {
			c.mirror.Tell(n.Post)
			told = n.Pos
		}
	}
	c.mirror.Received(r.Received, r.Typed)
	c.showApprovals(r.Approvals)
	if r.Status.State == seats.Exited {
		c.locked(func() { c.exitCode = r.Status.ExitCode })
	} else {
		c.mirror.Show(r.status())
	}
	c.locked(func() { c.told, c.started = told, c.started || r.Launched })
	c.watchers.Notify()
	if first {
		c.launched <- nil
	}
	if r.Launched && r.Status.State == seats.Exited {
		go c.Close()
	}
}

// sendPosts copies what the seat is owed, each post after its attachments. It has a
// goroutine of its own, so that a large file holds up no answer to a request.
func (c *connection) sendPosts(ctx context.Context) error {
	topic := c.mirror.Seat().Topic()
	if last, err := topic.Locate(c.welcome.LastPost); err == nil {
		c.sent.Store(last.Pos)
	}
	return wake.Until(ctx, topic.Watch, func() (bool, error) {
		for {
			posts, err := c.mirror.Owed(c.sent.Load())
			if err != nil || len(posts) == 0 {
				return false, err
			}
			if err := c.copyAttachments(ctx, posts); err != nil {
				return false, err
			}
			if err := c.send(posts); err != nil {
				return false, err
			}
			c.sent.Store(posts[len(posts)-1].Pos)
			c.watchers.Notify()
		}
	})
}

func (c *connection) sendOrders(ctx context.Context) error {
	changes := wake.Any(c.watchers.Watch, c.mirror.Watch, c.machines.Config.Watch)
	return wake.Until(ctx, changes, func() (bool, error) { return false, c.send(nil) })
}

// send sends the orders as they are now, if there are posts or they have changed.
func (c *connection) send(posts []room.Post) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	o := orders{Hold: c.mirror.Hold(), HoldsApprovals: c.mirror.HoldsApprovals(), Size: c.size(), Answers: map[string]seats.Decision{}}
	var done effects
	c.locked(func() {
		o.Told = c.told
		for id, a := range c.approvals {
			if a.answer != seats.Unanswered {
				o.Answers[id] = a.answer
			}
		}
		if c.toolCalls == 0 { // else they go with the result
			done, c.effects = c.effects, effects{}
		}
	})
	unchanged := c.lastOrders
	c.lastOrders = o

	o.Effects = done
	for _, p := range posts {
		o.Posts = append(o.Posts, copyOf(p))
	}
	if now := c.setup(); !reflect.DeepEqual(now, c.lastSetup) {
		c.lastSetup, o.Setup = now, &now
	}
	note, pinned := c.mirror.Reminder()
	if now := (reminder{note, pinned}); unchanged.Answers == nil || !reflect.DeepEqual(now, c.lastReminder) {
		c.lastReminder, o.Reminder = now, &now
	}
	if reflect.DeepEqual(o, unchanged) {
		return nil
	}
	return c.seat.send(o)
}

func (c *connection) serveCommand(_ context.Context, s *stream, _ none) error {
	c.machines.Command(c.launch.Token, s)
	return nil
}
