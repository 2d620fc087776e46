package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"pullcept/vterm"
)

// benchMemory fills the scrollback of 16 panes behind the one that shows.
func benchMemory(l *lab) {
	const seats = 16
	file := l.textFile(asciiLine, 100*vterm.ScrollbackLines) // some 12,000 lines
	ours, theirs := onBoth(l, func(l *lab, m mux) float64 {
		m.addPane(echoPane)
		l.attachTo(m)
		pid, filled := m.serverPID(), l.tempDir()
		before := l.residentMB(pid)
		for i := range seats {
			m.addPane(fmt.Sprintf("cat %s; : >%s/%d; exec cat", file, filled, i))
		}
		l.wait("the panes to fill", func() bool {
			files, _ := os.ReadDir(filled)
			return len(files) == seats
		})
		l.sleep(2 * time.Second)
		return l.residentMB(pid) - before
	})
	l.report(figure{what: "memory added by 16 full scrollbacks", unit: "MB", ours: ours, base: theirs, against: "tmux", atMost: 1.5})
}

// residentMB returns the memory that a process has in RAM.
func (l *lab) residentMB(pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	l.check(err)
	_, field, _ := strings.Cut(string(status), "VmRSS:")
	var kB float64
	_, err = fmt.Sscan(field, &kB)
	l.check(err)
	return kB * 1024 / 1e6
}
