package landing

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
)

func (q *Queue) farRequest(topic *room.Topic, accountID string) far.WorkRequest {
	account, _ := q.Projects.Config.Account(accountID)
	return far.WorkRequest{Topic: topic, Account: account, Dir: project.Of(topic).Dir, Env: q.Projects.Environ(topic.ID(), nil)}
}

// lookFar is Look for a seat on another machine. It fetches the seat's commits.
func (q *Queue) lookFar(ctx context.Context, topic *room.Topic, account config.Account) (w Work, err error) {
	p := project.Of(topic)
	w = Work{Account: account.ID, Name: account.Name, Base: p.Base, topic: topic, projectDir: p.Dir, isFar: true}
	notAClone := noWorktreeError{i18n.Errorf("%s has nothing of its own to land: %w", w.Name, far.ErrNotAClone)}
	if p.Dir == "" {
		return w, notAClone
	}
	w.repo, err = git.Find(ctx, p.Dir)
	if err != nil {
		return w, notAClone
	}
	fetched, err := far.FetchWork(ctx, q.farRequest(topic, account.ID))
	if errors.Is(err, far.ErrNotAClone) {
		return w, notAClone
	}
	if err != nil {
		return w, err
	}
	w.Branch, w.Commit, w.Uncommitted = fetched.Branch, fetched.Head, fetched.Uncommitted
	tip, err := w.baseTip(ctx)
	if err != nil {
		return w, err
	}
	w.Obstacle = cmp.Or(w.uncommittedObstacle(), w.submoduleObstacle(ctx, tip, account.Machine()))
	w.Commits, err = w.unlanded(ctx, tip)
	return w, err
}

// submoduleObstacle keeps the base from pinning a commit that only the other machine has.
// FetchWork does not bring the commits of submodules.
func (w Work) submoduleObstacle(ctx context.Context, tip, machine string) error {
	fork, _ := git.Look(ctx, w.repo.Root, "merge-base", w.Commit, tip) // if there is none, the merge fails and says why
	changes, _ := changesBetween(ctx, w.repo.Root, cmp.Or(fork, w.Commit), w.Commit)
	var missing []string
	for _, c := range changes {
		if dir := filepath.Join(w.repo.Root, c.path); c.isSubmodule && isCheckout(dir) && git.Commit(ctx, dir, c.to) == "" {
			missing = append(missing, c.path)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	why := i18n.Errorf("these submodules are at commits that the project's own checkout of them lacks; push those from %s, fetch them here and land again:", machine)
	return failure{error: why, result: Blocked, files: missing}
}

// catchUpFar makes the new commit here, and sends it to the seat's machine with the base.
// The base is sent even if the branch is up to date, or conflicts with it.
func (q *Queue) catchUpFar(ctx context.Context, w Work, isInUse func(Work) bool) error {
	tip, err := w.baseTip(ctx)
	if err != nil {
		return err
	}
	var move far.Move
	if !contains(ctx, w.repo.Root, w.Commit, tip) {
		s, err := q.newScratch(w)
		if err != nil {
			return err
		}
		defer s.remove()
		target, err := w.catchUpCommit(ctx, s, tip)
		switch {
		case isConflict(err): // the seat's row shows the conflict once its machine has the base
		case err != nil:
			return err
		case isInUse(w) || q.isLanding(w):
			return errNotNow
		default:
			move = far.Move{Branch: w.Branch, From: w.Commit, To: target}
		}
	}
	return far.SendBase(ctx, q.farRequest(w.topic, w.Account), move)
}

// SendCommit lets a far seat merge a commit of the project's repository. A local seat has it already.
func (q *Queue) SendCommit(ctx context.Context, w Work, commit string) error {
	if !w.isFar {
		return nil
	}
	return far.SendCommit(ctx, q.farRequest(w.topic, w.Account), commit)
}

// sendBaseAfterFailure gives a far seat the base that its work has failed on, so that it can merge it.
func (l *Landing) sendBaseAfterFailure() {
	w := l.work
	if err := far.SendBase(l.ctx, l.queue.farRequest(w.topic, w.Account), far.Move{}); err != nil {
		slog.Warn("the base was not sent to a far seat", "account", w.Account, "error", err)
		return
	}
	l.record.Outcome.FarBase = far.BaseBranch(w.Base)
}

// noWorktreeError matches ErrNoWorktree, and has a message of its own.
type noWorktreeError struct{ error }

func (e noWorktreeError) Unwrap() error        { return e.error }
func (e noWorktreeError) Is(target error) bool { return target == ErrNoWorktree }
