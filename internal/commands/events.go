package commands

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pullcept/internal/actions"
	"pullcept/internal/event"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

type eventsCmd struct {
	Topic string `short:"t" placeholder:"TOPIC" help:"Only the events of this topic. Default: all."`
	JSON  bool   `help:"Print a JSON object per line."`
}

func (*eventsCmd) Help() string {
	return `It begins with each seat's state and each open request, then "ready". From there on no post is left out. A state that passes before it is printed may be.`
}

// eventStream is what one reader of events has been sent so far.
type eventStream struct {
	session *actions.Session
	only    *room.Topic // nil for all
	asJSON  bool
	reader  event.Reader
	out     *bufio.Writer // keeps its first error for Flush

	read      map[string]room.Pos // by topic
	states    map[seats.Place]seatJSON
	approvals map[string]approvalJSON
}

func (cmd *eventsCmd) Run(c *Call) error {
	only, err := c.namedTopic(cmd.Topic)
	if err != nil {
		return err
	}
	e := &eventStream{session: c.Session, only: only, asJSON: cmd.JSON, reader: c.reader(), out: bufio.NewWriter(c.Out), read: map[string]room.Pos{}}
	for _, info := range c.Session.Topics() {
		e.read[info.ID] = info.End
	}
	e.printStates()
	e.printApprovals()
	e.print(lineType{"ready"}, "ready")
	return wake.Until(c.Ctx, c.Session.Watch, func() (bool, error) {
		if err := e.printPosts(); err != nil {
			return false, err
		}
		e.printStates()
		e.printApprovals()
		if only != nil && only.Closed() {
			return false, cmp.Or(e.out.Flush(), room.ErrClosed)
		}
		return false, e.out.Flush()
	})
}

type lineType struct {
	Type string `json:"type"`
}

func (e *eventStream) wants(topicID string) bool { return e.only == nil || e.only.ID() == topicID }

func (e *eventStream) print(value any, text string) {
	if e.asJSON {
		_ = writeJSON(e.out, value)
	} else {
		fmt.Fprintln(e.out, text)
	}
}

func (e *eventStream) printPosts() error {
	for _, info := range e.session.Topics() {
		if !e.wants(info.ID) || e.read[info.ID] >= info.End {
			continue
		}
		topic, err := e.session.Topic(info.ID)
		if err == nil {
			e.read[info.ID], err = actions.ReadPosts(topic, e.read[info.ID], func(posts []room.Post) error {
				for _, post := range posts {
					e.print(struct {
						lineType
						postJSON
					}{lineType{"post"}, newPostJSON(info.ID, post)}, "post "+describePost(post, e.reader))
				}
				return e.out.Flush()
			})
		}
		if err != nil && !errors.Is(err, room.ErrNoTopic) && !errors.Is(err, room.ErrClosed) { // deleted meanwhile
			return err
		}
	}
	return nil
}

func (e *eventStream) printStates() {
	printState := func(seat seatJSON) {
		e.print(struct {
			lineType
			seatJSON
		}{lineType{"state"}, seat}, room.OneLine("state "+seat.Account+": "+seat.describe(e.reader)))
	}
	now := map[seats.Place]seatJSON{}
	for _, status := range e.session.SeatStatuses() {
		if place := (seats.Place{Topic: status.Topic, Account: status.Account}); e.wants(place.Topic) {
			now[place] = newSeatJSON(status)
			if now[place] != e.states[place] {
				printState(now[place])
			}
		}
	}
	for place, seat := range e.states {
		if _, there := now[place]; !there && seat.State != seats.Exited { // dismissed before we saw it end
			seat.State, seat.Tool, seat.Held = seats.Exited, "", ""
			printState(seat)
		}
	}
	e.states = now
}

func (e *eventStream) printApprovals() {
	type approvalEvent struct {
		lineType
		approvalJSON
	}
	now := map[string]approvalJSON{}
	for _, approval := range e.session.Approvals() {
		if !e.wants(approval.Topic) {
			continue
		}
		now[approval.ID] = newApprovalJSON(approval)
		if _, printed := e.approvals[approval.ID]; !printed {
			e.print(approvalEvent{lineType{"approval"}, now[approval.ID]}, "approval "+now[approval.ID].describe())
		}
	}
	for _, id := range slices.Sorted(maps.Keys(e.approvals)) {
		if _, open := now[id]; !open {
			e.print(approvalEvent{lineType{"approval_closed"}, e.approvals[id]}, "approval_closed "+id)
		}
	}
	e.approvals = now
}
