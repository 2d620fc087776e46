//go:build unix

package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestAFarSeatsWorkIsSetUpReviewedAndLandedHere(t *testing.T) {
	t.Parallel()
	there, room := newFarMachine(t), e2e.NewHome(t)
	git := func(dir string, args ...string) string {
		t.Helper()
		out, err := room.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %s", args, out)
		}
		return strings.TrimSpace(string(out))
	}
	room.WriteFile(filepath.Join(room.Getenv("HOME"), ".gitconfig"), "[user]\nname = test\nemail = test@localhost\n")
	commit := func(dir, file, text string) {
		room.WriteFile(filepath.Join(dir, file), text+"\n")
		git(dir, "add", file)
		git(dir, "commit", "-m", "Write "+file)
	}
	type row struct {
		Account, Dir  string
		Ahead, Behind int
	}
	rowOf := func(name string) (found row) {
		var status struct{ Seats []row }
		room.JSON(&status, "status", "--json")
		for _, seat := range status.Seats {
			if seat.Account == name {
				found = seat
			}
		}
		return found
	}
	git(room.Work, "init", "-b", "main")
	room.WriteFile(filepath.Join(room.Work, "lib", "lib.txt"), "")
	git(filepath.Join(room.Work, "lib"), "init")
	commit(filepath.Join(room.Work, "lib"), "lib.txt", "one")
	git(room.Work, "submodule", "add", "./lib", "lib")
	commit(room.Work, "first", "first")
	git(there.Work, "-c", "protocol.file.allow=always", "clone", "--recurse-submodules", room.Work, ".")
	cloned := git(there.Work, "rev-parse", "main")
	commit(room.Work, ".pullcept.toml", "setup = 'touch built'")
	room.Run("topic", "new", "test", "--dir", room.Work)
	room.Run("trust")
	ada := room.StandIn("Ada", "\x1b[?2004hada> ", "--via", there.via, "--dir", there.Work, "--worktree").Start()
	dir := rowOf("Ada").Dir
	if !strings.HasPrefix(dir, there.Dir) || !room.Exists(filepath.Join(dir, ".pullcept.toml")) || !room.Exists(filepath.Join(dir, "built")) {
		t.Fatalf("its worktree %q is not there, at the base and set up", dir)
	}

	commit(room.Work, "only-here", "mine")
	commit(dir, "shared", "by Ada")
	s := room.Attach(160, 40)
	s.Expect("ada>")
	afterPrefix(s, "D")
	s.Expect("Ada's changes", "+ by Ada")
	room.WriteFile(filepath.Join(dir, "draft"), "not yet\n")
	s.Expect("+ not yet")
	if diff := room.Run("seat", "diff", "Ada"); !holdsEach(diff, "+by Ada", "+not yet") || strings.Contains(diff, "only-here") {
		t.Errorf("its diff is\n%s", diff)
	}
	if r := room.Try("seat", "land", "Ada", "--json"); r.Code == 0 || !holdsEach(r.Stdout, "blocked", "draft") {
		t.Errorf("uncommitted work did not block it: %v", r)
	}
	commit(dir, "draft", "now")

	// It is warned of a conflict, loses the race, and is given the base to mend that with.
	cody := room.StandIn("Cody", "\x1b[?2004h> ", "--worktree").Start()
	commit(rowOf("Cody").Dir, "shared", "by Cody")
	room.ExpectPost("", "will conflict")
	room.Run("seat", "land", "Cody")
	if r := room.Try("seat", "land", "Ada", "--json"); r.Code == 0 || !holdsEach(r.Stdout, "conflict", "shared") {
		t.Errorf("it did not conflict: %v", r)
	}
	ada.ExpectReceived("git merge pullcept-base/main")
	git(dir, "merge", "--no-edit", "--strategy-option=ours", "pullcept-base/main")
	commit(room.Work, "later", "mine")
	room.Run("seat", "land", "Ada", "--squash")
	e2e.Wait(t, "its branch to be at the base", func() bool {
		now := rowOf("Ada")
		return git(dir, "rev-parse", "HEAD") == git(room.Work, "rev-parse", "main") && now.Ahead == 0 && now.Behind == 0
	})

	// A task comes with its last owner's commits.
	room.Run("task", "add", "the rest", "--for", "Cody")
	cody.ExpectReceived("is yours and ready")
	commit(rowOf("Cody").Dir, "begun", "by Cody")
	begun := git(rowOf("Cody").Dir, "rev-parse", "HEAD")
	cody.Stop()
	room.Run("task", "assign", "1", "Ada")
	ada.ExpectReceived("git merge " + begun)
	git(dir, "merge", "--no-edit", begun)

	commit(dir, "last", "by Ada")
	commit(filepath.Join(dir, "lib"), "lib.txt", "two")
	git(dir, "commit", "-m", "Move lib", "lib")
	ada.Stop()
	if r := room.Try("seat", "land", "Ada", "--json"); r.Code == 0 || !holdsEach(r.Stdout, "blocked", "submodules", "lib") {
		t.Errorf("a commit that only its submodule there has did not block it: %v", r)
	}
	git(filepath.Join(room.Work, "lib"), "fetch", filepath.Join(dir, "lib"))
	room.Run("seat", "land", "Ada")
	if !room.Exists("draft") || !room.Exists("last") || !room.Exists("only-here") || git(there.Work, "rev-parse", "main") != cloned {
		t.Error("the project lacks its work or its own, or the clone's own branch has moved")
	}
}
