package seats

import (
	"time"

	"pullcept/room"
)

// Cursor returns the position up to which the seat has received the log. It waits
// for a receipt that is about to come: a quick answer can overtake it, and would
// be refused for not having seen the very post that it answers.
func (s *Seat) Cursor() room.Pos {
	s.awaitReceipt()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.Cursor
}

func (s *Seat) awaitReceipt() {
	s.mu.Lock()
	left, received := s.sender.receiptNear(time.Now()), s.sender.received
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
	s.update(func() {
		s.ledger.receiveShown(pos)
		s.sender.dropIfObsolete()
	})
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
