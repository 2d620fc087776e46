package main

import "time"

func benchCrowd(l *lab) {
	const terminals = 20
	h := l.newHost()
	// Ctrl+D starts a burst that fills every buffer on the way to the frozen
	// terminal, so that the host really cannot write to it.
	burst := "timeout 10 sh -c 'while cat " + l.textFile(colourLine, 1e6) + "; do :; done'"
	h.addPane("echo " + ready + "; cat; " + burst + `; printf '\033cЖ\n'; exec cat`)
	typist := l.attachTo(h)
	alone := typist.timeKeys(keystrokes)

	l.attachTo(h).freeze()
	typist.timeUntil("Ж", func() { typist.send("\x04") })
	var others []*client
	for range terminals - 2 {
		c, _ := l.startClient(h.attach(), "Ж")
		others = append(others, c)
	}
	for _, c := range others {
		c.settle()
	}
	l.sleep(time.Second)
	l.reportLatency("key to echo, 20 terminals, 1 frozen", typist.timeKeys(keystrokes), alone, "1 terminal", 1.5)
}
