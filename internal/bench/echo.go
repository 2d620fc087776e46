package main

import (
	"math/rand/v2"
	"time"
)

// keystrokes is enough for the 99th percentile to rest on several samples.
const keystrokes = 500

// pause waits between keys. It is longer than a frame at 60 Hz, shorter than the
// gaps of a held key, and varies so as not to keep step with any timer.
func (l *lab) pause() {
	l.sleep(18*time.Millisecond + rand.N(8*time.Millisecond))
}

// timeKeys types a character that is nowhere else in the output, waits for its
// echo and erases it, n times. Two take turns, or an erase and the next key
// within one frame would change nothing.
func (c *client) timeKeys(n int) (t timings) {
	for i := range n {
		key := []string{"&", "^"}[i%2]
		t = append(t, c.timeUntil(key, func() { c.send(key) }))
		c.lab.pause()
		c.send("\x7f")
		c.lab.pause()
	}
	return t
}

// bytesPerKey types a sentence and divides all that comes back by its length.
func (c *client) bytesPerKey() float64 {
	const sentence = "please look at the failing test and tell me what you think is wrong with it"
	c.settle()
	before := c.received()
	for _, key := range sentence {
		c.send(string(key))
		c.lab.pause()
	}
	c.settle()
	return float64(c.received()-before) / float64(len(sentence))
}

// benchEcho takes turns between the two, so that both meet the same noise.
func benchEcho(l *lab) {
	const turn = 20
	var clients [2]*client
	for i, m := range []mux{l.newHost(), l.newTmux()} {
		m.addPane(echoPane)
		clients[i] = l.attachTo(m)
	}
	var ours, theirs timings
	for range keystrokes / turn {
		ours = append(ours, clients[0].timeKeys(turn)...)
		theirs = append(theirs, clients[1].timeKeys(turn)...)
	}
	l.reportLatency("key to echo", ours, theirs, "tmux", 2)
	l.report(figure{what: "bytes sent per echoed key", unit: "B", ours: clients[0].bytesPerKey(), base: clients[1].bytesPerKey(), against: "tmux", atMost: 2})
}
