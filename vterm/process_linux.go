package vterm

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/unix"
)

// startMarked starts cmd with mark as its soft limit on file locks. Linux has
// not enforced that limit since 2.4 but still hands it down, so unlike a
// variable it survives env -i and a program that overwrites its own title.
//
// The limit is set from outside, once the program runs. Taking it ourselves for
// the fork would hand it to whatever another goroutine starts meanwhile. Where
// it cannot be set, the tree is known by session and descent alone.
func startMarked(cmd *exec.Cmd, mark uint64) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	setMark(cmd.Process.Pid, mark)
	// A quick program has children already, and they may have more by the next scan.
	s := newSweep(treeID{mark: mark, session: cmd.Process.Pid})
	for again := true; again; {
		again = false
		for _, pid := range s.alive() {
			again = setMark(pid, mark) || again
		}
	}
	return nil
}

// setMark reports whether it gave the mark to a process that lacked it.
func setMark(pid int, mark uint64) bool {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur == mark {
		return false
	}
	limit.Cur = mark
	return unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil) == nil
}

// markOf returns the mark that a process carries, or a value that is no mark.
func markOf(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) // refused for other users' processes
	return limit.Cur
}

// listProcesses returns every process that has not exited.
func listProcesses() []processInfo {
	// Fields of /proc/PID/stat, counted from the one after the name.
	const state, parent, session, threads, started = 0, 1, 3, 17, 19

	entries, _ := os.ReadDir("/proc")
	var list []processInfo
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) <= started {
			continue // gone since the folder was read
		}
		number := func(i int) uint64 {
			n, _ := strconv.ParseUint(string(fields[i]), 10, 64)
			return n
		}
		// A process whose first thread has ended looks like a zombie while the rest run.
		if fields[state][0] != 'Z' || number(threads) > 1 {
			list = append(list, processInfo{pid, int(number(parent)), int(number(session)), number(started)})
		}
	}
	return list
}
