package landing

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

// moveGrace is how long a git that is changing someone's files may go on after a cancel.
const moveGrace = 10 * time.Second

// A scratch is a folder in the home folder, with a worktree in which commits are merged
// and checked. Nothing in it is anyone's work, so it can be deleted at any moment.
type scratch struct {
	dir  string
	repo git.Repo
	env  []string
}

// root is the worktree. Git names its entry in .git/worktrees after the folder, so the
// folder's name includes the scratch's id to keep it unique.
func (s scratch) root() string { return filepath.Join(s.dir, "land-"+filepath.Base(s.dir)) }

// gitIn runs a git command that changes something, and that outlives a killed host. It
// starts no garbage collection in the background.
func (s scratch) gitIn(ctx context.Context, dir string, args ...string) error {
	args = append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false"}, args...)
	return git.Command{Dir: dir, Args: args, Env: s.env}.RunDetached(ctx, s.dir)
}

// git runs in the scratch worktree.
func (s scratch) git(ctx context.Context, args ...string) error {
	return s.gitWithProjectHooks(ctx, s.root(), args...)
}

// gitWithProjectHooks runs git in dir with the hooks of the project's own checkout. Left
// relative, core.hooksPath would name a folder that a new worktree lacks, or hooks that a
// seat has written.
func (s scratch) gitWithProjectHooks(ctx context.Context, dir string, args ...string) error {
	if hooks := s.setting(ctx, "--type=path", "core.hooksPath"); hooks != "" && !filepath.IsAbs(hooks) {
		args = append([]string{"-c", "core.hooksPath=" + filepath.Join(s.repo.Root, hooks)}, args...)
	}
	return s.gitIn(ctx, dir, args...)
}

func (s scratch) setting(ctx context.Context, args ...string) string {
	value, _ := git.Command{Dir: s.repo.Root, Args: append([]string{"config"}, args...), Env: s.env, Look: true}.Text(ctx) // fails if unset
	return value
}

// gitWithGrace runs a git command that changes a person's or a seat's checkout, and so must not be cut short.
func (s scratch) gitWithGrace(ctx context.Context, dir string, args ...string) error {
	ctx, release := withGrace(ctx)
	defer release()
	return s.gitWithProjectHooks(ctx, dir, args...)
}

// withGrace returns a context that ends moveGrace after ctx, so that a cancel leaves no checkout half done.
func withGrace(ctx context.Context) (_ context.Context, release func()) {
	lenient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(moveGrace, cancel) })
	return lenient, func() { stop(); cancel() }
}

// fastForward moves a checkout's branch. Whatever the settings say, it makes no commit,
// stashes nothing and overwrites no ignored file.
func (s scratch) fastForward(ctx context.Context, dir, commit string) error {
	return s.gitWithGrace(ctx, dir, "-c", "merge.autoStash=false", "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash",
		"--no-overwrite-ignore", "--no-verify-signatures", commit)
}

// checkOut makes the worktree if need be, and puts it at a commit.
func (s scratch) checkOut(ctx context.Context, commit string) error {
	if !disk.Exists(s.root()) {
		if err := s.gitIn(ctx, s.repo.Root, "worktree", "add", "--quiet", "--detach", "--no-checkout", s.root(), commit); err != nil {
			return err
		}
	}
	return s.git(ctx, "checkout", "--quiet", "--force", "--detach", commit)
}

// merge returns the merge of theirs into ours.
func (s scratch) merge(ctx context.Context, ours, theirs, message string, flags ...string) (string, error) {
	if err := s.checkOut(ctx, ours); err != nil {
		return "", err
	}
	args := slices.Concat([]string{"merge", "--quiet", "--no-edit", "--no-rerere-autoupdate", "--message=" + message}, flags, []string{theirs})
	return s.makeCommit(ctx, args...)
}

// squash returns one commit after ours with the changes of theirs, or ours if it has them all.
func (s scratch) squash(ctx context.Context, ours, theirs string) (string, error) {
	if _, err := s.merge(ctx, ours, theirs, "squash", "--squash", "--ff"); err != nil {
		return "", err
	}
	if _, err := git.Look(ctx, s.root(), "diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD"); err == nil {
		return ours, nil
	}
	messages, err := git.Look(ctx, s.root(), "log", "--reverse", "--no-merges", "--format=%B", ours+".."+theirs, "--")
	if err != nil {
		return "", err
	}
	file := filepath.Join(s.dir, "message")
	if err := os.WriteFile(file, []byte(cmp.Or(strings.TrimSpace(messages), "Squash "+Short(theirs))), 0o600); err != nil {
		return "", err
	}
	return s.makeCommit(ctx, "commit", "--quiet", "--cleanup=whitespace", "--file="+file)
}

// canReplay reports whether there is no merge between two commits. A replay would drop what a merge changed.
func (s scratch) canReplay(ctx context.Context, after, last string) bool {
	merges, err := git.Look(ctx, s.repo.Root, "rev-list", "--merges", "--max-count=1", after+".."+last, "--")
	return err == nil && merges == ""
}

// replay rebases the commits after..last onto another commit, and returns the last copy. It moves no branch.
func (s scratch) replay(ctx context.Context, after, last, onto string) (string, error) {
	if err := s.checkOut(ctx, last); err != nil {
		return "", err
	}
	// With updateRefs, git would move the seat's branch along.
	return s.makeCommit(ctx, "-c", "rebase.updateRefs=false", "rebase", "--quiet", "--merge", "--no-autosquash",
		"--no-rerere-autoupdate", "--onto", onto, after)
}

// errNoCommit means that git found no conflict and still made no commit, as when a hook refuses.
var errNoCommit = i18n.Errorf("git made no commit; see to its hooks, signing and identity")

// makeCommit runs a merge, a commit or a rebase in the scratch worktree, and returns the new
// HEAD. If git refuses, the error is a failure with the files that conflict, or with git's output.
func (s scratch) makeCommit(ctx context.Context, args ...string) (string, error) {
	err := s.git(ctx, args...)
	if err == nil {
		return git.Look(ctx, s.root(), "rev-parse", "HEAD")
	}
	failed, ok := errors.AsType[*git.Error](err)
	if !ok {
		return "", err
	}
	files, _ := git.List(ctx, s.root(), "diff-files", "-z", "--name-only", "--diff-filter=U") // without them, git's words are shown
	_ = s.git(ctx, "rebase", "--quit")                                                        // fails unless one has stopped
	if len(files) > 0 {
		return "", failure{error: i18n.Errorf("these files conflict:"), result: Conflict, files: slices.Compact(files), forSeat: true}
	}
	return "", failure{error: errNoCommit, result: Blocked, output: failed.Stderr}
}

// removeWorktree deletes the worktree and git's entry for it, even if they are only half made.
func (s scratch) removeWorktree() error {
	entry := filepath.Join(s.repo.CommonDir, "worktrees", filepath.Base(s.root()))
	_ = os.Remove(filepath.Join(entry, "gitdir")) // first, so that git ignores a half-deleted entry
	return errors.Join(removeAll(entry), removeAll(s.root()))
}

// removeAll also deletes folders that a build has made read-only.
func removeAll(dir string) error {
	if robustio.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what is left
		}
		return nil
	})
	return robustio.RemoveAll(dir)
}
