package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// benchDiff times the tile of a seat's changes: from its key until the first line of a
// diff is drawn, and from Page Down until the next page is.
func benchDiff(l *lab) {
	var first, piped, long, short timings
	large, gitDiff := openChanges(l, 20_000)
	small, _ := openChanges(l, 200)
	open := func(c *client) time.Duration { return c.timeUntil(diffMark(0), func() { c.send("\x11D") }) }
	for range 30 {
		piped, first = append(piped, gitDiff()), append(first, open(large))
		l.sleep(100 * time.Millisecond)
		large.send("q")
		l.sleep(300 * time.Millisecond) // closing the tile stores a snapshot
	}
	for _, c := range []*client{large, small} {
		open(c)
		c.settle()
	}
	for range 50 { // in turns, so that both meet the same noise
		long, short = append(long, timePages(l, large)...), append(short, timePages(l, small)...)
	}
	l.report(figure{what: "first screen of a 20,000-line diff, median", unit: "ms", ours: first.percentile(50), base: piped.percentile(50), against: "git diff", atMost: 2})
	l.report(figure{what: "a page down in it, median", unit: "ms", ours: long.percentile(50), base: short.percentile(50), against: "200 lines", atMost: 2})
}

// diffMark is a character that only one change of the diff has.
func diffMark(change int) string { return string(rune('一' + change)) }

// Each change is five lines of the diff: three that stay, one removed and one added.
const linesPerChange, changesPerFile = 5, 40

// openChanges attaches to a seat whose uncommitted diff has so many lines. gitDiff times
// `git diff` of the same to a pipe.
func openChanges(l *lab, lines int) (c *client, gitDiff func() time.Duration) {
	h, project := l.newHost(), l.tempDir()
	git := func(dir string, args ...string) time.Duration {
		cmd := exec.CommandContext(l.ctx, "git", args...)
		cmd.Dir, cmd.Env = dir, h.env
		start := time.Now()
		l.output(cmd)
		return time.Since(start)
	}
	write := func(dir string, changed bool) {
		for file := range lines / linesPerChange / changesPerFile {
			var code strings.Builder
			for n := file * changesPerFile; n < (file+1)*changesPerFile; n++ {
				label := "old"
				if changed {
					label = diffMark(n)
				}
				fmt.Fprintf(&code, "func step%d(input []byte) error {\n\treturn process(input, %q, %[1]d)\n}\n\n", n, label)
			}
			l.check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("part%03d.go", file)), []byte(code.String()), 0o600))
		}
	}
	write(project, false)
	git(project, "init")
	git(project, "add", ".")
	git(project, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start")
	h.topic = h.run("topic", "new", "benchmark")
	h.run("account", "add", "seat1", "--kind", "generic", "--worktree", "--dir", project, "--command", "/bin/sh", "--", "-c", echoPane)
	h.run("seat", "start", "seat1", "--topic", h.topic)
	trees, err := filepath.Glob(filepath.Join(h.home, "worktrees", "*", "*", "part000.go"))
	l.check(err)
	tree := filepath.Dir(trees[0])
	write(tree, true)
	c, _ = l.startClient(h.attachRoom(), ready)
	c.settle()
	return c, func() time.Duration { return git(tree, "diff") }
}

// timePages turns two pages, and goes back to the top. A page holds 46 rows, and a change four.
func timePages(l *lab, c *client) (t timings) {
	const home, pageDown = "\x1b[H", "\x1b[6~"
	for _, change := range []int{17, 29} {
		t = append(t, c.timeUntil(diffMark(change), func() { c.send(pageDown) }))
		l.sleep(20 * time.Millisecond)
	}
	c.timeUntil(diffMark(0), func() { c.send(home) })
	l.sleep(20 * time.Millisecond)
	return t
}
