package actions

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"pullcept/internal/far"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/internal/review"
	"pullcept/room"
	"pullcept/seats"
)

// IsFar reports whether the caller is a seat on another machine, whose paths are that one's.
func (s *caller) IsFar() bool { return s.seat != nil && s.seat.IsFar() }

// fetchAttachments gives a far seat's draft copies of the files that it names, so that
// no path of its choosing is opened on this machine. remove deletes the copies.
func (s *caller) fetchAttachments(as room.Speaker, draft *room.Draft) (remove func(), err error) {
	if !s.IsFar() || len(draft.Attachments) == 0 {
		return func() {}, nil
	}
	if err := draft.Check(as); err != nil { // nothing is fetched for a draft that is wrong in itself
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pullcept-attach-")
	if err != nil {
		return nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	copies := make([]string, len(draft.Attachments))
	for i, path := range draft.Attachments {
		copies[i], err = s.seat.Remote().Fetch(context.Background(), s.dir, path, filepath.Join(dir, strconv.Itoa(i)))
		if err != nil {
			remove()
			return nil, i18n.Errorf("cannot attach %s: %w", path, err)
		}
	}
	draft.Attachments = copies
	return remove, nil
}

// farCheckout returns a far seat's changes as the project's repository will have them.
func (svc *Service) farCheckout(seat *seats.Seat) (review.Checkout, error) {
	p := project.Of(seat.Topic())
	if p.Dir == "" || p.Base == "" {
		return review.Checkout{}, i18n.Errorf("%s: %w", seat.Account().Name, far.ErrNotAClone)
	}
	return review.Checkout{Dir: p.Dir, Base: "refs/heads/" + p.Base, Far: farWork{svc, seat}}, nil
}

type farWork struct {
	svc  *Service
	seat *seats.Seat
}

func (w farWork) Fetch(ctx context.Context) (head, files string, err error) {
	topic := w.seat.Topic()
	work, err := far.FetchWork(ctx, far.WorkRequest{
		Topic: topic, Account: w.seat.Account(), Seat: w.seat, Dir: project.Of(topic).Dir, Env: w.svc.Projects.Environ(topic.ID(), nil),
	})
	return work.Head, work.Files, err
}
