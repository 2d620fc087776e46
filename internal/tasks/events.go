package tasks

import (
	"cmp"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/landing"
	"pullcept/room"
)

// change is the data of an event about a task, whose subject is its number. Each kind
// fills in the fields that it needs.
type change struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	By     Party  `json:"by,omitzero"`
	Owner  Party  `json:"owner,omitzero"`

	Detail string `json:"detail,omitempty"`
	After  []int  `json:"after,omitempty"`
	Post   string `json:"post,omitempty"`
	Key    string `json:"key,omitempty"`
	Note   string `json:"note,omitempty"`
	Launch string `json:"launch,omitempty"`
	Stall  Stall  `json:"stall,omitempty"`
	// Others are the tasks that this event has opened, or has left blocked for good.
	Others []int        `json:"others,omitempty"`
	Handed *handover    `json:"handed,omitempty"`
	Review review       `json:"review,omitzero"`
	Why    event.Phrase `json:"why,omitempty"`
}

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// dependencies words After, or returns "" if that is empty.
func (c change) dependencies(r event.Reader) string {
	return when(len(c.After) > 0, r.T("It comes after task %s.", Numbers(c.After)))
}

// Every seat reads these with its next input, so they are short.
var (
	added = event.Define("task.added", func(c change, r event.Reader) string {
		if c.Owner.ID != "" {
			return lines(r.T("%s added task %d for %s: %s", c.By.Name, c.Number, c.Owner.Name, c.Title), c.dependencies(r))
		}
		return lines(r.T("%s added task %d: %s", c.By.Name, c.Number, c.Title), c.dependencies(r))
	})
	edited = event.Define("task.edited", func(c change, r event.Reader) string {
		return lines(r.T("%s changed task %d: %s", c.By.Name, c.Number, c.Title), c.dependencies(r))
	})
	claimed = event.Define("task.claimed", func(c change, r event.Reader) string {
		return r.T("%s took task %d: %s", c.By.Name, c.Number, c.Title)
	})
	assigned = event.Define("task.assigned", func(c change, r event.Reader) string {
		if c.Handed != nil {
			return r.T("%s gave task %d to %s, with the branch of %s.", c.By.Name, c.Number, c.Owner.Name, c.Handed.From.Name)
		}
		return r.T("%s gave task %d to %s.", c.By.Name, c.Number, c.Owner.Name)
	})
	released = event.Define("task.released", func(c change, r event.Reader) string {
		return r.T("%s released task %d, which has no owner now.", c.By.Name, c.Number)
	})
	dropped = event.Define("task.dropped", func(c change, r event.Reader) string {
		return lines(r.T("%s dropped task %d: %s", c.By.Name, c.Number, c.Title),
			when(len(c.Others) > 0, r.T("Task %s waits for it, and stays blocked until it is edited or dropped.", Numbers(c.Others))))
	})
	ready = event.Define("task.ready", func(c change, r event.Reader) string {
		return lines(r.T("%s, task %d from %s is yours and ready: %s", c.Owner.Name, c.Number, c.By.Name, c.Title), c.Detail, c.Why.In(r))
	})
	inReview = event.Define("task.review", func(c change, r event.Reader) string {
		return lines(r.T("%s finished task %d. It is done once its work has landed.", c.Owner.Name, c.Number), c.Note)
	})
	finished = event.DefineCard("task.done", func(c change, r event.Reader) event.Card {
		opened := when(len(c.Others) > 0, r.T("Task %s can be claimed now.", Numbers(c.Others)))
		return event.Card{Tone: event.Good, Title: r.T("Task %d is done: %s", c.Number, c.Title), Body: lines(c.Note, opened)}
	})
	notLanded = event.Define("task.not-landed", func(c change, r event.Reader) string {
		return r.T("Task %d waits for a person to land it: %s", c.Number, c.Why.In(r))
	})
	givenUp = event.DefineCard("task.failed", func(c change, r event.Reader) event.Card {
		return event.Card{Tone: event.Bad, Title: givenUpText(c.Number, c.Title, r)}
	})
	stalled = event.DefineCard("task.stalled", func(c change, r event.Reader) event.Card {
		return event.Card{
			Tone: event.Warning, Title: stallText(c.Stall, c.Owner.Name, c.Number, c.Title, r),
			Body: r.T("Wait, or assign it to another seat, which then gets the branch too."),
		}
	})
	resumed = event.Define("task.resumed", func(c change, r event.Reader) string {
		return r.T("%s is back, and still has task %d.", c.Owner.Name, c.Number)
	})

	pinned = event.Define("post.pinned", func(p Pin, r event.Reader) string {
		return r.T("%s pinned a post by %s: %s", p.By.Name, p.Speaker, p.Excerpt)
	})
	unpinned = event.Define("post.unpinned", func(p Pin, r event.Reader) string {
		return r.T("%s unpinned a post by %s: %s", p.By.Name, p.Speaker, p.Excerpt)
	})
)

func givenUpText(number int, title string, r event.Reader) string {
	return r.T("Task %d failed to land %d times, and waits for a person: %s", number, maxFailures, title)
}

func stallText(stall Stall, owner string, number int, title string, r event.Reader) string {
	switch stall {
	case Limited:
		return r.T("%s is limited, and has not finished task %d: %s", owner, number, title)
	case Failed:
		return r.T("%s has failed, and has not finished task %d: %s", owner, number, title)
	default:
		return r.T("%s has stopped, and has not finished task %d: %s", owner, number, title)
	}
}

// onTask makes the rule of an event about one task.
func onTask(kind event.Kind[change], apply func(*Task, change)) event.Rule[board] {
	return event.On(kind, func(b *board, c change, p room.Post) {
		if !b.has(c.Number) {
			return
		}
		b.changes++
		t := &b.tasks[c.Number-1]
		t.Since, t.lastEvent = p.Time(), p.ID
		apply(t, c)
		if b.get(c.Number).State == Blocked {
			t.started, t.Stalled = false, ""
		}
	})
}

// giveTo sets a new owner, who may be nobody, and forgets the old one's progress.
func (t *Task) giveTo(owner Party) {
	t.Owner, t.State = owner, Open
	t.started, t.launch, t.Stalled = false, "", ""
	t.review, t.Note, t.Failures, t.gaveUp = review{}, "", 0, false
}

func newFold() *event.Fold[board] {
	return event.NewFold(
		event.On(added, (*board).onAdded),
		event.On(landing.Ended, (*board).onLandingEnded),
		onTask(edited, func(t *Task, c change) { t.Title, t.Detail, t.After = c.Title, c.Detail, c.After }),
		onTask(claimed, func(t *Task, c change) {
			t.giveTo(c.By)
			t.started, t.launch = true, c.Launch
		}),
		onTask(assigned, func(t *Task, c change) {
			t.giveTo(c.Owner)
			t.handed = cmp.Or(c.Handed, t.handed)
		}),
		onTask(released, func(t *Task, _ change) { t.giveTo(Party{}) }),
		onTask(dropped, func(t *Task, _ change) { t.State, t.Stalled = Dropped, "" }),
		onTask(ready, func(t *Task, c change) { t.started, t.launch, t.handed = true, c.Launch, nil }),
		onTask(inReview, func(t *Task, c change) { t.State, t.review, t.Note, t.Stalled = Review, c.Review, c.Note, "" }),
		onTask(finished, func(t *Task, c change) {
			t.State, t.Note, t.Stalled, t.unannounced = Done, cmp.Or(c.Note, t.Note), "", false
		}),
		onTask(notLanded, func(t *Task, c change) { t.review.tried, t.review.needsPerson, t.review.why = true, true, c.Why }),
		onTask(givenUp, func(t *Task, _ change) { t.gaveUp = true }),
		onTask(stalled, func(t *Task, c change) { t.Stalled = c.Stall }),
		onTask(resumed, func(t *Task, _ change) { t.Stalled = "" }),
		event.On(pinned, func(b *board, pin Pin, _ room.Post) {
			b.changes++
			b.pins = append(b.pins, pin)
		}),
		event.On(unpinned, func(b *board, pin Pin, _ room.Post) {
			b.changes++
			b.pins = slices.DeleteFunc(b.pins, func(p Pin) bool { return p.ID == pin.ID })
		}),
	)
}

func (b *board) onAdded(c change, p room.Post) {
	if c.Number <= len(b.tasks) || c.Number > maxTasks {
		return
	}
	b.changes++
	for len(b.tasks) < c.Number-1 { // a damaged line must not renumber the later tasks
		b.tasks = append(b.tasks, Task{Number: len(b.tasks) + 1, Title: "?", State: Dropped})
	}
	b.tasks = append(b.tasks, Task{
		Number: c.Number, Title: c.Title, Detail: c.Detail, State: Open, Author: c.By, Owner: c.Owner,
		After: c.After, Post: c.Post, Since: p.Time(), key: c.Key, addedFor: c.Owner.ID,
	})
}

// onLandingEnded is what makes a task in review done. It needs no event of ours, so no
// crash can come between the landing's record and the task's.
func (b *board) onLandingEnded(o landing.Outcome, p room.Post) {
	b.landings++
	for i := range b.tasks {
		t := &b.tasks[i]
		if t.State != Review || t.Owner.ID != o.Account {
			continue
		}
		b.changes++
		if t.review.Earlier > 0 {
			t.review.Earlier--
			if o.Commit != t.review.Commit || t.review.Uncommitted {
				continue
			}
		}
		t.Since, t.lastEvent = p.Time(), p.ID
		t.review.tried, t.review.needsPerson, t.review.why = true, false, nil
		switch wokeOwner := len(p.To) > 0; {
		case o.Result.OK():
			t.State, t.unannounced = Done, true
		case !wokeOwner: // the landing did not ask the owner to mend anything
			t.review.needsPerson, t.review.why = true, o.Why
		case o.Auto:
			t.review.failureEnd = p.Pos
			t.Failures++
		default:
			t.review.failureEnd = p.Pos
		}
	}
}
