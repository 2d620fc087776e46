package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"pullcept/vterm"
)

// A pane's script prints ready once it is, and most then only echo, which the
// kernel does for them.
const (
	ready    = "Ω"
	echoPane = "echo " + ready + "; exec cat"
)

// mux is a multiplexer under test. Its first pane has the focus.
type mux interface {
	// addPane runs a shell script in a new pane, which has the size of a whole
	// terminal until one shows it.
	addPane(script string)
	// attach returns the command that shows the first pane alone.
	attach() *exec.Cmd
	// tile makes an attached terminal show all panes.
	tile(c *client)
	serverPID() int
}

// onBoth measures pullcept, and when it has ended, tmux.
func onBoth[T any](l *lab, measure func(*lab, mux) T) (ours, theirs T) {
	l.check(l.try(func(l *lab) { ours = measure(l, l.newHost()) }))
	l.check(l.try(func(l *lab) { theirs = measure(l, l.newTmux()) }))
	return ours, theirs
}

// attachTo returns a terminal that shows the first pane of m, at rest.
func (l *lab) attachTo(m mux) *client {
	c, _ := l.startClient(m.attach(), ready)
	c.settle()
	return c
}

// scratchEnv is an environment with nothing of the user's in it.
func scratchEnv(dir string) []string {
	return []string{"HOME=" + dir, "USER=bench", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TERM=xterm-256color", "COLORTERM=truecolor"}
}

// host is pullcept on a home folder of its own. Its first command starts it.
type host struct {
	lab    *lab
	binary string
	dir    string
	home   string
	env    []string
	topic  string // where seats go; the first pane makes one if there is none
	seats  int
}

func (l *lab) newHost() *host {
	h := &host{lab: l, binary: l.binary(), dir: l.tempDir()}
	h.home = filepath.Join(h.dir, "home")
	h.env = append(scratchEnv(h.dir), "PULLCEPT_HOME="+h.home, "PULLCEPT_KEYRING=off")
	l.cleanup(func() { _ = h.command("stop").Run() })
	return h
}

func (h *host) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), h.binary, args...) // "stop" must run after an interrupt
	cmd.Env, cmd.Dir = h.env, h.dir
	return cmd
}

// run runs a pullcept command and returns its output.
func (h *host) run(args ...string) string {
	return h.lab.output(h.command(args...))
}

func (h *host) addPane(script string) {
	if h.topic == "" {
		h.topic = h.run("topic", "new", "benchmark")
	}
	h.seats++
	name := fmt.Sprint("seat", h.seats)
	h.run("account", "add", name, "--kind", "generic", "--dir", h.dir, "--command", "/bin/sh", "--", "-c", script)
	h.run("seat", "start", name, "--topic", h.topic, "--size", fmt.Sprintf("%dx%d", clientCols, clientRows))
}

func (h *host) attach() *exec.Cmd { return h.command("attach", "--topic", h.topic, "--seat", "seat1") }

// attachRoom returns the command that shows the room, with the panes beside it.
func (h *host) attachRoom() *exec.Cmd { return h.command("attach", "--topic", h.topic) }

func (h *host) tile(c *client) { c.send("\x11z") }

type hostStatus struct {
	PID       int    `json:"pid"`
	SocketURL string `json:"socket_url"`
}

func (h *host) status() (s hostStatus) {
	h.lab.check(json.Unmarshal([]byte(h.run("status", "--json")), &s))
	return s
}

func (h *host) serverPID() int { return h.status().PID }

// tmux is a private tmux server with its default settings, but for as much
// scrollback and as many colours as pullcept has.
type tmux struct {
	lab     *lab
	dir     string
	windows int
}

func (l *lab) newTmux() *tmux {
	t := &tmux{lab: l, dir: l.tempDir()}
	settings := fmt.Sprintf("set -g history-limit %d\nset -as terminal-features ,xterm-256color:RGB\n", vterm.ScrollbackLines)
	l.check(os.WriteFile(filepath.Join(t.dir, "settings"), []byte(settings), 0o600))
	l.cleanup(func() { _ = t.command("kill-server").Run() })
	return t
}

func (t *tmux) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "tmux", append([]string{"-f", "settings", "-S", filepath.Join(t.dir, "socket")}, args...)...)
	cmd.Env, cmd.Dir = scratchEnv(t.dir), t.dir
	return cmd
}

func (t *tmux) run(args ...string) string {
	return t.lab.output(t.command(args...))
}

func (t *tmux) addPane(script string) {
	t.windows++
	if t.windows == 1 {
		t.run("new-session", "-d", "-x", strconv.Itoa(clientCols), "-y", strconv.Itoa(clientRows), "/bin/sh", "-c", script)
	} else {
		t.run("new-window", "-d", "/bin/sh", "-c", script)
	}
}

func (t *tmux) attach() *exec.Cmd { return t.command("attach") }

func (t *tmux) tile(*client) {
	for i := 1; i < t.windows; i++ {
		t.run("join-pane", "-d", "-s", ":"+strconv.Itoa(i), "-t", ":0", ";", "select-layout", "tiled")
	}
}

func (t *tmux) serverPID() int {
	pid, err := strconv.Atoi(t.run("display", "-p", "#{pid}"))
	t.lab.check(err)
	return pid
}

// gate holds a pane's script back until it is opened.
type gate struct{ path string }

func (l *lab) newGate() gate {
	g := gate{filepath.Join(l.tempDir(), "gate")}
	l.output(exec.CommandContext(l.ctx, "mkfifo", g.path))
	return g
}

// script returns the command that waits at the gate.
func (g gate) script() string { return "read go <" + g.path + "; " }

func (g gate) open(l *lab) {
	l.check(os.WriteFile(g.path, []byte("\n"), 0o600))
	l.sleep(time.Second)
}
