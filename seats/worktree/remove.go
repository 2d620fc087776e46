package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

// Remove deletes the worktree and its branch. If they hold uncommitted or
// unmerged work, or git cannot tell, it leaves them and says why. Stop the seat first.
func (t *Tree) Remove(ctx context.Context) error {
	if err := gitLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer gitLock.Release(1)
	if err := t.remove(ctx); err != nil {
		return i18n.Errorf("%w; `pullcept worktree rm %s --force` discards it", t.Kept(err), t.ID())
	}
	return nil
}

// Kept returns the error that says why the worktree was not removed.
func (t *Tree) Kept(why error) error {
	return i18n.Errorf("the worktree %s (branch %s) was kept: %w", t.root, t.Branch, why)
}

func (t *Tree) remove(ctx context.Context) error {
	if err := t.CheckRemovable(ctx); err != nil {
		return err
	}
	return t.discard(ctx)
}

// CheckRemovable returns why removing the worktree would lose work, or nil.
func (t *Tree) CheckRemovable(ctx context.Context) error {
	tips := []string{t.Ref()}
	if disk.Exists(t.root) && t.Stage != checkingOut {
		head, err := t.cleanHead(ctx)
		if err != nil {
			return err
		}
		tips = append(tips, head)
	}
	// A detached HEAD does not count as merged: it is how people look at the seat's branch.
	mergedInto := slices.DeleteFunc([]string{t.Base, t.From, git.HeadRef(ctx, t.Repo)}, func(ref string) bool { return ref == "" || ref == t.Ref() })
	unmerged, err := git.Look(ctx, t.Repo, slices.Concat(
		[]string{"rev-list", "--max-count=1", "--ignore-missing"}, tips, []string{"--not"}, mergedInto, []string{"--"})...)
	if err == nil && unmerged != "" {
		return i18n.Errorf("it has commits that are not merged")
	}
	return err
}

// Discard deletes the worktree and its branch, with any work that they hold.
func (t *Tree) Discard(ctx context.Context) error {
	if err := gitLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer gitLock.Release(1)
	return t.discard(ctx)
}

func (t *Tree) discard(ctx context.Context) error {
	if err := t.deleteFolder(ctx); err != nil {
		return err
	}
	if git.Commit(ctx, t.Repo, t.Ref()) != "" {
		if _, err := git.Run(ctx, t.Repo, "branch", "-D", t.Branch); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := os.Remove(t.root + ".json"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(t.preparedPath())     // most have none
	_ = os.Remove(filepath.Dir(t.root)) // fails while the topic has others
	return nil
}

func (t *Tree) deleteFolder(ctx context.Context) error {
	// The first --force is for submodules and prepared files. The second is for the
	// lock that a killed checkout leaves; a lock that a person set is obeyed.
	args := []string{"worktree", "remove", "--force", t.root}
	if t.Stage == checkingOut {
		args = append(args, "--force")
	}
	_, err := git.Run(ctx, t.Repo, args...)
	if err != nil && t.exists() {
		_, findErr := git.Find(ctx, t.root)
		if gitKnowsIt := findErr == nil; gitKnowsIt || ctx.Err() != nil {
			return err
		}
	}
	return os.RemoveAll(t.root) // what is left if git no longer knows the folder
}

// cleanHead returns the commit that is checked out, if the folder holds no work.
func (t *Tree) cleanHead(ctx context.Context) (string, error) {
	if !t.exists() {
		return "", i18n.Errorf("git no longer knows this folder")
	}
	if err := t.checkNoWork(ctx); err != nil {
		return "", err
	}
	return git.Look(ctx, t.root, "rev-parse", "--verify", "HEAD")
}

// RemoveTopic calls Remove on each worktree of a topic, and joins the reasons
// for those that were kept.
func RemoveTopic(ctx context.Context, home config.Home, topicID string) error {
	trees, err := loadAll(topicDir(home, topicID))
	kept := []error{err}
	for _, t := range trees {
		kept = append(kept, t.Remove(ctx))
	}
	return errors.Join(kept...)
}
