package review

import (
	"cmp"
	"context"

	"pullcept/internal/git"
)

// A Fetcher brings the work of a seat on another machine into a Checkout's repository.
// Its type must be comparable.
type Fetcher interface {
	// Fetch returns the seat's newest commit, and a tree of its files as they are.
	Fetch(ctx context.Context) (head, files string, err error)
}

// diffFar is Diff for work that has to be fetched first.
func (c Checkout) diffFar(ctx context.Context, scope Scope, each func(patch []byte) error) error {
	head, files, err := c.Far.Fetch(ctx)
	if err != nil {
		return err
	}
	var since, branchPoint string // each is empty if there is none
	if scope.Since != "" {
		since, _ = git.Look(ctx, c.Dir, "rev-parse", "--quiet", "--verify", "--end-of-options", scope.Since+"^{tree}")
	}
	if !scope.Uncommitted {
		branchPoint, _ = git.Look(ctx, c.Dir, "merge-base", head, c.Base)
	}
	view, err := git.OpenView(ctx, c.Dir)
	if err != nil {
		return err
	}
	defer view.Close()
	return compare(ctx, view, each, cmp.Or(since, branchPoint, head), files)
}
