package main

import (
	"fmt"
	"time"
)

// benchTasks sets a topic of a million posts and a thousand tasks against one of a
// thousand posts and no task.
func benchTasks(l *lab) {
	var small, large, listed timings
	l.check(l.try(func(l *lab) { small, _ = measureTasks(l, 1_000, 0) }))
	l.check(l.try(func(l *lab) { large, listed = measureTasks(l, 1_000_000, 1_000) }))
	l.report(figure{what: "1,000,000 posts and 1,000 tasks: start and open", unit: "ms", ours: large.percentile(50), base: small.percentile(50), against: "1,000 posts", atMost: 2})
	l.report(figure{what: "  start and list the tasks", unit: "ms", ours: listed.percentile(50)})
}

// measureTasks starts each run with no host, so that reading the store is counted.
func measureTasks(l *lab, posts, tasks int) (open, list timings) {
	const runs = 9
	h := l.newHost()
	h.topic = h.fillTopic(posts)
	// With an agent's account, no guide is seated.
	h.run("account", "add", "idle", "--kind", "generic", "--command", "/bin/cat")
	for n := 1; n <= tasks; n++ {
		h.run("task", "add", "--topic", h.topic, fmt.Sprint("piece ", n), "--detail", "What has to be done, and how it is checked.")
		if n%10 != 0 {
			h.run("task", "done", "--topic", h.topic, fmt.Sprint(n))
		}
	}
	h.run("say", "--topic", h.topic, ready)
	for range runs {
		h.run("stop")
		l.check(l.try(func(l *lab) {
			_, took := l.startClient(h.attachRoom(), ready)
			open = append(open, took)
		}))
		h.run("stop")
		start := time.Now()
		h.run("task", "list", "--topic", h.topic)
		list = append(list, time.Since(start))
	}
	return open, list
}
