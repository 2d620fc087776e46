package far

import (
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// seating is a keeper's part of one start of a seat, which lasts until the host stops it.
type seating struct {
	id      string
	account string
	topic   *room.Topic
	// launched is closed once seat or failure is set.
	launched chan struct{}
	seat     *seats.Seat
	failure  error
	told     room.Pos // see orders.Told; guarded by the keeper's mu

	metering sync.Mutex
	meter    seats.Meter
}

var errNoSeat = i18n.Errorf("the seat is not running on its machine")

func (k *keeper) current() *seating {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.seating
}

func (k *keeper) topic() (*room.Topic, error) {
	if s := k.current(); s != nil {
		return s.topic, nil
	}
	return nil, errNoSeat
}

// seat returns the seat, also while it is being launched.
func (k *keeper) seat() (*seats.Seat, error) {
	if s := k.current(); s != nil {
		if seat := k.seatOf(s); seat != nil {
			return seat, nil
		}
	}
	return nil, errNoSeat
}

func (k *keeper) seatOf(s *seating) *seats.Seat {
	if s.isLaunched() {
		return s.seat
	}
	if seat := k.seats.Seat(s.topic.ID(), s.account); seat != nil && seat.Status().State != seats.Exited {
		return seat
	}
	return nil // the manager lists none, or still the ended seat of the previous seating
}

func (s *seating) isLaunched() bool { return wake.IsClosed(s.launched) }

// serveSeat makes a connection the seat's link. It sends reports and applies orders until that drops.
func (k *keeper) serveSeat(ctx context.Context, session *yamux.Session, host *stream, args seatArgs) error {
	s, err := k.join(session, args)
	if err != nil {
		return sendReply(host, seatReply{}, err)
	}
	defer k.change(func() {
		if k.link == session {
			k.link = nil
		}
	})
	k.importing.Lock()
	last := lastCopy(s.topic, s.topic.End())
	k.importing.Unlock()
	if err := sendReply(host, seatReply{last.ID, s.topic.AttachmentsDir() + string(filepath.Separator)}, nil); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go k.sendReports(ctx, host, s)
	for {
		var next orders
		if err := host.receive(&next); err != nil {
			return err
		}
		if err := k.applyOrders(s, next); err != nil {
			return err
		}
	}
}

// join returns the seating that the host names. If that is a new one, it ends the old
// one and launches the CLI.
func (k *keeper) join(session *yamux.Session, args seatArgs) (*seating, error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	if err := k.saveConfig(args.Setup); err != nil {
		return nil, err
	}
	var old *yamux.Session
	k.change(func() { old, k.link, k.script = k.link, nil, args.Script })
	if old != nil {
		_ = old.Close() // the host has given it up, as after a sleep
	}
	s := k.current()
	if s == nil || s.id != args.Seating {
		k.end(s)
		topic, err := k.rooms.Ensure(args.Topic, args.Title, time.Now())
		if err != nil {
			return nil, err
		}
		s = &seating{id: args.Seating, account: args.Setup.Account.ID, topic: topic, launched: make(chan struct{}), told: topic.End()}
		go k.launch(s, args)
	}
	k.change(func() { k.seating, k.link = s, session })
	return s, nil
}

func (k *keeper) launch(s *seating, args seatArgs) {
	defer k.watchers.Notify()
	defer close(s.launched)
	s.seat, s.failure = k.seats.Start(s.topic, args.Setup.Account, seats.StartOptions{
		Fresh: args.Fresh, Unread: args.Unread, Cols: args.Size.Cols, Rows: args.Size.Rows, Env: new(append(k.seats.Environ(), args.Env...)),
		Since: new(room.Pos), // this log holds only what the seat is owed
	})
}

func (k *keeper) setupScript() (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.script.Text, fromWorded(k.script.Refusal)
}

// end stops a seating's CLI or its launch, and returns when it is gone.
func (k *keeper) end(s *seating) {
	if s == nil {
		return
	}
	_ = wake.Until(context.Background(), wake.Any(k.watchers.Watch, k.seats.Watch), func() (bool, error) {
		launched := s.isLaunched()
		if seat := k.seatOf(s); seat != nil {
			seat.Stop()
		}
		return launched, nil
	})
	k.change(func() { k.seating = nil })
}

// stop ends the seating that is named, and no other: a stop may have waited so long for
// the machine that the seat has been started again.
func (k *keeper) stop(ctx context.Context, which stopArgs) (last report, err error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	if s := k.current(); s != nil && s.id == which.Seating {
		k.end(s)
		last = k.report(s)
	}
	if which.Tidy && k.current() == nil {
		for _, topic := range k.rooms.Topics() {
			if kept := k.seats.EndTopic(ctx, topic.ID); kept != nil {
				slog.Info("the worktree is kept", "reason", kept)
			}
		}
	}
	return last, nil
}

func (k *keeper) saveConfig(c keeperConfig) error {
	if saved, _ := k.config.Account(c.Account.ID); !reflect.DeepEqual(saved, c.Account) {
		if _, err := k.config.Save(c.Account); err != nil {
			return err
		}
	}
	settings := k.config.Settings()
	if settings.Language == c.Language && settings.Keys.Prefix == c.Prefix && settings.Guards == c.Guards {
		return nil
	}
	settings.Language, settings.Keys.Prefix, settings.Guards = c.Language, c.Prefix, c.Guards
	return k.config.SaveSettings(settings)
}

func (k *keeper) applyOrders(s *seating, o orders) error {
	if o.Setup != nil {
		if err := k.saveConfig(*o.Setup); err != nil {
			return err
		}
	}
	k.change(func() {
		s.told = max(s.told, o.Told)
		if o.Reminder != nil {
			k.reminder = *o.Reminder
		}
	})
	k.seats.HoldAll(o.Hold) // before the posts that it is to hold
	holds := o.HoldsApprovals
	k.seats.HoldApprovals(func() bool { return holds })
	if err := k.addPosts(s.topic, o.Posts); err != nil {
		return err
	}
	for id, answer := range o.Answers {
		_ = k.seats.Answer(id, answer, "a person", "in the room") // fails for a repeat, which the host sends until a report lacks the request
	}
	if seat := k.seatOf(s); seat != nil {
		k.applyEffects(seat, o.Effects)
		if terminal := seat.Terminal(); terminal != nil {
			terminal.Resize(o.Size.Cols, o.Size.Rows)
		}
	}
	return nil
}

// addPosts adds the posts that the log lacks.
func (k *keeper) addPosts(topic *room.Topic, posts []room.Post) error {
	if len(posts) == 0 {
		return nil
	}
	k.importing.Lock()
	defer k.importing.Unlock()
	_, err := topic.Import(posts)
	return err
}

// applyEffects gives the seat the effects of a tool call. A tool may show a post whose copy
// has yet to arrive, so that id is kept and tried again at the next call.
func (k *keeper) applyEffects(seat *seats.Seat, e toolEffects) {
	if e.Instructions != "" {
		seat.KeepInstructions(e.Instructions)
	}
	if e.ToolsListed {
		seat.ToolsListed()
	}
	k.mu.Lock()
	if e.Shown != "" {
		k.shown = e.Shown
	}
	id := k.shown
	k.mu.Unlock()
	if id == "" {
		return
	}
	if post, err := seat.Topic().Locate(id); err == nil {
		seat.Shown(post.Pos)
		k.change(func() {
			if k.shown == id {
				k.shown = ""
			}
		})
	}
}

// lastSeen returns the id of the last post that the model has seen. Like Seat.Cursor, it
// waits briefly for a receipt that is on its way.
func (k *keeper) lastSeen(seat *seats.Seat) (id string, typed bool) {
	last := lastCopy(seat.Topic(), seat.Cursor())
	typed = seat.Mark(last) == seats.Typed
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.shown != "" {
		return k.shown, typed
	}
	return last.ID, typed
}

// lastCopy returns the newest post from the room that ends at or before pos, or the zero post.
func lastCopy(topic *room.Topic, pos room.Pos) room.Post {
	for {
		posts, err := topic.Before(pos, 1)
		if err != nil || len(posts) == 0 {
			return room.Post{}
		}
		if posts[0].Origin == copyOrigin {
			return posts[0]
		}
		pos = posts[0].Start
	}
}

// remind is the seats.Reminder of the keeper. It returns what the host last sent, with the
// keeper's own copy of each post that it has.
func (k *keeper) remind(topic *room.Topic, _ string) (string, []room.Post) {
	k.mu.Lock()
	note, posts := k.reminder.Note, slices.Clone(k.reminder.Posts)
	k.mu.Unlock()
	for i, p := range posts {
		if copied, err := topic.Locate(p.ID); err == nil {
			posts[i] = copied
		}
	}
	return note, posts
}

func (k *keeper) sendReports(ctx context.Context, host *stream, s *seating) {
	var last report
	_ = wake.Until(ctx, wake.Any(k.watchers.Watch, k.seats.Watch, s.topic.Watch), func() (bool, error) {
		r := k.report(s)
		if reflect.DeepEqual(r, last) {
			return false, nil
		}
		last = r
		return false, host.send(r)
	})
}

func (k *keeper) report(s *seating) report {
	r := report{Launched: s.isLaunched(), Status: seats.Status{State: seats.Starting}, Approvals: k.seats.Approvals()}
	if r.Launched {
		r.Failure = toWorded(s.failure)
	}
	if seat := k.seatOf(s); seat != nil {
		last := lastCopy(s.topic, seat.ReceivedUpTo())
		r.Received, r.Typed = last.ID, seat.Mark(last) == seats.Typed
		r.setStatus(seat.Status())
		s.metering.Lock()
		r.Spending = s.meter.Read(seat)
		s.metering.Unlock()
	}
	k.mu.Lock()
	told := s.told
	k.mu.Unlock()
	events, err := s.topic.Events(told, seats.NoticeKinds()...)
	if err != nil {
		slog.Warn("the seat's notices cannot be read", "error", err)
	}
	for _, p := range events {
		r.Notices = append(r.Notices, notice{p.Pos, p})
	}
	return r
}
