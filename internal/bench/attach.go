package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"time"

	"pullcept/room"
)

// roomSize is how much there is in a room. The second is ten times the first.
type roomSize struct{ seats, posts int }

var roomSizes = []roomSize{{2, 1_000}, {20, 10_000}}

func (s roomSize) String() string { return fmt.Sprintf("%d seats, %d posts", s.seats, s.posts) }

// fillTopic makes a topic with so many posts and returns its id. It must be
// called before the host has started.
func (h *host) fillTopic(posts int) string {
	l := h.lab
	store, err := room.Open(filepath.Join(h.home, "topics"))
	l.check(err)
	topic, err := store.Create("benchmark")
	l.check(err)
	all, r := make([]room.Post, posts), rand.New(rand.NewPCG(1, 1))
	for i := range all {
		var text bytes.Buffer
		asciiLine(&text, r)
		all[i] = room.Post{ID: fmt.Sprint("post-", i), Speaker: fmt.Sprint("speaker", i%4), Content: text.String(), TS: time.Now().UTC().Format(time.RFC3339)}
	}
	_, err = topic.Import(all)
	l.check(err)
	l.check(store.Close())
	return topic.ID()
}

// benchAttach times from the start of the client until it has drawn the text of
// a pane, with the panes tiled and, in pullcept, the room beside them. The two
// take turns, so that both meet the same noise. Each program's own start, timed
// by asking for its version, is taken off.
func benchAttach(l *lab) {
	const rounds = 100
	ourStart := l.timeRuns(rounds, l.binary(), "--version").percentile(50)
	tmuxStart := l.timeRuns(rounds, "tmux", "-V").percentile(50)
	l.report(figure{what: "starting the program", unit: "ms", ours: ourStart, atMost: 30})
	for _, size := range roomSizes {
		l.check(l.try(func(l *lab) {
			h, tm := l.newHost(), l.newTmux()
			h.topic = h.fillTopic(size.posts)
			for range size.seats {
				for _, m := range []mux{h, tm} {
					m.addPane("printf " + ready + "; exec cat")
				}
			}
			tm.tile(nil)
			var ours, theirs timings
			for range rounds {
				ours, theirs = append(ours, l.timeAttach(h.attachRoom())), append(theirs, l.timeAttach(tm.attach()))
			}
			l.report(figure{
				what: "then to the first frame, " + size.String(), unit: "ms",
				ours: ours.percentile(50) - ourStart, base: theirs.percentile(50) - tmuxStart, against: "tmux", atMost: 2,
			})
		}))
	}
}

// timeAttach starts a client once the machine is at rest, and ends it at its first frame.
func (l *lab) timeAttach(client *exec.Cmd) (took time.Duration) {
	l.sleep(100 * time.Millisecond)
	l.check(l.try(func(l *lab) { _, took = l.startClient(client, ready) }))
	return took
}

func (l *lab) timeRuns(n int, path string, args ...string) (t timings) {
	env := scratchEnv(l.tempDir())
	for range n {
		cmd := exec.CommandContext(l.ctx, path, args...)
		cmd.Env = env
		start := time.Now()
		l.output(cmd)
		t = append(t, time.Since(start))
	}
	return t
}
