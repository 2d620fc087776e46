package main

import "strings"

// benchSlowCode times keys in the composer while the screen shows code that keeps its
// lexer busy for seconds.
func benchSlowCode(l *lab) {
	slow := strings.Repeat("```json\n\""+strings.Repeat(`\`, 40)+"\n```\n", 30)
	var times [2]timings
	for i, post := range []string{"", slow} {
		l.check(l.try(func(l *lab) {
			h := l.newHost()
			h.topic = h.fillTopic(0)
			h.run("account", "add", "idle", "--kind", "generic", "--command", "/bin/cat") // so that no guide is seated
			h.run("say", "--topic", h.topic, post+ready)
			c, _ := l.startClient(h.attachRoom(), ready)
			times[i] = timeComposerKeys(l, c)
		}))
	}
	l.report(figure{what: "key to echo beside slow code, median", unit: "ms", ours: times[1].percentile(50), base: times[0].percentile(50), against: "an empty room", atMost: 2})
}

func timeComposerKeys(l *lab, c *client) (t timings) {
	const keys = 200
	for i := range keys {
		mark := string(rune('一' + i))
		t = append(t, c.timeUntil(mark, func() { c.send(mark) }))
		l.pause()
	}
	return t
}
