package main

import (
	"fmt"
	"strings"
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
	h.fillTasks(tasks)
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

// fillTasks adds tasks, and finishes nine in ten. One agent's calls are far quicker than
// a command for each.
func (h *host) fillTasks(tasks int) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task","arguments":{%s}}}` + "\n"
	var calls strings.Builder
	for n := 1; n <= tasks; n++ {
		fmt.Fprintf(&calls, call, fmt.Sprintf(`"action":"add","title":"piece %d","detail":"What has to be done, and how it is checked."`, n))
		if n%10 != 0 {
			fmt.Fprintf(&calls, call, fmt.Sprintf(`"action":"done","number":%d`, n))
		}
	}
	lead := h.command("mcp", "--name", "lead", "--topic", h.topic)
	lead.Stdin = strings.NewReader(calls.String())
	h.lab.output(lead)
	if listed := strings.Count(h.run("task", "list", "--all", "--json", "--topic", h.topic), `"number"`); listed != tasks {
		h.lab.check(fmt.Errorf("the topic has %d tasks, not %d", listed, tasks))
	}
}
