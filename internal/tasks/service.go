package tasks

import (
	"context"
	"slices"
	"strings"
	"sync"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/internal/wake"
	"pullcept/room"
)

// host is what a Service needs of the seats and their branches. Parties are given by id.
type host interface {
	// topics returns those that have seats, and watch tells when they or their seats change.
	topics() []*room.Topic
	watch(changed chan<- struct{}) (stop func())
	// name and owner do no I/O.
	name(p Party) string
	owner(topic *room.Topic, id string) owner

	// work is empty for one who has no worktree.
	work(ctx context.Context, topic *room.Topic, id string) (landing.Work, error)
	landsByItself(work landing.Work) bool
	land(ctx context.Context, topic *room.Topic, id string) error
	// commitForHandover commits what a seat has left, and returns its unlanded work, or nil.
	commitForHandover(ctx context.Context, topic *room.Topic, from Party) (*handover, error)
	// prepare brings a branch up to the base and merges the handed work into it. It returns
	// advice for the seat, or nil. inCall is set if the seat waits for its claim to return,
	// so that its branch can be moved though it is in a turn.
	prepare(ctx context.Context, topic *room.Topic, id string, handed []handover, inCall bool) event.Phrase
	// resetHandedBranch takes work off the branch that it came from, if the new owner's has it now.
	resetHandedBranch(ctx context.Context, topic *room.Topic, work handover, newOwner string)
	cancelResume(topic *room.Topic, id string)
}

// A Service keeps the tasks of all topics. It checks who may change a task; whether a
// caller may read or post at all is for its caller to check.
type Service struct {
	host     host
	boards   *event.Fold[board]
	watchers wake.Set
	wake     chan struct{}
	jobs     sync.WaitGroup

	mu       sync.Mutex
	followed map[*room.Topic]*followed
	busy     map[job]bool
}

func newService(h host) *Service {
	return &Service{
		host: h, boards: newFold(), wake: make(chan struct{}, 1),
		followed: map[*room.Topic]*followed{}, busy: map[job]bool{},
	}
}

// change runs rules on a topic's board, and appends the events that they emit.
func (s *Service) change(topic *room.Topic, by Actor, rules func(*act) error) error {
	_, err := s.boards.Change(topic, func(b *board) ([]room.Event, error) {
		a := &act{board: b, by: by, name: s.host.name, mayGoOn: func(p Party) bool { return s.host.owner(topic, p.ID).mayGoOn() }}
		err := rules(a)
		return a.events, err
	})
	s.follow(topic)
	return err
}

// changeTask is change for one task.
func (s *Service) changeTask(topic *room.Topic, by Actor, n int, rule func(*act, Task) error) error {
	return s.change(topic, by, func(a *act) error {
		t, err := a.find(n)
		if err != nil {
			return err
		}
		return rule(a, t)
	})
}

// List returns a topic's tasks and pins as they are now. It may read the log.
func (s *Service) List(topic *room.Topic) (*List, error) {
	s.follow(topic)
	return s.read(topic)
}

func (s *Service) read(topic *room.Topic) (list *List, err error) {
	err = s.boards.Read(topic, func(b *board) { list = s.named(b.list()) })
	return list, err
}

// named gives the authors and owners of a new list the names that they have now.
func (s *Service) named(list *List) *List {
	names := map[Party]string{{}: ""}
	for i := range list.Tasks {
		for _, p := range []*Party{&list.Tasks[i].Author, &list.Tasks[i].Owner} {
			if _, known := names[*p]; !known {
				names[*p] = s.host.name(*p)
			}
			p.Name = names[*p]
		}
	}
	return list
}

// Get returns one task.
func (s *Service) Get(topic *room.Topic, n int) (t Task, err error) {
	err = s.boards.Read(topic, func(b *board) {
		if b.has(n) {
			t = s.named(&List{Tasks: []Task{b.get(n)}}).Tasks[0]
		}
	})
	if err == nil && t.Number == 0 {
		err = errNoTask(n)
	}
	return t, err
}

// owners looks up those who own a task that has not ended, by their ids.
func (s *Service) owners(topic *room.Topic, list *List) map[string]owner {
	owners := map[string]owner{}
	for _, t := range list.Tasks {
		if _, known := owners[t.Owner.ID]; !known && t.Owner.ID != "" && !t.State.Ended() {
			owners[t.Owner.ID] = s.host.owner(topic, t.Owner.ID)
		}
	}
	return owners
}

// A Result is a task after an act, with what the caller should know or do next.
type Result struct {
	Task   Task
	Advice event.Phrase // nil if there is none
}

// result returns the Result of an act that gave err.
func (s *Service) result(topic *room.Topic, n int, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	t, err := s.Get(topic, n)
	return Result{Task: t}, err
}

// resultWithOwner is result for an act that may have given the task an owner. It adds
// advice if that owner cannot work now.
func (s *Service) resultWithOwner(topic *room.Topic, n int, err error) (Result, error) {
	r, err := s.result(topic, n, err)
	if o := s.host.owner(topic, r.Task.Owner.ID); o.stall() != "" || o.endedWithHost {
		r.Advice = event.Translate(func(tr i18n.Translator) string {
			return tr.T("%s cannot work now, and is told of the task once its seat can.", r.Task.Owner.Name)
		})
	}
	return r, err
}

// Add adds a task.
func (s *Service) Add(topic *room.Topic, by Actor, d Draft) (Result, error) {
	var n int
	err := s.change(topic, by, func(a *act) (err error) {
		n, err = a.add(d)
		return err
	})
	return s.resultWithOwner(topic, n, err)
}

// Edit changes a task's texts, or what it comes after.
func (s *Service) Edit(topic *room.Topic, by Actor, n int, e Edit) (Result, error) {
	return s.result(topic, n, s.changeTask(topic, by, n, func(a *act, t Task) error { return a.edit(t, e) }))
}

// Release leaves a task with no owner.
func (s *Service) Release(topic *room.Topic, by Actor, n int) (Result, error) {
	return s.result(topic, n, s.changeTask(topic, by, n, (*act).release))
}

// Drop ends a task that is not to be done.
func (s *Service) Drop(topic *room.Topic, by Actor, n int) (Result, error) {
	return s.result(topic, n, s.changeTask(topic, by, n, (*act).drop))
}

// Claim makes the actor the owner of task n, or for 0 of the oldest that is ready. A
// seat's branch is brought up to the base.
func (s *Service) Claim(ctx context.Context, topic *room.Topic, by Actor, n int) (Result, error) {
	err := s.change(topic, by, func(a *act) error {
		t, err := a.find(n)
		if n == 0 {
			t, err = a.next()
		}
		if err != nil {
			return err
		}
		n = t.Number
		return a.claim(t)
	})
	r, err := s.result(topic, n, err)
	if err == nil && by.Launch != "" && r.Task.State == Claimed {
		r.Advice = s.prepare(ctx, topic, by.ID, []Task{r.Task}, true)
	}
	return r, err
}

// prepare gets an owner's branch ready for some of its tasks.
func (s *Service) prepare(ctx context.Context, topic *room.Topic, id string, tasks []Task, inCall bool) event.Phrase {
	var handed []handover
	for _, t := range tasks {
		if t.handed != nil && t.handed.From.ID != id && !slices.Contains(handed, *t.handed) {
			handed = append(handed, *t.handed)
		}
	}
	advice := s.host.prepare(ctx, topic, id, handed, inCall)
	for _, work := range handed {
		if !s.hasBegunAny(topic, work.From.ID) {
			s.host.resetHandedBranch(ctx, topic, work, id)
		}
	}
	return advice
}

func (t Task) isBegun() bool { return t.State == Review || t.State == Claimed && t.started }

// hasBegunAny reports whether an owner may have work on its branch for a task that it still has.
func (s *Service) hasBegunAny(topic *room.Topic, id string) bool {
	list, err := s.read(topic)
	return err != nil || slices.ContainsFunc(list.Of(id), Task.isBegun)
}

// Assign gives a task to another owner. If it is in review, or its owner has stalled, the
// work on that owner's branch goes with it.
func (s *Service) Assign(ctx context.Context, topic *room.Topic, by Actor, n int, to Party) (Result, error) {
	t, err := s.Get(topic, n)
	if err == nil {
		o := s.host.owner(topic, t.Owner.ID)
		withBranch := !o.isWorking() && (t.State == Review || o.stall() != "" || o.endedWithHost)
		err = s.move(ctx, topic, by, []Task{t}, to, withBranch)
	}
	return s.resultWithOwner(topic, n, err)
}

// HandOver gives all the tasks of one owner, and its branch, to another. It returns their numbers.
func (s *Service) HandOver(ctx context.Context, topic *room.Topic, by Actor, from, to Party) ([]int, error) {
	list, err := s.read(topic)
	if err != nil {
		return nil, err
	}
	owned := list.Of(from.ID)
	switch {
	case from.ID == to.ID:
		return nil, i18n.Errorf("name another seat than %s to take over", from.Name)
	case len(owned) == 0:
		return nil, i18n.Errorf("%s has no task to hand over", from.Name)
	case s.host.owner(topic, from.ID).isWorking():
		return nil, i18n.Errorf("%s is in a turn, and may be changing its files; interrupt or stop it first", from.Name)
	}
	return numbersOf(owned), s.move(ctx, topic, by, owned, to, true)
}

// move assigns tasks that have one owner. Git runs outside the log's lock, so the rules
// are tried before it, and are applied after it to the board as it is then.
func (s *Service) move(ctx context.Context, topic *room.Topic, by Actor, tasks []Task, to Party, withBranch bool) error {
	from := tasks[0].Owner
	var work *handover
	rules := func(a *act) error {
		for _, seen := range tasks {
			t, handed := a.get(seen.Number), work
			if t.Owner.ID != from.ID || !t.isBegun() {
				handed = nil
			}
			if err := a.assign(t, to, handed); err != nil {
				return err
			}
		}
		return nil
	}
	withBranch = withBranch && from.ID != to.ID && slices.ContainsFunc(tasks, Task.isBegun)
	if withBranch {
		err := s.change(topic, by, func(a *act) error {
			err := rules(a)
			a.events = nil // a dry run
			return err
		})
		if err == nil {
			work, err = s.host.commitForHandover(ctx, topic, from)
		}
		if err != nil {
			return err
		}
	}
	if err := s.change(topic, by, rules); err != nil {
		return err
	}
	if withBranch && !s.hasBegunAny(topic, from.ID) {
		s.host.cancelResume(topic, from.ID)
	}
	return nil
}

// Finish says that a task is finished. It is then done, or in review until its owner's
// work has landed. Git runs outside the log's lock, and again if the task changed meanwhile.
func (s *Service) Finish(ctx context.Context, topic *room.Topic, by Actor, n int, note string) (Result, error) {
	var work landing.Work
	for stale := true; stale; {
		var seen Task
		var landings int
		err := s.boards.Read(topic, func(b *board) {
			landings = b.landings
			if b.has(n) {
				seen = b.get(n)
			}
		})
		if err != nil {
			return Result{}, err
		}
		// An admin can finish a task in review whatever has become of its worktree.
		settled := seen.State.Ended() || seen.State == Review && by.Admin
		if seen.Owner.ID != "" && !settled {
			work, err = s.host.work(ctx, topic, seen.Owner.ID)
		}
		if err != nil {
			return Result{}, err
		}
		unlanded := s.reviewOf(topic, by, seen.Owner.ID, work)
		err = s.changeTask(topic, by, n, func(a *act, t Task) error {
			stale = a.landings != landings || t.Owner.ID != seen.Owner.ID || t.State != seen.State
			if stale { // git was asked about another owner, or before a landing ended
				work = landing.Work{}
				return nil
			}
			return a.done(t, note, unlanded)
		})
		if err != nil {
			return Result{}, err
		}
	}
	r, err := s.result(topic, n, nil)
	if r.Task.State == Review {
		r.Advice = event.Translate(func(tr i18n.Translator) string { return reviewAdvice(r.Task, by, work.Uncommitted, tr) })
	}
	return r, err
}

// reviewOf describes an owner's unlanded work, or returns nil if it has none. A landing
// starts only if the owner or an admin finishes the task.
func (s *Service) reviewOf(topic *room.Topic, by Actor, id string, work landing.Work) *review {
	if !work.Pending() {
		return nil
	}
	r := &review{Commit: work.Commit, Uncommitted: len(work.Uncommitted) > 0, Earlier: s.host.owner(topic, id).undecided}
	r.Auto = (by.ID == id || by.Admin) && s.host.landsByItself(work)
	return r
}

func reviewAdvice(t Task, by Actor, uncommitted []string, tr i18n.Translator) string {
	const shown = 10
	switch {
	case by.ID != t.Owner.ID && by.Admin && !t.review.Auto:
		return tr.T("%s has work that has not landed. Land it, or say done once more to finish the task without it.", t.Owner.Name)
	case len(uncommitted) > 0:
		files := strings.Join(i18n.FirstFew(uncommitted, shown), ", ")
		return tr.T("It cannot land while files are not committed: %s. Commit or remove them, then say done again.", room.OneLine(files))
	case t.Failures >= maxFailures:
		return tr.T("Its landing has failed %d times, so it waits for a person. End your turn.", t.Failures)
	case t.review.Auto && by.ID != t.Owner.ID:
		return tr.T("It lands by itself if the check passes.")
	case t.review.Auto:
		return tr.T("It lands by itself if the check passes. End your turn and change no file: you are woken if it fails, or for your next task.")
	}
	return tr.T("It is done once a person has landed the branch. There is nothing more to do for it.")
}

// Pin pins a post, so that seats that start fresh or are compacted are told it.
func (s *Service) Pin(topic *room.Topic, by Actor, id string) error {
	p, err := topic.Locate(id)
	if err != nil {
		return err
	}
	return s.change(topic, by, func(a *act) error { return a.pin(p) })
}

// Unpin undoes Pin.
func (s *Service) Unpin(topic *room.Topic, by Actor, id string) error {
	if _, err := topic.Locate(id); err != nil {
		return err
	}
	return s.change(topic, by, func(a *act) error { return a.unpin(id) })
}

// Pinned returns the pinned posts, in the order in which they were pinned.
func (s *Service) Pinned(topic *room.Topic) ([]room.Post, error) {
	var pins []Pin
	if err := s.boards.Read(topic, func(b *board) { pins = slices.Clone(b.pins) }); err != nil {
		return nil, err
	}
	var posts []room.Post
	for _, pin := range pins {
		// Its position is quicker than its id in a long log, but is wrong in one that was mended by hand.
		if found, _ := topic.After(pin.Start, 1); len(found) == 1 && found[0].ID == pin.ID {
			posts = append(posts, found[0])
		} else if p, err := topic.Locate(pin.ID); err == nil {
			posts = append(posts, p)
		}
	}
	return posts, nil
}
