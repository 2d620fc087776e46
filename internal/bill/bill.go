// Package bill adds up the turns, tokens and reported cost of each seat in each topic,
// and holds a topic to its budget. It checks no rights.
package bill

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

const (
	formatVersion = 1
	// writeLag is how long a CLI may take to write its figures. After a seat has changed,
	// they are read at once and again after this time.
	writeLag = time.Second
)

// Line is what one account has spent in a topic.
type Line struct {
	Account string `json:"account_id"`
	Name    string `json:"account"`
	seats.Spending
}

// Bill is what a topic has spent, and may spend.
type Bill struct {
	Lines  []Line `json:"seats"`
	Budget Budget `json:"budget,omitzero"`
}

// Total adds up the lines.
func (b Bill) Total() (total seats.Spending) {
	for _, line := range b.Lines {
		total = total.Plus(line.Spending)
	}
	return total
}

// file is a topic's bill.json.
type file struct {
	Version int `json:"version"`
	Bill
	// Told is the highest level of this budget that the room has been told of.
	Told level `json:"told,omitempty"`
}

// Book holds the bills of one host.
type Book struct {
	seats    *seats.Manager
	watchers wake.Set

	mu       sync.Mutex
	topics   map[*room.Topic]file
	launches []*launch // oldest first
}

// launch is one run of a seat.
type launch struct {
	seat      *seats.Seat
	meter     seats.Meter
	before    *seats.Spending // its account's line without this run; nil before the first reading
	status    seats.Status    // only the parts that change when it spends
	changed   time.Time       // when status last did
	readAgain bool            // its CLI may still be writing the figures for that change
}

// New makes a book for the seats of a manager.
func New(manager *seats.Manager) *Book {
	return &Book{seats: manager, topics: map[*room.Topic]file{}}
}

// Watch sends on changed, without blocking, when a bill or a budget has changed.
func (b *Book) Watch(changed chan<- struct{}) (stop func()) { return b.watchers.Watch(changed) }

// Run follows the seats until ctx ends.
func (b *Book) Run(ctx context.Context) {
	changed := make(chan struct{}, 1)
	defer b.seats.Watch(changed)()
	var again <-chan time.Time
	for ctx.Err() == nil {
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
		}
		again = nil
		if b.follow(ctx.Err() != nil) {
			again = time.After(writeLag)
		}
	}
}

// Of returns a topic's bill as of this moment. It reads files.
func (b *Book) Of(topic *room.Topic) (Bill, error) {
	b.follow(true)
	return b.Saved(topic)
}

// Saved is Of without asking the CLIs' files, and so may be a second behind.
func (b *Book) Saved(topic *room.Topic) (Bill, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f, err := b.load(topic)
	return f.Bill, err
}

// follow reads the figures of all seats, or of those that have done something. It
// reports whether some are to be read once more.
func (b *Book) follow(all bool) (again bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	listed := b.seats.Seats()
	for _, seat := range listed {
		known := slices.ContainsFunc(b.launches, func(l *launch) bool { return l.seat == seat })
		if !known && !seat.Status().Started.IsZero() {
			b.launches = append(b.launches, &launch{seat: seat})
		}
	}
	for _, l := range b.launches {
		if l.status.State == seats.Exited { // it has had its last reading
			continue
		}
		status, now := l.seat.Status(), time.Now()
		latest := seats.Status{State: status.State, Activity: status.Activity, Turns: status.Turns, Usage: status.Usage}
		changed := !reflect.DeepEqual(latest, l.status)
		if changed {
			l.status, l.changed = latest, now
		}
		settled := now.Sub(l.changed) >= writeLag
		if all || changed || l.readAgain && settled {
			if err := b.read(l); err != nil && !l.seat.Topic().Closed() {
				slog.Warn("a topic's bill was not kept", "topic", status.Topic, "error", err)
			}
		}
		l.readAgain = !settled
		again = again || l.readAgain
	}
	b.launches = slices.DeleteFunc(b.launches, func(l *launch) bool {
		return l.status.State == seats.Exited && !slices.Contains(listed, l.seat)
	})
	return again
}

// read brings a seat's line up to date. The caller holds mu.
func (b *Book) read(l *launch) error {
	topic, status := l.seat.Topic(), l.seat.Status()
	f, err := b.load(topic)
	if err != nil {
		return err
	}
	f.Lines = slices.Clone(f.Lines) // bills that were handed out share the old ones
	i := slices.IndexFunc(f.Lines, func(line Line) bool { return line.Account == status.Account })
	if i < 0 {
		i, f.Lines = len(f.Lines), append(f.Lines, Line{Account: status.Account})
	}
	if l.before == nil {
		l.before = new(f.Lines[i].Spending)
	}
	f.Lines[i].Name, f.Lines[i].Spending = status.Name, l.before.Plus(l.meter.Read(l.seat))
	return b.save(topic, f)
}

func path(topic *room.Topic) string { return filepath.Join(topic.Dir(), "bill.json") }

// load returns a topic's file. A damaged one is kept aside, and the count starts anew.
// The caller holds mu.
func (b *Book) load(topic *room.Topic) (file, error) {
	f, known := b.topics[topic]
	if known {
		return f, nil
	}
	err := disk.ReadJSON(path(topic), formatVersion, &f)
	if disk.IsDamaged(err) {
		slog.Warn("a topic's bill is damaged", "error", err)
		f, err = file{}, disk.Rename(path(topic), path(topic)+".damaged")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file{}, err
	}
	maps.DeleteFunc(b.topics, func(other *room.Topic, _ file) bool { return other.Closed() })
	f.Version = formatVersion
	b.topics[topic] = f
	return f, nil
}

// save holds a topic to its budget, and writes its file if that has changed. The caller holds mu.
func (b *Book) save(topic *room.Topic, f file) error {
	if topic.Closed() {
		return room.ErrClosed
	}
	err := b.enforce(topic, &f)
	if reflect.DeepEqual(f, b.topics[topic]) {
		return err
	}
	b.topics[topic] = f
	b.watchers.Notify()
	return errors.Join(err, disk.WriteJSON(path(topic), f))
}
