package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestWorkIsNeitherMovedNorLeftBehindInSilence(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := startRepository(t, h)
	other := filepath.Join(h.Root, "other")
	git("clone", "-q", ".", other)
	h.StandIn("Lin Wei", "> ", "--worktree", "--dir", h.Work)
	start := func(flags ...string) (dir string) {
		t.Helper()
		h.Run(append([]string{"seat", "start", "Lin Wei"}, flags...)...)
		var panes []struct{ Dir string }
		h.JSON(&panes, "pane", "list", "--json")
		h.Run("seat", "stop", "Lin Wei")
		return panes[0].Dir
	}
	first := start()
	work := h.WriteFile(filepath.Join(first, "notes.txt"), "unsaved\n")

	expectComplaint(t, h.Try("account", "edit", "Lin Wei", "--dir", other), 0, `seat start "Lin Wei" --fresh`)
	if resumed := start(); resumed != first {
		t.Errorf("it moved from %s to %s", first, resumed)
	}
	moved := start("--fresh")
	if !strings.HasPrefix(filepath.Base(moved), "other-") {
		t.Errorf("a fresh start works in %s", moved)
	}
	h.ExpectPost("Pullcept", "notes.txt")

	h.Run("stop")
	expectComplaint(t, h.Try("account", "rm", "Lin Wei"), 0, "was kept", "notes.txt")
	if !h.Exists(work) || h.Exists(moved) {
		t.Error("want the worktree with work kept, and the clean one removed")
	}

	expectComplaint(t, h.Try("account", "add", "Mio Kato", "--kind", "generic", "--command", "cat", "--dir", "gone"), 0, `account edit "Mio Kato" --dir`)
}
