//go:build !windows

package worktree

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git/gittest"
	"pullcept/internal/wake"
)

func (f fixture) open(o Options) *Tree {
	f.Helper()
	o.Home, o.TopicID, o.TopicTitle = f.home, o.TopicID+"t", "Fix the feed!"
	o.Account = config.Account{ID: "id", Name: "Ada"}
	tree, err := Open(f.Context(), o)
	f.ok(err)
	return tree
}

func (f fixture) read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

func TestEachShapeOfRepositoryGetsAWorktree(t *testing.T) {
	clone := func(name string, flags ...string) func(fixture) string {
		return func(f fixture) string {
			dir := filepath.Join(f.TempDir(), name)
			f.git(f.repo, append([]string{"clone", "-q", "file://" + f.repo, dir}, flags...)...)
			return dir
		}
	}
	after := func(commands ...string) func(fixture) string {
		return func(f fixture) string {
			for _, command := range commands {
				f.git(f.repo, strings.Fields(command)...)
			}
			return f.repo
		}
	}
	const usual = "pullcept/ada-fix-the-feed"
	for _, c := range []struct {
		name, branch, has string
		make              func(fixture) string
	}{
		{"subfolder", usual, "a.txt", func(f fixture) string { return filepath.Join(f.repo, "app") }},
		{"bare", usual, "app/a.txt", clone("blog.git", "--bare")},
		{"bare behind a .git file", usual, "app/a.txt", func(f fixture) string {
			dir := filepath.Dir(clone(".bare", "--bare")(f))
			f.write(dir, ".git", "gitdir: ./.bare\n")
			return dir
		}},
		{"linked worktree", usual, "app/a.txt", func(f fixture) string {
			dir := filepath.Join(f.TempDir(), "linked")
			f.git(f.repo, "worktree", "add", "-q", dir)
			return dir
		}},
		{"submodule", usual, "lib.txt", func(f fixture) string {
			f.withSubmodule()
			return filepath.Join(f.repo, "vendor/lib")
		}},
		{"separate git dir", usual, "app/a.txt", func(f fixture) string {
			return clone("日本語 と空白", "--separate-git-dir", filepath.Join(f.TempDir(), "git"))(f)
		}},
		{"shallow", usual, "app/a.txt", func(f fixture) string {
			after("commit --allow-empty -m second")(f)
			return clone("shallow", "--depth=1")(f)
		}},
		{"link", usual, "a.txt", func(f fixture) string {
			link := filepath.Join(f.TempDir(), "link")
			f.ok(os.Symlink(filepath.Join(f.repo, "app"), link))
			return link
		}},
		{"sparse", usual, "app/a.txt", func(f fixture) string {
			f.write(f.repo, "other/b.txt", "b")
			f.commit(f.repo)
			return after("sparse-checkout set app")(f)
		}},
		{"unborn", usual, ".git", after("switch --orphan fresh")},
		{"detached", usual, "app/a.txt", after("switch --detach")},
		{"a branch named pullcept", "pullcept-ada-fix-the-feed", "app/a.txt", after("switch -c pullcept")},
		{"its name taken", usual + "-3", "app/a.txt", after("branch "+usual+"/old", "branch "+usual+"-2")},
		{"an awkward base", usual, "app/a.txt", after("switch -c 機能/#1+$(x)'", "tag 機能/#1+$(x)'")},
		{"a base named as a file", usual, "app/a.txt", after("switch -c app")},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			tree := f.open(Options{Dir: c.make(f)})
			f.ok(tree.Prepare(t.Context(), nil))
			if tree.Branch != c.branch || !disk.Exists(filepath.Join(tree.Dir, c.has)) || !strings.Contains(filepath.Base(tree.root), "-ada-") {
				t.Fatalf("got %+v", tree)
			}
			f.write(tree.Dir, "new.txt", "new\n")
			f.commit(tree.Dir)
			if got, err := tree.Changes(t.Context()); got != (Changes{Branch: c.branch, Added: 1, Ahead: 1}) {
				t.Errorf("got %+v, %v", got, err)
			}
			f.kept(tree, "not merged")
			f.git(tree.Dir, "reset", "-q", "--hard", "HEAD~")
			f.ok(tree.Remove(t.Context()))
			if disk.Exists(tree.root) || f.git(tree.Repo, "branch", "--list", c.branch) != "" {
				t.Error("something was left")
			}
		})
	}
}

func TestTheBaseAndTheFolderNameAreAsAsked(t *testing.T) {
	f := newFixture(t)
	f.git(f.repo, "branch", "release")
	f.write(f.repo, "later.txt", "x")
	f.commit(f.repo)
	tree := f.open(Options{Dir: f.repo, Base: "release"})
	if tree.From != "refs/heads/release" || disk.Exists(filepath.Join(tree.root, "later.txt")) {
		t.Errorf("got %+v", tree)
	}
	f.ok(tree.Remove(t.Context()))
	renamed := Options{Home: f.home, TopicID: "t", Account: config.Account{ID: "id", Name: "Eve"}, Dir: f.repo, Base: "gone", Folder: filepath.Base(tree.root)}
	if _, err := Open(t.Context(), renamed); err == nil || !strings.Contains(err.Error(), "no branch gone") {
		t.Errorf("got %v", err)
	}
	renamed.Base = ""
	if again, err := Open(t.Context(), renamed); err != nil || again.root != tree.root {
		t.Errorf("after a removal and a new name: %+v, %v", again, err)
	}
}

func TestACheckoutThatWasCutShortIsDoneAgain(t *testing.T) {
	f := newFixture(t)
	tree := f.open(Options{Dir: f.repo})
	f.ok(tree.setStage(checkingOut))
	f.git(f.repo, "worktree", "lock", tree.root)
	f.ok(os.RemoveAll(filepath.Join(tree.root, "app")))
	if again := f.open(Options{Dir: f.repo}); f.read(again.root, "app/a.txt") == "" {
		t.Error("its files are missing")
	}
}

func TestAWorktreeWhoseRepositoryIsGoneCanOnlyBeDiscarded(t *testing.T) {
	f := newFixture(t)
	tree := f.open(Options{Dir: f.repo})
	f.ok(os.RemoveAll(f.repo))
	f.kept(tree, "--force")
	f.ok(tree.Discard(t.Context()))
	if left, _ := List(f.home); len(left) > 0 || disk.Exists(tree.root) {
		t.Errorf("left behind: %v", left)
	}
}

func TestSubmodulesComeFromTheProjectsOwnCheckout(t *testing.T) {
	f := newFixture(t)
	f.withSubmodule()
	lib, inner := filepath.Join(f.repo, "vendor/lib"), gittest.New(t)
	inner.Commit("inner.txt", "inner")
	f.git(lib, "-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.Dir, "nested")
	f.commit(lib) // and never pushed
	f.commit(f.repo)
	tree := f.open(Options{Dir: f.repo})
	f.ok(tree.Prepare(t.Context(), nil))
	if got, err := tree.Uncommitted(t.Context()); len(got) > 0 || f.read(tree.root, "vendor/lib/nested/inner.txt") != "inner" {
		t.Errorf("uncommitted: %q, %v", got, err)
	}
	if url := f.git(filepath.Join(tree.root, "vendor/lib/nested"), "remote", "get-url", "origin"); url != inner.Dir {
		t.Errorf("its origin is %s", url)
	}
	f.ok(tree.Remove(t.Context()))

	// One that the project lacks is cloned, by git's own rules for a stranger's URLs.
	f.git(f.repo, "reset", "-q", "--hard", "HEAD~")
	f.git(f.repo, "submodule", "deinit", "-q", "--force", "--all")
	tree = f.open(Options{Dir: f.repo})
	if err := tree.Prepare(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "vendor/lib is missing") {
		t.Errorf("got %v", err)
	}
	f.ok(Prepare(t.Context(), f.repo, tree.root, append(os.Environ(), "GIT_ALLOW_PROTOCOL=file")))
	if f.read(tree.root, "vendor/lib/lib.txt") == "" {
		t.Error("it was not cloned")
	}
}

func TestIncludedFilesStayInsideBothCheckouts(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	f.write(outside, "secret", "secret")
	f.write(f.repo, ".gitignore", ".env*\n*.key\n:odd\n")
	f.write(f.repo, ".env.old", "tracked")
	f.ok(os.Symlink(outside, filepath.Join(f.repo, "keys")))
	f.git(f.repo, "add", "--force", ".env.old")
	f.commit(f.repo)
	f.git(f.repo, "rm", "-q", "--cached", ".env.old", "keys") // the commit still has them
	f.ok(os.Remove(filepath.Join(f.repo, "keys")))
	for _, name := range []string{".env", ".env.old", ".env.prod", "app/.env", "keys/a.key", "plain.txt", ":odd"} {
		f.write(f.repo, name, name)
	}
	for name, target := range map[string]string{".env.out": filepath.Join(outside, "secret"), ".env.same": ".env", ".env.copy": ".env.prod"} {
		f.ok(os.Symlink(target, filepath.Join(f.repo, name)))
	}
	f.write(f.repo, includeFile, ".env*\n!.env.prod\nkeys/\nplain.txt\n:odd\n")

	tree := f.open(Options{Dir: f.repo})
	if err := tree.Prepare(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "keys/a.key, .env.out") {
		t.Errorf("got %v", err)
	}
	for name, want := range map[string]string{
		".env": ".env", "app/.env": "app/.env", ":odd": ":odd", ".env.same": ".env", ".env.copy": ".env.prod", ".env.old": "tracked",
		".env.prod": "", ".env.out": "", "plain.txt": "", "keys/a.key": "",
	} {
		if got := f.read(tree.root, name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if info, _ := os.Stat(filepath.Join(tree.root, ".env")); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
	f.write(f.repo, ".env", "changed since")
	f.ok(tree.Remove(t.Context()))
}

func TestTheListOfIncludedFilesIsReadAsEditorsSaveIt(t *testing.T) {
	f := newFixture(t)
	f.write(f.repo, ".gitignore", ".env\n")
	f.write(f.repo, ".env", "A=1")
	for _, list := range []string{".env", "\ufeff.env\r\n", "# secrets\n\n/.env  \n", "\xff\xfe.\x00e\x00n\x00v\x00\r\x00\n\x00"} {
		root := t.TempDir()
		f.write(f.repo, includeFile, list)
		if err := Prepare(t.Context(), f.repo, root, nil); err != nil || f.read(root, ".env") != "A=1" {
			t.Errorf("%q: %v", list, err)
		}
	}
}

func TestALateSetUpDoesNotPassOffWorkAsItsOwn(t *testing.T) {
	f := newFixture(t)
	f.write(f.open(Options{Dir: f.repo}).root, "work.txt", "by the seat")
	tree := f.open(Options{Dir: f.repo})
	f.ok(tree.SetUp(t.Context(), func() { f.write(tree.root, "lock.json", "by set-up") }))
	if got, _ := tree.Uncommitted(t.Context()); len(got) != 1 || f.open(Options{Dir: f.repo}).NeedsSetUp() {
		t.Errorf("uncommitted: %q", got)
	}
	f.kept(tree, "committed: work.txt;")
}

func TestAFollowerKeepsUpWithChangesFromOutside(t *testing.T) {
	f := newFixture(t)
	tree := f.open(Options{Dir: f.repo})
	var follower Follower
	var looked, bases wake.Set
	var base atomic.Value
	base.Store("")
	follower.Follow(t.Context(), tree, FollowOptions{
		Base: func() string { return base.Load().(string) }, WatchBase: bases.Watch, Changed: looked.Notify, Log: slog.Default(),
	})
	defer follower.Stop()
	changed := make(chan struct{}, 1)
	defer looked.Watch(changed)()
	expect := func(want Changes) {
		t.Helper()
		want.Branch = tree.Branch
		for _, got := follower.Current(); got != want; _, got = follower.Current() {
			select {
			case <-changed:
			case <-time.After(time.Minute):
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
	}
	f.write(tree.root, "new/deep/b.txt", "1\n")
	expect(Changes{Added: 1, Uncommitted: 1})
	f.write(tree.root, "new/deep/b.txt", "1\n2\n")
	expect(Changes{Added: 2, Uncommitted: 1})
	f.commit(tree.root)
	f.git(f.repo, "branch", "old")
	f.write(f.repo, "new/deep/b.txt", "other\n")
	f.commit(f.repo)
	expect(Changes{Added: 2, Ahead: 1, Behind: 1, Conflict: true})
	f.git(f.repo, "merge", "-q", "--no-edit", "-Xours", tree.Branch)
	expect(Changes{Behind: 2})
	base.Store("old")
	bases.Notify()
	expect(Changes{Added: 2, Ahead: 1})
}
