package tasks

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"pullcept/internal/landing"
	"pullcept/room"
	"pullcept/seats"
)

// Three seats and an admin act at once and at random, while the host is killed under
// them. Then the log is played against a model that shares no code with the rules.
func TestTheRulesHoldUnderRacesAndKills(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inTeam(t, func(w *team) {
				checks := rand.New(rand.NewPCG(seed, 0))
				w.auto, w.passes = seed%3 > 0, func() bool { return checks.IntN(2) > 0 }
				for life := range uint64(4) {
					w.live(seed, life)
				}
				for _, name := range seatNames {
					w.set(name, seats.Idle)
				}
				synctest.Wait()
				for _, name := range seatNames { // those whom a failed check has woken
					w.set(name, seats.Idle)
				}
				synctest.Wait()
				m := model{T: w.T}
				for _, p := range must(w.topic.After(0, 0)) {
					m.play(p)
					seen[p.Kind]++
				}
				m.compare(w.Shown(w.topic).Tasks)
			})
		})
	}
	for _, kind := range []string{"claimed", "assigned", "dropped", "ready", "review", "done", "stalled"} {
		if seen["task."+kind] == 0 {
			t.Errorf("no run had the event %s: %v", kind, seen)
		}
	}
}

var seatNames = []string{"Lin", "Ada", "Bo"}

// live runs one host. The admin kills it after some act, while the others go on.
func (w *team) live(seed, life uint64) {
	var actors sync.WaitGroup
	for i, name := range append([]string{admin.Name}, seatNames...) {
		r := rand.New(rand.NewPCG(seed, 10*life+uint64(i)+1))
		actors.Go(func() {
			for range 15 + r.IntN(15) {
				w.actAtRandom(r, name)
				runtime.Gosched()
			}
			if name == admin.Name {
				_ = w.store.Close()
			}
		})
	}
	actors.Wait()
	w.kill()
	w.boot()
}

// actAtRandom ignores errors: a refusal is right or wrong only by what the log holds.
func (w *team) actAtRandom(r *rand.Rand, name string) {
	list, err := w.List(w.topic)
	if err != nil {
		return
	}
	ctx, by, other := w.Context(), admin, seatNames[r.IntN(len(seatNames))]
	n := max(1, len(list.Tasks)-r.IntN(5))
	if name != admin.Name {
		by = w.seat(name)
	}
	switch r.IntN(14) {
	case 0, 1, 2:
		d := Draft{Title: fmt.Sprint(r.Int()), Owner: []Party{{}, party(other)}[r.IntN(2)], After: [][]int{nil, nil, {n}}[r.IntN(3)]}
		_, _ = w.Add(w.topic, by, d)
	case 3, 4, 5:
		_, _ = w.Claim(ctx, w.topic, by, n*r.IntN(2))
	case 6, 7, 8:
		if current, ok := list.Current(name); ok && !by.Admin {
			n = current.Number
			w.commit(name)
			result, _ := w.Finish(ctx, w.topic, by, n, "")
			work, _ := fakeHost{w}.work(ctx, w.topic, name)
			if t := result.Task; t.State == Done && current.State == Claimed && t.Owner.ID == name && work.Pending() && w.wasFinishedBy(name, n) {
				w.Errorf("%s made task %d done with work that has not landed", name, n)
			}
		} else {
			_, _ = w.Finish(ctx, w.topic, by, n, "")
		}
	case 9:
		_, _ = w.Assign(ctx, w.topic, by, n, party(other))
	case 10:
		_, _ = []func(*room.Topic, Actor, int) (Result, error){w.Release, w.Drop}[r.IntN(2)](w.topic, by, n)
	case 11:
		w.set(other, []seats.State{seats.Idle, seats.Idle, seats.Working, seats.Limited, seats.Exited}[r.IntN(5)])
	case 12:
		_, _ = w.Edit(w.topic, by, n, Edit{After: &[]int{max(1, len(list.Tasks)-r.IntN(5))}})
	case 13:
		if by.Admin {
			w.startLanding(ctx, other, false)
		}
	}
}

func (w *team) wasFinishedBy(name string, n int) bool {
	posts, _ := w.topic.Events(0, "task.done")
	return slices.ContainsFunc(posts, func(p room.Post) bool {
		c, _ := finished.Data(p)
		return c.Number == n && c.By.ID == name
	})
}

type modelTask struct {
	author, owner            string
	after                    []int
	commit                   int // in review with this commit, if not 0
	done, dropped            bool
	told, announced, stalled bool
	overtook                 bool // it came into review during a landing
}

type model struct {
	*testing.T
	tasks []*modelTask
}

func (m *model) isReady(t *modelTask) bool {
	return !slices.ContainsFunc(t.after, func(n int) bool { return !m.tasks[n-1].done })
}

func (m *model) waitsFor(t, other *modelTask) bool {
	return slices.ContainsFunc(t.after, func(n int) bool { return m.tasks[n-1] == other || m.waitsFor(m.tasks[n-1], other) })
}

func (m *model) play(p room.Post) {
	if o, ok := landing.Ended.Data(p); ok {
		for _, t := range m.tasks {
			if t.commit == 0 || t.done || t.dropped || t.owner != o.Account {
				continue
			}
			// The first to end may be taken for one that began earlier.
			commit := must(strconv.Atoi(o.Commit))
			t.done = o.Result.OK() && (commit == t.commit || commit > t.commit && !t.overtook)
			t.overtook = false
		}
		return
	}
	var c change
	must(0, json.Unmarshal(p.Data, &c))
	kind := p.Kind
	check := func(ok bool, rule string) {
		if !ok {
			m.Fatalf("%s broke the rule %q: %s, to %q", kind, rule, p.Data, p.To)
		}
	}
	if kind == "task.added" {
		check(c.Number == len(m.tasks)+1 && p.To == nil, "numbers follow each other, and nobody is woken")
		m.tasks = append(m.tasks, &modelTask{author: c.By.ID, owner: c.Owner.ID, after: c.After})
		return
	}
	t := m.tasks[c.Number-1]
	mayChange := c.By.ID == admin.ID || c.By.ID == t.author || c.By.ID == t.owner
	wakesOnly := func(names ...string) bool {
		return !slices.ContainsFunc(p.To, func(name string) bool { return !slices.Contains(names, name) })
	}
	check(!t.dropped && (!t.done || kind == "task.done" && !t.announced), "an ended task never changes")
	check(p.Quiet, "no event wakes everyone")
	switch kind {
	case "task.claimed":
		check((t.owner == "" || t.owner == c.By.ID) && m.isReady(t) && p.To == nil, "one owner, and only when ready")
		*t = modelTask{author: t.author, owner: c.By.ID, after: t.after, told: true}
	case "task.assigned", "task.released":
		check(mayChange && wakesOnly(t.owner), "owner, author or admin")
		*t = modelTask{author: t.author, owner: c.Owner.ID, after: t.after}
	case "task.edited":
		t.after = c.After
		check(mayChange && !m.waitsFor(&modelTask{after: c.After}, t) && t.commit == 0, "no circles")
	case "task.dropped":
		check(mayChange, "owner, author or admin")
		for _, other := range m.tasks {
			isStranded := !other.dropped && slices.Contains(other.after, c.Number)
			check(!isStranded || other.author == c.By.ID || p.Addresses(other.author), "the author of what waited is woken")
		}
		t.dropped = true
	case "task.ready":
		check(t.owner == c.Owner.ID && m.isReady(t) && wakesOnly(t.owner), "only the owner of a ready task is woken")
		check(!t.told, "an owner is woken once")
		t.told = true
	case "task.review":
		check(mayChange && m.isReady(t) && p.To == nil, "only a ready task is finished")
		t.commit, _ = strconv.Atoi(c.Review.Commit)
		t.stalled, t.overtook = false, c.Review.Earlier > 0
	case "task.done":
		check(t.done || mayChange && m.isReady(t), "only a landing or a party finishes a task")
		check(wakesOnly(t.author) && (c.By.ID == t.author) == (p.To == nil), "the author alone is woken")
		t.done, t.announced = true, true
	case "task.stalled":
		check(!t.stalled && t.owner == c.Owner.ID && wakesOnly(t.author), "the author is woken once for a stall")
		t.stalled = true
	case "task.resumed":
		check(t.stalled && p.To == nil, "nobody is woken for a return")
		t.stalled = false
	case "task.failed", "task.not-landed":
		check(t.commit > 0 && wakesOnly(t.author), "only a task in review waits for a person")
	}
	if !m.isReady(t) {
		t.told, t.stalled = false, false
	}
}

// compare checks the board of a host at rest, whose seats are all idle.
func (m *model) compare(tasks []Task) {
	if len(tasks) != len(m.tasks) {
		m.Fatalf("%d tasks, want %d", len(tasks), len(m.tasks))
	}
	for i, t := range m.tasks {
		want := Open
		switch {
		case t.done:
			want = Done
		case t.dropped:
			want = Dropped
		case t.commit > 0:
			want = Review
		case !m.isReady(t):
			want = Blocked
		case t.owner != "":
			want = Claimed
		}
		got := tasks[i]
		isForgotten := want == Claimed && (!t.told || t.stalled) || want == Done && !t.announced || want == Review && got.inboxKind() == ""
		if got.State != want || got.Owner.ID != t.owner || isForgotten {
			m.Errorf("task %d is %+v, and the model's %s %+v", i+1, got, want, *t)
		}
	}
}
