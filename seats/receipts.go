package seats

import (
	"time"

	"pullcept/room"
)

// transcriptLag is the usual time within which a CLI writes a prompt to its transcript.
const transcriptLag = 250 * time.Millisecond

// Cursor returns the position up to which the seat has received the log. It waits
// for a receipt that is about to come: a quick answer can overtake it, and would
// be refused for not having seen the very post that it answers.
func (s *Seat) Cursor() room.Pos {
	s.awaitReceipt()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.Cursor
}

// awaitReceipt waits until receiptLag is over at most. It also looks in the transcript,
// which is the only receipt where hooks are off.
func (s *Seat) awaitReceipt() {
	defer s.recoverPanic()
	s.mu.Lock()
	x := &s.sender
	id, session, exposed := x.outgoing.ID, s.ledger.Session, x.mayBeTaken
	left, received := x.receiptLagLeft(time.Now()), x.nextReceipt
	s.mu.Unlock()
	if !exposed {
		return
	}
	for _, wait := range []time.Duration{min(left, transcriptLag), left - transcriptLag} {
		select {
		case <-received:
			return
		case <-s.ctx.Done():
			return
		case <-time.After(wait):
		}
		if s.lookUp(session, id) == landed {
			link{s}.Receipt(id)
			return
		}
	}
}

// Shown counts the posts up to pos as received, because the seat has been shown
// them whole, with no gap behind its cursor, in the result of a tool.
func (s *Seat) Shown(pos room.Pos) {
	if s.IsFar() {
		s.showFar(pos)
		return
	}
	s.update(func() {
		s.ledger.receiveShown(pos)
		s.sender.dropIfObsolete()
	})
}

// Mark says where a post of the seat's topic is on its way to the seat.
func (s *Seat) Mark(p room.Post) Mark {
	current := s.published.Load()
	switch {
	case p.Origin == room.SeatOrigin(s.account.ID), current.record.wasAway(p.Pos):
		return NotOwed
	case p.Pos <= current.record.Cursor && s.sendsNoReceipts():
		return Typed
	case current.record.cameByFallback(p.Pos):
		return ByFallback
	case p.Pos <= current.record.Cursor:
		return Received
	case current.status.State == Exited && p.Pos > current.record.Left:
		return NotOwed
	}
	return Waiting
}

func (s *Seat) sendsNoReceipts() bool {
	return s.plan.Typing != nil && s.plan.Typing.Unconfirmed || s.far.noReceipts.Load()
}
