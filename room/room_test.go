package room

import (
	"fmt"
	"slices"
	"testing"
)

var (
	aki   = Speaker{Origin: PersonOrigin("a"), Account: "a", Name: "Aki", Role: RoleAdmin}
	birch = Speaker{Origin: SeatOrigin("b"), Account: "b", Name: "Birch", FullName: "Claude Birch", Role: "cli"}
)

// must returns v, and panics if there was an error.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newTopic(t testing.TB) *Topic { return must(openStore(t, t.TempDir()).Create("")) }

// reopen closes a topic's store, calls meanwhile, and opens the topic again.
func reopen(t testing.TB, topic *Topic, meanwhile func()) *Topic {
	t.Helper()
	check(t, topic.store.Close())
	if meanwhile != nil {
		meanwhile()
	}
	return must(openStore(t, topic.store.dir).Topic(topic.id))
}

func say(topic *Topic, s Speaker, content string) Post {
	return must(topic.Post(s, Draft{Content: content})).Post
}

func search(t testing.TB, topic *Topic, text string) (found []Post) {
	t.Helper()
	check(t, topic.Search(t.Context(), text, func(hit Hit) bool { found = append(found, hit.Post); return true }))
	return found
}

func fill(topic *Topic, from, to int) {
	var posts []Post
	for i := from; i < to; i++ {
		posts = append(posts, Post{ID: fmt.Sprint("m-", i), Speaker: "Aki", Content: fmt.Sprint("post ", i), TS: "2026-03-01T00:00:00.000Z"})
	}
	must(topic.Import(posts))
}

func wantContents(t testing.TB, posts []Post, want ...string) {
	t.Helper()
	var got []string
	for _, p := range posts {
		got = append(got, p.Content)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %.80q, want %.80q", got, want)
	}
}

func TestFloorAndRepeatsHoldAcrossARestart(t *testing.T) {
	topic := newTopic(t)
	fill(topic, 0, 9000)
	task := must(topic.Post(aki, Draft{ID: "task", Content: "fix a.go"})).Post
	say(topic, aki, "no, b.go")
	topic = reopen(t, topic, nil)

	r := must(topic.Post(birch, Draft{Content: "fixed a.go", Floor: SeenID(task.ID)}))
	wantContents(t, r.Missed, "no, b.go")
	r = must(topic.Post(birch, Draft{Content: "fixed b.go", Floor: SeenID(r.Missed[0].ID)}))
	if r.Refused() || r.Post.LastSeen == "" {
		t.Fatalf("after seeing the correction: %+v", r)
	}
	if r := must(topic.Post(aki, Draft{ID: "task", Content: "fix a.go", Floor: SeenUpTo(0)})); !r.Repeat || r.Post.Pos != task.Pos {
		t.Fatalf("the retry got %+v", r)
	}
	wantContents(t, must(topic.Before(topic.End(), 3)), "fix a.go", "no, b.go", "fixed b.go")
	wantContents(t, search(t, topic, "B.GO"), "fixed b.go", "no, b.go")
	for i := range 9000 {
		wantContents(t, []Post{must(topic.Locate(fmt.Sprint("m-", i)))}, fmt.Sprint("post ", i))
	}
}
