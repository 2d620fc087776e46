package event_test

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

type claim struct {
	Owner string    `json:"owner"`
	At    time.Time `json:"at"`
}

var claimed = event.Define("test.claimed", func(c claim, r event.Reader) string {
	return c.Owner + " " + r.T("start") + " " + r.Time(c.At)
})

type owners struct{ bySubject map[string]string }

func newFold() *event.Fold[owners] {
	return event.NewFold(event.On(claimed, func(s *owners, c claim, p room.Post) {
		if s.bySubject == nil {
			s.bySubject = map[string]string{}
		}
		s.bySubject[p.Subject] = c.Owner
	}))
}

func open(t *testing.T, dir string) (*room.Store, *room.Topic) {
	t.Helper()
	store, err := room.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	topic, err := store.Ensure("t", "", time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return store, topic
}

func TestEachReaderHasTheirOwnWords(t *testing.T) {
	_, topic := open(t, t.TempDir())
	posts, err := event.Post(topic, claimed.New("1", claim{"Ada", time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}, "Lin"))
	if err != nil {
		t.Fatal(err)
	}
	p := posts[0]
	if p.Role != room.RoleApp || !p.Quiet || !p.Addresses("Lin") || p.Content != event.Text(p, event.Reader{}) {
		t.Errorf("the line is %+v", p)
	}
	tokyo := event.Reader{Translator: i18n.New(i18n.Japanese), Zone: time.FixedZone("JST", 9*60*60)}
	if got := event.Text(p, tokyo); got != "Ada 起動 2026-03-01 09:00 JST" {
		t.Errorf("in Tokyo it reads %q", got)
	}
	for name, change := range map[string]func(*room.Post){
		"an unknown kind":   func(p *room.Post) { p.Kind = "later.kind" },
		"unreadable data":   func(p *room.Post) { p.Data = []byte(`[1]`) },
		"not from the host": func(p *room.Post) { p.Role = room.RoleMember },
	} {
		other := p
		change(&other)
		if got := event.Text(other, tokyo); got != p.Content {
			t.Errorf("%s reads %q", name, got)
		}
	}
}

func TestOfManyWhoClaimOneWinsAndARestartKeepsIt(t *testing.T) {
	dir := t.TempDir()
	store, topic := open(t, dir)
	errTaken := errors.New("taken")
	var (
		all     sync.WaitGroup
		mu      sync.Mutex
		winners = map[string]string{}
	)
	for i := range 24 {
		all.Go(func() {
			subject, name := fmt.Sprint(i%3), fmt.Sprint("seat", i)
			_, err := newFold().Change(topic, func(s *owners) ([]room.Event, error) {
				if s.bySubject[subject] != "" {
					return nil, errTaken
				}
				return []room.Event{claimed.New(subject, claim{Owner: name})}, nil
			})
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil && winners[subject] == "":
				winners[subject] = name
			case !errors.Is(err, errTaken):
				t.Errorf("%s got %v, and %q has it", name, err, winners[subject])
			}
		})
	}
	all.Wait()
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	_, topic = open(t, dir)
	err := newFold().Read(topic, func(s *owners) {
		if len(winners) != 3 || !maps.Equal(s.bySubject, winners) {
			t.Errorf("the state is %v, and the winners were %v", s.bySubject, winners)
		}
	})
	if err != nil || topic.Info().Posts != 3 {
		t.Errorf("%d lines, %v", topic.Info().Posts, err)
	}
}
