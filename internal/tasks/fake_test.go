package tasks

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/landing"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func party(name string) Party { return Party{name, name} }

var admin = Actor{Party: party("Aki"), Admin: true}

// fakeSeat is a seat and its branch. Commits are numbers that grow.
type fakeSeat struct {
	seats.Status
	commits  []int
	dirty    bool
	landing  bool
	prepared int
}

// team is a Service over a real log, with fake seats and landings.
type team struct {
	*testing.T
	*Service
	dir     string
	store   *room.Store
	topic   *room.Topic
	stop    context.CancelFunc
	running sync.WaitGroup
	changed wake.Set

	mu      sync.Mutex
	seats   map[string]*fakeSeat
	counter int
	auto    bool
	passes  func() bool   // the check
	gate    chan struct{} // if set, landings wait until it is closed
}

func inTeam(t *testing.T, story func(*team)) {
	synctest.Test(t, func(t *testing.T) {
		w := &team{T: t, dir: t.TempDir(), seats: map[string]*fakeSeat{}, passes: func() bool { return true }}
		for _, name := range []string{"Lin", "Ada", "Bo"} {
			w.seats[name] = &fakeSeat{Status: seats.Status{State: seats.Idle, Started: time.Now(), Launch: "1"}}
		}
		w.boot()
		defer w.kill()
		story(w)
	})
}

func (w *team) boot() {
	w.store = must(room.Open(w.dir))
	w.topic = must(w.store.Ensure("t", "", time.Now()))
	w.Service = newService(fakeHost{w})
	ctx, stop := context.WithCancel(context.Background())
	w.stop = stop
	w.running.Go(func() { w.Service.Run(ctx) })
}

// kill closes the log under whatever is running, so that nothing more is written.
func (w *team) kill() {
	_ = w.store.Close()
	w.stop()
	w.running.Wait()
}

func (w *team) with(name string, change func(*fakeSeat)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.seats[name])
	w.changed.Notify()
}

func (w *team) set(name string, state seats.State) {
	w.with(name, func(s *fakeSeat) { s.State = state })
}

func (w *team) commit(name string) {
	w.with(name, func(s *fakeSeat) {
		w.counter++
		s.commits, s.dirty = append(s.commits, w.counter), false
	})
}

func (w *team) seat(name string) (by Actor) {
	w.with(name, func(s *fakeSeat) { by = Actor{Party: party(name), Launch: s.Launch} })
	return by
}

// startLanding lands the commits that a seat has now.
func (w *team) startLanding(ctx context.Context, name string, auto bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, gate := w.seats[name], w.gate
	if s.landing {
		return
	}
	o := landing.Outcome{Result: landing.Nothing, Account: name, Name: name, Auto: auto, Commit: strconv.Itoa(w.counter)}
	var wakes []string
	taken := len(s.commits)
	if taken > 0 {
		o.Result, o.Commit = landing.Landed, strconv.Itoa(s.commits[taken-1])
	}
	if taken > 0 && !w.passes() {
		o.Result, wakes, taken = landing.CheckFailed, []string{name}, 0
	}
	s.landing = true
	w.running.Go(func() {
		if gate != nil {
			<-gate
		}
		for range 20 {
			runtime.Gosched()
		}
		w.with(name, func(s *fakeSeat) {
			s.commits = s.commits[taken:]
			if wakes != nil && s.State == seats.Idle {
				s.State = seats.Working
			}
		})
		if ctx.Err() == nil {
			_, _ = event.Post(w.topic, landing.Ended.New(name, o, wakes...)) // a kill may come first
		}
		w.with(name, func(s *fakeSeat) { s.landing = false })
	})
}

type fakeHost struct{ *team }

func (h fakeHost) topics() []*room.Topic { return []*room.Topic{h.topic} }
func (fakeHost) name(p Party) string     { return p.Name }

func (h fakeHost) watch(changed chan<- struct{}) func() {
	return wake.Any(h.changed.Watch, h.store.Watch)(changed)
}

func (h fakeHost) owner(_ *room.Topic, id string) owner {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.seats[id]
	if s == nil {
		return owner{}
	}
	o := owner{isSeat: true, Status: s.Status, hasWorktree: true, isLanding: s.landing, isOwed: func(room.Pos) bool { return false }}
	if s.landing {
		o.undecided = 1
	}
	return o
}

func (h fakeHost) work(_ context.Context, _ *room.Topic, id string) (work landing.Work, _ error) {
	defer runtime.Gosched()
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.seats[id]; s != nil {
		for _, n := range s.commits {
			work.Commit = strconv.Itoa(n)
			work.Commits = append(work.Commits, landing.Commit{ID: work.Commit})
		}
		if s.dirty {
			work.Uncommitted = []string{"draft.go"}
		}
	}
	return work, nil
}

func (h fakeHost) landsByItself(landing.Work) bool { return h.auto }

func (h fakeHost) land(ctx context.Context, _ *room.Topic, id string) error {
	h.startLanding(ctx, id, true)
	return nil
}

func (h fakeHost) commitForHandover(ctx context.Context, topic *room.Topic, from Party) (*handover, error) {
	work, err := h.work(ctx, topic, from.ID)
	return &handover{From: from, Commit: work.Commit}, err
}

func (h fakeHost) prepare(_ context.Context, _ *room.Topic, id string, _ []handover, _ bool) event.Phrase {
	defer runtime.Gosched()
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.seats[id]; s != nil {
		s.prepared++
	}
	return nil
}

func (fakeHost) resetHandedBranch(context.Context, *room.Topic, handover, string) {}
func (fakeHost) cancelResume(*room.Topic, string)                                 {}

func (w *team) add(by Actor, owner string, after ...int) int {
	w.mu.Lock()
	w.counter++
	d := Draft{Title: "work " + strconv.Itoa(w.counter), Owner: party(owner), After: after}
	w.mu.Unlock()
	return must(w.Add(w.topic, by, d)).Task.Number
}

func (w *team) finish(by Actor, n int) Result { return must(w.Finish(w.Context(), w.topic, by, n, "")) }

// expectWoken checks all who have been woken so far, each as "kind subject: names".
func (w *team) expectWoken(want ...string) {
	w.Helper()
	synctest.Wait()
	var got []string
	for _, p := range must(w.topic.After(0, 0)) {
		if len(p.To) > 0 || !p.Quiet {
			got = append(got, strings.TrimPrefix(p.Kind, "task.")+" "+p.Subject+": "+strings.Join(p.To, " "))
		}
	}
	if !slices.Equal(got, want) {
		w.Fatalf("woken were %q, want %q", got, want)
	}
}

// expect checks the state of each task, and the inbox as "kind number".
func (w *team) expect(states string, inbox ...string) {
	w.Helper()
	synctest.Wait()
	var got, items []string
	for _, t := range w.Shown(w.topic).Tasks {
		got = append(got, string(t.State))
	}
	for _, item := range must(w.Inbox(w.topic)) {
		items = append(items, string(item.Kind)+" "+strconv.Itoa(item.Task))
	}
	if strings.Join(got, " ") != states || !slices.Equal(items, inbox) {
		w.Fatalf("the tasks are %q and the inbox %q, want %q and %q", got, items, states, inbox)
	}
}

func (w *team) refused(text string) func(Result, error) {
	return func(_ Result, err error) {
		w.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			w.Errorf("got %v, want a refusal with %q", err, text)
		}
	}
}
