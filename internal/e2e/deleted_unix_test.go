//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

// startStubborn seats a program that outlives its terminal, and returns its process id.
func startStubborn(h *e2e.Home) int {
	h.Run("account", "add", "Ada", "--kind", "generic", "--command", "sh", "--", "-c", `trap "" HUP; echo up; exec sleep 600`)
	h.Run("topic", "new")
	return h.Seat("Ada").Start().Status().PID
}

func TestAHostWhoseHomeIsTakenAwayEndsAndLeavesTheNextAlone(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	old := h.Background("serve")
	old.Expect("serving")
	seat := startStubborn(h)

	h.WriteFile(filepath.Join(h.Dir, "host.json"), "{}")
	if pid := h.Status().PID; pid != old.PID {
		t.Errorf("after host.json was overwritten the host is %d, want %d", pid, old.PID)
	}
	if err := os.Rename(h.Dir, h.Dir+".old"); err != nil {
		t.Fatal(err)
	}
	h.Say("to a new host")
	if r := old.Wait(); r.Code != 1 || !strings.Contains(r.Stderr, "deleted or moved") {
		t.Error(r)
	}
	e2e.Wait(t, "the old host's seat to end", func() bool { return !e2e.Alive(t, seat) })
	if status, posts := h.Status(), h.Log(); !status.Running || len(posts) != 1 {
		t.Errorf("the new host is %+v, with %d posts", status, len(posts))
	}
}

func TestAKilledHostLeavesNoSeatThoughItsProgramIsDeleted(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	program := filepath.Join(h.Root, "old-pullcept")
	for _, line := range [][]string{{"cp", e2e.Binary(t), program}, {program, "topic", "new"}} {
		if out, err := h.Command(line[0], line[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	seat := startStubborn(h)
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	h.KillHost()
	e2e.Wait(t, "the seat to end", func() bool { return !e2e.Alive(t, seat) })
}
