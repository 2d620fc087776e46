//go:build unix

package landing

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/git"
	"pullcept/internal/git/gittest"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type fakeSeats struct {
	wake.Set
	mu       sync.Mutex
	statuses []seats.Status
}

func (f *fakeSeats) Statuses() []seats.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.statuses
}

// fixture is a project with a real repository, and a queue.
type fixture struct {
	*testing.T
	*Queue
	repo  gittest.Checkout
	topic *room.Topic
	seats *fakeSeats
}

type seat struct {
	gittest.Checkout
	id string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, repo: gittest.New(t), seats: new(fakeSeats)}
	f.repo.Write(".gitignore", "*.local\n"+project.FileName+"\n")
	f.repo.Commit("shared.txt", "start\n")
	home := config.Home(t.TempDir())
	store, rooms := must(config.OpenWith(home, config.Options{Kinds: []string{"generic"}})), must(room.Open(home.Topics()))
	f.topic = must(rooms.Create("test"))
	f.Queue = &Queue{Rooms: rooms, Seats: f.seats, Projects: &project.Store{Config: store, Panes: new(panes.List), HostEnv: os.Environ()}}
	f.Open()
	t.Cleanup(func() {
		f.Close()
		_, _ = store.Close(), rooms.Close()
		if left, _ := os.ReadDir(f.scratchRoot()); len(left) > 0 {
			t.Errorf("scratch folders are left: %v", left)
		}
	})
	return f
}

func (f *fixture) restart() {
	f.Close()
	f.Queue = &Queue{Rooms: f.Rooms, Seats: f.seats, Projects: f.Projects}
	f.Open()
}

func (f *fixture) seat(name string) seat {
	account := must(f.Projects.Config.Save(config.Account{Name: name, Kind: "generic", Command: "cat", Worktree: true}))
	tree := must(worktree.Open(f.Context(), worktree.Options{Home: f.home(), TopicID: f.topic.ID(), Account: account, Dir: f.repo.Dir}))
	if err := tree.Prepare(f.Context(), nil); err != nil {
		f.Fatal(err)
	}
	return seat{gittest.At(f.T, tree.Root()), account.ID}
}

func (f *fixture) setState(s seat, state seats.State) {
	f.seats.mu.Lock()
	defer f.seats.mu.Unlock()
	f.seats.statuses = []seats.Status{{Topic: f.topic.ID(), Account: s.id, State: state}}
	f.seats.Notify()
}

func (f *fixture) trust(toml string) {
	f.repo.Write(project.FileName, toml)
	if err := f.Projects.Trust(must(f.Projects.Read(f.repo.Dir))); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) hook(path, script string) {
	f.repo.Write(path, "#!/bin/sh\n"+script+"\n")
	if err := os.Chmod(filepath.Join(f.repo.Dir, path), 0o755); err != nil {
		f.Fatal(err)
	}
}

// gatedCheck has the check wait. started returns once it runs, and its result lets it pass.
func (f *fixture) gatedCheck() (started func() (pass func())) {
	fifo := filepath.Join(f.TempDir(), "gate")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		f.Fatal(err)
	}
	f.trust("check = 'echo waiting; cat " + fifo + "'")
	return func() func() {
		gate := must(os.OpenFile(fifo, os.O_WRONLY, 0))
		f.Cleanup(func() { _ = gate.Close() })
		_ = wake.Until(f.Context(), f.Projects.Panes.Watch, func() (bool, error) { return len(f.Projects.Panes.All()) > 0, nil })
		running := f.Projects.Panes.All()[0]
		return func() {
			_ = gate.Close()
			<-running.Done()
		}
	}
}

func (f *fixture) add(s seat, r Request) *Landing {
	r.Topic, r.Account = f.topic, s.id
	return must(f.Add(f.Context(), r))
}

// expect checks a landing's result, and what the room was told of it.
func (f *fixture) expect(l *Landing, result Result, texts ...string) (Outcome, room.Post) {
	f.Helper()
	o := must(l.Wait(f.Context()))
	posts := slices.DeleteFunc(must(f.topic.Events(0, endedKind)), func(p room.Post) bool { return !strings.Contains(string(p.Data), o.ID) })
	if len(posts) != 1 || o.Result != result {
		f.Fatalf("want %s and one event, got %d: %+v", result, len(posts), o)
	}
	for _, text := range texts {
		if !strings.Contains(event.Text(posts[0], event.Reader{}), text) {
			f.Errorf("%q is not in:\n%s", text, posts[0].Content)
		}
	}
	return o, posts[0]
}

// expectRefused also checks that neither the base nor the seat's branch has moved.
func (f *fixture) expectRefused(s seat, r Request, result Result, texts ...string) room.Post {
	f.Helper()
	before := f.repo.Git("for-each-ref", "refs/heads")
	_, post := f.expect(f.add(s, r), result, texts...)
	f.equal(f.repo.Git("for-each-ref", "refs/heads"), before)
	return post
}

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got %q, want %q", got, want)
	}
}

func head(c gittest.Checkout) string { return c.Git("rev-parse", "HEAD") }

func read(c gittest.Checkout, name string) string {
	text, _ := os.ReadFile(filepath.Join(c.Dir, name))
	return string(text)
}

func TestTheCheckRunsOnTheMergedCode(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(".worktreeinclude", "key.local\n")
	f.repo.Write("key.local", "secret")
	f.trust("setup = 'cp key.local made.local'\ncheck = 'test -f made.local && if test -f a -a -f b; then echo both are here; exit 3; fi'")
	ada, cody := f.seat("Ada"), f.seat("Cody")
	f.expectRefused(ada, Request{}, Nothing)
	ada.Commit("a", "a")
	cody.Commit("b", "b")

	first := f.add(ada, Request{})
	second := f.add(cody, Request{})
	landed, post := f.expect(first, Landed, "Write a", "The check passed")
	if len(post.To) > 0 || !post.Quiet {
		t.Errorf("a landing wakes %v", post.To)
	}
	_, post = f.expect(second, CheckFailed, "both are here", "exit code 3", "git merge main")
	f.equal(strings.Join(post.To, ","), "Cody")
	f.equal(head(f.repo), landed.Merged)
	f.equal(read(f.repo, "a"), "a")

	landed, _ = f.expect(f.add(cody, Request{NoCheck: true}), Landed, "No check")
	f.equal(head(cody.Checkout), landed.Merged)
	f.equal(f.repo.Git("status", "--porcelain"), "")
	if list := f.repo.Git("worktree", "list"); strings.Contains(list, "land-") {
		t.Error(list)
	}
}

func TestWhatStandsInTheWayIsNamedAndKept(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("config", "merge.autoStash", "true")
	ada := f.seat("Ada")
	ada.Write("設定.local", "Ada's")
	ada.Git("add", "--force", "設定.local")
	ada.Commit("shared.txt", "Ada's\n")

	ada.Write("new file.txt", "unsaved")
	f.expectRefused(ada, Request{}, Blocked, "not committed", "new file.txt")
	ada.Git("clean", "--force")

	f.repo.Write(project.FileName, "check = 'true'")
	f.expectRefused(ada, Request{}, Blocked, "pullcept trust")
	f.trust("check = 'true'")

	f.repo.Write("shared.txt", "mine\n")
	f.repo.Write("設定.local", "mine")
	f.expectRefused(ada, Request{}, Blocked, "shared.txt", "設定.local")
	f.equal(read(f.repo, "shared.txt")+read(f.repo, "設定.local"), "mine\nmine")
	f.repo.Git("clean", "--force", "-x", "設定.local")

	f.repo.Git("commit", "--all", "--message=mine")
	post := f.expectRefused(ada, Request{}, Conflict, "shared.txt")
	f.equal(strings.Join(post.To, ","), "Ada")
	if _, err := git.Run(t.Context(), ada.Dir, "rebase", "main"); err == nil {
		t.Fatal("the rebase did not stop")
	}
	f.expectRefused(ada, Request{}, Blocked, "`git rebase` is in progress")
	ada.Git("rebase", "--abort")
	f.repo.Git("revert", "--no-edit", "HEAD")

	_, _ = git.Run(t.Context(), f.repo.Dir, "rebase", "--exec=false", "HEAD~")
	f.expectRefused(ada, Request{}, Blocked, "`git rebase` is in progress in main")
	f.repo.Git("rebase", "--abort")

	f.repo.Write(".git/index.lock", "")
	f.expectRefused(ada, Request{}, Blocked, "locked", "index.lock")
	_ = os.Remove(filepath.Join(f.repo.Dir, ".git", "index.lock"))

	f.repo.Git("branch", "--move", "other")
	f.expectRefused(ada, Request{}, Blocked, "main is gone")

	// A base that is checked out nowhere moves alone.
	f.repo.Git("branch", "main")
	f.repo.Write("shared.txt", "mine again\n")
	landed, _ := f.expect(f.add(ada, Request{}), Landed)
	f.equal(f.repo.Git("rev-parse", "main"), landed.Merged)
	f.equal(read(f.repo, "shared.txt"), "mine again\n")
}

func TestAnIgnoredFileIsNotReplacedByAFolder(t *testing.T) {
	f := newFixture(t)
	ada := f.seat("Ada")
	ada.Write("notes.local/a", "Ada's")
	ada.Git("add", "--force", "notes.local")
	ada.Commit("b", "b")
	f.repo.Write("notes.local", "mine")
	f.expectRefused(ada, Request{}, Blocked, "notes.local")
	f.equal(read(f.repo, "notes.local")+f.repo.Git("status", "--porcelain"), "mine")
}

func TestTheBaseAndTheSeatMayMoveDuringTheCheck(t *testing.T) {
	f := newFixture(t)
	started := f.gatedCheck()
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	began := head(ada.Checkout)
	l := f.add(ada, Request{})
	pass := started()
	ada.Commit("later", "later")
	f.repo.Commit("mine", "mine")
	f.repo.Write("shared.txt", "unsaved\n")
	pass()
	started()() // it has started again

	landed, _ := f.expect(l, Landed)
	f.equal(landed.Commit, began)
	f.equal(f.repo.Git("ls-files"), ".gitignore\na\nmine\nshared.txt")
	f.equal(read(f.repo, "shared.txt"), "unsaved\n")
	f.equal(ada.Git("ls-files"), ".gitignore\na\nlater\nmine\nshared.txt")

	// What comes into the way during the check is found too.
	l = f.add(ada, Request{})
	pass = started()
	f.repo.Write("later", "mine")
	pass()
	f.expect(l, Blocked, "later")
	f.equal(read(f.repo, "later"), "mine")
}

func TestALandingCanBeCancelledStoppedOrTimedOut(t *testing.T) {
	f := newFixture(t)
	started := f.gatedCheck()
	ada, cody := f.seat("Ada"), f.seat("Cody")
	ada.Commit("a", "a")
	cody.Commit("b", "b")
	before := head(f.repo)

	first := f.add(ada, Request{})
	second := f.add(cody, Request{})
	started()
	want := []Status{{f.topic.ID(), ada.id, Checking, 0}, {f.topic.ID(), cody.id, Waiting, 1}}
	if got := f.All(); !slices.Equal(got, want) {
		t.Errorf("the queue is %v", got)
	}
	f.Cancel(f.topic.ID(), cody.id, "Lin")
	f.Cancel(f.topic.ID(), ada.id, "Lin")
	for _, l := range []*Landing{first, second} {
		if o, post := f.expect(l, Blocked, "Lin cancelled"); !o.Cancelled || len(post.To) > 0 {
			t.Errorf("%+v wakes %v", o, post.To)
		}
	}

	l := f.add(ada, Request{})
	started()
	f.Projects.Panes.All()[0].Remove()
	f.expect(l, CheckFailed, "stopped in its pane", "waiting")

	// On a busy machine, the time may be up before the check has begun.
	if o := must(f.add(ada, Request{Timeout: 1e9}).Wait(t.Context())); o.Result.OK() || !strings.Contains(o.Why["en"], "had not ended after 1s") {
		t.Errorf("%+v", o)
	}

	l = f.add(ada, Request{})
	started()
	f.restart()
	f.expect(l, Blocked, "host stopped")
	f.equal(head(f.repo), before)
}

func TestAfterASquashOnlyLaterCommitsAreReplayedOnceTheSeatRests(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("config", "merge.ff", "false")
	f.repo.Git("config", "rebase.updateRefs", "true")
	ada := f.seat("Ada")
	f.setState(ada, seats.Working)
	ada.Commit("shared.txt", "one\n")
	ada.Commit("shared.txt", "two\n")
	f.expect(f.add(ada, Request{Squash: true}), Landed)
	f.equal(f.repo.Git("rev-list", "--count", "main"), "2")
	if must(f.Look(t.Context(), f.topic, ada.id)).Pending() {
		t.Error("squashed work counts as unlanded")
	}

	// A plain merge of this would conflict with the squash.
	ada.Commit("shared.txt", "three\n")
	shown := head(ada.Checkout)
	ada.Commit("later", "later")
	last := head(ada.Checkout)
	f.expect(f.add(ada, Request{Squash: true, Commit: shown}), Landed)
	f.equal(read(f.repo, "shared.txt")+read(f.repo, "later"), "three\n")
	f.equal(head(ada.Checkout), last)

	f.restart()
	changed := make(chan struct{}, 1)
	defer must(git.WatchRefs(t.Context(), ada.Dir, changed))()
	f.setState(ada, seats.Idle)
	for head(ada.Checkout) == last {
		<-changed
	}
	f.equal(ada.Git("log", "--format=%s", "main.."), "Write later")
	f.equal(ada.Git("rev-parse", "HEAD~"), head(f.repo))
}

func TestCatchUpLeavesUncommittedAndConflictingWorkAlone(t *testing.T) {
	f := newFixture(t)
	ada := f.seat("Ada")
	f.repo.Commit("shared.txt", "mine\n")
	expectUnmoved := func() {
		before := head(ada.Checkout)
		if err := f.CatchUp(t.Context(), f.topic, ada.id); err != nil || head(ada.Checkout) != before {
			t.Fatalf("it moved, or %v", err)
		}
	}
	ada.Write("new", "unsaved")
	expectUnmoved()
	ada.Commit("shared.txt", "Ada's\n")
	expectUnmoved()
	ada.Git("reset", "--hard", "HEAD~")
	f.setState(ada, seats.Working)
	expectUnmoved()
	if err := f.CatchUpNow(t.Context(), f.topic, ada.id); err != nil {
		t.Fatal(err)
	}
	f.equal(head(ada.Checkout), head(f.repo))
}

func TestHooksSigningAndIdentityApply(t *testing.T) {
	f := newFixture(t)
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	f.repo.Commit("mine", "mine")
	f.repo.Git("config", "core.hooksPath", "hooks.local")
	f.hook("hooks.local/pre-merge-commit", "test -f tool.local || { echo the tool is missing; exit 1; }")
	f.expectRefused(ada, Request{}, Blocked, "the tool is missing")
	f.trust("setup = 'touch tool.local'")

	key := filepath.Join(t.TempDir(), "key")
	f.repo.Git("config", "commit.gpgSign", "true")
	f.repo.Git("config", "gpg.format", "ssh")
	f.repo.Git("config", "user.signingKey", key)
	f.expectRefused(ada, Request{}, Blocked, "signing")
	if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	f.Projects.RememberEnv(f.topic.ID(), append(os.Environ(), "GIT_AUTHOR_NAME=Lin"))
	f.expect(f.add(ada, Request{}), Landed)
	if commit := f.repo.Git("cat-file", "commit", "main"); !strings.Contains(commit, "gpgsig") || !strings.Contains(commit, "author Lin") {
		t.Error(commit)
	}
}

func TestCatchUpRunsNoHookThatTheSeatWrote(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("config", "core.hooksPath", "hooks.local")
	ada := f.seat("Ada")
	f.hook("hooks.local/post-merge", "echo project >>ran.local")
	ada.Write("hooks.local/post-merge", "#!/bin/sh\necho seat >>ran.local\n")
	if err := os.Chmod(filepath.Join(ada.Dir, "hooks.local", "post-merge"), 0o755); err != nil {
		t.Fatal(err)
	}
	f.repo.Commit("mine", "mine")
	if err := f.CatchUp(t.Context(), f.topic, ada.id); err != nil {
		t.Fatal(err)
	}
	f.equal(read(ada.Checkout, "ran.local"), "project\n")
}

func TestTheCheckOfASubfolderAppliesAndOutlastsItsFile(t *testing.T) {
	f := newFixture(t)
	app := gittest.At(t, filepath.Join(f.repo.Dir, "app"))
	app.Commit("main.txt", "main")
	top := f.repo
	f.repo = app
	f.trust("check = 'cat main.txt; false'")
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	f.expectRefused(ada, Request{}, CheckFailed)

	if err := f.Rooms.SetProject(f.topic.ID(), app.Dir, "main"); err != nil {
		t.Fatal(err)
	}
	app.Git("clean", "--force", "-x")
	f.expectRefused(ada, Request{}, Blocked, "is gone", "--revoke")
	if err := f.Projects.Distrust(app.Dir); err != nil {
		t.Fatal(err)
	}
	f.expect(f.add(ada, Request{}), Landed, "No check")
	f.equal(read(top, "a"), "a")
}

func TestLandingUncheckedRunsNothingOfAnUntrustedFile(t *testing.T) {
	f := newFixture(t)
	ran := filepath.Join(t.TempDir(), "ran")
	f.repo.Write(project.FileName, "setup = 'touch "+ran+"'\ncheck = 'touch "+ran+"'\nland = 'auto'")
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	f.repo.Commit("mine", "mine")
	if _, err := f.AddAuto(t.Context(), f.topic, ada.id); !errors.Is(err, errNotAuto) {
		t.Errorf("landing by itself gave %v", err)
	}
	f.hook(".git/hooks/pre-merge-commit", "false") // after which a trusted setup is tried
	f.expectRefused(ada, Request{NoCheck: true}, Blocked)
	f.hook(".git/hooks/pre-merge-commit", "true")
	f.expect(f.add(ada, Request{NoCheck: true}), Landed, "No check")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a script of the file ran")
	}
}

func TestWhereMergesAreForbiddenCommitsAreReplayed(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("config", "merge.ff", "only")
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	f.repo.Commit("mine", "mine")
	f.expect(f.add(ada, Request{}), Landed)
	f.equal(ada.Git("log", "--format=%s"), "Write a\nWrite mine\nWrite shared.txt")
}

func TestTheFirstCommitsOfARepositoryLand(t *testing.T) {
	f := newFixture(t)
	f.repo = gittest.New(t)
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	f.expect(f.add(ada, Request{}), Landed)
	f.equal(read(f.repo, "a"), "a")
}

func TestASubmodulesCommitsComeAlong(t *testing.T) {
	f := newFixture(t)
	library := gittest.New(t)
	library.Commit("lib.txt", "old")
	f.repo.Git("-c", "protocol.file.allow=always", "submodule", "add", library.Dir, "lib")
	f.repo.Git("commit", "--message=Add lib")
	f.trust("check = 'grep new lib/lib.txt'")
	ada, cody := f.seat("Ada"), f.seat("Cody")
	gittest.At(t, filepath.Join(ada.Dir, "lib")).Commit("lib.txt", "new")
	ada.Commit("a", "a")
	f.expect(f.add(ada, Request{}), Landed)
	if err := f.CatchUp(t.Context(), f.topic, cody.id); err != nil {
		t.Fatal(err)
	}
	for _, checkout := range []gittest.Checkout{f.repo, cody.Checkout} {
		f.equal(read(checkout, "lib/lib.txt")+checkout.Git("status", "--porcelain"), "new")
	}
}

func TestASeatLandsByItselfOnlyWithATrustedCheck(t *testing.T) {
	f := newFixture(t)
	ada := f.seat("Ada")
	ada.Write("a", "a")
	for _, toml := range []string{"land = 'auto'", "check = 'true'"} {
		f.trust(toml)
		if _, err := f.AddAuto(t.Context(), f.topic, ada.id); !errors.Is(err, errNotAuto) {
			t.Errorf("with %s: %v", toml, err)
		}
	}
	f.trust("land = 'auto'\ncheck = 'true'")
	_, post := f.expect(must(f.AddAuto(t.Context(), f.topic, ada.id)), Blocked, "not committed", "task is done")
	f.equal(strings.Join(post.To, ","), "Ada")
	ada.Commit("a", "a")
	f.expect(must(f.AddAuto(t.Context(), f.topic, ada.id)), Landed)
}

func TestTheNextHostSaysOnceWhatBecameOfALanding(t *testing.T) {
	f := newFixture(t)
	ada := f.seat("Ada")
	ada.Commit("a", "a")
	repo, tip, checked := must(git.Find(t.Context(), f.repo.Dir)), head(f.repo), head(ada.Checkout)
	leave := func(id string) {
		r := record{Repo: repo, Topic: f.topic.ID(), Tip: tip, Checked: checked, Outcome: Outcome{ID: id, Account: ada.id, Name: "Ada", Base: "main"}}
		s := scratch{filepath.Join(f.scratchRoot(), id), repo, nil}
		if err := errors.Join(r.save(s.dir), s.checkOut(t.Context(), checked)); err != nil {
			t.Fatal(err)
		}
		f.restart()
		_ = wake.Until(t.Context(), f.Watch, func() (bool, error) { return len(f.All()) == 0, nil })
	}
	leave("before")
	f.equal(head(f.repo), tip)
	f.repo.Git("merge", checked)
	leave("after")
	leave("after") // as if killed between the event and the clearing away
	var results []string
	for _, p := range must(f.topic.Events(0, endedKind)) {
		o, _ := Ended.Data(p)
		results = append(results, o.ID+" "+string(o.Result))
	}
	f.equal(strings.Join(results, ", "), "before blocked, after landed")
}

func TestANewerListOfBranchesIsLeftAsItIs(t *testing.T) {
	const newer = `{"version":99}`
	path := filepath.Join(t.TempDir(), "behind.json")
	must(0, os.WriteFile(path, []byte(newer), 0o600))
	var b behindList
	b.load(path)
	b.set(seats.Place{Topic: "t", Account: "a"}, true)
	if now := must(os.ReadFile(path)); string(now) != newer || len(b.all()) != 1 {
		t.Errorf("the file is %s, and the list %v", now, b.all())
	}
}
