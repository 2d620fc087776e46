package collision

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/git/gittest"
	"pullcept/internal/landing"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats/worktree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRooms(t *testing.T) *room.Store {
	rooms := must(room.Open(t.TempDir()))
	t.Cleanup(func() { _ = rooms.Close() })
	return rooms
}

func expectTold(t *testing.T, topic *room.Topic, want ...string) {
	t.Helper()
	var got []string
	for _, p := range must(topic.Events(0, "seat.collision")) {
		n, _ := found.Data(p)
		got = append(got, fmt.Sprint(p.To, n.Files))
		if !strings.Contains(p.Content, n.Files[0]) {
			t.Errorf("no file is named in %q", p.Content)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("told %q, want %q", got, want)
	}
}

func TestBranchesThatWillConflictAreToldOnce(t *testing.T) {
	repo, home, topic := gittest.New(t), config.Home(t.TempDir()), must(newRooms(t).Create("test"))
	middle := strings.Repeat("line\n", 9)
	repo.Commit("long.txt", "first\n"+middle+"last\n")
	var seats []Seat
	for _, name := range []string{"Ada", "Cody"} {
		tree := must(worktree.Open(t.Context(), worktree.Options{Home: home, TopicID: topic.ID(), Account: config.Account{ID: name, Name: name}, Dir: repo.Dir}))
		seats = append(seats, Seat{Topic: topic, Account: name, Name: name, Tree: tree})
	}
	ada, cody := gittest.At(t, seats[0].Tree.Root()), gittest.At(t, seats[1].Tree.Root())
	look := func() { // as a new host does
		b := branches{refsChanged: make(chan struct{}, 1)}
		defer b.unwatch()
		b.follow(t.Context(), seats)
		b.look(t.Context())
	}

	// Two ends of one file merge, and a conflict with the base is none between seats.
	ada.Commit("long.txt", "Ada\n"+middle+"last\n")
	cody.Write("base.txt", "Cody")
	cody.Commit("long.txt", "first\n"+middle+"Cody\n")
	repo.Commit("base.txt", "mine")
	ada.Git("merge", "--no-edit", "main")
	look()
	expectTold(t, topic)

	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { WatchBranches(ctx, func() []Seat { return slices.Clone(seats) }, new(wake.Set).Watch) })
	ada.Commit("設計 メモ.md", "Ada")
	cody.Commit("設計 メモ.md", "Cody")
	_ = wake.Until(ctx, topic.Watch, func() (bool, error) { return topic.End() > 0, nil })
	stop()
	watching.Wait()
	const first = "[Ada Cody] [設計 メモ.md]"
	cody.Commit("設計 メモ.md", "Cody again")
	look()
	expectTold(t, topic, first)

	ada.Commit("new", "Ada")
	cody.Commit("new", "Cody")
	look()
	expectTold(t, topic, first, "[Ada Cody] [new]")

	must(event.Post(topic, landing.Ended.New("Ada", landing.Outcome{Account: "Ada", Result: landing.Landed})))
	look()
	expectTold(t, topic, first, "[Ada Cody] [new]", "[Ada Cody] [new 設計 メモ.md]")
}

func TestEditsOfOneFileAreToldOnceUnlessTheFirstWasCommitted(t *testing.T) {
	repo, rooms := gittest.New(t), newRooms(t)
	topic, other := must(rooms.Create("test")), must(rooms.Create("other"))
	ada := Seat{Topic: topic, Account: "Ada", Name: "Ada", Dir: repo.Dir}
	cody := Seat{Topic: topic, Account: "Cody", Name: "Cody", Dir: repo.Dir}
	gem := Seat{Topic: other, Account: "Gem", Name: "Gem", Dir: repo.Dir}
	seats := []Seat{ada, cody, gem}
	edits := NewEdits(func() []Seat { return seats })
	write := func(by Seat, name string, after time.Duration) {
		edits.look(t.Context(), edit{by, filepath.Join(repo.Dir, name), time.Now().Add(after)})
	}

	write(ada, "a", 0)
	write(ada, "a", 0)
	repo.Commit("a", "Ada")
	write(cody, "a", time.Minute)
	write(ada, "../elsewhere", 0)
	write(cody, "../elsewhere", 0)
	expectTold(t, topic)

	write(ada, "a", time.Minute)
	write(cody, "a", time.Minute)
	expectTold(t, topic, "[Ada Cody] [a]")

	write(ada, "b", 0)
	write(cody, "c", 0)
	seats = []Seat{ada, gem}
	write(gem, "b", 0)
	write(gem, "c", 0)
	expectTold(t, topic, "[Ada Cody] [a]", "[Ada] [b]")
	expectTold(t, other, "[Gem] [b]")
}
