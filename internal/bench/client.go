package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/creack/pty"

	"pullcept/vterm"
)

// The size of every attached terminal.
const clientCols, clientRows = 200, 50

// client is a program in a PTY whose other end is the benchmark. An emulator
// answers its queries while it starts. After that its output is only counted
// and searched, so that the terminal's own speed is not in any figure.
type client struct {
	lab     *lab
	cmd     *exec.Cmd
	pty     *os.File
	started time.Time

	mu       sync.Mutex
	screen   *vterm.Emulator // nil once settled
	bytes    int
	lastRead time.Time
	frozen   bool
	wanted   []byte // what expect waits for
	tail     []byte // the end of the last read, in case wanted is split
	seen     chan time.Time
}

// startClient starts cmd, and returns once it has shown first.
func (l *lab) startClient(cmd *exec.Cmd, first string) (c *client, took time.Duration) {
	c = &client{lab: l, cmd: cmd, wanted: []byte(first), seen: make(chan time.Time, 1), started: time.Now()}
	var err error
	c.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: clientCols, Rows: clientRows})
	l.check(err)
	l.cleanup(func() {
		_ = cmd.Process.Kill()
		_ = c.pty.Close()
		_ = cmd.Wait()
	})
	c.screen = vterm.NewEmulator(clientCols, clientRows, vterm.EmulatorOptions{Reply: func(p []byte) { _, _ = c.pty.Write(p) }})
	go c.read()
	return c, c.await(first).Sub(c.started)
}

func (c *client) read() {
	buf := make([]byte, 64<<10)
	for {
		n, err := c.pty.Read(buf)
		if !c.note(buf[:n], time.Now()) || err != nil {
			return
		}
	}
}

// note takes in what was read at a time, and reports whether to read on.
func (c *client) note(p []byte, at time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes, c.lastRead = c.bytes+len(p), at
	if c.screen != nil {
		_, _ = c.screen.Write(p)
	}
	if c.wanted != nil {
		c.tail = append(c.tail[max(len(c.tail)-len(c.wanted), 0):], p...)
		if bytes.Contains(c.tail, c.wanted) {
			c.wanted, c.tail = nil, nil
			c.seen <- at
		}
	}
	return !c.frozen
}

func (c *client) await(text string) time.Time {
	select {
	case at := <-c.seen:
		return at
	case <-c.lab.ctx.Done():
		panic(failure{c.lab.ctx.Err()})
	case <-time.After(patience):
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.screen != nil {
		panic(failure{fmt.Errorf("%s did not show %q:\n%s", c.cmd, text, c.screen.Snapshot())})
	}
	panic(failure{fmt.Errorf("%s did not show %q", c.cmd, text)})
}

// timeUntil returns the time from the start of act until text is read. Programs
// send only the cells that changed, so text should be one rare character.
func (c *client) timeUntil(text string, act func()) time.Duration {
	c.mu.Lock()
	c.wanted = []byte(text)
	c.mu.Unlock()
	start := time.Now()
	act()
	return c.await(text).Sub(start)
}

func (c *client) send(keys string) {
	_, err := c.pty.WriteString(keys)
	c.lab.check(err)
}

// settle waits until the program has stopped drawing, and puts the emulator away.
func (c *client) settle() {
	const quiet = 500 * time.Millisecond
	since := time.Now()
	c.lab.wait("the screen to settle", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if time.Since(since) < quiet || time.Since(c.lastRead) < quiet {
			return false
		}
		c.screen = nil
		return true
	})
}

// received returns how many bytes the program has sent.
func (c *client) received() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// freeze stops reading for good, as a terminal does when its link stalls.
func (c *client) freeze() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frozen = true
}
