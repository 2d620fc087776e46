package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func (h *host) git(dir string, args ...string) {
	cmd := exec.CommandContext(h.lab.ctx, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Env, cmd.Dir = h.env, dir
	h.lab.output(cmd)
}

// newProject makes a repository with 100 files in each folder and a .env to copy, and a topic for it.
func (h *host) newProject(files int) (dir string) {
	dir = filepath.Join(h.dir, "project")
	write := func(name, text string) {
		h.lab.check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		h.lab.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for i := range files {
		write(fmt.Sprintf("src/%d/%d.txt", i/100, i%100), fmt.Sprintln("file", i))
	}
	for _, name := range []string{".gitignore", ".worktreeinclude", ".env"} {
		write(name, ".env\n")
	}
	h.git(dir, "init", "--quiet")
	h.git(dir, "add", "--all")
	h.git(dir, "commit", "--quiet", "--message=Start")
	h.git(dir, "gc", "--quiet") // packed, as in a clone
	h.topic = h.run("topic", "new", "benchmark", "--dir", dir)
	return dir
}

// addWorktreeAccount returns the name of a new account that wants a worktree.
func (h *host) addWorktreeAccount() string {
	h.seats++
	name := fmt.Sprint("seat", h.seats)
	h.run("account", "add", name, "--kind", "generic", "--worktree", "--command", "/bin/sh", "--", "-c", echoPane)
	return name
}

// benchWorktree times `seat start` until the seat's program runs in a new worktree.
func benchWorktree(l *lab) {
	h := l.newHost()
	dir := h.newProject(50_000)
	timed := func(do func()) time.Duration {
		l.output(exec.CommandContext(l.ctx, "sync")) // or each run would pay for the one before
		l.sleep(2 * time.Second)                     // for the host's first look at the last worktree
		start := time.Now()
		do()
		return time.Since(start)
	}
	var ours, gits timings
	for range 5 {
		name := h.addWorktreeAccount()
		gits = append(gits, timed(func() { h.git(dir, "worktree", "add", "--quiet", filepath.Join(h.dir, name)) }))
		ours = append(ours, timed(func() { h.run("seat", "start", name, "--topic", h.topic) }))
	}
	l.report(figure{"a ready worktree of 50,000 files, median", "ms", ours.percentile(50), gits.percentile(50), "git worktree add", 1.3, 0})
}

// benchIdleWorktrees counts the host's wake-ups, beside those with seats that have no worktree.
func benchIdleWorktrees(l *lab) {
	const seats, span = 8, 15 * time.Second
	measure := func(addSeat func(*host)) (used load) {
		l.check(l.try(func(l *lab) {
			h := l.newHost()
			h.newProject(1000)
			for range seats {
				addSeat(h)
			}
			h.tile(l.attachTo(h))
			pids := []int{h.serverPID()}
			l.sleep(10 * time.Second)
			before := l.loadOf(pids)
			l.sleep(span)
			after := l.loadOf(pids)
			used = load{after.cpu - before.cpu, after.wakeUps - before.wakeUps}
		}))
		return used
	}
	with := measure(func(h *host) { h.run("seat", "start", h.addWorktreeAccount(), "--topic", h.topic) })
	without := measure(func(h *host) { h.addPane(echoPane) })
	l.report(figure{what: "CPU with 8 idle worktree seats, of a core", unit: "%", ours: 100 * with.cpu.Seconds() / span.Seconds(), atMost: 0.3})
	l.report(figure{what: "  the host's wake-ups in 15 s", ours: float64(with.wakeUps), base: float64(without.wakeUps), against: "no worktrees"})
}
