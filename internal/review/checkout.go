// Package review reads a seat's changes from git, and keeps what a person has
// to say about them until it is sent.
package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

const (
	// MaxFileBytes is the size past which a file is not compared, and counts as binary.
	MaxFileBytes = 16 << 20
	// maxNewFiles is how many untracked files are shown. More are a folder that
	// should have been ignored.
	maxNewFiles = 5000
)

// Checkout is where a seat's changes are. Paths in them are relative to Dir.
type Checkout struct {
	Dir string
	// Base is the branch that a worktree's work is compared with, and Start the commit
	// to use if that is gone. Both are empty for a seat with no worktree.
	Base, Start string
	// Far is set for a seat on another machine. Dir is then the project's, and has none of its files.
	Far Fetcher
}

// CheckoutOfTree returns a worktree, whether or not a seat is in it.
func CheckoutOfTree(tree *worktree.Tree) Checkout {
	return Checkout{Dir: tree.Root(), Base: tree.BaseRef(), Start: tree.Base}
}

// CheckoutOf returns a seat's worktree, or else its folder.
func CheckoutOf(seat *seats.Seat) (Checkout, error) {
	if seat.IsFar() {
		return Checkout{}, i18n.Errorf("%s works on %s, so its changes cannot be read here", seat.Account().Name, seat.Account().Machine())
	}
	if tree := seat.Worktree(); tree != nil {
		return CheckoutOfTree(tree), nil
	}
	status := seat.Status()
	awaitsWorktree := seat.Account().Worktree && status.PID == 0 && status.State == seats.Starting
	if status.Dir == "" || awaitsWorktree {
		return Checkout{}, i18n.Errorf("%s has no folder yet", status.Name)
	}
	return Checkout{Dir: status.Dir}, nil
}

// Scope says what the files are compared with.
type Scope struct {
	// Uncommitted compares them with the last commit, not with where the branch left its base.
	Uncommitted bool
	// Since, if set, is an earlier Snapshot.
	Since string
}

// Diff calls each with the patch of every changed file, new ones included, as git
// produces them. The patch is valid until each returns. leftOut counts the new files
// past the limit, and repositories that were made inside this one.
//
// It changes neither the files nor the index, and runs no program that git's settings name.
func (c Checkout) Diff(ctx context.Context, scope Scope, each func(patch []byte) error) (leftOut int, err error) {
	if c.Far != nil {
		return 0, c.diffFar(ctx, scope, each)
	}
	var (
		from      string
		untracked []string
		listErr   error
		lookups   sync.WaitGroup
	)
	lookups.Go(func() { from = c.resolve(ctx, scope) })
	lookups.Go(func() { untracked, listErr = c.look("ls-files", "-z", "--exclude-standard", "--others").List(ctx) })
	view, err := git.OpenView(ctx, c.Dir)
	lookups.Wait()
	if err != nil {
		return 0, explain(err)
	}
	defer view.Close()
	if listErr != nil {
		return 0, explain(listErr)
	}

	found := len(untracked)
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	untracked = untracked[:min(len(untracked), maxNewFiles)]
	if err := c.addNames(ctx, view, untracked, len(from)); err != nil {
		return 0, err
	}
	return found - len(untracked), compare(ctx, view, each, from)
}

// compare compares a revision with the files, or with another.
func compare(ctx context.Context, view *git.View, each func(patch []byte) error, revisions ...string) error {
	// These flags and settings overrule the user's.
	command := view.Command(slices.Concat([]string{"diff", "--relative", "--find-renames", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/",
		"--submodule=short", "--ignore-submodules=dirty"}, revisions, []string{"--"})...)
	command.Config = append(command.Config, "core.quotePath=false", "core.bigFileThreshold="+strconv.Itoa(MaxFileBytes), "diff.suppressBlankEmpty=false")
	patches := &splitter{each: each}
	command.Stdout = patches
	if _, err := command.Output(ctx); err != nil {
		return err
	}
	return patches.flush()
}

// Snapshot stores the files as they are now, for Scope.Since. It makes a git tree
// that no branch refers to, which `git gc` removes after some weeks.
func (c Checkout) Snapshot(ctx context.Context) (string, error) {
	if c.Far != nil {
		_, files, err := c.Far.Fetch(ctx)
		return files, err
	}
	view, err := git.OpenView(ctx, c.Dir)
	if err != nil {
		return "", explain(err)
	}
	defer view.Close()
	paths, err := view.Command("ls-files", "-z", "--exclude-standard", "--modified", "--others").List(ctx)
	if err != nil {
		return "", explain(err)
	}
	if len(paths) > 2*maxNewFiles {
		return "", errors.New("too many files have changed")
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(filepath.Join(c.Dir, path))
		isRepository, isTooLarge := strings.HasSuffix(path, "/"), err == nil && info.Size() > MaxFileBytes
		return isRepository || isTooLarge
	})
	if err := view.UpdateIndex(ctx, paths, "--add", "--remove", "--replace", "--stdin"); err != nil {
		return "", err
	}
	return view.Command("write-tree").Text(ctx)
}

// resolve returns the commit or tree to compare with. Scope.Since is ignored if `git gc` has
// removed that snapshot.
func (c Checkout) resolve(ctx context.Context, scope Scope) string {
	ask := func(args ...string) string {
		id, _ := c.look(args...).Text(ctx) // empty if there is none
		return id
	}
	if scope.Since != "" {
		if tree := ask("rev-parse", "--quiet", "--verify", "--end-of-options", scope.Since+"^{tree}"); tree != "" {
			return tree
		}
	}
	if c.Base != "" && !scope.Uncommitted {
		return cmp.Or(ask("merge-base", "HEAD", c.Base), c.Start)
	}
	if head := git.Commit(ctx, c.Dir, "HEAD"); head != "" {
		return head
	}
	return ask("hash-object", "-t", "tree", "--stdin") // the empty tree, before the first commit
}

// look returns a command that reads no file's content, and so need not wait for a view.
func (c Checkout) look(args ...string) git.Command {
	return git.Command{Dir: c.Dir, Args: args, Look: true, Extra: git.ViewVariables()}
}

func explain(err error) error {
	if strings.Contains(err.Error(), "not a git repository") {
		return i18n.Errorf("the seat's folder is not in a git repository, so there is nothing to compare it with")
	}
	return err
}

// addNames lists files in the view's index, so that git diff reads them from the disk. Their
// ids are placeholders. Unlike `git add -N`, this does not fail if a file has just gone.
func (c Checkout) addNames(ctx context.Context, view *git.View, paths []string, idLength int) error {
	if len(paths) == 0 {
		return nil
	}
	repo, err := git.Find(ctx, c.Dir)
	if err != nil {
		return err
	}
	entries := make([]string, len(paths))
	for i, name := range paths {
		entries[i] = "100644 " + strings.Repeat("1", idLength) + "\t" + strings.TrimPrefix(repo.Prefix+"/"+name, "/")
	}
	return view.UpdateIndex(ctx, entries, "--index-info")
}

const patchStart = "diff --git "

// splitter cuts git's output into the patch of each file.
type splitter struct {
	each    func([]byte) error
	pending []byte
}

func (s *splitter) Write(p []byte) (int, error) {
	boundary := []byte("\n" + patchStart) // a file's content cannot match, since each of its lines starts with a sign
	searched := max(len(s.pending)-len(boundary), 0)
	s.pending = append(s.pending, p...)
	for {
		at := bytes.Index(s.pending[searched:], boundary)
		if at < 0 {
			return len(p), nil
		}
		end := searched + at + 1
		if err := s.each(s.pending[:end]); err != nil {
			return 0, err
		}
		s.pending, searched = s.pending[end:], 0
	}
}

func (s *splitter) flush() error {
	if len(s.pending) == 0 {
		return nil
	}
	return s.each(s.pending)
}
