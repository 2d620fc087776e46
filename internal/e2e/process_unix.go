//go:build unix

package e2e

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// processes lists those that run, by id. One that only awaits its parent's
// notice counts as gone.
func processes(t testing.TB) map[int]process {
	t.Helper()
	ps := exec.CommandContext(context.Background(), "ps", "-A", "-o", "pid=,ppid=,stat=,lstart=,comm=")
	ps.Env = []string{"LC_ALL=C"}
	out, err := ps.Output()
	check(t, err)
	all := map[int]process{}
	for line := range strings.Lines(string(out)) {
		// A zombie that is still multi-threaded ("l") holds its files yet.
		if f := strings.Fields(line); len(f) > 8 && (f[2][0] != 'Z' || strings.Contains(f[2], "l")) {
			pid, _ := strconv.Atoi(f[0])
			parent, _ := strconv.Atoi(f[1])
			all[pid] = process{parent: parent, started: strings.Join(f[3:8], " "), name: f[8]}
		}
	}
	return all
}
