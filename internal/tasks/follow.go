package tasks

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"

	"pullcept/internal/event"
	"pullcept/internal/wake"
	"pullcept/room"
)

// followed is a topic that has had a seat, or whose tasks someone has looked at.
type followed struct {
	list atomic.Pointer[List]
	// These belong to Run's goroutine: the end of the log and board.changes when list was made.
	end     room.Pos
	changes int
}

// job is the one piece of slow work that may run for an owner in a topic.
type job struct {
	topic *room.Topic
	owner string
}

func (s *Service) follow(topic *room.Topic) *followed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.followed[topic] == nil {
		s.followed[topic] = &followed{}
		s.followed[topic].list.Store(&List{})
		wake.Send(s.wake)
	}
	return s.followed[topic]
}

// Shown returns a topic's list as it was last read, and does no I/O. It is empty at
// first; Watch tells when there is a newer one.
func (s *Service) Shown(topic *room.Topic) *List { return s.follow(topic).list.Load() }

// Watch sends on changed, without blocking, when Shown has changed for any topic.
func (s *Service) Watch(changed chan<- struct{}) (stop func()) { return s.watchers.Watch(changed) }

// Run tells owners and authors what concerns them, and lands finished tasks where a
// project wants that, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	defer s.jobs.Wait()
	defer s.host.watch(s.wake)()
	for {
		for _, topic := range s.host.topics() {
			s.follow(topic)
		}
		s.mu.Lock()
		maps.DeleteFunc(s.followed, func(topic *room.Topic, _ *followed) bool { return topic.Closed() })
		all := maps.Clone(s.followed)
		s.mu.Unlock()
		for topic, f := range all {
			logFailure(ctx, topic, s.step(ctx, topic, f))
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return
		}
	}
}

func logFailure(ctx context.Context, topic *room.Topic, err error) {
	if err != nil && ctx.Err() == nil && !topic.Closed() {
		slog.Warn("tasks were not followed", "topic", topic.ID(), "error", err)
	}
}

// step does what is due in one topic.
func (s *Service) step(ctx context.Context, topic *room.Topic, f *followed) error {
	if end := topic.End(); end != f.end {
		err := s.boards.Read(topic, func(b *board) {
			if b.changes != f.changes {
				f.changes = b.changes
				f.list.Store(s.named(b.list()))
				s.watchers.Notify()
			}
		})
		if err != nil {
			return err
		}
		f.end = end
	}
	list := f.list.Load()
	owners := s.owners(topic, list)
	var withNews []int
	for _, t := range list.Tasks {
		o := owners[t.Owner.ID]
		if o.news(t) != noNews {
			withNews = append(withNews, t.Number)
		}
		canLand, canWake := t.wantsLanding() && !o.isLanding, o.isDue(t) && o.canBeTold()
		if canLand || canWake {
			s.startJob(ctx, job{topic, t.Owner.ID})
		}
	}
	if len(withNews) == 0 {
		return nil
	}
	return s.change(topic, Actor{}, func(a *act) error {
		for _, n := range withNews {
			a.announce(a.get(n), s.host.owner(topic, a.get(n).Owner.ID))
		}
		return nil
	})
}

// startJob runs a job unless it is running. One that failed is tried again at the next change.
func (s *Service) startJob(ctx context.Context, j job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy[j] {
		return
	}
	s.busy[j] = true
	s.jobs.Go(func() {
		err := s.landOrWake(ctx, j.topic, j.owner)
		s.mu.Lock()
		delete(s.busy, j)
		s.mu.Unlock()
		logFailure(ctx, j.topic, err)
		if err == nil {
			wake.Send(s.wake)
		}
	})
}

// landOrWake lands an owner's finished tasks, or else wakes it for those that are ready. The
// landing comes first, since a new task's edits would block it.
func (s *Service) landOrWake(ctx context.Context, topic *room.Topic, id string) error {
	o := s.host.owner(topic, id) // read before the list, so that a landing that ends in between is not begun again
	list, err := s.read(topic)
	if err != nil {
		return err
	}
	owned := list.Of(id)
	if slices.ContainsFunc(owned, Task.wantsLanding) && !o.isLanding {
		return s.land(ctx, topic, id)
	}
	due := slices.DeleteFunc(owned, func(t Task) bool { return !o.isDue(t) })
	if len(due) == 0 || !o.canBeTold() {
		return nil
	}
	branch := s.prepare(ctx, topic, id, due, false)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.change(topic, Actor{}, func(a *act) error {
		now := s.host.owner(topic, id)
		if now.Launch != o.Launch || o.isSeat && !now.isRunning() { // its seat ended or restarted while git ran
			return nil
		}
		for _, seen := range due {
			if t := a.get(seen.Number); t.Owner.ID == id && t.handed == seen.handed && o.isDue(t) {
				a.tell(t, o, branch)
				branch = nil // it is said with the first task only
			}
		}
		return nil
	})
}

// land queues a landing. If that is refused, the tasks wait for a person.
func (s *Service) land(ctx context.Context, topic *room.Topic, id string) error {
	refusal := s.host.land(ctx, topic, id)
	if refusal == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return s.change(topic, Actor{}, func(a *act) error {
		for _, t := range a.where(func(t Task) bool { return t.Owner.ID == id && t.wantsLanding() }) {
			a.emit(notLanded, t, change{Owner: t.Owner, Why: event.Cause(refusal)})
		}
		return nil
	})
}
