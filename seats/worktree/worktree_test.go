//go:build !windows

package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git"
)

type fixture struct {
	*testing.T
	home config.Home
	repo string
}

func newFixture(t *testing.T) fixture {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := fixture{t, config.Home(t.TempDir()), t.TempDir()}
	f.git(f.repo, "init", "-q", "-b", "main")
	f.write(f.repo, "app/a.txt", "1\n2\n3\n")
	f.commit(f.repo)
	return f
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) git(dir string, args ...string) string {
	f.Helper()
	out, err := git.Run(f.Context(), dir, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	f.ok(err)
	return out
}

func (f fixture) write(dir, name, text string) {
	f.ok(disk.WriteFile(filepath.Join(dir, name), []byte(text)))
}

func (f fixture) commit(dir string) {
	f.git(dir, "add", "-A")
	f.git(dir, "commit", "-qm", "work")
}

func (f fixture) ensure(topic, name string) *Tree {
	f.Helper()
	tree, err := Ensure(f.Context(), f.home, topic, config.Account{ID: "id", Name: name}, filepath.Join(f.repo, "app"))
	f.ok(err)
	return tree
}

func (f fixture) kept(tree *Tree, why string) {
	f.Helper()
	if err := RemoveTopic(f.Context(), f.home, "t"); err == nil || !strings.Contains(err.Error(), why) || !tree.exists() {
		f.Fatalf("got %v, want it kept as %s", err, why)
	}
}

func TestWorkIsCountedAndKeptUntilMerged(t *testing.T) {
	f := newFixture(t)
	tree := f.ensure("t", "レビュー ~係")
	f.write(tree.Dir, "a.txt", "1\nzwei\n3\n")
	f.write(tree.Dir, "新.txt", "x\ny")
	f.write(f.repo, "elsewhere.txt", "main moves on\n")
	f.commit(f.repo)
	want := Changes{Branch: tree.Branch, Added: 3, Removed: 1, Behind: 1, Uncommitted: 2}
	for _, why := range []string{"not committed", "not merged"} {
		if got, err := tree.Changes(t.Context()); got != want {
			t.Errorf("%s: got %+v (%v), want %+v", why, got, err, want)
		}
		f.kept(tree, why)
		f.git(tree.Dir, "add", "-A")
		f.git(tree.Dir, "commit", "--allow-empty", "-qm", "work")
		want.Ahead, want.Uncommitted = 1, 0
	}
	f.git(f.repo, "merge", "-q", "--no-edit", tree.Branch)
	f.ok(RemoveTopic(t.Context(), f.home, "t"))
	if left, _ := os.ReadDir(f.home.Worktrees()); len(left) > 0 || f.git(f.repo, "branch", "--list", "pullcept/*") != "" {
		t.Errorf("left behind: %v", left)
	}
}

func TestCommitsOffTheBranchAreWorkToo(t *testing.T) {
	f := newFixture(t)
	tree := f.ensure("t", "Ada")
	f.git(tree.Dir, "checkout", "-q", "--detach")
	f.write(tree.Dir, "b.txt", "b\n")
	f.commit(tree.Dir)
	f.kept(tree, "not merged")
}

func TestEachTopicHasItsOwnAndFindsItAgain(t *testing.T) {
	f := newFixture(t)
	first, other := f.ensure("t", "Ada"), f.ensure("u", "Ada")
	if first.Dir == other.Dir || first.Branch == other.Branch || filepath.Base(first.Dir) != "app" {
		t.Fatalf("%+v and %+v", first, other)
	}
	f.write(first.Dir, "b.txt", "b\n")
	f.commit(first.Dir)
	f.ok(os.RemoveAll(first.root))
	if err := first.Remove(t.Context()); err == nil {
		t.Fatal("an unmerged branch was removed")
	}
	again := f.ensure("t", "Renamed")
	if _, err := os.Stat(filepath.Join(again.Dir, "b.txt")); err != nil || again.Dir != first.Dir {
		t.Errorf("after a rename and a deleted folder: %s, %v", again.Dir, err)
	}
}

func TestAFolderWithNoRepositorySaysSo(t *testing.T) {
	f, dir := newFixture(t), t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := Ensure(t.Context(), f.home, "t", config.Account{ID: "id"}, dir); err == nil || !strings.Contains(err.Error(), "git init") {
		t.Errorf("got %v", err)
	}
}

func TestLookingAtTheWorkDoesNotMergeIt(t *testing.T) {
	f := newFixture(t)
	tree := f.ensure("t", "Ada")
	f.write(tree.Dir, "b.txt", "b\n")
	f.commit(tree.Dir)
	f.git(f.repo, "checkout", "-q", "--detach", tree.Branch)
	f.kept(tree, "not merged")
	f.git(f.repo, "checkout", "-q", "--ignore-other-worktrees", tree.Branch)
	f.kept(tree, "not merged")
}

// withSubmodule commits a submodule at vendor/lib, and a list of ignored files.
func (f fixture) withSubmodule() {
	lib := f.TempDir()
	f.git(lib, "init", "-q")
	f.write(lib, "lib.txt", "lib\n")
	f.commit(lib)
	f.git(f.repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", lib, "vendor/lib")
	f.write(f.repo, ".gitignore", "notes/\n.env\nnode_modules\ndist/\ngenerated/\n/app/app\n*.pyc\n")
	f.commit(f.repo)
}

func (f fixture) checkOutSubmodule(tree *Tree) string {
	f.git(tree.root, "-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
	return filepath.Join(tree.root, "vendor/lib")
}

func TestWorkThatGitStatusHidesKeepsAWorktree(t *testing.T) {
	hidden := func(flag string) func(fixture, *Tree) {
		return func(f fixture, tree *Tree) {
			f.git(tree.Dir, "update-index", flag, "a.txt")
			f.write(tree.Dir, "a.txt", "edited\n")
		}
	}
	for _, c := range []struct {
		why  string
		work func(fixture, *Tree)
	}{
		{"notes/計画.md", func(f fixture, tree *Tree) { f.write(tree.root, "notes/計画.md", "plan") }},
		{"dist/review.md", func(f fixture, tree *Tree) { f.write(tree.root, "dist/review.md", "notes") }},
		{"bin/notes/plan.txt", func(f fixture, tree *Tree) {
			f.write(tree.root, "bin/deploy.sh", "a source")
			f.commit(tree.root)
			f.write(tree.root, "bin/notes/plan.txt", "plan")
		}},
		{"vendor/lib/new.txt", func(f fixture, tree *Tree) { f.write(tree.root, "vendor/lib/new.txt", "x") }},
		{"vendor/lib/lib.txt", func(f fixture, tree *Tree) { f.write(f.checkOutSubmodule(tree), "lib.txt", "x") }},
		{"nowhere else", func(f fixture, tree *Tree) {
			lib := f.checkOutSubmodule(tree)
			f.git(lib, "commit", "-q", "--allow-empty", "-m", "own")
			f.git(lib, "branch", "mine")
			f.git(lib, "checkout", "-q", "HEAD~")
		}},
		{"app/a.txt", hidden("--assume-unchanged")},
		{"app/a.txt", hidden("--skip-worktree")},
		{".env", func(f fixture, tree *Tree) {
			f.ok(tree.SetUp(f.Context(), func() { f.write(tree.root, ".env", "A=1") }))
			f.write(tree.root, ".env", "A=22")
		}},
	} {
		f := newFixture(t)
		f.withSubmodule()
		tree := f.ensure("t", "Ada")
		c.work(f, tree)
		f.kept(tree, c.why)
	}
}

func TestWhatWasCopiedInOrBuiltDoesNotKeepAWorktree(t *testing.T) {
	f := newFixture(t)
	f.write(f.repo, "out/.gitignore", "*.js\n")
	f.withSubmodule()
	tree := f.ensure("t", "Ada")
	f.checkOutSubmodule(tree)
	f.write(tree.root, "out/app.js", "x")
	f.ok(tree.SetUp(t.Context(), func() {
		for _, name := range []string{"generated/client.ts", "setup.lock", "app/a.txt"} {
			f.write(tree.root, name, "by set-up")
		}
	}))
	f.write(f.repo, ".env", "A=1")
	for name, text := range map[string]string{".env": "A=1", "node_modules/x/README.md": "x", "dist/app.js": "x", "app/app": "\x7fELF", "app/x.pyc": "x"} {
		f.write(tree.root, name, text)
	}
	f.git(tree.root, "update-index", "--assume-unchanged", ".gitignore")

	f.ok(tree.Remove(t.Context()))
	if left, _ := os.ReadDir(f.home.Worktrees()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCountingChangesRunsNoProgramThatGitNames(t *testing.T) {
	f := newFixture(t)
	ran := filepath.Join(t.TempDir(), "ran")
	note := func(what string) string { return "echo " + what + " >>'" + ran + "'; " }
	f.withSubmodule()
	f.git(f.repo, "config", "filter.upper.clean", note("clean")+"tr A-Z a-z")
	f.git(f.repo, "config", "filter.upper.smudge", note("smudge")+"tr a-z A-Z")
	f.write(f.repo, ".gitattributes", "*.big filter=upper\n*.txt merge=mine diff=mine filter=same\n")
	f.write(f.repo, "資料/same.big", "same\n")
	f.write(f.repo, "edited.big", "old\n")
	f.commit(f.repo)
	tree := f.ensure("t", "Ada")
	sub := f.checkOutSubmodule(tree)
	f.write(tree.root, "app/a.txt", "1\nhers\n3\n")
	f.commit(tree.root)
	f.write(f.repo, "app/a.txt", "1\nmine\n3\n")
	f.commit(f.repo)

	for _, key := range []string{"merge.mine.driver", "diff.mine.textconv", "filter.same.clean", "filter.same.smudge", "core.fsmonitor"} {
		f.git(f.repo, "config", key, note(key)+"false")
	}
	f.git(f.repo, "config", "merge.renormalize", "true")
	f.git(sub, "config", "filter.inner.clean", note("submodule")+"cat")
	f.write(sub, ".gitattributes", "* filter=inner\n")
	f.write(sub, "lib.txt", "LIB\n")
	f.write(tree.root, "edited.big", "NEW\n")
	// git reads again each file that is no older than the index.
	f.ok(os.Chtimes(f.git(tree.root, "rev-parse", "--path-format=absolute", "--git-path", "index"), time.Time{}, time.Unix(1e9, 0)))
	f.ok(os.Remove(ran))

	got, err := tree.Changes(t.Context())
	if want := (Changes{Branch: tree.Branch, Added: 2, Removed: 2, Ahead: 1, Behind: 1, Uncommitted: 1, Conflict: true}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if programs, err := os.ReadFile(ran); err == nil {
		t.Errorf("these ran:\n%s", programs)
	}
}
