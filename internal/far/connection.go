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

// connection is the part of a link's state that lasts from one dial until it drops.
type connection struct {
	*link
	session *yamux.Session
	seat    *stream // orders and reports
	reply   seatReply

	sent      atomic.Int64 // the position up to which the keeper has been sent posts
	showsPane atomic.Bool
	pane      atomic.Pointer[stream]
	paneEnded chan none
	copied    sync.Map // the paths of the attachments that the keeper is known to have

	sending      sync.Mutex // held while orders are built and sent; guards the fields below
	lastOrders   orders
	lastConfig   keeperConfig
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
	if err := c.openSeat(ctx); err != nil {
		return 0, err
	}
	l.locked(func() { l.current = c })
	go serve(ctx, session, map[call]handler{callTools: replyHandler(c.serveTools), callCommand: streamHandler(c.serveCommand)})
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
		c.applyReport(r)
	}
}

// openSeat starts callSeat, which launches the CLI or rejoins it.
func (c *connection) openSeat(ctx context.Context) (err error) {
	topic := c.mirror.Seat().Topic()
	c.lastConfig = c.keeperConfig()
	args := seatArgs{
		Seating: c.launch.Seating, Topic: topic.ID(), Title: topic.Info().Title, Env: c.launch.Own, Setup: c.lastConfig, Size: c.size(),
	}
	if c.lastConfig.Account.Worktree {
		args.Script = c.shareProject(ctx)
	}
	c.locked(func() {
		c.reached = true
		args.Fresh, args.Unread = c.launch.Fresh && !c.started, c.launch.Unread && !c.started
	})
	c.seat, err = open(ctx, c.session, callSeat, args)
	if err == nil {
		c.reply, err = receiveReply[seatReply](c.seat)
	}
	return err
}

// shareProject sends the topic's base, for the worktree to start from. It returns the
// project's setup script, or none if the seat's folder is not a clone of the project.
func (c *connection) shareProject(ctx context.Context) setupScript {
	seat := c.mirror.Seat()
	err := sendBase(ctx, c.session, WorkRequest{Topic: seat.Topic(), Account: seat.Account(), Dir: project.Of(seat.Topic()).Dir}, Move{})
	if errors.Is(err, ErrNotAClone) {
		return setupScript{}
	}
	if err != nil {
		c.launch.Log.Warn("the base was not sent", "error", err)
		return setupScript{Refusal: toWorded(err)}
	}
	text, refusal := c.mirror.SetupScript()
	return setupScript{text, toWorded(refusal)}
}

func (l *link) keeperConfig() keeperConfig {
	account := l.mirror.Seat().Account()
	if now, ok := l.machines.Config.Account(account.ID); ok { // the edits that need no new launch
		account.Name, account.FullName, account.Wake, account.NoAutoResume = now.Name, now.FullName, now.Wake, now.NoAutoResume
	}
	settings := l.machines.Config.Settings()
	guards := settings.Guards
	guards.LoopPosts = 0 // the host runs the loop guard, since only it sees every post
	return keeperConfig{forKeeper(account), settings.Language, settings.Keys.Prefix, guards}
}

func (l *link) size() size {
	cols, rows := l.terminal.Size()
	return size{cols, rows}
}

// applyReport updates the host's half of the seat from the keeper's report.
func (c *connection) applyReport(r report) {
	var told room.Pos
	var justLaunched bool
	c.locked(func() {
		told, justLaunched = c.told, r.Launched && !c.started
		billedByLastHost := c.launch.Rejoin && c.spent.launch == "" // the first report after a rejoin
		c.spent.add(r.Status.Launch, r.Spending, billedByLastHost)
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
	if justLaunched {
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
	if last, err := topic.Locate(c.reply.LastPost); err == nil {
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
	var effects toolEffects
	c.locked(func() {
		o.Told = c.told
		for id, a := range c.approvals {
			if a.answer != seats.Unanswered {
				o.Answers[id] = a.answer
			}
		}
		if c.toolCalls == 0 { // during a tool call, they travel with its result
			effects, c.effects = c.effects, toolEffects{}
		}
	})
	previous := c.lastOrders
	isFirst := previous.Answers == nil
	c.lastOrders = o

	// The rest is sent once and not repeated, so lastOrders is without it.
	o.Effects = effects
	for _, p := range posts {
		o.Posts = append(o.Posts, copyOf(p))
	}
	if now := c.keeperConfig(); !reflect.DeepEqual(now, c.lastConfig) {
		c.lastConfig, o.Setup = now, &now
	}
	note, pinned := c.mirror.Reminder()
	if now := (reminder{note, pinned}); isFirst || !reflect.DeepEqual(now, c.lastReminder) {
		c.lastReminder, o.Reminder = now, &now
	}
	if reflect.DeepEqual(o, previous) {
		return nil
	}
	return c.seat.send(o)
}

func (c *connection) serveCommand(_ context.Context, s *stream, _ none) error {
	c.machines.Command(c.launch.Token, s)
	return nil
}
