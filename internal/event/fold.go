package event

import (
	"maps"
	"sync"

	"pullcept/room"
)

// Rule says how one kind of event changes a state S.
type Rule[S any] struct {
	kind  string
	apply func(*S, room.Post)
}

// On makes a Rule. apply must depend only on its arguments, since it runs again
// for every event each time that the host starts.
func On[S, T any](k Kind[T], apply func(state *S, data T, p room.Post)) Rule[S] {
	return Rule[S]{k.name, func(state *S, p room.Post) {
		if data, ok := k.Data(p); ok {
			apply(state, data, p)
		}
	}}
}

// Fold keeps a feature's state for each topic: a zero S, with the topic's events applied
// in order. The log is the only authority, so the state survives a crash as posts do.
type Fold[S any] struct {
	kinds []string
	rules map[string]func(*S, room.Post)

	mu     sync.Mutex
	topics map[*room.Topic]*folded[S]
}

type folded[S any] struct {
	mu    sync.Mutex
	state S
	read  room.Pos
}

// NewFold makes a Fold with one rule for each kind.
func NewFold[S any](rules ...Rule[S]) *Fold[S] {
	f := &Fold[S]{rules: map[string]func(*S, room.Post){}, topics: map[*room.Topic]*folded[S]{}}
	for _, rule := range rules {
		f.kinds = append(f.kinds, rule.kind)
		f.rules[rule.kind] = rule.apply
	}
	return f
}

// Read calls look with the topic's present state. look must not change or keep the
// state, and must not post. It may read the log, so keep it off a screen's goroutine.
func (f *Fold[S]) Read(topic *room.Topic, look func(*S)) error {
	t := f.of(topic)
	t.mu.Lock()
	defer t.mu.Unlock()
	events, err := topic.Events(t.read, f.kinds...)
	if err != nil {
		return err
	}
	for _, p := range events {
		f.rules[p.Kind](&t.state, p)
		t.read = p.Pos
	}
	look(&t.state)
	return nil
}

// Change appends the events that decide returns for the present state, or returns its
// error. Nothing reaches the log in between, so of two who claim one thing, one wins.
// decide must not change or keep the state, nor post: only its events change the state.
func (f *Fold[S]) Change(topic *room.Topic, decide func(*S) ([]room.Event, error)) ([]room.Post, error) {
	// Catch up with the log before locking it, so that a long read holds up no post.
	if err := f.Read(topic, func(*S) {}); err != nil {
		return nil, err
	}
	return topic.Append(func() (events []room.Event, refusal error) {
		if err := f.Read(topic, func(state *S) { events, refusal = decide(state) }); err != nil {
			return nil, err
		}
		return events, refusal
	})
}

func (f *Fold[S]) of(topic *room.Topic) *folded[S] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.topics[topic] == nil {
		maps.DeleteFunc(f.topics, func(other *room.Topic, _ *folded[S]) bool { return other.Closed() })
		f.topics[topic] = &folded[S]{}
	}
	return f.topics[topic]
}
