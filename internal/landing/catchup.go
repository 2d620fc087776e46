package landing

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pullcept/internal/git"
	"pullcept/room"
	"pullcept/seats"
)

// Seats is what a Queue needs to know of the host's seats.
type Seats interface {
	Statuses() []seats.Status
	Watch(changed chan<- struct{}) (stop func())
}

// errNotNow says that a worktree is in use, or holds uncommitted work.
var errNotNow = errors.New("the worktree is in use")

// CatchUp brings a seat's branch up to its base, if the seat is idle, its worktree is
// clean and the two do not conflict. Otherwise it changes nothing, which is no error.
func (q *Queue) CatchUp(ctx context.Context, topic *room.Topic, accountID string) error {
	return unlessNotNow(q.catchUp(ctx, topic, accountID, q.isInUse))
}

// CatchUpNow is CatchUp for a seat that is in a turn, but blocked on our answer to its tool
// call. It is not touching its files, so it need not be idle.
func (q *Queue) CatchUpNow(ctx context.Context, topic *room.Topic, accountID string) error {
	return unlessNotNow(q.catchUp(ctx, topic, accountID, func(Work) bool { return false }))
}

func unlessNotNow(err error) error {
	if errors.Is(err, errNotNow) {
		return nil
	}
	return err
}

// catchUp returns errNotNow if it should be tried again later.
func (q *Queue) catchUp(ctx context.Context, topic *room.Topic, accountID string, isInUse func(Work) bool) error {
	account, _ := q.Projects.Config.Account(accountID)
	switch {
	case account.Via == "":
		q.catchingUp.Lock()
		defer q.catchingUp.Unlock()
	case !account.Worktree: // the far seat is on a branch of the clone's owner, which we never move
		return nil
	case isInUse(Work{Account: accountID, topic: topic}): // asking first spares a fetch, or a wait for a link that is down
		return errNotNow
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	w, err := q.Look(ctx, topic, accountID)
	switch {
	case errors.Is(err, ErrNoWorktree):
		return nil
	case err != nil:
		return err
	case w.Obstacle != nil || w.Branch == "" || q.isLanding(w):
		return errNotNow
	}
	if w.isFar {
		return q.catchUpFar(ctx, w, isInUse)
	}
	return q.catchUpLocal(ctx, w, isInUse)
}

func (q *Queue) catchUpLocal(ctx context.Context, w Work, isInUse func(Work) bool) error {
	if isInUse(w) {
		return errNotNow
	}
	root := w.tree.Root()
	tip, err := w.baseTip(ctx)
	if err != nil || contains(ctx, root, w.Commit, tip) {
		return err
	}
	s, err := q.newScratch(w)
	if err != nil {
		return err
	}
	defer s.remove()
	target, err := w.catchUpCommit(ctx, s, tip)
	if err == nil {
		err = s.fetchSubmodules(ctx, w.repo.Root, root, target)
	}
	switch {
	case isConflict(err): // the seat's row shows the conflict, and its next landing reports it
		return nil
	case err != nil:
		return err
	case isInUse(w) || q.isLanding(w) || git.Commit(ctx, root, "HEAD") != w.Commit:
		return errNotNow
	case contains(ctx, root, target, w.Commit):
		err = s.fastForward(ctx, root, target)
	default:
		err = s.gitWithGrace(ctx, root, "checkout", "--quiet", "--no-overwrite-ignore", "-B", w.Branch, target)
	}
	if err != nil {
		return err
	}
	return s.updateSubmodules(ctx, root, w.Commit, target)
}

// newScratch returns a scratch that no landing owns. Its record lets the next host clear it.
func (q *Queue) newScratch(w Work) (scratch, error) {
	s := scratch{filepath.Join(q.scratchRoot(), newID()), w.repo, q.Projects.Environ(w.topic.ID(), nil)}
	return s, record{Repo: w.repo}.save(s.dir)
}

// catchUpCommit returns the commit that has both the base and the seat's unlanded commits. It
// is made in the scratch worktree, so the seat never finds half a merge in its own.
func (w Work) catchUpCommit(ctx context.Context, s scratch, tip string) (string, error) {
	commits, err := w.unlanded(ctx, tip)
	if err != nil || len(commits) == 0 {
		return tip, err
	}
	squashed, err := w.squashedUpTo(ctx, tip)
	if err != nil {
		return "", err
	}
	if squashed != "" && s.canReplay(ctx, squashed, w.Commit) {
		return s.replay(ctx, squashed, w.Commit, tip)
	}
	return s.merge(ctx, w.Commit, tip, fmt.Sprintf("Merge branch '%s' into %s", w.Base, w.Branch), "--ff")
}

// isLanding reports whether a landing has yet to take the seat's commits, which must not be replayed meanwhile.
func (q *Queue) isLanding(w Work) bool {
	return slices.ContainsFunc(q.All(), func(s Status) bool { return s.Topic == w.topic.ID() && s.Account == w.Account && s.Step != Ending })
}

// isInUse reports whether a seat that works in the worktree is in a turn, or about to be.
func (q *Queue) isInUse(w Work) bool {
	return slices.ContainsFunc(q.Seats.Statuses(), func(s seats.Status) bool {
		isOwner := s.Topic == w.topic.ID() && s.Account == w.Account
		worksThere := w.tree != nil && s.Worktree == w.tree.ID()
		return (isOwner || worksThere) && !isResting(s)
	})
}

// isResting reports whether a seat is known to be leaving its files alone.
func isResting(s seats.Status) bool {
	aboutToWake := s.State == seats.Idle && s.Pending > 0 && s.Held == ""
	outOfTurn := slices.Contains([]seats.State{seats.Idle, seats.Cold, seats.Limited, seats.Exited}, s.State)
	return outOfTurn && !aboutToWake && s.Activity.Subagents == 0 && s.Held != seats.HeldOffline
}
