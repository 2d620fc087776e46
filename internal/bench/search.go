package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// benchSearch times the search command against grep -i on the same log, for texts
// that take different paths through it. Each is in one post alone.
func benchSearch(l *lab) {
	const rounds = 7
	texts := []string{"Quixotic", "speaker1", "検索の高速化", "Привет"}
	h := l.newHost()
	h.topic = h.fillTopic(1_000_000)
	timed := func(cmd *exec.Cmd) time.Duration {
		start := time.Now()
		l.output(cmd)
		return time.Since(start)
	}
	for _, text := range texts {
		h.run("say", "--topic", h.topic, text)
		var ours, theirs timings
		for range rounds {
			// It only counts, or for a speaker's name it would print a quarter of the log.
			grep := exec.CommandContext(l.ctx, "grep", "-ic", text, filepath.Join(h.home, "topics", h.topic, "log.jsonl"))
			grep.Env = h.env
			ours, theirs = append(ours, timed(h.command("search", text))), append(theirs, timed(grep))
		}
		l.report(figure{what: fmt.Sprintf("search 1,000,000 posts for %s", text), unit: "ms", ours: ours.percentile(50), base: theirs.percentile(50), against: "grep -i", atMost: 3})
	}
}
