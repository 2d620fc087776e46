// Package review reads a seat's changes from git, and keeps what a person has
// to say about them until it is sent.
package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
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
	if status.Dir == "" || seat.Account().Worktree && status.PID == 0 && status.State == seats.Starting {
		return Checkout{}, i18n.Errorf("%s has no folder yet", status.Name)
	}
	return Checkout{Dir: status.Dir}, nil
}

// Scope says what the files are compared with.
type Scope struct {
	// Uncommitted is the last commit, in place of the one at which the branch left its base.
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
	lookups.Go(func() { untracked, listErr = c.list(ctx, c.command(), "--others") })
	command, err := c.withoutFilters(ctx)
	lookups.Wait()
	if err := cmp.Or(listErr, err); err != nil {
		return 0, err
	}

	found := len(untracked)
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	untracked = untracked[:min(len(untracked), maxNewFiles)]
	if len(untracked) > 0 {
		index, err := c.copyIndex(ctx, command)
		if err != nil {
			return 0, err
		}
		defer index.remove()
		if err := index.addNames(ctx, untracked, len(from)); err != nil {
			return 0, err
		}
		command = index.command
	}

	patches := &splitter{each: each}
	command.Stdout = patches
	command.Args = diffArgs(from)
	if _, err := command.Output(ctx); err != nil {
		return 0, err
	}
	return found - len(untracked), patches.flush()
}

// diffArgs compares a revision with the files, or with another.
func diffArgs(revisions ...string) []string {
	// These flags overrule the user's settings. A look inside a submodule would run its filters.
	return slices.Concat([]string{"diff", "--relative", "--find-renames", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/",
		"--submodule=short", "--ignore-submodules=dirty"}, revisions, []string{"--"})
}

// Snapshot stores the files as they are now, for Scope.Since. It makes a git tree
// that no branch refers to, which `git gc` removes after some weeks.
func (c Checkout) Snapshot(ctx context.Context) (string, error) {
	if c.Far != nil {
		_, files, err := c.Far.Fetch(ctx)
		return files, err
	}
	command, err := c.withoutFilters(ctx)
	if err != nil {
		return "", err
	}
	index, err := c.copyIndex(ctx, command)
	if err != nil {
		return "", err
	}
	defer index.remove()
	paths, err := c.list(ctx, index.command, "--modified", "--others")
	if err != nil {
		return "", err
	}
	if len(paths) > 2*maxNewFiles {
		return "", errors.New("too many files have changed")
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(filepath.Join(c.Dir, path))
		return strings.HasSuffix(path, "/") || err == nil && info.Size() > MaxFileBytes
	})
	if _, err := index.run(ctx, paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return index.run(ctx, nil, "write-tree")
}

// resolve returns the commit or tree to compare with. A snapshot that git has
// removed gives the whole branch.
func (c Checkout) resolve(ctx context.Context, scope Scope) string {
	ask := func(args ...string) string {
		command := c.command()
		command.Args = args
		id, _ := command.Text(ctx) // empty if there is none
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

func (c Checkout) command() git.Command {
	return git.Command{
		Dir: c.Dir, Look: true,
		Extra: []string{"LC_ALL=C", "GIT_NO_LAZY_FETCH=1"}, // a partial clone's fetch may run a program
		Config: []string{
			"core.hooksPath=" + os.DevNull, "core.splitIndex=false", "core.safecrlf=false", "core.quotePath=false",
			"core.bigFileThreshold=" + strconv.Itoa(MaxFileBytes), "diff.suppressBlankEmpty=false",
		},
	}
}

// withoutFilters returns a command with every clean filter turned off. git has
// no one switch for that, so each is named.
func (c Checkout) withoutFilters(ctx context.Context) (git.Command, error) {
	command := c.command()
	keys, err := git.List(ctx, c.Dir, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	if err != nil && git.ExitCode(err) != 1 { // 1 is for no match
		return command, err
	}
	for _, key := range keys {
		if strings.Contains(key, "=") {
			return command, i18n.Errorf("git's setting %q cannot be turned off, so the changes are not read; rename that filter", key)
		}
		command.Config = append(command.Config, key+"=")
	}
	return command, nil
}

// list returns the files of some kinds, leaving out ignored ones.
func (c Checkout) list(ctx context.Context, command git.Command, kinds ...string) ([]string, error) {
	command.Args = append([]string{"ls-files", "-z", "--exclude-standard"}, kinds...)
	paths, err := command.List(ctx)
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, i18n.Errorf("the seat's folder is not in a git repository, so there is nothing to compare it with")
	}
	return paths, err
}

// scratchIndex is a copy of a checkout's index, which may be changed.
type scratchIndex struct {
	command git.Command // uses the copy
	folder  string
	prefix  string // of the checkout's Dir, within the repository
}

func (c Checkout) copyIndex(ctx context.Context, command git.Command) (*scratchIndex, error) {
	repo, err := git.Find(ctx, c.Dir)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "pullcept-index-")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "index")
	command.Extra = append(slices.Clone(command.Extra), "GIT_INDEX_FILE="+path)
	index := &scratchIndex{command, folder, repo.Prefix}
	if err := copyWithTime(filepath.Join(repo.GitDir, "index"), path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		index.remove()
		return nil, err
	}
	return index, nil
}

// copyWithTime keeps the time, by which git notices a file that was edited in the
// same instant as the index was written.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (index *scratchIndex) remove() { _ = os.RemoveAll(index.folder) }

func (index *scratchIndex) run(ctx context.Context, input []string, args ...string) (string, error) {
	command := index.command
	command.Args, command.Stdin = args, strings.Join(input, "\x00")
	return command.Text(ctx)
}

// addNames lists files in the index, so that git diff reads them from the disk. Their
// ids are placeholders. Unlike `git add -N`, this does not fail if a file has just gone.
func (index *scratchIndex) addNames(ctx context.Context, paths []string, idLength int) error {
	entries := make([]string, len(paths))
	for i, name := range paths {
		entries[i] = "100644 " + strings.Repeat("1", idLength) + "\t" + strings.TrimPrefix(index.prefix+"/"+name, "/")
	}
	_, err := index.run(ctx, entries, "update-index", "-z", "--index-info")
	return err
}

const patchStart = "diff --git "

// splitter cuts git's output into the patch of each file.
type splitter struct {
	each    func([]byte) error
	pending []byte
}

func (s *splitter) Write(p []byte) (int, error) {
	boundary := []byte("\n" + patchStart) // every line of a file's own has a sign before it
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
