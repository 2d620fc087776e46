package actions

import (
	"pullcept/internal/bill"
	"pullcept/room"
)

// Bill returns what a topic has spent up to this moment. It reads files.
func (s *Session) Bill(topic *room.Topic) (bill.Bill, error) {
	if err := s.Need(WatchPanes); err != nil {
		return bill.Bill{}, err
	}
	return s.svc.Bills.Of(topic)
}

// SavedBill is Bill as of a second ago, for a caller who asks at each change.
func (s *Session) SavedBill(topic *room.Topic) (bill.Bill, error) {
	if err := s.Need(WatchPanes); err != nil {
		return bill.Bill{}, err
	}
	return s.svc.Bills.Saved(topic)
}

// SetBudget replaces a topic's budget.
func (s *Session) SetBudget(topic *room.Topic, budget bill.Budget) error {
	if err := s.Need(SetBudgets); err != nil {
		return err
	}
	return s.svc.Bills.SetBudget(topic, budget, s.Account().Name)
}
