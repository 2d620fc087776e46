package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
)

// process is a row of the system's process table.
type process struct {
	parent int
	// started tells it from a later process with the same id.
	started string
	name    string
}

// Alive reports whether a process runs.
func Alive(t testing.TB, pid int) bool {
	t.Helper()
	_, ok := processes(t)[pid]
	return ok
}

// Tree returns the ids of a running process and of all that descend from it.
func Tree(t testing.TB, pid int) []int {
	t.Helper()
	return slices.Sorted(maps.Keys(family(t, pid)))
}

// Kill ends one process with no warning, and returns when it is gone.
func Kill(t testing.TB, pid int) {
	t.Helper()
	check(t, kill(pid))
	Wait(t, fmt.Sprintf("process %d to end", pid), func() bool { return !Alive(t, pid) })
}

func kill(pid int) error {
	p, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer func() { _ = p.Release() }()
	return p.Kill()
}

func family(t testing.TB, root int) map[int]process {
	t.Helper()
	all, found := processes(t), map[int]process{}
	for size := -1; size != len(found); {
		size = len(found)
		for pid, p := range all {
			if _, child := found[p.parent]; child || pid == root {
				found[pid] = p
			}
		}
	}
	return found
}

// expectGone fails the test for each process that will not end, and kills it.
func expectGone(t testing.TB, left map[int]process) {
	t.Helper()
	eventually(func() bool {
		now := processes(t)
		maps.DeleteFunc(left, func(pid int, p process) bool { return now[pid].started != p.started })
		return len(left) == 0
	})
	for pid, p := range left {
		t.Errorf("process %d (%s) outlived its host", pid, p.name)
		_ = kill(pid)
	}
}
