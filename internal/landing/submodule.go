package landing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

const submoduleMode = "160000"

func isCheckout(dir string) bool { return disk.Exists(filepath.Join(dir, ".git")) }

// fetchSubmodules copies the submodules' commits that a commit pins from one checkout to
// another. Those that a seat made exist only in its worktree.
func (s scratch) fetchSubmodules(ctx context.Context, from, to, commit string) error {
	if !disk.Exists(filepath.Join(from, ".gitmodules")) {
		return nil
	}
	entries, err := git.List(ctx, from, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		rest, isSubmodule := strings.CutPrefix(entry, submoduleMode+" commit ")
		pinned, path, _ := strings.Cut(rest, "\t")
		source, target := filepath.Join(from, path), filepath.Join(to, path)
		if !isSubmodule || !isCheckout(source) || git.Commit(ctx, source, pinned) == "" {
			continue
		}
		if err := s.fetchSubmodule(ctx, source, target, pinned); err != nil {
			return err
		}
	}
	return nil
}

func (s scratch) fetchSubmodule(ctx context.Context, from, to, commit string) error {
	if !isCheckout(to) {
		if own, _ := git.Look(ctx, from, "rev-list", "--max-count=1", commit, "--not", "--remotes", "--tags"); own != "" {
			return i18n.Errorf("the submodule %s has new commits, and is not checked out at %s to take them; check it out there, or push them", from, to)
		}
		return nil
	}
	if git.Commit(ctx, to, commit) == "" {
		// The ref keeps git from collecting the commit, which no branch there holds.
		if err := s.gitIn(ctx, to, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", from, commit+":refs/pullcept/"+commit); err != nil {
			return err
		}
	}
	return s.fetchSubmodules(ctx, from, to, commit)
}

// updateSubmodules updates the submodules of a checkout that has gone from one commit to
// another, which git does not do. One that was not at its pinned commit is left alone.
func (s scratch) updateSubmodules(ctx context.Context, dir, from, to string) error {
	if !disk.Exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	changes, err := changesBetween(ctx, dir, from, to)
	errs := []error{err}
	for _, c := range changes {
		submodule := filepath.Join(dir, c.path)
		if !c.isSubmodule || !isCheckout(submodule) || git.Commit(ctx, submodule, "HEAD") != c.from {
			continue
		}
		err := s.moveSubmodule(ctx, submodule, c.to)
		if err == nil {
			err = s.updateSubmodules(ctx, submodule, c.from, c.to)
		}
		if err != nil {
			errs = append(errs, i18n.Errorf("the submodule %s was not updated: %w", submodule, err))
		}
	}
	return errors.Join(errs...)
}

// moveSubmodule checks out a commit with no hooks: the project's are not meant for the
// submodule, and the submodule's own may have been written by a seat.
func (s scratch) moveSubmodule(ctx context.Context, dir, commit string) error {
	ctx, release := withGrace(ctx)
	defer release()
	return s.gitIn(ctx, dir, "-c", "core.hooksPath="+os.DevNull, "checkout", "--quiet", "--detach", "--no-overwrite-ignore", commit)
}
