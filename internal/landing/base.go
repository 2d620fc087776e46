package landing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

// lockWait is how long to wait for a lock of git's, which an editor or a shell prompt may hold briefly.
const lockWait = 2 * time.Second

var errBaseMoved = errors.New("the base has moved")

// moveBase moves the base from tip to merged, with the files of the checkout that has it.
func (w Work) moveBase(ctx context.Context, s scratch, tip, merged string) error {
	if err := w.expectTip(ctx, tip); err != nil {
		return err
	}
	checkout, err := w.movableCheckout(ctx, tip, merged)
	// That takes a while in a large checkout, so the base may have moved meanwhile.
	if interrupted := errors.Join(w.expectTip(ctx, tip), ctx.Err()); interrupted != nil {
		return interrupted
	}
	if err != nil {
		return err
	}
	if checkout == "" {
		err = s.gitWithGrace(ctx, w.repo.Root, "update-ref", "-m", "pullcept: land "+w.Branch, w.baseRef(), merged, tip)
	} else {
		err = s.fastForward(ctx, checkout, merged)
	}
	ctx = context.WithoutCancel(ctx)
	if contains(ctx, w.repo.Root, w.baseRef(), merged) { // it has moved, even if a hook then failed or added a commit
		return nil
	}
	if moved := w.expectTip(ctx, tip); moved != nil {
		return moved
	}
	return i18n.Errorf("%s was not moved: %w", w.Base, err)
}

// expectTip returns errBaseMoved if the base is no longer at tip.
func (w Work) expectTip(ctx context.Context, tip string) error {
	now, err := w.baseTip(ctx)
	if err == nil && now != tip {
		return errBaseMoved
	}
	return err
}

// movableCheckout returns the folder in which the base is checked out, or "". Its error
// says why the base cannot move from tip to merged.
func (w Work) movableCheckout(ctx context.Context, tip, merged string) (string, error) {
	if w.baseIsBeingRebased() {
		return "", i18n.Errorf("a `git %s` is in progress in %s; finish or abort it first", "rebase", w.Base)
	}
	dir, err := checkoutOf(ctx, w.repo, w.baseRef())
	if dir == "" {
		return "", err
	}
	checkout, err := git.Find(ctx, dir)
	if err != nil {
		return "", err
	}
	if operation := operationInProgress(checkout.GitDir); operation != "" {
		return "", i18n.Errorf("a `git %s` is in progress in %s; finish or abort it first", operation, dir)
	}
	if lock := filepath.Join(checkout.GitDir, "index.lock"); staysLocked(lock) {
		return "", i18n.Errorf("git's index is locked; if no git is running, delete %s", lock)
	}
	files, err := filesInTheWay(ctx, dir, tip, merged)
	if len(files) > 0 {
		why := i18n.Errorf("it would overwrite these uncommitted or ignored files in %s; commit or move them first:", dir)
		return "", failure{error: why, result: Blocked, files: files}
	}
	return dir, err
}

// baseIsBeingRebased looks in every checkout, since one that rebases has no branch checked out.
func (w Work) baseIsBeingRebased() bool {
	gitDirs := []string{w.repo.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(w.repo.CommonDir, "worktrees")) // there may be none
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(w.repo.CommonDir, "worktrees", entry.Name()))
	}
	for _, dir := range gitDirs {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			if ref, _ := os.ReadFile(filepath.Join(dir, state, "head-name")); strings.TrimSpace(string(ref)) == w.baseRef() {
				return true
			}
		}
	}
	return false
}

// checkoutOf returns the folder in which a branch is checked out, or "".
func checkoutOf(ctx context.Context, repo git.Repo, ref string) (string, error) {
	if !repo.Bare && git.HeadRef(ctx, repo.Root) == ref {
		return repo.Root, nil
	}
	dir, err := git.Look(ctx, repo.Root, "for-each-ref", "--format=%(worktreepath)", ref)
	if err != nil || dir == "" || !isCheckout(dir) { // a bare repository, or a deleted folder
		return "", err
	}
	return filepath.Clean(dir), nil
}

func staysLocked(lock string) bool {
	for deadline := time.Now().Add(lockWait); disk.Exists(lock); time.Sleep(lockWait / 40) {
		if time.Now().After(deadline) {
			return true
		}
	}
	return false
}

// filesInTheWay lists what a move of the checkout in dir would overwrite. Git would
// refuse most of these itself, but it silently restores a file that someone has deleted, and
// it names the rest only in a message that is not meant to be parsed.
func filesInTheWay(ctx context.Context, dir, from, to string) (files []string, err error) {
	changes, err := changesBetween(ctx, dir, from, to)
	if err != nil {
		return nil, err
	}
	status, err := git.List(ctx, dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
	uncommitted, deleted := map[string]bool{}, map[string]bool{}
	for _, entry := range status { // "XY path"
		uncommitted[entry[3:]] = true
	}
	for _, c := range changes {
		if c.status == "D" {
			deleted[strings.ToLower(c.path)] = true
		}
	}
	for _, c := range changes {
		isNew := c.status == "A" && !deleted[strings.ToLower(c.path)] // on some systems, a change of case is no new file
		replacesUntracked := isNew && isFile(filepath.Join(dir, c.path))
		if uncommitted[c.path] || replacesUntracked {
			files = append(files, c.path)
		}
	}
	return files, err
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

// A change is one path that differs between two commits.
type change struct {
	path, status string
	from, to     string // the ids of its contents
	isSubmodule  bool
}

func changesBetween(ctx context.Context, dir, from, to string) (changes []change, err error) {
	fields, err := git.List(ctx, dir, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(fields, 2) { // ":MODE MODE ID ID STATUS", then the path
		head := strings.Fields(entry[0])
		changes = append(changes, change{path: entry[1], status: head[4], from: head[2], to: head[3], isSubmodule: head[1] == submoduleMode})
	}
	return changes, nil
}
