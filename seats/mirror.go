package seats

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/wake"
	"pullcept/room"
)

// Owed returns at most maxBatchPosts posts at once, and about maxBatch bytes of text.
const maxBatchPosts, maxBatch = 256, 2 << 20

// Mirror is a far seat as its link sees it.
type Mirror struct{ s *Seat }

// Seat returns the seat.
func (m Mirror) Seat() *Seat { return m.s }

// Watch sends on c, without blocking, when Hold or Reminder may have changed.
func (m Mirror) Watch(c chan<- struct{}) (stop func()) {
	return wake.Any(m.s.topic.Watch, m.s.manager.Watch)(c)
}

// HostIsClosing reports whether the seat ends here only because the host does.
func (m Mirror) HostIsClosing() bool { return m.s.manager.Closing() }

// Owed returns the next posts past a position that the seat is owed.
func (m Mirror) Owed(after room.Pos) (posts []room.Post, err error) {
	s := m.s
	s.mu.Lock()
	s.ledger.scan()
	owed := s.ledger.owed[len(s.ledger.owedUpTo(after)):]
	owed = slices.Clone(owed[:min(len(owed), maxBatchPosts)])
	s.unlock()
	size := 0
	for _, next := range owed {
		post, err := s.topic.After(next.From, 1)
		if err != nil || len(post) == 0 || size > maxBatch {
			return posts, err
		}
		posts, size = append(posts, post[0]), size+len(post[0].Content)
	}
	return posts, nil
}

// Hold returns the room's guard that holds the seat's posts, if one does.
func (m Mirror) Hold() Hold {
	s := m.s
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.manager.holdsAll(HeldRestart):
		return HeldRestart
	case s.isPaused():
		return HeldPaused
	case s.loopGuard.isTripped(s.manager.settings().Guards):
		return HeldLoop
	}
	return ""
}

// Reminder returns what the seat is to be told if it has lost its conversation.
func (m Mirror) Reminder() (note string, posts []room.Post) { return m.s.remind() }

// Received moves the cursor up to a post. typed is set if the CLI sends no receipts.
func (m Mirror) Received(postID string, typed bool) {
	s := m.s
	post, err := s.topic.Locate(postID)
	if err != nil {
		return
	}
	s.far.noReceipts.Store(typed)
	s.update(func() {
		if post.Pos <= s.ledger.Cursor {
			return
		}
		if !s.turns.hasFrom {
			s.turns.from, s.turns.hasFrom = s.ledger.Cursor, true
		}
		s.turns.inputEnd = post.Pos
		s.ledger.scan()
		s.ledger.receive(post.Pos)
	})
}

// Show takes the status of the far half.
func (m Mirror) Show(far Status) {
	s := m.s
	s.toolsListed.Store(far.ToolsListed)
	s.update(func() {
		here := s.status
		far.Account, far.Kind, far.Topic, far.Launch, far.Machine = here.Account, here.Kind, here.Topic, here.Launch, here.Machine
		far.Started, far.Worktree, far.In, far.Stopped = here.Started, "", "", false
		farTurns := far.Turns
		far.Turns, far.LastTurn = here.Turns, here.LastTurn
		s.status, s.view, s.health.worst = far, View{State: far.State, Activity: far.Activity}, far.Problem
		s.ledger.Session, s.ledger.Usage, s.far.offlineCause = Session{ID: far.Session}, far.Usage, nil
		if farTurns > s.far.turns && s.far.hasTurns {
			s.endFarTurns(farTurns - s.far.turns)
		}
		s.far.turns, s.far.hasTurns = farTurns, true
		s.publish(time.Now())
	})
}

// endFarTurns counts n turns that the far half has ended. The last is described on this side,
// which has the room's log. The caller holds mu.
func (s *Seat) endFarTurns(n int) {
	now, watched := time.Now(), false
	s.setGate(s.gateMode) // which brings in the time of the last key
	if last := s.sender.snapshot.lastKey; !last.IsZero() {
		watched = now.Sub(last) < watchedFor
	}
	t := s.turns
	if !t.hasFrom {
		t.from, t.inputEnd, t.begunInPane = s.ledger.Cursor, s.ledger.Cursor, s.sender.snapshot.lastKey.After(t.endedAt)
	}
	s.status.Turns += n
	s.turns.interrupted, s.turns.endedAt = false, now
	go s.describeTurn(Turn{Number: s.status.Turns, Ended: now}, t, watched)
}

// SetBrief says what the room's MCP server adds to its instructions for the seat.
func (m Mirror) SetBrief(text string) { m.s.update(func() { m.s.sender.brief.text = text }) }

// Offline reports that the link is down, and why.
func (m Mirror) Offline(cause error) {
	s := m.s
	s.update(func() {
		if s.status.Held != HeldOffline {
			s.log.Warn("the link is down", "cause", cause)
		}
		s.status.Held, s.view, s.far.offlineCause = HeldOffline, View{State: Unknown}, cause
		s.publish(time.Now())
	})
}

// Failed tells the room that the CLI could not be started again.
func (m Mirror) Failed(cause error) {
	m.s.update(func() { m.s.tell(startFailed, seatNotice{Cause: event.Cause(cause)}) })
}

// Ended reports that the CLI has ended, or will when its machine is reached.
func (m Mirror) Ended() {
	m.s.update(func() {
		m.s.ledger.Far, m.s.status.Held = nil, ""
		m.s.ledger.save()
	})
}

// HoldsApprovals reports whether the room keeps requests open past ApprovalWait.
func (m Mirror) HoldsApprovals() bool { return m.s.manager.approvals.isHolding() }

// Ask is Link.Ask.
func (m Mirror) Ask(ctx context.Context, request Request) Decision {
	return link{m.s}.Ask(ctx, request)
}

// NoticeKinds returns the kinds of event that a far seat may have posted in the room.
func NoticeKinds() []string {
	return []string{
		"seat.limited", "seat.limit-unanswered", "seat.limit-over", "seat.damaged", "seat.repeats", "seat.fresh",
		"seat.resume-failed", "seat.problem", "seat.start-failed", "seat.setup-failed", "seat.worktree-left",
	}
}

// Tell posts a notice that the far half has made. It can only be about this seat, and wakes nobody.
func (m Mirror) Tell(notice room.Post) {
	s := m.s
	var fields map[string]json.RawMessage
	if !slices.Contains(NoticeKinds(), notice.Kind) || json.Unmarshal(notice.Data, &fields) != nil || fields == nil {
		return
	}
	fields["name"], _ = json.Marshal(s.Speaker().Name) // a string always can be
	data, _ := json.Marshal(fields)                    // as can what was just read
	text := event.Text(room.Post{Role: room.RoleApp, Kind: notice.Kind, Data: data}, event.Reader{})
	s.postNotice(room.Event{Kind: notice.Kind, Subject: s.account.ID, Data: fields, Content: text, Except: room.SeatOrigin(s.account.ID)})
}
