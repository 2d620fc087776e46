package tasks

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Limits of one topic and of one task. Texts are counted in characters.
const (
	maxTasks   = 10_000
	maxPins    = 20
	maxAfter   = 100
	maxTitle   = 200
	maxDetail  = 20_000
	maxNote    = 1000
	maxExcerpt = 80 // of a pinned post, and of a title in a list
)

// An Actor is who does something to a task.
type Actor struct {
	Party
	Admin bool
	// Launch is the seat's Status.Launch if the actor is a seat, and else empty.
	Launch string
}

// A Draft is a task to be added.
type Draft struct {
	Title, Detail string
	Owner         Party // may be nobody
	After         []int
	Post          string // the id of the post that it is made from, if any
	// Key makes a retry safe: a draft whose key is on the board gives that task.
	Key string
}

// FromPost makes a draft of a post. Its first line is the title.
func FromPost(p room.Post) Draft {
	text := strings.TrimSpace(room.Body(p))
	first, _, _ := strings.Cut(text, "\n")
	d := Draft{Title: event.Shorten(room.OneLine(first), maxTitle), Post: p.ID}
	if d.Title != text {
		d.Detail = event.Shorten(text, maxDetail)
	}
	return d
}

// An Edit changes the fields of a task that are not nil.
type Edit struct {
	Title, Detail *string
	After         *[]int
}

// act collects the events of one act on a board, and whom each of them wakes.
type act struct {
	*board
	by Actor
	// name returns what a party is called now, and mayGoOn whether its seat may
	// work on without a new post.
	name    func(Party) string
	mayGoOn func(Party) bool
	events  []room.Event
}

// emit adds an event about a task. It never wakes the actor, and a seat is not told
// what it has done itself.
func (a *act) emit(kind event.Kind[change], t Task, c change, wake ...Party) {
	c.Number, c.Title = t.Number, t.Title
	if c.By.ID == "" {
		c.By = a.by.Party
	}
	var to []string
	for _, p := range wake {
		if p.ID != "" && p.ID != a.by.ID && len(to) < room.MaxAddressees && !slices.Contains(to, a.name(p)) {
			to = append(to, a.name(p))
		}
	}
	a.append(kind.New(strconv.Itoa(t.Number), c, to...))
}

func (a *act) append(e room.Event) {
	if a.by.Launch != "" {
		e.Except = room.SeatOrigin(a.by.ID)
	}
	a.events = append(a.events, e)
}

// ifAtWork returns a task's owner if it may still be working on the task, and else nobody.
// Only such an owner has to be woken when the task changes or is taken from it.
func (a *act) ifAtWork(t Task) Party {
	if t.started && a.mayGoOn(t.Owner) {
		return t.Owner
	}
	return Party{}
}

func (a *act) find(n int) (Task, error) {
	if !a.has(n) {
		return Task{}, errNoTask(n)
	}
	return a.get(n), nil
}

func errNoTask(n int) error {
	return i18n.Errorf("there is no task %d; list the tasks to see their numbers", n)
}

func errEnded(t Task) error {
	if t.State == Done {
		return i18n.Errorf("task %d is done; add a new one if more is needed", t.Number)
	}
	return i18n.Errorf("task %d was dropped; add a new one if it is needed after all", t.Number)
}

func (a *act) errBlocked(t Task) error {
	waitsFor := slices.DeleteFunc(slices.Clone(t.After), func(n int) bool { return !a.isUnfinished(n) })
	return i18n.Errorf("task %d is blocked until task %s is done", t.Number, Numbers(waitsFor))
}

// mayChange lets a task's owner, its author and an admin change it until it has ended.
func (a *act) mayChange(t Task) error {
	switch {
	case t.State.Ended():
		return errEnded(t)
	case a.by.Admin || a.by.ID == t.Owner.ID || a.by.ID == t.Author.ID:
		return nil
	case t.Owner.ID == "":
		return i18n.Errorf("task %d is not yours; claim it first, or ask its author, %s", t.Number, a.name(t.Author))
	}
	return i18n.Errorf("%s has task %d; only its owner, its author or an admin may change it", a.name(t.Owner), t.Number)
}

// clean returns a task's texts and dependencies as they are stored, or what is wrong with them.
func (a *act) clean(t Task) (Task, error) {
	t.Title, t.Detail = room.OneLine(t.Title), strings.TrimSpace(room.Plain(t.Detail))
	t.After = slices.Compact(slices.Sorted(slices.Values(t.After)))
	switch {
	case t.Title == "":
		return t, i18n.Errorf("a task needs a title")
	case utf8.RuneCountInString(t.Title) > maxTitle:
		return t, i18n.Errorf("a task's title has at most %d characters; put the rest in its detail", maxTitle)
	case utf8.RuneCountInString(t.Detail) > maxDetail:
		return t, i18n.Errorf("a task's detail has at most %d characters; put it in a file, and give the path", maxDetail)
	case len(t.After) > maxAfter:
		return t, i18n.Errorf("a task comes after at most %d others", maxAfter)
	}
	return t, nil
}

func (a *act) checkOrder(t Task) error {
	seen := map[int]bool{}
	for _, n := range t.After {
		switch {
		case a.leadsTo(n, t.Number, seen):
			return i18n.Errorf("task %d cannot come after task %d: it would wait for itself", t.Number, n)
		case !a.has(n):
			return errNoTask(n)
		case a.get(n).State == Dropped:
			return errEnded(a.get(n))
		}
	}
	return nil
}

// leadsTo reports whether task n is the target or waits for it, through any others.
func (b *board) leadsTo(n, target int, seen map[int]bool) bool {
	if n == target {
		return true
	}
	if seen[n] || !b.has(n) || !b.has(target) { // nothing waits for a task that is being added
		return false
	}
	seen[n] = true
	return slices.ContainsFunc(b.tasks[n-1].After, func(next int) bool { return b.leadsTo(next, target, seen) })
}

// add returns the number of the new task, or of the one that this is a retry of. A
// model has no key, so a seat's very same unfinished task counts as a retry.
func (a *act) add(d Draft) (int, error) {
	t, err := a.clean(Task{Number: len(a.tasks) + 1, Title: d.Title, Detail: d.Detail, After: d.After})
	if err != nil {
		return 0, err
	}
	for _, old := range slices.Backward(a.tasks) {
		sameWork := d.Key == "" && !old.State.Ended() && old.Title == t.Title && old.Detail == t.Detail &&
			(old.addedFor == d.Owner.ID || old.Owner.ID == d.Owner.ID) && slices.Equal(old.After, t.After)
		sameKey := d.Key != "" && old.key == d.Key
		if old.Author.ID == a.by.ID && (sameWork || sameKey) {
			return old.Number, nil
		}
	}
	if len(a.tasks) >= maxTasks {
		return 0, i18n.Errorf("a topic has at most %d tasks; go on in a new topic", maxTasks)
	}
	if err := a.checkOrder(t); err != nil {
		return 0, err
	}
	a.emit(added, t, change{Owner: d.Owner, Detail: t.Detail, After: t.After, Post: d.Post, Key: d.Key})
	return t.Number, nil
}

func (a *act) edit(old Task, e Edit) error {
	if err := a.mayChange(old); err != nil {
		return err
	}
	t := old
	if e.Title != nil {
		t.Title = *e.Title
	}
	if e.Detail != nil {
		t.Detail = *e.Detail
	}
	if e.After != nil {
		t.After = *e.After
	}
	t, err := a.clean(t)
	if err != nil {
		return err
	}
	reordered := !slices.Equal(t.After, old.After)
	switch {
	case reordered && t.State == Review:
		return i18n.Errorf("task %d is in review, so it is too late to change what it comes after", t.Number)
	case reordered:
		err = a.checkOrder(t)
	case t.Title == old.Title && t.Detail == old.Detail:
		return nil
	}
	if err == nil {
		a.emit(edited, t, change{Detail: t.Detail, After: t.After}, a.ifAtWork(old))
	}
	return err
}

// next returns the task that a claim with no number takes: one that was given to the
// actor and that it has not begun, else the oldest that is open.
func (a *act) next() (Task, error) {
	mine := a.where(func(t Task) bool { return t.State == Claimed && t.Owner.ID == a.by.ID && !t.started })
	if found := append(mine, a.where(func(t Task) bool { return t.State == Open })...); len(found) > 0 {
		return found[0], nil
	}
	if taken := a.where(func(t Task) bool { return t.State == Claimed && t.Owner.ID != a.by.ID }); len(taken) > 0 {
		last := slices.MaxFunc(taken, func(x, y Task) int { return x.Since.Compare(y.Since) })
		return Task{}, i18n.Errorf("no task is free to claim; %s has task %d", a.name(last.Owner), last.Number)
	}
	return Task{}, i18n.Errorf("no task is free to claim")
}

func (a *act) claim(t Task) error {
	switch {
	case t.State.Ended():
		return errEnded(t)
	case t.Owner.ID != "" && t.Owner.ID != a.by.ID:
		return i18n.Errorf("%s has task %d; claim another", a.name(t.Owner), t.Number)
	case t.State == Blocked:
		return a.errBlocked(t)
	case t.State != Review && !t.started:
		a.emit(claimed, t, change{Launch: a.by.Launch})
	}
	return nil
}

// assign gives a task to another owner, with the work that was done on it, if any. The
// new owner is woken by tell, once the task and its branch are ready.
func (a *act) assign(t Task, to Party, work *handover) error {
	if t.Owner.ID == to.ID && !t.State.Ended() {
		return nil
	}
	if err := a.mayChange(t); err != nil {
		return err
	}
	a.emit(assigned, t, change{Owner: to, Handed: work}, a.ifAtWork(t))
	return nil
}

func (a *act) release(t Task) error {
	if t.Owner.ID == "" && !t.State.Ended() {
		return nil
	}
	if err := a.mayChange(t); err != nil {
		return err
	}
	a.emit(released, t, change{}, a.ifAtWork(t))
	return nil
}

func (a *act) drop(t Task) error {
	if t.State == Dropped {
		return nil
	}
	if err := a.mayChange(t); err != nil {
		return err
	}
	stranded := a.where(func(other Task) bool { return other.State == Blocked && slices.Contains(other.After, t.Number) })
	wake := []Party{a.ifAtWork(t)}
	for _, other := range stranded {
		wake = append(wake, other.Author)
	}
	a.emit(dropped, t, change{Others: numbersOf(stranded)}, wake...)
	return nil
}

// done finishes a task, or puts it in review if unlanded, its owner's work that has not
// landed, is not nil. An admin can finish a task that is in review already.
func (a *act) done(t Task, note string, unlanded *review) error {
	if t.State == Done {
		return nil
	}
	if err := a.mayChange(t); err != nil {
		return err
	}
	note = strings.TrimSpace(room.Plain(note))
	switch {
	case t.State == Blocked:
		return a.errBlocked(t)
	case utf8.RuneCountInString(note) > maxNote:
		return i18n.Errorf("a note has at most %d characters; post the rest in the room", maxNote)
	case unlanded == nil, t.State == Review && a.by.Admin:
		a.finish(t, note)
		return nil
	}
	sameWork := t.State == Review && t.review.Commit == unlanded.Commit && t.review.Uncommitted == unlanded.Uncommitted
	triesAgain := unlanded.Auto && (t.review.tried || !t.review.Auto) && t.Failures < maxFailures
	if !sameWork || triesAgain {
		if note == "" {
			note = t.Note
		}
		a.emit(inReview, t, change{Owner: t.Owner, Note: note, Review: *unlanded})
	}
	return nil
}

// finish says that a task is done, and wakes its author.
func (a *act) finish(t Task, note string) {
	opened := a.where(func(other Task) bool {
		waitsForAnother := slices.ContainsFunc(other.After, func(n int) bool { return n != t.Number && a.isUnfinished(n) })
		return other.Owner.ID == "" && !other.State.Ended() && slices.Contains(other.After, t.Number) && !waitsForAnother
	})
	a.emit(finished, t, change{Owner: t.Owner, Note: note, Others: numbersOf(opened)}, t.Author)
}

func (a *act) pin(p room.Post) error {
	switch {
	case slices.ContainsFunc(a.pins, func(pin Pin) bool { return pin.ID == p.ID }):
		return nil
	case len(a.pins) >= maxPins:
		return i18n.Errorf("a topic has at most %d pinned posts; unpin one first", maxPins)
	}
	a.append(pinned.New(p.ID, Pin{p.ID, a.by.Party, p.Speaker, event.Shorten(room.OneLine(room.Body(p)), maxExcerpt), p.Start}))
	return nil
}

func (a *act) unpin(id string) error {
	i := slices.IndexFunc(a.pins, func(pin Pin) bool { return pin.ID == id })
	if i < 0 {
		return nil
	}
	pin := a.pins[i]
	if !a.by.Admin && a.by.ID != pin.By.ID {
		return i18n.Errorf("%s pinned this post; only they or an admin may unpin it", a.name(pin.By))
	}
	pin.By = a.by.Party
	a.append(unpinned.New(id, pin))
	return nil
}
