package main

func benchFlood(l *lab) {
	file, start := l.textFile(asciiLine, 10e6), l.newGate()
	ours, theirs := onBoth(l, func(l *lab, m mux) timings {
		m.addPane(echoPane)
		m.addPane(start.script() + "while cat " + file + "; do :; done")
		c := l.attachTo(m)
		m.tile(c)
		c.settle()
		c.timeUntil("quick", func() { start.open(l) }) // the flood must be in view
		return c.timeKeys(keystrokes)
	})
	l.reportLatency("key to echo beside a flood", ours, theirs, "tmux", 2)
}
