package landing

import (
	"context"
	"errors"

	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
)

// IsFar reports whether the work was fetched from another machine. Only a person lands such work.
func (w Work) IsFar() bool { return w.isFar }

func (q *Queue) isFar(accountID string) bool {
	account, _ := q.Projects.Config.Account(accountID)
	return account.Via != ""
}

// lookFar is Look for a seat on another machine. It fetches the seat's commits.
func (q *Queue) lookFar(ctx context.Context, topic *room.Topic, account config.Account) (w Work, err error) {
	p := project.Of(topic)
	w = Work{Account: account.ID, Name: account.Name, Base: p.Base, topic: topic, projectDir: p.Dir, isFar: true}
	notAClone := noBranch{i18n.Errorf("%s has nothing of its own to land: %w", w.Name, far.ErrNotAClone)}
	if p.Dir == "" {
		return w, notAClone
	}
	w.repo, err = git.Find(ctx, p.Dir)
	if err != nil {
		return w, notAClone
	}
	fetched, err := far.FetchWork(ctx, far.WorkRequest{Topic: topic, Account: account, Dir: p.Dir, Env: q.Projects.Environ(topic.ID(), nil)})
	if errors.Is(err, far.ErrNotAClone) {
		return w, notAClone
	}
	if err != nil {
		return w, err
	}
	w.Branch, w.Commit = fetched.Branch, fetched.Head
	tip, err := w.baseTip(ctx)
	if err != nil {
		return w, err
	}
	w.Uncommitted, err = git.List(ctx, w.repo.Root, "diff-tree", "-r", "-z", "--name-only", fetched.Head, fetched.Files)
	if err != nil {
		return w, err
	}
	w.Obstacle = w.uncommittedObstacle()
	w.Commits, err = w.unlanded(ctx, tip)
	return w, err
}

// noBranch is ErrNoWorktree in other words.
type noBranch struct{ error }

func (e noBranch) Unwrap() error        { return e.error }
func (e noBranch) Is(target error) bool { return target == ErrNoWorktree }
