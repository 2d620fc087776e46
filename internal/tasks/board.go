// Package tasks keeps a topic's tasks and pinned posts, as events in its log.
//
// board.go is the state and events.go how each event changes it. rules.go decides,
// with no I/O, which events an act causes. Service runs those rules for callers, and
// follows the seats to tell owners and authors what concerns them. What is still to
// be told is part of the state, so a host that was killed tells it after its restart.
package tasks

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"pullcept/internal/event"
	"pullcept/room"
)

// State is how far a task has come.
type State string

// The states, as `task list --json` spells them.
const (
	Blocked State = "blocked" // a task that it comes after is not done
	Open    State = "open"
	Claimed State = "claimed"
	Review  State = "review" // its owner has finished, and the work has not landed
	Done    State = "done"
	Dropped State = "dropped"
)

// Ended reports whether nothing more will happen to a task in this state.
func (s State) Ended() bool { return s == Done || s == Dropped }

// Stall is why a task's owner cannot go on. The zero value says that it can.
type Stall string

// The stalls.
const (
	Stopped Stall = "stopped"
	Failed  Stall = "failed"
	Limited Stall = "limited"
)

// maxFailures is how often a task's landing may fail before it waits for a person.
const maxFailures = 3

// A Party is a task's author or owner. The zero value is nobody.
type Party struct {
	// ID is an account's id, or the origin of a token that has no account.
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Task is one piece of work in a topic.
type Task struct {
	Number        int
	Title, Detail string
	State         State
	Author, Owner Party
	After         []int
	Post          string // the id of the post that it was made from
	Note          string // what its owner said on finishing it
	Stalled       Stall
	Failures      int       // of landings that the host began, under this owner
	Since         time.Time // when something last happened to it

	key       string // the Key of its Draft
	addedFor  string // the id of the Owner of its Draft, if any
	lastEvent string // the id of the event that set Since
	// started is set once the owner knows that it can begin. launch is the run of the
	// owner's seat that was told.
	started bool
	launch  string
	handed  *handover // work that is still to be merged into the owner's branch
	review  review
	// unannounced is set from the landing that finished it until its author is told.
	unannounced bool
	gaveUp      bool // the room knows that it failed maxFailures times
}

// handover is the unlanded work of an earlier owner.
type handover struct {
	From   Party  `json:"from"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// review describes the unlanded work of a task in review.
type review struct {
	Commit      string `json:"commit,omitempty"`
	Uncommitted bool   `json:"uncommitted,omitempty"`
	// Auto is set if the project lands finished tasks by itself.
	Auto bool `json:"auto,omitempty"`
	// Earlier counts the owner's landings that were queued before the task was finished.
	// Their results do not count for this task, unless they land the same commit.
	Earlier int `json:"earlier,omitempty"`

	tried       bool         // a landing of it has ended
	needsPerson bool         // only a person can take it further
	why         event.Phrase // the reason for needsPerson
	failureEnd  room.Pos     // the end of the post that told its owner of a failure
}

// wantsLanding reports whether the host is to land the task's work.
func (t Task) wantsLanding() bool {
	return t.State == Review && t.review.Auto && !t.review.Uncommitted && !t.review.tried && t.Failures < maxFailures
}

// A Pin is a pinned post.
type Pin struct {
	ID      string   `json:"id"`
	By      Party    `json:"by"`
	Speaker string   `json:"speaker,omitempty"`
	Excerpt string   `json:"excerpt,omitempty"`
	Start   room.Pos `json:"start,omitempty"`
}

// board is the state of one topic.
type board struct {
	// tasks has task n at n-1. A stored State is Open until the task is in review or
	// has ended; get works out the rest.
	tasks []Task
	pins  []Pin
	// These two only grow, so a reader can tell whether what it saw is out of date.
	landings int // that have ended
	changes  int // to tasks or pins
}

func (b *board) has(n int) bool { return 1 <= n && n <= len(b.tasks) }

// get returns a task that the board has.
func (b *board) get(n int) Task {
	t := b.tasks[n-1]
	switch {
	case t.State != Open:
	case slices.ContainsFunc(t.After, b.isUnfinished):
		t.State = Blocked
	case t.Owner.ID != "":
		t.State = Claimed
	}
	return t
}

func (b *board) isUnfinished(n int) bool { return !b.has(n) || b.tasks[n-1].State != Done }

// where returns the tasks that match, oldest first.
func (b *board) where(match func(Task) bool) (found []Task) {
	for i := range b.tasks {
		if t := b.get(i + 1); match(t) {
			found = append(found, t)
		}
	}
	return found
}

// A List is a topic's tasks and pinned posts at one moment. It never changes.
type List struct {
	Tasks []Task // all of them, by number
	Pins  []Pin
}

func (b *board) list() *List {
	return &List{b.where(func(Task) bool { return true }), slices.Clone(b.pins)}
}

// Of returns the tasks that an account owns and that have not ended.
func (l *List) Of(accountID string) (owned []Task) {
	for _, t := range l.Tasks {
		if t.Owner.ID == accountID && accountID != "" && !t.State.Ended() {
			owned = append(owned, t)
		}
	}
	return owned
}

// Current returns the task that an account is on: its first that is claimed, else in
// review, else blocked.
func (l *List) Current(accountID string) (Task, bool) {
	owned := l.Of(accountID)
	for _, state := range []State{Claimed, Review, Blocked} {
		if i := slices.IndexFunc(owned, func(t Task) bool { return t.State == state }); i >= 0 {
			return owned[i], true
		}
	}
	return Task{}, false
}

// IsPinned reports whether the post with this id is pinned.
func (l *List) IsPinned(id string) bool {
	return slices.ContainsFunc(l.Pins, func(p Pin) bool { return p.ID == id })
}

// Numbers writes tasks' numbers as a list, such as "1, 3".
func Numbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, ", ")
}

func numbersOf(tasks []Task) (numbers []int) {
	for _, t := range tasks {
		numbers = append(numbers, t.Number)
	}
	return numbers
}
