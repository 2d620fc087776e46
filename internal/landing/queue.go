// Package landing takes a seat's commits to its base branch. It merges them in a scratch
// worktree, runs the project's check on the result, and only then moves the base.
//
// The base moves by one git command, which runs to its end even if the host is killed. All
// the earlier steps happen in a scratch folder. A record there lets the next host tell
// whether the base moved, and clean up.
package landing

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
)

// errNotAuto is why AddAuto leaves a landing to a person.
var errNotAuto = i18n.Errorf(`only a person lands here, since the project has no trusted land = "auto" with a check`)

// A Queue holds the landings of one host, and runs one at a time for each repository.
// Fill in its fields, then call Open.
type Queue struct {
	Rooms    *room.Store
	Projects *project.Store
	Seats    Seats

	ctx        context.Context
	stop       context.CancelCauseFunc
	running    sync.WaitGroup
	watchers   wake.Set
	behind     behindList
	catchingUp sync.Mutex // held while any local branch is brought up to its base

	mu       sync.Mutex
	landings []*Landing // oldest first
}

// A Request says what to land, and how.
type Request struct {
	Topic   *room.Topic
	Account string // the id of the seat's account
	By      string // the name of the person who asks
	// Commit, if set, is the newest commit that the person was shown. Any that the seat
	// has made since do not land.
	Commit          string
	Squash, NoCheck bool
	Timeout         time.Duration // zero is defaultTimeout
}

// Step is how far a landing is.
type Step int

// The steps.
const (
	Waiting Step = iota
	Merging
	Checking
	Ending // the base has the work
)

// A Landing is a Request that has been queued.
type Landing struct {
	queue   *Queue
	request Request
	work    Work
	scratch scratch
	status  Status // guarded by the queue's lock
	record  record // only the landing's goroutine may use it until done is closed

	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// Status is a landing that has not ended.
type Status struct {
	Topic, Account string // ids
	Step           Step
	Ahead          int // how many landings in its repository come first
}

// Describe says in a few words what the landing is doing.
func (s Status) Describe(tr i18n.Translator) string {
	switch {
	case s.Step == Waiting && s.Ahead > 0:
		return tr.T("waits to land (%d ahead)", s.Ahead)
	case s.Step == Checking:
		return tr.T("landing: checking")
	}
	return tr.T("landing: merging")
}

// Open finishes the landings that the last host left, and starts to catch up branches as their seats go idle.
func (q *Queue) Open() {
	q.ctx, q.stop = context.WithCancelCause(context.Background())
	q.behind.load(q.home().Path("behind.json"))
	q.recoverAll()
	q.running.Go(q.retryCatchUps)
}

// Close cancels all landings, and returns when the room has been told.
func (q *Queue) Close() {
	q.mu.Lock()
	q.stop(errHostStopped)
	q.mu.Unlock()
	q.running.Wait()
}

func (q *Queue) home() config.Home   { return q.Projects.Config.Home() }
func (q *Queue) scratchRoot() string { return q.home().Path("landings") }

// newID returns a short id. It occurs twice in a scratch worktree's path, and Windows limits the length of paths.
func newID() string { return strings.ToLower(rand.Text()[:8]) }

// Watch sends on changed, without blocking, when All may have changed.
func (q *Queue) Watch(changed chan<- struct{}) (stop func()) { return q.watchers.Watch(changed) }

// All returns the landings that have not ended, oldest first.
func (q *Queue) All() (all []Status) {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead := map[string]int{}
	for _, l := range q.landings {
		status, repo := l.status, l.scratch.repo.CommonDir
		status.Ahead = ahead[repo]
		ahead[repo]++
		all = append(all, status)
	}
	return all
}

// Add queues the commit that a seat has now. A landing that cannot succeed has an
// Outcome like any other; the error says that there is nothing to try.
func (q *Queue) Add(ctx context.Context, r Request) (*Landing, error) {
	w, err := q.Look(ctx, r.Topic, r.Account)
	if err != nil {
		return nil, err
	}
	if r.Commit != "" && r.Commit != w.Commit {
		shown := slices.IndexFunc(w.Commits, func(c Commit) bool { return c.ID == r.Commit })
		if shown < 0 {
			return nil, i18n.Errorf("the commits of %s have changed since they were shown; look again", w.Name)
		}
		w.Commit, w.Commits = r.Commit, w.Commits[:shown+1]
	}
	return q.add(r, w, false)
}

// LandsByItself reports whether the work may land with no person asking for it.
func (q *Queue) LandsByItself(w Work) bool {
	file, err := q.ProjectFile(w)
	return err == nil && allowsAuto(file) && !w.isFar
}

// AddAuto is Add for a seat that says it is done. Its error is errNotAuto unless the
// project allows that.
func (q *Queue) AddAuto(ctx context.Context, topic *room.Topic, accountID string) (*Landing, error) {
	w, err := q.Look(ctx, topic, accountID)
	if err != nil {
		return nil, err
	}
	if !q.LandsByItself(w) {
		return nil, errNotAuto
	}
	if obstacle, ok := errors.AsType[failure](w.Obstacle); ok { // no person asked, so the seat is woken to mend it
		obstacle.forSeat = true
		w.Obstacle = obstacle
	}
	return q.add(Request{Topic: topic, Account: accountID}, w, true)
}

func (q *Queue) add(r Request, w Work, auto bool) (*Landing, error) {
	o := Outcome{ID: newID(), Account: w.Account, Name: w.Name, By: r.By, Auto: auto, Branch: w.Branch, Base: w.Base, Commit: w.Commit}
	for _, c := range w.Commits {
		o.Subjects = append(o.Subjects, tail(c.Subject))
	}
	o.Subjects = i18n.FirstFew(o.Subjects, maxListed)
	l := q.newLanding(record{Repo: w.repo, Topic: r.Topic.ID(), LogEnd: r.Topic.End(), Outcome: o}, filepath.Join(q.scratchRoot(), o.ID))
	l.request, l.work = r, w
	if err := l.record.save(l.scratch.dir); err != nil {
		return nil, err
	}
	if !q.start(l, l.run) {
		l.scratch.remove()
		return nil, i18n.Errorf("cannot start while the host is stopping")
	}
	return l, nil
}

func (q *Queue) newLanding(r record, dir string) *Landing {
	l := &Landing{
		queue: q, record: r, scratch: scratch{dir, r.Repo, q.Projects.Environ(r.Topic, nil)},
		status: Status{Topic: r.Topic, Account: r.Outcome.Account}, done: make(chan struct{}),
	}
	l.ctx, l.cancel = context.WithCancelCause(q.ctx)
	return l
}

// start lists a landing for as long as run takes, unless the queue is closed.
func (q *Queue) start(l *Landing, run func()) bool {
	defer q.watchers.Notify()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ctx.Err() != nil {
		return false
	}
	q.landings = append(q.landings, l)
	q.running.Go(func() {
		run()
		l.cancel(nil)
		q.mu.Lock()
		q.landings = slices.DeleteFunc(q.landings, func(other *Landing) bool { return other == l })
		q.mu.Unlock()
		close(l.done)
		q.watchers.Notify()
	})
	return true
}

func (l *Landing) run() {
	err := l.work.Obstacle
	if err == nil {
		err = wake.Until(l.ctx, l.queue.Watch, func() (bool, error) { return l.isFirst(), nil })
	}
	if err == nil {
		err = l.land(l.ctx)
	}
	l.end(err)
}

// isFirst reports whether no landing in the same repository comes before this one.
func (l *Landing) isFirst() bool {
	q := l.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	first := slices.IndexFunc(q.landings, func(other *Landing) bool { return other.scratch.repo.CommonDir == l.scratch.repo.CommonDir })
	return q.landings[first] == l
}

func (l *Landing) setStep(step Step) {
	defer l.queue.watchers.Notify()
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	l.status.Step = step
}

// Wait returns the outcome. If ctx ends first, the landing goes on.
func (l *Landing) Wait(ctx context.Context) (Outcome, error) {
	select {
	case <-l.done:
		return l.record.Outcome, nil
	case <-ctx.Done():
		return Outcome{}, context.Cause(ctx)
	}
}

// Cancel ends a seat's landings, and returns when they have ended. One whose base has
// begun to move still lands. It reports whether there was any.
func (q *Queue) Cancel(topicID, accountID, by string) bool {
	q.mu.Lock()
	found := slices.DeleteFunc(slices.Clone(q.landings), func(l *Landing) bool { return l.status.Topic != topicID || l.status.Account != accountID })
	q.mu.Unlock()
	for _, l := range slices.Backward(found) { // newest first, so that cancelling one does not start the next
		l.cancel(failure{error: i18n.Errorf("%s cancelled the landing", by), result: Blocked, cancelled: true})
		<-l.done
	}
	return len(found) > 0
}
