package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pullcept/room"
)

// benchDescriptors counts the host's open files after a search has read every topic.
func benchDescriptors(l *lab) {
	const topics = 2000
	h := l.newHost()
	dir := filepath.Join(h.home, "topics")
	for i := range topics { // a folder with a log is a topic
		folder := filepath.Join(dir, fmt.Sprint("topic-", i))
		l.check(os.MkdirAll(folder, 0o700))
		line := fmt.Sprintf(`{"message_id":"1","speaker":"Aki","content":%q,"ts":"2026-01-01T00:00:00Z"}`+"\n", needle)
		l.check(os.WriteFile(filepath.Join(folder, "log.jsonl"), []byte(line), 0o600))
	}
	store, err := room.Open(dir) // writes the indexes
	l.check(err)
	l.check(store.Close())
	if found := strings.Count(l.output(h.command("search", needle)), needle+"\n"); found < topics-1 {
		l.check(fmt.Errorf("the search found %d posts of %d", found, topics))
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", h.serverPID()))
	l.check(err)
	l.report(figure{what: "descriptors after a search of 2,000 topics", unit: "files", ours: float64(len(open)), atMost: 200})
}
