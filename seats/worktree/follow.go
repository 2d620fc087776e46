package worktree

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"pullcept/internal/git"
	"pullcept/internal/wake"
)

// While files keep changing, each look is followed by a pause of pauseFactor times
// its own length, within these bounds.
const (
	minPause    = 500 * time.Millisecond
	maxPause    = 3 * time.Second
	pauseFactor = 5
)

// A Follower keeps the Changes of one seat's worktree up to date. It runs git only
// after something has changed. The zero value follows nothing.
type Follower struct {
	current atomic.Pointer[followed]
}

// followed is one reading of a worktree. It never changes.
type followed struct {
	tree    *Tree
	changes Changes
	changed chan struct{}
	stop    func()
}

// FollowOptions connect a Follower to its seat.
type FollowOptions struct {
	// Base returns the base branch that the worktree is to have, or "" to leave it. It is
	// called at each signal of WatchBase.
	Base      func() string
	WatchBase wake.Source
	// Changed is called after each look.
	Changed func()
	Log     *slog.Logger
}

// Current returns the worktree and its last reading, or nil. It never waits.
func (f *Follower) Current() (*Tree, Changes) {
	if c := f.current.Load(); c != nil {
		return c.tree, c.changes
	}
	return nil, Changes{}
}

// Look asks for a new reading, since a large checkout has folders that are not watched.
func (f *Follower) Look() {
	if c := f.current.Load(); c != nil {
		wake.Send(c.changed)
	}
}

// Stop forgets the worktree, and returns when no git runs for it and nothing is watched.
func (f *Follower) Stop() {
	if c := f.current.Load(); c != nil {
		c.stop()
		f.current.Store(nil)
	}
}

// Follow follows a worktree until Stop. ctx only bounds the first reading.
func (f *Follower) Follow(ctx context.Context, tree *Tree, o FollowOptions) {
	changes := Changes{Branch: tree.Branch}
	if !tree.isNew || tree.hadBranch {
		changes, _ = tree.Changes(ctx) // the next look logs a failure
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	first := followed{tree, changes, make(chan struct{}, 1), func() { cancel(); <-done }}
	f.current.Store(&first)
	go func() {
		defer close(done)
		f.run(ctx, first, o)
	}()
}

func (f *Follower) run(ctx context.Context, now followed, o FollowOptions) {
	if stop, err := git.WatchCheckout(ctx, now.tree.root, now.changed); err == nil {
		defer stop()
	} else if ctx.Err() == nil {
		o.Log.Warn("changes to the worktree show only when a turn ends", "error", err)
	}
	baseChanged := make(chan struct{}, 1)
	defer o.WatchBase(baseChanged)()
	wake.Send(now.changed)
	for {
		select {
		case <-ctx.Done():
			return
		case <-now.changed:
		case <-baseChanged:
			if !now.tree.needsBase(o.Base()) {
				continue
			}
		}
		start := time.Now()
		now.tree = now.tree.withBase(o.Base())
		changes, err := now.tree.Changes(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			o.Log.Warn("the worktree's changes were not counted", "error", err)
		}
		now.changes = changes
		f.current.Store(new(now))
		o.Changed()
		wake.Sleep(ctx, min(max(minPause, pauseFactor*time.Since(start)), maxPause))
	}
}

func (t *Tree) needsBase(branch string) bool {
	return branch != "" && branch != t.Branch && t.From != "refs/heads/"+branch
}

// withBase returns the worktree with another base branch.
func (t *Tree) withBase(branch string) *Tree {
	if !t.needsBase(branch) {
		return t
	}
	moved := *t
	moved.From = "refs/heads/" + branch
	if saved, err := load(t.root); err == nil {
		saved.From = moved.From
		_ = saved.save() // the next Open tries again
	}
	return &moved
}
