package actions

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

// Checkout returns where a seat's changes can be read. Whoever may watch its pane may read them.
func (s *Session) Checkout(seat *seats.Seat) (review.Checkout, error) {
	if err := s.Need(WatchPanes); err != nil {
		return review.Checkout{}, err
	}
	if seat.IsFar() {
		return s.svc.farCheckout(seat)
	}
	return review.CheckoutOf(seat)
}

// KeptCheckout is Checkout for the worktree of an account that has no seat in the topic now.
func (s *Session) KeptCheckout(topicID, accountID string) (review.Checkout, error) {
	if err := s.Need(WatchPanes); err != nil {
		return review.Checkout{}, err
	}
	tree := worktree.OfSeat(s.svc.Home, topicID, accountID)
	if tree == nil || !tree.IsCheckedOut() {
		return review.Checkout{}, i18n.Errorf("it has no worktree in this topic")
	}
	return review.CheckoutOfTree(tree), nil
}

// Review is the caller's review of one seat's work. One who cannot post has no notes.
type Review struct {
	session *Session
	key     review.Key
}

// Review returns the caller's review of an account's work in a topic.
func (s *Session) Review(topic *room.Topic, accountID string) Review {
	return Review{s, review.Key{Topic: topic, Person: s.account, Seat: accountID}}
}

// Notes returns the unsent comments, and the mark of the last look.
func (r Review) Notes() (review.Notes, error) {
	if !r.session.Can(Post) {
		return review.Notes{}, nil
	}
	return r.session.svc.reviews.Load(r.key)
}

// Watch sends on changed, without blocking, when the notes may have changed.
func (r Review) Watch(changed chan<- struct{}) (stop func()) {
	return r.session.svc.reviews.Watch(changed)
}

func (r Review) change(change func(*review.Notes) error) error {
	if err := r.session.Need(Post); err != nil {
		return err
	}
	return r.session.svc.reviews.Change(r.key, change)
}

// Put saves a comment. One with no text is deleted.
func (r Review) Put(comment review.Comment) error {
	return r.change(func(notes *review.Notes) error {
		notes.Put(comment)
		return nil
	})
}

// MarkSeen records that the caller has looked at the files as they are now.
func (r Review) MarkSeen(ctx context.Context, checkout review.Checkout) error {
	if err := r.session.Need(Post); err != nil {
		return err
	}
	snapshot, err := checkout.Snapshot(ctx)
	if err != nil {
		return err
	}
	return r.change(func(notes *review.Notes) error {
		notes.Seen = snapshot
		return nil
	})
}

// Send makes one post to the seat of all the comments, and forgets them. Lines get the
// numbers that they have in the checkout now, if it can be read and still has them.
func (r Review) Send(ctx context.Context, tr i18n.Translator, checkout review.Checkout) (result room.Result, err error) {
	files := checkout.Read(ctx, review.Scope{}, nil).Files
	err = r.change(func(notes *review.Notes) error {
		if len(notes.Comments) == 0 {
			return i18n.Errorf("there is no comment to send")
		}
		// The id follows from the comments, so a host that ends before it has forgotten them posts no second copy.
		id := uuid.NewSHA1(uuid.Nil, fmt.Append(nil, notes.Comments)).String()
		result, err = r.session.Post(r.key.Topic, room.Draft{ID: id, To: []string{r.key.Seat}, Content: review.Compose(tr, notes.Comments, files)})
		notes.Comments = nil
		return err
	})
	return result, err
}
