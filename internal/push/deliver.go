package push

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

const (
	// burstWait is how long the first item of a burst waits for the rest.
	burstWait = 2 * time.Second
	// roundGap is the least time between two rounds: the rate at which ntfy allows requests.
	roundGap = 5 * time.Second
	// minDialogAge keeps the dialog that shows for a moment around a permission request from being pushed.
	minDialogAge = time.Second

	longestSendRetry = 5 * time.Minute
	longestRetryHint = time.Hour
)

// deliver sends new inbox items to an outlet, in rounds, while the admins are away. With
// nothing to send, it runs no timer.
func (s *Service) deliver(ctx context.Context, outlet job, send func(context.Context, []inbox.Item) error) {
	changed := make(chan struct{}, 1)
	defer wake.Any(s.inbox.Watch, s.config.Watch, s.Screens.watchers.Watch)(changed)()
	var burstBegan, nextRound time.Time
	retry := backoff{first: roundGap, longest: longestSendRetry}
	for ctx.Err() == nil {
		items := s.unsent(outlet)
		if len(items) == 0 {
			burstBegan = time.Time{}
			sleep(ctx, changed, nil)
			continue
		}
		if burstBegan.IsZero() {
			burstBegan = time.Now()
		}
		untilAway := s.Screens.untilAway(s.config.Settings().PushAfter.Duration)
		if wait := max(burstWait-time.Since(burstBegan), time.Until(nextRound), untilAway); wait > 0 {
			sleep(ctx, changed, time.After(wait))
			continue
		}
		burstBegan = time.Time{}
		items = slices.DeleteFunc(items, func(item inbox.Item) bool {
			return item.Kind == inbox.Dialog && time.Since(item.Since) < minDialogAge
		})
		if len(items) == 0 {
			continue
		}
		err := send(ctx, items)
		if ctx.Err() != nil {
			return
		}
		s.store.report(outlet, err)
		if err == nil {
			retry.reset()
		}
		nextRound = time.Now().Add(retry.next(err))
	}
}

// sleep waits for the end of ctx, a change or the time due, which may be nil.
func sleep(ctx context.Context, changed <-chan struct{}, due <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-changed:
	case <-due:
	}
}

func (s *Service) isOn(outlet job) bool {
	if outlet == commandOutlet {
		return s.config.Settings().NotifyCommand != ""
	}
	return s.store.link() != nil
}

// unsent returns what waits and has not gone to an outlet that is on.
func (s *Service) unsent(outlet job) []inbox.Item {
	if !s.isOn(outlet) {
		return nil
	}
	return s.withoutSent(outlet, s.inbox.Items())
}

func (s *Service) withoutSent(outlet job, items []inbox.Item) []inbox.Item {
	s.store.read(func(f *file) {
		items = slices.DeleteFunc(items, func(item inbox.Item) bool { return !f.Sent[outlet][item.ID].IsZero() })
	})
	return items
}

// sendToPhone publishes one round. Each message is recorded before it goes, so that after
// a crash or a lost reply the server can be asked whether it arrived.
func (s *Service) sendToPhone(ctx context.Context, items []inbox.Item) error {
	l, err := s.openLink()
	if err != nil {
		return err
	}
	var unconfirmed []string
	s.store.read(func(f *file) { unconfirmed = f.Unconfirmed })
	if unconfirmed != nil {
		arrived, err := l.hasMessage(ctx, sequenceID(unconfirmed))
		if err != nil {
			return err
		}
		s.confirm(arrived)
	}
	tr := s.translator(l)
	for _, group := range l.groupByMessage(s.withoutSent(phoneOutlet, items)) {
		ids := make([]string, len(group))
		for i, item := range group {
			ids[i] = item.ID
		}
		s.store.change(func(f *file) { f.Unconfirmed = ids })
		err := l.publish(ctx, l.compose(group, tr).withID(ids))
		if hasStatus(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge) {
			// A server with a lower limit on size must not hold up the rest for good.
			err = l.publish(ctx, summary(group, tr).withID(ids))
		}
		r, answered := errors.AsType[*refusal](err)
		surelyRefused := answered && r.status < http.StatusInternalServerError
		if err == nil || surelyRefused {
			s.confirm(err == nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// confirm records whether the unconfirmed message arrived.
func (s *Service) confirm(arrived bool) {
	s.store.change(func(f *file) {
		if arrived {
			f.markSent(phoneOutlet, f.Unconfirmed, s.inbox.Items())
		}
		f.Unconfirmed = nil
	})
}

// backoff doubles a pause at each try.
type backoff struct{ first, longest, last time.Duration }

func (b *backoff) reset() { b.last = 0 }

// next returns the pause after a try, which is longer if the server asked for that.
func (b *backoff) next(err error) time.Duration {
	if err == nil {
		return b.first
	}
	b.last = min(max(2*b.last, b.first), b.longest)
	if r, ok := errors.AsType[*refusal](err); ok {
		return max(b.last, min(r.retryAfter, longestRetryHint))
	}
	return b.last
}
