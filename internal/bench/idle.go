package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// load is what the scheduler has given to some processes.
type load struct {
	cpu     time.Duration
	wakeUps int
}

func benchIdle(l *lab) {
	const seats, span = 8, 15 * time.Second
	ours, theirs := onBoth(l, func(l *lab, m mux) load {
		for range seats {
			m.addPane(echoPane)
		}
		c := l.attachTo(m)
		m.tile(c)
		pids := []int{m.serverPID(), c.cmd.Process.Pid}
		l.sleep(5 * time.Second)
		before := l.loadOf(pids)
		l.sleep(span)
		after := l.loadOf(pids)
		return load{after.cpu - before.cpu, after.wakeUps - before.wakeUps}
	})
	percent := func(used load) float64 { return 100 * used.cpu.Seconds() / span.Seconds() }
	l.report(figure{what: "CPU with 8 idle seats, of a core", unit: "%", ours: percent(ours), atMost: 0.3})
	l.report(figure{what: "  the same", unit: "%", ours: percent(ours), base: percent(theirs), against: "tmux"})
	l.report(figure{what: "  wake-ups in 15 s", ours: float64(ours.wakeUps), base: float64(theirs.wakeUps), against: "tmux"})
}

// loadOf sums over all threads of the processes.
func (l *lab) loadOf(pids []int) (total load) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		if len(threads) == 0 {
			l.check(fmt.Errorf("process %d has no schedstat in /proc", pid))
		}
		for _, path := range threads {
			stat, err := os.ReadFile(path)
			l.check(err)
			var ran, waited int64
			var turns int
			_, err = fmt.Sscan(string(stat), &ran, &waited, &turns)
			l.check(err)
			total.cpu, total.wakeUps = total.cpu+time.Duration(ran), total.wakeUps+turns
		}
	}
	return total
}
