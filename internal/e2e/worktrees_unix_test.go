//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// workplace is where a seat or a listed worktree has its work.
type workplace struct {
	ID, Account, Dir, Branch, In string
	Ahead, Behind                int
	Uncommitted, Conflict, Kept  bool
}

func expectWorkplace(t *testing.T, h *e2e.Home, name, what string, ok func(workplace) bool) (found workplace) {
	t.Helper()
	e2e.Wait(t, name+" to be "+what, func() bool {
		var status struct{ Seats []workplace }
		h.JSON(&status, "status", "--json")
		for _, seat := range status.Seats {
			if seat.Account == name {
				found = seat
			}
		}
		return found.Dir != "" && ok(found)
	})
	return found
}

func TestAWorktreeIsSetUpWhilePostsWait(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := startRepository(t, h)
	h.WriteFile(".gitignore", ".env\n")
	h.WriteFile(".worktreeinclude", ".env\r\n")
	h.WriteFile(".env", "A=1\n")
	h.WriteFile(".pullcept.toml", `setup = 'cat .env; echo $PULLCEPT_PORT > port; read code; echo "the end: $code"; exit $code'`)
	git("add", "--all")
	git("commit", "-qm", "project")
	h.Run("topic", "edit", h.Topic, "--dir", h.Work)
	setUpPane := func() string {
		var panes []struct{ ID, Title string }
		h.JSON(&panes, "pane", "list", "--json")
		for _, pane := range panes {
			if strings.HasPrefix(pane.Title, "setup for") {
				return pane.ID
			}
		}
		t.Fatalf("no setup in %v", panes)
		return ""
	}

	ada := h.StandIn("Ada", "> ", "--worktree").Start()
	h.ExpectPost("Pullcept", "pullcept trust")
	dir := expectWorkplace(t, h, "Ada", "there", func(workplace) bool { return true }).Dir
	if h.Exists(filepath.Join(dir, "port")) || !h.Exists(filepath.Join(dir, ".env")) {
		t.Fatal("a setup that nobody trusts has run, or .env is missing")
	}
	ada.Stop()

	h.Run("trust")
	expectComplaint(t, h.Try("seat", "start", "Ada"), 0, "setup")
	h.Say("are you there?")
	ada.ExpectHeld("starting")
	lin := h.StandIn("Lin", "> ")
	h.Run("seat", "start", "Lin", "--in", "Ada")
	e2e.Wait(t, "the setup to print .env", func() bool { return strings.Contains(h.Run("pane", "screen", setUpPane()), "A=1") })
	h.Run("pane", "keys", setUpPane(), "3", "Enter")
	h.ExpectPost("Pullcept", "the end: 3")
	expectWorkplace(t, h, "Lin", "with Ada", func(w workplace) bool { return w.Dir == dir && w.In == "Ada" && !w.Uncommitted })
	ada.Start().ExpectReceived("are you there?")
	ada.ExpectReceived("git stash")
	port, _ := os.ReadFile(filepath.Join(dir, "port"))
	if own := ada.Getenv("PULLCEPT_PORT"); own+"\n" != string(port) || own == lin.Start().Getenv("PULLCEPT_PORT") {
		t.Errorf("its setup had the port %q, and it has %q", port, own)
	}

	expectComplaint(t, h.Try("seat", "dismiss", "Ada"), 0, "Lin works in it")
	h.Run("seat", "dismiss", "Lin")
	if h.Exists(dir) {
		t.Error("what was copied in or set up has kept the worktree")
	}
	lin.Start()
	expectWorkplace(t, h, "Lin", "back", func(w workplace) bool { return w.Branch == "" })
}

func TestEveryoneKnowsWhereTheWorkIs(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := startRepository(t, h)
	ada := h.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--worktree"}})
	ada.Model.On("where are we", model.Tool("status", nil))
	ada.Start()
	w := expectWorkplace(t, h, "Ada", "there", func(workplace) bool { return true })
	screen := h.Attach(200, 50)

	h.WriteFile(filepath.Join(w.Dir, "a.txt"), "hers\n")
	screen.Expect("1 uncommitted")
	git("-C", w.Dir, "add", "--all")
	git("-C", w.Dir, "commit", "-qm", "hers")
	h.WriteFile("a.txt", "mine\n")
	git("add", "a.txt")
	git("commit", "-qm", "mine")
	screen.Expect("1 ahead", "1 behind", "conflict")
	h.Say("where are we")
	if r := ada.ExpectSeen("where are we"); !strings.Contains(r.System, "git stash") {
		t.Error("it was not told of the other checkouts")
	}
	ada.ExpectResult("branch " + w.Branch + ", 1 ahead of its base, 1 behind, conflict; folder " + w.Dir)

	ada.Stop()
	git("merge", "-q", "--no-edit", "-Xours", w.Branch)
	expectWorkplace(t, h, "Ada", "merged", func(w workplace) bool { return w.Ahead == 0 && w.Behind == 2 && !w.Conflict })

	h.WriteFile(filepath.Join(w.Dir, "notes.txt"), "unsaved\n")
	h.Run("seat", "dismiss", "Ada")
	var kept []workplace
	h.JSON(&kept, "worktree", "list", "--json")
	if len(kept) != 1 || !kept[0].Kept || !kept[0].Uncommitted || kept[0].Dir != w.Dir {
		t.Fatalf("got %+v", kept)
	}
	expectComplaint(t, h.Try("worktree", "rm", kept[0].ID), 1, "notes.txt", "--force")

	choose := func(key string) {
		screen.Press("C-q", "W")
		screen.Expect("Worktrees", "1 uncommitted")
		screen.Press("Enter")
		screen.Expect("open a shell there")
		screen.Press(key)
	}
	lin := h.StandIn("Lin", "> ")
	choose("s")
	screen.Expect("Who is to work in")
	screen.Type("Lin")
	screen.Press("Enter")
	screen.Expect("in Ada's worktree")
	expectComplaint(t, h.Try("worktree", "rm", w.Branch, "--force"), 1, "Lin works in it")
	lin.Stop()
	choose("o")
	screen.Type("cat notes.txt\r")
	screen.Expect("unsaved")
	choose("d")
	screen.Expect("Work will be lost")
	screen.Press("y")
	screen.Expect("Discarded")
	if h.Exists(w.Dir) || strings.Contains(git("branch"), w.Branch) {
		t.Error("it is still there")
	}
}

func TestWorkFromAnotherCheckoutStartsAtTheBaseAndIsReadWithNoSeat(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := startRepository(t, h)
	h.Run("topic", "edit", h.Topic, "--dir", h.Work)
	other := filepath.Join(t.TempDir(), "other")
	git("worktree", "add", "-q", "-b", "experiment", other)
	h.WriteFile(filepath.Join(other, "experiment.txt"), "not for the base\n")
	git("-C", other, "add", "--all")
	git("-C", other, "commit", "-qm", "experiment")

	h.StandIn("Ada", "> ", "--worktree", "--dir", other).Start()
	w := expectWorkplace(t, h, "Ada", "there", func(workplace) bool { return true })
	h.WriteFile(filepath.Join(w.Dir, "hers.txt"), "hers\n")
	git("-C", w.Dir, "add", "--all")
	git("-C", w.Dir, "commit", "-qm", "hers")
	h.Run("seat", "dismiss", "Ada")

	if stat := h.Run("seat", "diff", "Ada", "--stat"); !strings.Contains(stat, "hers.txt") {
		t.Errorf("the list is\n%s", stat)
	}
	h.Run("seat", "land", "Ada")
	if files := git("ls-files"); files != "hers.txt\n" {
		t.Errorf("the base has\n%s", files)
	}
}
