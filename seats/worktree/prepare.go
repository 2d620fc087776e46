package worktree

import (
	"context"
	"errors"
	"path/filepath"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

// Prepare gives the new worktree at root what a checkout lacks: its submodules, and
// the ignored files of the project at repo that .worktreeinclude names. It does all
// that it can, and the error says what is missing. A nil env is the host's.
func Prepare(ctx context.Context, repo, root string, env []string) error {
	_, err := prepare(ctx, repo, root, env)
	return err
}

func prepare(ctx context.Context, repo, root string, env []string) (copied []string, err error) {
	// Submodules come first, since git only clones into an empty folder.
	missing := addSubmodules(ctx, repo, root, env)
	copied, err = copyIncluded(ctx, repo, root)
	return copied, errors.Join(missing, err)
}

// Prepare runs the package's Prepare on the worktree, once after each checkout.
func (t *Tree) Prepare(ctx context.Context, env []string) error {
	if t.Stage != preparing {
		return nil
	}
	copied, err := prepare(ctx, t.Repo, t.root, env)
	err = errors.Join(err, t.markPrepared(copied))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, t.setStage(settingUp))
}

// NeedsSetUp reports whether neither SetUp nor SkipSetUp has ended since the checkout.
func (t *Tree) NeedsSetUp() bool { return t.Stage != ready }

// SkipSetUp is for a project that has no set-up command.
func (t *Tree) SkipSetUp() error { return t.setStage(ready) }

// SetUp calls run, and records the files that it makes or changes.
// They do not block Remove, unless they change again. If ctx ends
// meanwhile, the worktree still NeedsSetUp.
func (t *Tree) SetUp(ctx context.Context, run func()) error {
	isWork := map[string]bool{}
	if !t.isNew { // a seat may have worked here before its project was trusted
		before, err := t.work(ctx)
		if err != nil {
			return err
		}
		for _, file := range before {
			isWork[file.path] = true
		}
	}
	run()
	after, err := t.work(context.WithoutCancel(ctx))
	var made []string
	for _, file := range after {
		if !isWork[file.path] {
			made = append(made, file.path)
		}
	}
	err = errors.Join(err, t.markPrepared(made))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, t.setStage(ready))
}

// addSubmodules checks out the submodules of root, recursively.
func addSubmodules(ctx context.Context, repo, root string, env []string) error {
	if !disk.Exists(filepath.Join(root, ".gitmodules")) {
		return nil
	}
	submodules, err := git.Submodules(ctx, root)
	errs := []error{err}
	for _, sub := range submodules {
		from, to := filepath.Join(repo, sub.Path), filepath.Join(root, sub.Path)
		var err error
		switch {
		case !disk.Exists(to): // outside a sparse checkout
			continue
		case disk.Exists(filepath.Join(from, ".git")):
			err = cloneSubmodule(ctx, from, to, sub.Commit, env)
		default:
			args := []string{"--literal-pathspecs", "submodule", "--quiet", "update", "--init", "--", sub.Path}
			_, err = git.Command{Dir: root, Args: args, Env: env}.Output(ctx)
		}
		if err != nil {
			errs = append(errs, i18n.Errorf("the submodule %s is missing: %w", sub.Path, err))
			continue
		}
		errs = append(errs, addSubmodules(ctx, from, to, env))
	}
	return errors.Join(errs...)
}

// cloneSubmodule takes a submodule from the project's own checkout of it. That needs
// no network or password, and has the commits that were never pushed.
func cloneSubmodule(ctx context.Context, from, to, commit string, env []string) error {
	run := func(args ...string) error {
		_, err := git.Command{Dir: to, Args: args, Env: env}.Output(ctx)
		return err
	}
	if !disk.Exists(filepath.Join(to, ".git")) {
		if err := run("clone", "--quiet", "--no-checkout", "--origin=origin", "--", from, "."); err != nil {
			return err
		}
	}
	if url, _ := git.Look(ctx, from, "config", "remote.origin.url"); url != "" {
		if err := run("remote", "set-url", "--", "origin", url); err != nil {
			return err
		}
	}
	// A clone of a shallow repository has only what its branches reach.
	if git.Commit(ctx, to, commit) == "" && run("fetch", "--quiet", "--update-shallow", from, commit) != nil {
		if err := run("fetch", "--quiet", "origin", commit); err != nil {
			return err
		}
	}
	return run("checkout", "--quiet", "--detach", commit)
}
