package main

import (
	"os/exec"
	"path/filepath"
	"time"
)

// needle is in one post alone, so that a search reads the whole log.
const needle = "zanzibar"

// topicFigures are the measures of one topic.
type topicFigures struct {
	open, key, send, search, grep timings
	memory                        float64
}

// benchTopic sets a topic of a million posts against one of a thousand.
func benchTopic(l *lab) {
	var small, large topicFigures
	l.check(l.try(func(l *lab) { small = measureTopic(l, 1_000) }))
	l.check(l.try(func(l *lab) { large = measureTopic(l, 1_000_000) }))
	compare := func(what, unit string, large, small float64) {
		l.report(figure{what: "1,000,000 posts: " + what, unit: unit, ours: large, base: small, against: "1,000 posts", atMost: 2})
	}
	compare("start and open", "ms", large.open.percentile(50), small.open.percentile(50))
	compare("key to echo", "ms", large.key.percentile(50), small.key.percentile(50))
	compare("Enter to post drawn", "ms", large.send.percentile(50), small.send.percentile(50))
	compare("memory of the host", "MB", large.memory, small.memory)
	l.report(figure{what: "1,000,000 posts: search", unit: "ms", ours: large.search.percentile(50), base: large.grep.percentile(50), against: "grep -i", atMost: 3})
}

func measureTopic(l *lab, posts int) (f topicFigures) {
	const opens, sends, searches = 9, 30, 7
	h := l.newHost()
	h.topic = h.fillTopic(posts)
	// With an agent's account, no guide is seated.
	h.run("account", "add", "idle", "--kind", "generic", "--command", "/bin/cat")
	h.run("say", "--topic", h.topic, needle+" "+ready)

	// Each time with no host running, so that reading the store is counted.
	for range opens {
		h.run("stop")
		l.check(l.try(func(l *lab) {
			_, took := l.startClient(h.attachRoom(), ready)
			f.open = append(f.open, took)
		}))
	}

	c, _ := l.startClient(h.attachRoom(), ready)
	c.settle()
	f.key = timeComposerKeys(l, c)
	for i := range sends {
		// The composer has been sent the character already, so the next one is the transcript's.
		mark := rune('가' + i)
		c.timeUntil(string(mark), func() { c.send(string(mark)) })
		l.sleep(50 * time.Millisecond)
		f.send = append(f.send, c.timeUntil(string(mark), func() { c.send("\r") }))
	}
	f.memory = l.residentMB(h.serverPID())

	timed := func(cmd *exec.Cmd) time.Duration {
		start := time.Now()
		l.output(cmd)
		return time.Since(start)
	}
	for range searches {
		grep := exec.CommandContext(l.ctx, "grep", "-i", needle, filepath.Join(h.home, "topics", h.topic, "log.jsonl"))
		grep.Env = h.env
		f.search, f.grep = append(f.search, timed(h.command("search", needle))), append(f.grep, timed(grep))
	}
	return f
}
