package vterm

import (
	"bytes"
	"os/exec"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// markPrefix starts the variable that holds the mark. macOS shows a process the
// environment of its user's other processes, but not their limits.
const markPrefix = "VTERM_TREE="

func startMarked(cmd *exec.Cmd, mark uint64) error {
	cmd.Env = append(slices.Clip(cmd.Env), markPrefix+strconv.FormatUint(mark, 10))
	return cmd.Start()
}

// markOf returns the mark that a process carries, or a value that is no mark.
func markOf(pid int) uint64 {
	// Arguments and then variables, each ended by a NUL.
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, rest, _ := bytes.Cut(block, []byte("\x00"+markPrefix))
	value, _, _ := bytes.Cut(rest, []byte{0})
	mark, _ := strconv.ParseUint(string(value), 10, 64)
	return mark
}

// listProcesses returns every process that has not exited.
func listProcesses() []processInfo {
	const zombie = 5 // SZOMB in sys/proc.h

	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var list []processInfo
	for i := range table {
		p := &table[i]
		pid := int(p.Proc.P_pid)
		if pid == 0 || p.Proc.P_stat == zombie {
			continue
		}
		session, _ := unix.Getsid(pid)
		list = append(list, processInfo{pid, int(p.Eproc.Ppid), session, uint64(p.Proc.P_starttime.Nano())})
	}
	return list
}
