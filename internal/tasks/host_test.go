package tasks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/git"
	"pullcept/internal/git/gittest"
	"pullcept/internal/landing"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

type noSeats struct{ *seats.Manager }

func (noSeats) Statuses() []seats.Status { return nil }

// project is a Service with real git, and accounts whose seats are off.
type project struct {
	*testing.T
	*Service
	accounts *config.Store
	repo     gittest.Checkout
	topic    *room.Topic
}

type member struct {
	Actor
	gittest.Checkout
}

func newProject(t *testing.T) project {
	repo, home := gittest.New(t), config.Home(t.TempDir())
	repo.Write("old.txt", "old\n")
	repo.Commit("shared.txt", "start\n")
	accounts, rooms := must(config.OpenWith(home, config.Options{Kinds: []string{"generic"}})), must(room.Open(home.Topics()))
	manager := seats.NewManager(seats.Options{Config: accounts, Rooms: rooms, Env: os.Environ()})
	landings := &landing.Queue{Rooms: rooms, Projects: manager.Projects(), Seats: noSeats{manager}}
	landings.Open()
	t.Cleanup(func() {
		landings.Close()
		manager.Close()
		_, _ = accounts.Close(), rooms.Close()
	})
	return project{t, New(accounts, manager, landings), accounts, repo, must(rooms.Create("test"))}
}

func (p project) member(name string) member {
	account := must(p.accounts.Save(config.Account{Name: name, Kind: "generic", Command: "cat"}))
	tree := must(worktree.Ensure(p.Context(), p.accounts.Home(), p.topic.ID(), account, p.repo.Dir))
	return member{Actor{Party: Party{account.ID, name}, Launch: "1"}, gittest.At(p, tree.Dir)}
}

// claim returns what a member is told of its branch.
func (p project) claim(m member) string {
	return must(p.Claim(p.Context(), p.topic, m.Actor, 1)).Advice.In(event.Reader{})
}

func (m member) has(name string) bool {
	_, err := os.Stat(filepath.Join(m.Dir, name))
	return err == nil
}

func TestAHandoverMovesCommittedAndUncommittedWork(t *testing.T) {
	p := newProject(t)
	ada, bo := p.member("Ada"), p.member("Bo")
	must(p.Add(p.topic, admin, Draft{Title: "parse"}))
	p.repo.Commit("dependency.txt", "landed\n")
	if advice := p.claim(ada); advice != "" || !ada.has("dependency.txt") {
		t.Fatalf("Ada's branch was not brought up: %q", advice)
	}
	ada.Commit("first.txt", "committed\n")
	ada.Write("sub/下書き [1].txt", "not committed\n")
	ada.Git("rm", "--quiet", "old.txt")
	p.repo.Commit("later.txt", "landed meanwhile\n")

	must(p.HandOver(t.Context(), p.topic, admin, ada.Party, bo.Party))
	advice := p.claim(bo)
	if !strings.Contains(advice, "on your branch now") || !bo.has("first.txt") || !bo.has("sub/下書き [1].txt") || !bo.has("later.txt") || bo.has("old.txt") {
		t.Errorf("Bo is told %q, and has %s", advice, bo.Git("ls-files"))
	}
	if left := ada.Git("log", "--oneline", "main..") + ada.Git("status", "--short"); left != "" {
		t.Errorf("Ada still has %s", left)
	}
	if r := must(p.Finish(t.Context(), p.topic, bo.Actor, 1, "")); r.Task.State != Review {
		t.Errorf("with Ada's work unlanded, the task is %s", r.Task.State)
	}
}

func TestAHandoverThatConflictsLosesNothing(t *testing.T) {
	p := newProject(t)
	ada, bo := p.member("Ada"), p.member("Bo")
	must(p.Add(p.topic, admin, Draft{Title: "parse"}))
	p.claim(ada)
	ada.Commit("shared.txt", "Ada's\n")
	bo.Commit("shared.txt", "Bo's\n")
	adas, bos := ada.Git("rev-parse", "HEAD"), bo.Git("rev-parse", "HEAD")
	p.repo.Commit("shared.txt", "the base's\n")

	must(p.Assign(t.Context(), p.topic, admin, 1, bo.Party))
	if advice := p.claim(bo); !strings.Contains(advice, "git merge main") || !strings.Contains(advice, "git merge "+adas) {
		t.Errorf("Bo is told %q", advice)
	}
	if ada.Git("rev-parse", "HEAD") != adas || bo.Git("rev-parse", "HEAD") != bos || bo.Git("status", "--short") != "" {
		t.Error("a branch has changed")
	}
}

func TestAHandoverCommitsNoHalfDoneMergeOrRebase(t *testing.T) {
	for _, operation := range []string{"merge", "rebase"} {
		p := newProject(t)
		ada, bo := p.member("Ada"), p.member("Bo")
		must(p.Add(p.topic, admin, Draft{Title: "parse"}))
		p.claim(ada)
		ada.Commit("shared.txt", "Ada's\n")
		p.repo.Commit("shared.txt", "the base's\n")
		if _, err := git.Run(t.Context(), ada.Dir, operation, "main"); git.ExitCode(err) != 1 {
			t.Fatalf("the %s did not stop at a conflict: %v", operation, err)
		}
		head := ada.Git("rev-parse", "HEAD")

		_, err := p.HandOver(t.Context(), p.topic, admin, ada.Party, bo.Party)
		if err == nil || !strings.Contains(err.Error(), "`git "+operation+"` is in progress") {
			t.Errorf("in a %s, the handover gave %v", operation, err)
		}
		if owner := must(p.Get(p.topic, 1)).Owner; owner != ada.Party || ada.Git("rev-parse", "HEAD") != head {
			t.Errorf("in a %s, something was committed, or the task went to %s", operation, owner.Name)
		}
	}
}
