//go:build unix

package vterm

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

func executable(path string) (string, error) { return exec.LookPath(path) }

func startPiped(c Command, stdin, stdout, stderr *os.File) (*tree, error) {
	return startTree(c, stdin, stdout, stderr, false)
}

// startTree starts c in a session of its own, with stdin as its controlling
// terminal if terminal is set.
func startTree(c Command, stdin, stdout, stderr *os.File, terminal bool) (*tree, error) {
	cmd := &exec.Cmd{
		Path: c.Path, Args: append([]string{c.Path}, c.Args...), Env: c.Env, Dir: c.Dir,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: terminal},
	}
	// Bit 61 keeps a mark clear of any value that someone would set by hand.
	id, err := watchdog.start(cmd, treeID{mark: 1<<61 | rand.Uint64()>>3, mayDetach: c.MayDetach})
	if err != nil {
		return nil, err
	}
	var exited atomic.Bool
	wait := func() int {
		defer exited.Store(true)
		_ = cmd.Wait() // the state says more than the error
		if cmd.ProcessState == nil {
			return -1
		}
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal())
		}
		return cmd.ProcessState.ExitCode()
	}
	end := func() {
		defer watchdog.forget(id)
		if c.LeavesNothing && exited.Load() {
			return
		}
		s := newSweep(id)
		for _, pid := range s.alive() {
			// A program on a terminal expects a hang-up, and shells ignore SIGTERM.
			signal := syscall.SIGTERM
			if terminal && pid == id.session {
				signal = syscall.SIGHUP
			}
			_ = syscall.Kill(pid, signal)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
		if !s.signalUntilGone(stopGrace, 0) {
			s.kill()
		}
	}
	return newTree(id.session, wait, end), nil
}
