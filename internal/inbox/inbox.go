// Package inbox lists all that waits for a person, in every topic. It owns little: an
// item is there for as long as its cause is, in a seat, a request or a topic's log.
// It checks no rights.
package inbox

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/question"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// Kind says what an item waits for.
type Kind string

// The kinds, as `inbox --json` spells them.
const (
	Approval Kind = "approval" // a permission request, whose id the item has
	Dialog   Kind = "dialog"   // something in a seat's pane
	Question Kind = "question" // a question, whose id the item has
	Review   Kind = "review"   // work that is ready to land
	Failed   Kind = "failed"   // a seat or a task that cannot go on
	Finished Kind = "finished" // a turn that ended with no post, and that nobody has seen
)

// Item is one thing that waits.
type Item struct {
	// ID stays the same for as long as the item waits, and is never another item's.
	ID            string
	Kind          Kind
	Topic         string // the topic's id
	Account, Name string // the id and the name of the account that it concerns
	Text          event.Phrase
	Options       []string // a question's
	Asks          bool     // a finished turn ends in a question
	Task          int      // the number of the task that it concerns, if any
	Since         time.Time
}

// Verbatim is the Text of an item that quotes someone, and so has one language.
func Verbatim(text string) event.Phrase { return event.Phrase{i18n.English: text} }

// Source returns a feature's items in one topic, and need not fill in their Topic. They
// must follow from the topic's log alone, since it is asked again only when that grows.
type Source func(*room.Topic) ([]Item, error)

// Inbox is the list of one host.
type Inbox struct {
	rooms    *room.Store
	seats    *seats.Manager
	watchers wake.Set
	items    atomic.Pointer[[]Item]

	mu        sync.Mutex // held for a whole refresh
	logged    *logged
	seatItems seatItems
}

// New makes an inbox, which keeps a cache at path.
func New(path string, rooms *room.Store, manager *seats.Manager, sources ...Source) *Inbox {
	in := &Inbox{rooms: rooms, seats: manager, logged: newLogged(path, append([]Source{questions}, sources...))}
	in.items.Store(new([]Item))
	return in
}

// Run keeps Items up to date until ctx ends.
func (in *Inbox) Run(ctx context.Context) {
	wake.Each(ctx, wake.Any(in.rooms.Watch, in.seats.Watch), in.Refresh)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.logged.save()
}

// Items returns what waits, oldest first. It does no I/O, and may be a moment behind.
func (in *Inbox) Items() []Item { return slices.Clone(*in.items.Load()) }

// Watch sends on changed, without blocking, when Items has changed.
func (in *Inbox) Watch(changed chan<- struct{}) (stop func()) { return in.watchers.Watch(changed) }

// Refresh brings Items up to this moment. It may read logs.
func (in *Inbox) Refresh() {
	in.mu.Lock()
	defer in.mu.Unlock()
	all, approvals := in.seats.Seats(), in.seats.Approvals()
	statuses := make([]seats.Status, len(all))
	for i, seat := range all {
		statuses[i] = seat.Status()
		if err := question.RepeatMissed(seat.Topic()); err != nil && !seat.Topic().Closed() {
			slog.Warn("an answer was not repeated", "error", err)
		}
	}
	items := slices.Concat(in.logged.items(in.rooms), in.seatItems.update(statuses, approvals, time.Now()))
	for _, a := range approvals {
		items = append(items, Item{
			ID: a.ID, Kind: Approval, Topic: a.Topic, Account: a.Account, Name: a.Name, Since: a.Asked,
			Text: Verbatim(seats.SpellOut(a.Tool + ": " + a.Detail)),
		})
	}
	// A log's times are in milliseconds, so its items keep their order within one.
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Topic, b.Topic)) })
	if old := in.items.Swap(&items); !reflect.DeepEqual(*old, items) {
		in.watchers.Notify()
	}
}

// Dismiss takes a seat's failure or finished turn off the list. For any other item it
// returns false.
func (in *Inbox) Dismiss(id string) bool {
	in.mu.Lock()
	found := in.seatItems.dismiss(id)
	in.mu.Unlock()
	in.Refresh()
	return found
}

func questions(topic *room.Topic) (items []Item, _ error) {
	open, err := question.Open(topic)
	for _, q := range open {
		items = append(items, Item{
			ID: q.ID, Kind: Question, Account: q.Account, Name: q.Name, Text: Verbatim(q.Text), Options: q.Options, Since: q.Asked,
		})
	}
	return items, err
}
