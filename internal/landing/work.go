package landing

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats/worktree"
)

const branchPrefix = "refs/heads/"

// ErrNoWorktree is wrapped by the error for a seat that has no branch of its own.
var ErrNoWorktree = i18n.Errorf("it has no worktree in this topic")

// Work is what a seat's worktree holds that its base lacks.
type Work struct {
	Account, Name string // of the seat whose worktree it is
	Branch, Base  string
	Commit        string   // the seat's newest
	Commits       []Commit // oldest first
	Uncommitted   []string
	// Obstacle is why it cannot be landed now, if that is known without trying.
	Obstacle error
	// MidOperation is set if that is a merge, a rebase or the like that has stopped part way.
	MidOperation bool

	topic      *room.Topic
	tree       *worktree.Tree
	repo       git.Repo // as seen from projectDir
	projectDir string
	isFar      bool // tree is then nil
}

// A Commit is one of a seat's.
type Commit struct{ ID, Subject string }

// Pending reports whether there is unlanded or uncommitted work.
func (w Work) Pending() bool { return len(w.Commits) > 0 || len(w.Uncommitted) > 0 }

// Look returns an account's work in a topic, whether or not its seat runs. It changes nothing.
func (q *Queue) Look(ctx context.Context, topic *room.Topic, accountID string) (Work, error) {
	if account, _ := q.Projects.Config.Account(accountID); account.Via != "" {
		return q.lookFar(ctx, topic, account)
	}
	w, err := q.find(ctx, topic, accountID)
	if err != nil {
		return w, err
	}
	root := w.tree.Root()
	checkout, err := git.Find(ctx, root)
	if err != nil {
		return w, i18n.Errorf("the worktree %s cannot be read; start its seat to make it again: %w", root, err)
	}
	w.Branch, w.Commit = strings.TrimPrefix(git.HeadRef(ctx, root), branchPrefix), git.Commit(ctx, root, "HEAD")
	w.Uncommitted, err = w.tree.Uncommitted(ctx)
	if err != nil {
		return w, err
	}
	tip, noBase := w.baseTip(ctx)
	w.Commits, err = w.unlanded(ctx, cmp.Or(tip, w.tree.Base))
	switch operation := operationInProgress(checkout.GitDir); {
	case noBase != nil:
		w.Obstacle = noBase
	case operation != "":
		why := i18n.Errorf("a `git %s` is in progress in %s; finish or abort it first", operation, root)
		w.Obstacle, w.MidOperation = failure{error: why, result: Blocked}, true
	default:
		w.Obstacle = w.uncommittedObstacle()
	}
	return w, err
}

func (w Work) uncommittedObstacle() error {
	if len(w.Uncommitted) > 0 {
		return failure{error: i18n.Errorf("these files are not committed; commit or remove them first:"), result: Blocked, files: w.Uncommitted}
	}
	return nil
}

// find returns a local seat's Work with only its worktree, repository and base filled in.
func (q *Queue) find(ctx context.Context, topic *room.Topic, accountID string) (w Work, err error) {
	account, _ := q.Projects.Config.Account(accountID)
	w = Work{Account: accountID, Name: account.Name, topic: topic, tree: worktree.OfSeat(q.home(), topic.ID(), accountID)}
	if w.tree == nil {
		return w, i18n.Errorf("%s has nothing of its own to land: %w", w.Name, ErrNoWorktree)
	}
	w.projectDir, w.Base = w.tree.Repo, strings.TrimPrefix(w.tree.From, branchPrefix)
	w.repo, err = git.Find(ctx, w.tree.Repo)
	if err != nil {
		return w, i18n.Errorf("the repository %s cannot be read: %w", w.tree.Repo, err)
	}
	// The seat's folder may be in another repository than the topic's, or the topic may have none.
	for _, p := range []project.Project{project.Of(topic), {Dir: project.Root(filepath.Join(w.tree.Repo, w.tree.Prefix))}} {
		if p.Dir == "" {
			continue
		}
		if repo, err := git.Find(ctx, p.Dir); err == nil && repo.CommonDir == w.repo.CommonDir {
			w.repo, w.projectDir, w.Base = repo, p.Dir, cmp.Or(p.Base, w.Base)
			break
		}
	}
	return w, nil
}

// ProjectFile returns the file whose check applies to the work, or why it may not run.
// A trusted file that has since gone is an error, so that a seat's commit or a switch of
// branches cannot turn the check off.
func (q *Queue) ProjectFile(w Work) (project.File, error) {
	file, err := q.Projects.Trusted(w.projectDir)
	if err == nil && !file.Exists && file.Changed {
		err = i18n.Errorf("%s was trusted and is gone; bring it back, or run `pullcept trust --revoke %s` to land with no check", file.Path(), config.QuoteWord(file.Dir))
	}
	return file, err
}

func (w Work) baseRef() string { return branchPrefix + w.Base }

// baseTip returns the base's commit. A branch with none yet stands at the empty
// commit that the worktree started from.
func (w Work) baseTip(ctx context.Context) (string, error) {
	if w.Base == "" {
		return "", i18n.Errorf("there is no base branch; choose one with `pullcept topic edit --base BRANCH`")
	}
	if tip := git.Commit(ctx, w.repo.Root, w.baseRef()); tip != "" {
		return tip, nil
	}
	if !w.isFar && !w.repo.Bare && git.HeadRef(ctx, w.repo.Root) == w.baseRef() {
		return w.tree.Base, nil
	}
	return "", i18n.Errorf("the base branch %s is gone; bring it back, or choose another with `pullcept topic edit --base BRANCH`", w.Base)
}

// unlanded lists the commits whose changes the base at tip has not taken.
func (w Work) unlanded(ctx context.Context, tip string) (commits []Commit, err error) {
	squashed, err := w.squashedUpTo(ctx, tip)
	if err != nil {
		return nil, err
	}
	entries, err := git.List(ctx, w.repo.Root, "log", "-z", "--reverse", "--format=%H %s", w.Commit, "--not", tip, cmp.Or(squashed, tip), "--")
	for _, entry := range entries {
		id, subject, _ := strings.Cut(entry, " ")
		commits = append(commits, Commit{id, subject})
	}
	return commits, err
}

// lastRewrites holds each account's last landing that squashed or rebased its commits.
var lastRewrites = event.NewFold(event.On(Ended, func(last *map[string]Outcome, o Outcome, _ room.Post) {
	if *last == nil {
		*last = map[string]Outcome{}
	}
	if o.Result.OK() && o.Rewritten {
		(*last)[o.Account] = o
	}
}))

// squashedUpTo returns the seat's newest commit that has landed by a squash or a rebase, or "".
// Git keeps no record of that, so it is read from the topic's events.
func (w Work) squashedUpTo(ctx context.Context, tip string) (string, error) {
	var last Outcome
	err := lastRewrites.Read(w.topic, func(all *map[string]Outcome) { last = (*all)[w.Account] })
	if err != nil || last.Commit == "" {
		return "", err
	}
	if contains(ctx, w.repo.Root, w.Commit, last.Commit) && contains(ctx, w.repo.Root, tip, last.Merged) {
		return last.Commit, nil
	}
	return "", nil
}

// contains reports whether a commit is in the history of tip.
func contains(ctx context.Context, dir, tip, commit string) bool {
	_, err := git.Look(ctx, dir, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// operationInProgress returns the git command that has stopped part way in a checkout, or "".
func operationInProgress(gitDir string) string {
	for _, sign := range []struct{ file, command string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if disk.Exists(filepath.Join(gitDir, sign.file)) {
			return sign.command
		}
	}
	return ""
}

func isConflict(err error) bool {
	f, _ := errors.AsType[failure](err)
	return f.result == Conflict
}
