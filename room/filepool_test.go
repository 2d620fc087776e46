package room

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
)

func TestManyTopicsShareAFewDescriptors(t *testing.T) {
	descriptors := func() int {
		if runtime.GOOS != "linux" {
			return 0
		}
		return len(must(os.ReadDir("/proc/self/fd")))
	}
	dir, before := t.TempDir(), descriptors()
	store := openStore(t, dir)
	topics := make([]*Topic, maxOpenFiles+8)
	for i := range topics {
		topics[i] = must(store.Create(""))
	}
	var speakers sync.WaitGroup
	for speaker := range 3 {
		speakers.Go(func() {
			for _, topic := range topics {
				must(topic.Post(aki, Draft{ID: fmt.Sprint(speaker), Content: "needle"}))
			}
		})
	}
	speakers.Wait()
	first := reopen(t, topics[0], nil)
	store, hits := first.store, 0
	check(t, store.Search(t.Context(), "needle", func(Hit) bool { hits++; return true }))
	if held := max(descriptors()-before, len(store.files.opened)); hits != 3*len(topics) || held > maxOpenFiles {
		t.Fatalf("%d hits, and %d files are open", hits, held)
	}

	readOthers := func() {
		for _, topic := range topics[1:] {
			must(must(store.Topic(topic.id)).After(0, 1))
		}
	}
	readOthers()
	if !must(first.Post(aki, Draft{ID: "0", Content: "needle"})).Repeat || say(first, aki, "more").Start == 0 {
		t.Error("a topic whose files were closed lost its posts")
	}
	readOthers()
	check(t, os.Remove(first.log.path))
	if _, err := first.Post(aki, Draft{Content: "x"}); !errors.Is(err, errTampered) {
		t.Errorf("a post to a log that was removed meanwhile gave %v", err)
	}
}
