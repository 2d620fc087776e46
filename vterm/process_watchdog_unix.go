//go:build unix

package vterm

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// A killed process cannot clean up, so while any tree runs, one shell waits on a
// pipe from us. Each line on it lists the running trees. When the pipe closes
// with trees still listed we have died, and the shell becomes this program
// again, which ends them in init. A waiting shell costs about 100 kB and never
// wakes, where a second copy of the program would cost megabytes.
//
// The program's file may be deleted meanwhile, as by an upgrade. On Linux the shell
// holds it open. Elsewhere the shell then kills each tree's own process group.
const (
	sweepVariable  = "VTERM_SWEEP"
	watchdogScript = `trap '' HUP INT TERM
while read -r line; do trees=$line; done
[ -n "$trees" ] || exit
[ -x "$0" ] && export ` + sweepVariable + `="$trees" && exec "$0"
for tree in $trees; do tree=${tree#*:}; [ "${tree%:*}" -gt 1 ] && kill -s KILL -- "-${tree%:*}"; done`
)

func init() {
	list := os.Getenv(sweepVariable)
	if list == "" {
		return
	}
	var trees []treeID
	for item := range strings.FieldsSeq(list) {
		var f treeID
		if _, err := fmt.Sscanf(item, "%d:%d:%t", &f.mark, &f.session, &f.mayDetach); err == nil && f.mark != 0 {
			trees = append(trees, f)
		}
	}
	newSweep(trees...).kill()
	os.Exit(0)
}

var watchdog = watchdogShell{trees: map[uint64]treeID{}}

type watchdogShell struct {
	mu    sync.Mutex
	trees map[uint64]treeID // of the running trees, by mark
	shell *exec.Cmd         // nil while there is no tree
	pipe  io.WriteCloser
}

// start starts cmd as the leader of f. The shell learns the mark first, so there is no
// moment at which our death would leave the program behind.
func (w *watchdogShell) start(cmd *exec.Cmd, f treeID) (treeID, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trees[f.mark] = f
	err := w.sendList()
	if err == nil && f.mayDetach {
		err = cmd.Start()
	} else if err == nil {
		err = startMarked(cmd, f.mark)
	}
	if err != nil {
		delete(w.trees, f.mark)
	} else {
		f.session = cmd.Process.Pid
		w.trees[f.mark] = f
	}
	_ = w.sendList() // the next change tries again
	return f, err
}

func (w *watchdogShell) forget(f treeID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.trees, f.mark)
	_ = w.sendList() // the next change tries again
}

// sendList brings the shell up to date. It starts one for the first tree or in
// place of one that was killed, and ends it after the last tree.
func (w *watchdogShell) sendList() error {
	var line []byte
	for _, f := range w.trees {
		line = fmt.Appendf(line, "%d:%d:%t ", f.mark, f.session, f.mayDetach)
	}
	line = append(line, '\n')
	if w.shell != nil {
		if _, err := w.pipe.Write(line); err == nil && len(w.trees) > 0 {
			return nil
		}
		_ = w.pipe.Close()
		_ = w.shell.Wait()
		w.shell = nil
	}
	if len(w.trees) == 0 {
		return nil
	}
	if err := w.startShell(); err != nil {
		return fmt.Errorf("start the process watchdog: %w", err)
	}
	_, err := w.pipe.Write(line)
	return err
}

func (w *watchdogShell) startShell() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var held []*os.File
	if program, err := os.Open("/proc/self/exe"); err == nil {
		defer program.Close()
		self, held = "/proc/self/fd/3", []*os.File{program}
	}
	shell := exec.Command("/bin/sh", "-c", watchdogScript, self)
	shell.ExtraFiles = held
	shell.Dir = "/"
	shell.Env = []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	w.pipe, err = shell.StdinPipe()
	if err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	w.shell = shell
	return nil
}
