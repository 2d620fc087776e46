//go:build unix

package vterm

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// Unix has no job objects, so a tree is found again in the process table. A
// process belongs to it if it is in the tree's session, carries the tree's mark,
// or descends from one that belongs. The mark is inherited and survives setsid
// and the death of a parent; each system keeps it in its own way.

// treeID identifies one tree.
type treeID struct {
	mark    uint64
	session int // the leader's process id, or 0 before it has one
	// mayDetach makes the session the whole tree. Its mark is then on no process.
	mayDetach bool
}

// processInfo is a row of the process table.
type processInfo struct {
	pid, parent, session int
	started              uint64 // tells a process from a later one with its id
}

// sweep finds and ends the processes of some trees.
type sweep struct {
	trees []treeID
	// found remembers members from one scan to the next, because ending a
	// parent cuts the only link to a child that has lost its mark.
	found map[int]uint64
}

func newSweep(trees ...treeID) *sweep {
	return &sweep{trees: trees, found: map[int]uint64{}}
}

// alive returns the members that still run and that we are allowed to signal.
func (s *sweep) alive() []int {
	var pids []int
	var members []processInfo
	others := map[int][]processInfo{} // by parent
	self := os.Getpid()
	for _, p := range listProcesses() {
		switch {
		case p.pid == self:
		case s.ownsSubtree(p):
			members = append(members, p)
		case slices.ContainsFunc(s.trees, func(f treeID) bool { return f.hasInSession(p) }):
			pids = append(pids, p.pid) // without its children, which may have detached
		default:
			others[p.parent] = append(others[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		p := members[i]
		members = append(members, others[p.pid]...)
		s.found[p.pid] = p.started
		pids = append(pids, p.pid)
	}
	return slices.DeleteFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) != nil })
}

// hasInSession reports whether p is in the tree's session.
func (f treeID) hasInSession(p processInfo) bool { return f.session != 0 && f.session == p.session }

// ownsSubtree reports whether p and all that descend from it are members.
func (s *sweep) ownsSubtree(p processInfo) bool {
	if started, ok := s.found[p.pid]; ok && started == p.started {
		return true
	}
	mark := markOf(p.pid)
	return slices.ContainsFunc(s.trees, func(f treeID) bool {
		return f.mark == mark || !f.mayDetach && f.hasInSession(p)
	})
}

// signalUntilGone sends signal to the members until none is left or limit has passed, and
// reports whether none is left. Signal 0 only waits. It has to scan repeatedly,
// since only a parent is told of a death.
func (s *sweep) signalUntilGone(limit time.Duration, signal syscall.Signal) bool {
	deadline := time.Now().Add(limit)
	// One empty scan is not proof: a member may fork and exit while the table is read.
	for pause, empty := time.Millisecond, 0; empty < 2; {
		pids := s.alive()
		if len(pids) == 0 {
			empty++
			continue
		}
		empty = 0
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal)
		}
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
		pause = min(2*pause, 50*time.Millisecond)
	}
	return true
}

func (s *sweep) kill() { s.signalUntilGone(killLimit, syscall.SIGKILL) }
