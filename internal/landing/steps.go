package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/seats/worktree"
)

const (
	// defaultTimeout ends a check, or a hook, that hangs.
	defaultTimeout = 30 * time.Minute
	// maxAttempts ends a landing on a base that moves faster than the check runs.
	maxAttempts = 5
)

// land merges, checks and moves the base. It starts again if someone else moves the base meanwhile.
func (l *Landing) land(ctx context.Context) error {
	for range maxAttempts {
		err := l.attempt(ctx)
		if f, _ := errors.AsType[failure](err); f.forSeat && l.work.isFar {
			l.sendBaseAfterFailure()
		}
		if !errors.Is(err, errBaseMoved) {
			return err
		}
		if err := l.scratch.removeWorktree(); err != nil {
			return err
		}
	}
	return i18n.Errorf("%s moved during each of %d tries; land again when it is quiet", l.work.Base, maxAttempts)
}

func (l *Landing) attempt(ctx context.Context) (err error) {
	limit := cmp.Or(l.request.Timeout, defaultTimeout)
	timedOut := i18n.Errorf("it had not ended after %s, and was stopped; `pullcept seat land --timeout` gives it longer", limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	defer func() {
		// After a timeout or a cancel, any other error may only come from a git that was stopped.
		if f, _ := errors.AsType[failure](err); err != nil && ctx.Err() != nil && f.result != CheckFailed {
			err = context.Cause(ctx)
		}
	}()

	l.setStep(Merging)
	w, o := l.work, &l.record.Outcome
	file, err := l.projectFile()
	if err != nil {
		return err
	}
	tip, err := w.baseTip(ctx)
	if err != nil {
		return err
	}
	merged, err := l.merge(ctx, tip)
	if errors.Is(err, errNoCommit) && file.Setup != "" { // a hook may need what set-up installs
		if err := l.prepareAndRun(ctx, file.Setup, ""); err != nil {
			return err
		}
		merged, err = l.merge(ctx, tip)
	}
	if err != nil {
		return err
	}
	o.Rewritten = !contains(ctx, w.repo.Root, merged, w.Commit)
	if merged == tip {
		o.Result, o.Merged = Nothing, tip
		return nil
	}

	if file.Check != "" {
		// This is asked again at the end. Asking now spares a long check that could not land.
		if _, err := w.movableCheckout(ctx, tip, merged); err != nil {
			return cmp.Or(w.expectTip(ctx, tip), err)
		}
		l.setStep(Checking)
		o.Check = file.Check
		if err := l.prepareAndRun(ctx, file.Setup, file.Check); err != nil {
			return err
		}
	}

	l.setStep(Merging)
	l.record.Tip, l.record.Checked = tip, merged
	if err := l.record.save(l.scratch.dir); err != nil {
		return err
	}
	if err := w.moveBase(ctx, l.scratch, tip, merged); err != nil {
		return err
	}
	l.noteLanded(context.WithoutCancel(ctx))
	return nil
}

// projectFile is read for each attempt, since it may have changed during the wait.
func (l *Landing) projectFile() (project.File, error) {
	if l.request.NoCheck {
		return project.File{}, nil
	}
	file, err := l.queue.ProjectFile(l.work)
	if err == nil && l.record.Outcome.Auto && !allowsAuto(file) {
		err = errNotAuto
	}
	return file, err
}

func allowsAuto(file project.File) bool { return file.Land == config.LandAuto && file.Check != "" }

// merge returns the commit that the base is to move to, and leaves it checked out in
// the scratch worktree. It returns tip if there is nothing to land.
func (l *Landing) merge(ctx context.Context, tip string) (string, error) {
	w, s := l.work, l.scratch
	commits, err := w.unlanded(ctx, tip)
	if err != nil || len(commits) == 0 {
		return tip, err
	}
	branch := cmp.Or(w.Branch, w.Name)
	if !w.isFar {
		branch = cmp.Or(w.Branch, w.tree.Branch)
		if err := s.fetchSubmodules(ctx, w.tree.Root(), w.repo.Root, w.Commit); err != nil {
			return "", err
		}
	}
	// The commits past this one are rebased and not merged. That is so after an earlier
	// squash, which a merge would conflict with, and where the project forbids merges.
	after, err := w.squashedUpTo(ctx, tip)
	if err != nil {
		return "", err
	}
	if forbidsMerges := s.setting(ctx, "merge.ff") == "only"; after == "" && forbidsMerges {
		after = tip
	}
	incoming := w.Commit
	if after != "" && s.canReplay(ctx, after, w.Commit) {
		incoming, err = s.replay(ctx, after, w.Commit, tip)
		if err != nil {
			return "", err
		}
	}
	if l.request.Squash {
		return s.squash(ctx, tip, incoming)
	}
	return s.merge(ctx, tip, incoming, fmt.Sprintf("Merge branch '%s' into %s", branch, w.Base))
}

// prepareAndRun prepares the scratch worktree as a seat's is, and runs the scripts that are not empty.
func (l *Landing) prepareAndRun(ctx context.Context, setup, check string) error {
	// A submodule or file that could not be copied is reported only if a script then fails.
	missing := worktree.Prepare(ctx, l.work.repo.Root, l.scratch.root(), l.scratch.env)
	for _, script := range []project.Script{
		{Title: panes.Title{Message: i18n.Msg("setup: %s"), Name: l.work.Name}, Text: setup},
		{Title: panes.Title{Message: i18n.Msg("check: %s"), Name: l.work.Name}, Text: check},
	} {
		if script.Text == "" {
			continue
		}
		script.Topic, script.Dir = l.work.topic.ID(), filepath.Join(l.scratch.root(), l.work.repo.Prefix)
		result, err := l.queue.Projects.Run(ctx, script)
		cancelled := l.ctx.Err() != nil
		neverStarted := err != nil && ctx.Err() == nil
		switch {
		case err == nil && result.OK():
			continue
		case cancelled || neverStarted:
			return err
		case err != nil: // it timed out
			err = i18n.Errorf("`%s` hangs: %w", script.Text, err)
		case result.Stopped:
			err = i18n.Errorf("`%s` was stopped in its pane", script.Text)
		default:
			err = i18n.Errorf("`%s` ended with exit code %d", script.Text, result.ExitCode)
		}
		return failure{error: errors.Join(missing, err), result: CheckFailed, output: result.Tail, forSeat: true}
	}
	return nil
}
