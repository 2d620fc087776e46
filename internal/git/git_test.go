//go:build !windows

package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/internal/git"
	"pullcept/internal/git/gittest"
)

func TestLookingRunsNoProgramOfTheRepositorysAndLeavesTheIndex(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("touched.txt", "same\n")
	repo.Write(".gitattributes", "* diff=mine\n")
	repo.Commit("a.txt", "one\n")
	ran := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"diff.external", "diff.mine.textconv", "core.fsmonitor", "core.pager"} {
		repo.Git("config", key, "touch '"+ran+"' #")
	}
	repo.Write("a.txt", "two\n")
	if err := os.Chtimes(filepath.Join(repo.Dir, "touched.txt"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	index := filepath.Join(repo.Dir, ".git", "index")
	before, _ := os.ReadFile(index)
	t.Setenv("GIT_DIR", t.TempDir())
	for command, want := range map[string]string{"diff": "+two", "show": "+one", "status": "a.txt"} {
		if out, err := git.Look(t.Context(), repo.Dir, command); err != nil || !strings.Contains(out, want) {
			t.Errorf("%s: %q, %v", command, out, err)
		}
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program ran")
	}
	if after, _ := os.ReadFile(index); string(after) != string(before) {
		t.Error("the index was written")
	}
}

func TestInputOutputAndFailure(t *testing.T) {
	repo := gittest.New(t)
	lines := strings.Repeat("line\n", 1e5) // more than a pipe holds
	out, err := git.Command{Dir: repo.Dir, Args: []string{"stripspace"}, Stdin: lines}.Output(t.Context())
	if string(out) != lines || err != nil {
		t.Errorf("got %d of %d bytes, %v", len(out), len(lines), err)
	}
	_, err = git.Run(t.Context(), repo.Dir, "-c", "a.b=c", "switch", "nowhere")
	if git.ExitCode(err) != 128 || !strings.HasPrefix(err.Error(), "git switch: ") {
		t.Errorf("got %v", err)
	}
}

func TestAWatcherTellsOfEachKindOfChange(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("src/a.txt", "one\n")
	linked := gittest.At(t, filepath.Join(t.TempDir(), "linked"))
	expect := func(what string, checkout bool, change func()) {
		t.Helper()
		watch, changed := git.WatchRefs, make(chan struct{}, 1)
		if checkout {
			watch = git.WatchCheckout
		}
		stop, err := watch(t.Context(), filepath.Join(repo.Dir, "src"), changed)
		if err != nil {
			t.Fatal(err)
		}
		defer stop()
		change()
		select {
		case <-changed:
		case <-time.After(time.Minute):
			t.Fatal("no word of", what)
		}
	}
	expect("a new worktree", false, func() { repo.Git("worktree", "add", "-q", "-b", "deep/er/branch", linked.Dir) })
	expect("a commit there", false, func() { linked.Commit("b.txt", "b\n") })
	expect("a detached HEAD", false, func() { linked.Git("checkout", "-q", "--detach") })
	repo.Git("pack-refs", "--all")
	expect("a packed branch that goes", false, func() { repo.Git("branch", "-D", "deep/er/branch") })
	expect("an edit", true, func() { repo.Write("src/a.txt", "two\n") })
	expect("staging", true, func() { repo.Git("add", "--all") })
}
