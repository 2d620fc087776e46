package seats

import (
	"slices"
	"time"

	"pullcept/room"
)

// scanPage bounds the posts that are in memory while the log is read.
const scanPage = 64

// debt is what is remembered of a post past the cursor. Its text stays in the log.
type debt struct {
	span
	named   bool // it names this seat
	general bool // it names nobody
}

// scan reads the posts that have come since the last scan. The caller holds mu.
func (s *Seat) scan() {
	for s.scanned < s.topic.End() {
		posts, err := s.topic.After(s.scanned, scanPage)
		if err != nil || len(posts) == 0 {
			s.log.Warn("the log cannot be read on", "pos", s.scanned, "error", err)
			return
		}
		for _, p := range posts {
			s.scanned = p.Pos
			if p.Origin != s.speaker.Origin && p.Pos > s.record.Cursor && !s.record.wasAway(p.Pos) {
				named := p.Addresses(s.speaker.Name) || s.speaker.FullName != "" && p.Addresses(s.speaker.FullName)
				s.owed = append(s.owed, debt{span{p.Start, p.Pos}, named, len(p.To) == 0})
			}
		}
	}
	if len(s.owed) == 0 {
		s.record.advance(s.scanned)
	}
}

// advance counts all up to pos as received. The caller holds mu, and saves.
func (s *Seat) advance(pos room.Pos) {
	s.record.advance(pos)
	paid := slices.IndexFunc(s.owed, func(d debt) bool { return d.To > s.record.Cursor })
	if paid < 0 {
		s.owed = nil
	} else {
		s.owed = s.owed[paid:]
	}
	s.scan()
}

func (s *Seat) isNamed() bool {
	return slices.ContainsFunc(s.owed, func(d debt) bool { return d.named })
}

// isCalled reports whether what is owed wakes a seat that wakes on mentions.
func (s *Seat) isCalled() bool {
	return slices.ContainsFunc(s.owed, func(d debt) bool { return d.named || d.general })
}

// Cursor returns the position up to which the seat has received the log. It waits
// for a receipt that is about to come: a quick answer can overtake it, and would
// be refused for not having seen the very post that it answers.
func (s *Seat) Cursor() room.Pos {
	s.awaitReceipt()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.record.Cursor
}

func (s *Seat) awaitReceipt() {
	s.mu.Lock()
	left, received := s.delivery.receiptNear(time.Now()), s.received
	s.mu.Unlock()
	if left <= 0 {
		return
	}
	select {
	case <-received:
	case <-time.After(left):
	case <-s.ctx.Done():
	}
}

// Shown counts the posts up to pos as received, because the seat has been shown
// them whole, with no gap behind its cursor, in the result of a tool.
func (s *Seat) Shown(pos room.Pos) {
	defer s.poke()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scan()
	last := slices.IndexFunc(s.owed, func(d debt) bool { return d.To > pos })
	if last < 0 {
		last = len(s.owed)
	}
	if last == 0 || s.ended {
		return
	}
	if posts, err := s.topic.After(s.owed[last-1].From, 1); err == nil && len(posts) == 1 {
		s.record.hand(handover{Mark: posts[0].ID, span: span{s.record.Cursor, pos}, Received: true})
	}
	s.advance(pos)
	if s.isMoot() && !s.delivery.typing() { // text that is in the box has to be seen out of it
		s.flight, s.delivery = flight{}, delivery{}
	}
	s.save()
}

// Mark says where a post of the seat's topic is on its way to the seat.
func (s *Seat) Mark(p room.Post) Mark {
	shown := s.shown.Load()
	switch {
	case p.Origin == room.SeatOrigin(s.account.ID), shown.record.wasAway(p.Pos):
		return NotOwed
	case p.Pos <= shown.record.Cursor && s.plan.Typing != nil && s.plan.Typing.Unconfirmed:
		return Typed
	case p.Pos <= shown.record.Cursor:
		return Received
	case shown.status.State == Exited && p.Pos > shown.record.Left:
		return NotOwed
	}
	return Waiting
}
