package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"pullcept/room"
)

// benchPosts sets room.Post, which every speaker goes through, against appending a
// line of the same length to a file and syncing it. The two take turns, since the
// speed of a disk drifts.
func benchPosts(l *lab) {
	const rounds = 9
	for _, size := range []struct{ logged, text int }{{100_000, 200}, {1_000_000, 2000}} {
		l.check(l.try(func(l *lab) {
			h := l.newHost()
			id := h.fillTopic(size.logged)
			store, err := room.Open(filepath.Join(h.home, "topics"))
			l.check(err)
			l.cleanup(func() { _ = store.Close() })
			topic, err := store.Topic(id)
			l.check(err)

			text := strings.Repeat("x", size.text)
			var bare, one, many timings
			for range rounds {
				before := topic.End()
				one = append(one, l.timePosts(topic, 1, text))
				bare = append(bare, l.timeSyncs(int(topic.End()-before)/postsPerRound))
				many = append(many, l.timePosts(topic, 16, text))
			}
			rate := func(t timings) float64 { return postsPerRound / t.percentile(50) * 1000 }
			what := fmt.Sprintf("durable posts of %d B after %d: ", size.text, size.logged)
			l.report(figure{what: what + "1 speaker", unit: "/s", ours: rate(one), base: rate(bare), against: "append, sync", atLeast: 0.7})
			l.report(figure{what: what + "16 speakers", unit: "/s", ours: rate(many), base: rate(bare), against: "append, sync", atLeast: 4})
		}))
	}
}

// postsPerRound is enough for the index of ids to be saved several times in a run.
const postsPerRound = 4096

// timePosts has speakers post under ids of their own, so each is checked for a repeat.
func (l *lab) timePosts(topic *room.Topic, speakers int, text string) time.Duration {
	var all errgroup.Group
	start := time.Now()
	for i := range speakers {
		account := fmt.Sprint("speaker", i)
		speaker := room.Speaker{Origin: room.SeatOrigin(account), Account: account, Name: account, Role: "cli"}
		all.Go(func() (err error) {
			for n := 0; n < postsPerRound/speakers && err == nil; n++ {
				_, err = topic.Post(speaker, room.Draft{ID: uuid.NewString(), Content: text})
			}
			return err
		})
	}
	l.check(all.Wait())
	return time.Since(start)
}

func (l *lab) timeSyncs(lineLength int) time.Duration {
	f, err := os.OpenFile(filepath.Join(l.tempDir(), "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	l.check(err)
	defer f.Close()
	line := []byte(strings.Repeat("x", lineLength-1) + "\n")
	start := time.Now()
	for range postsPerRound {
		_, err := f.Write(line)
		l.check(err)
		l.check(f.Sync())
	}
	return time.Since(start)
}
