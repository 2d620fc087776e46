package main

// benchCat times from the Enter that starts cat until the terminal has been
// sent what the pane prints after it.
func benchCat(l *lab) {
	const size, done = 50e6, "Ж"
	for _, kind := range []struct {
		name string
		line lineMaker
	}{{"ASCII", asciiLine}, {"colour", colourLine}, {"CJK", japaneseLine}} {
		file := l.textFile(kind.line, size)
		ours, theirs := onBoth(l, func(l *lab, m mux) float64 {
			m.addPane("echo " + ready + "; read go; cat " + file + "; echo " + done + "; exec cat")
			c := l.attachTo(m)
			return size / 1e6 / c.timeUntil(done, func() { c.send("\r") }).Seconds()
		})
		l.report(figure{what: "cat of 50 MB, " + kind.name, unit: "MB/s", ours: ours, base: theirs, against: "tmux", atLeast: 1})
	}
}
