package actions

import (
	"context"
	"slices"

	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
)

// Interrupt ends a seat's turn, and returns when it is over.
func (s *Session) Interrupt(ctx context.Context, seat *seats.Seat) error {
	if err := s.Need(Interrupt); err != nil {
		return err
	}
	return s.svc.Seats.InterruptAll(ctx, []*seats.Seat{seat}, room.Post{})
}

// PostNow is Post that also interrupts the seats that the post names, or all if it names
// nobody. It returns when their turns are over; the result warns of those that are not.
func (s *Session) PostNow(ctx context.Context, topic *room.Topic, draft room.Draft) (room.Result, error) {
	if err := s.Need(Interrupt); err != nil {
		return room.Result{}, err
	}
	result, err := s.Post(topic, draft)
	if err != nil || result.Refused() {
		return result, err
	}
	post := result.Post
	named := slices.DeleteFunc(s.svc.Seats.Seats(), func(seat *seats.Seat) bool {
		return seat.Topic() != topic || len(post.To) > 0 && !post.Addresses(seat.Speaker().Name)
	})
	if err := s.svc.Seats.InterruptAll(ctx, named, post); err != nil {
		result.Warnings = append(result.Warnings, err)
	}
	return result, nil
}

// Pause interrupts a topic's seats and holds their posts, until an admin posts or calls
// Resume. unstopped names the seats that go on with their turns all the same.
func (s *Session) Pause(ctx context.Context, topic *room.Topic) (unstopped, err error) {
	if err := s.Need(Interrupt); err != nil {
		return nil, err
	}
	return s.svc.Seats.Pause(ctx, topic, s.Account().Name), nil
}

var errOverBudget = i18n.Errorf("this topic has used its budget; raise it with `pullcept budget`")

// Resume ends a topic's pause, unless that is its budget's.
func (s *Session) Resume(topic *room.Topic) error {
	if err := s.Need(ManageSeats); err != nil {
		return err
	}
	err := s.svc.Seats.Resume(topic, s.Account().Name)
	if err == nil && s.svc.Seats.Paused(topic).ByBudget {
		return errOverBudget
	}
	return err
}
