package actions

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

// Worktrees are the acts on seats' worktrees.
type Worktrees struct{ *caller }

// Worktrees returns the acts on worktrees.
func (s *Session) Worktrees() Worktrees { return Worktrees{&s.caller} }

// A Worktree is one as it is listed.
type Worktree struct {
	ID, Dir, Repo string
	Base          string // the branch; empty if it started from a detached HEAD
	// Owner is whose it is. An id is empty if that topic or account is gone, but Name stays.
	Owner seats.Place
	Name  string
	// Seats are the names of those that run in it. Kept is set if no seat has it, running or not.
	Seats []string
	Kept  bool
	// Missing is set if git cannot read its folder. Changes then has only the branch.
	Missing bool
	worktree.Changes
}

// Summary says in a few words how its work stands, or nothing if it is as its base.
func (w Worktree) Summary(tr i18n.Translator) string {
	if w.Missing {
		return tr.T("its folder is gone or damaged")
	}
	return strings.Join(seats.Status{Ahead: w.Ahead, Behind: w.Behind, Uncommitted: w.Uncommitted, Conflict: w.Conflict}.DescribeWork(tr), ", ")
}

// List returns the worktrees of all topics, the kept ones first. It runs git in each.
func (s Worktrees) List(ctx context.Context) ([]Worktree, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	var kept, seated []Worktree
	for _, tree := range s.svc.Seats.Worktrees() {
		if w := s.describe(ctx, tree); w.Kept {
			kept = append(kept, w)
		} else {
			seated = append(seated, w)
		}
	}
	return slices.Concat(kept, seated), ctx.Err()
}

func (s Worktrees) describe(ctx context.Context, tree *worktree.Tree) Worktree {
	owner, users := s.svc.Seats.WorktreeOwner(tree), s.svc.Seats.SeatsIn(tree)
	account, _ := s.svc.Config.Account(owner.Account)
	changes, err := tree.Changes(ctx)
	w := Worktree{
		ID: tree.ID(), Dir: tree.Root(), Repo: tree.Repo, Base: strings.TrimPrefix(tree.From, "refs/heads/"),
		Owner: owner, Name: cmp.Or(account.Name, tree.Owner), Kept: len(users) == 0, Missing: err != nil, Changes: changes,
	}
	for _, seat := range users {
		if running(seat) {
			w.Seats = append(w.Seats, seat.Status().Name)
		}
	}
	return w
}

// find returns the worktree with an id, a branch or a folder.
func (s Worktrees) find(ref string) (*worktree.Tree, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(s.svc.Seats.Worktrees(), func(tree *worktree.Tree) bool {
		return !strings.EqualFold(tree.ID(), ref) && tree.Branch != ref && tree.Root() != filepath.Clean(ref)
	})
	switch len(found) {
	case 0:
		return nil, i18n.Errorf("there is no worktree %q; `pullcept worktree list` shows their ids", ref)
	case 1:
		return found[0], nil
	}
	return nil, i18n.Errorf("several worktrees have the branch %s; `pullcept worktree list` shows their ids", ref)
}

// ID returns the id of the worktree with an id, a branch or a folder.
func (s Worktrees) ID(ref string) (string, error) {
	tree, err := s.find(ref)
	if err != nil {
		return "", err
	}
	return tree.ID(), nil
}

// CheckRemovable returns why Remove without force would refuse to lose a worktree's work, or nil.
func (s Worktrees) CheckRemovable(ctx context.Context, ref string) error {
	tree, err := s.find(ref)
	if err != nil {
		return err
	}
	return tree.CheckRemovable(ctx)
}

// Remove deletes a worktree and its branch, unless a running seat is in it. Without
// force, it also refuses if they hold work.
func (s Worktrees) Remove(ctx context.Context, ref string, force bool) error {
	tree, err := s.find(ref)
	if err != nil {
		return err
	}
	return s.svc.Seats.RemoveWorktree(ctx, tree, force)
}
