package worktree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pullcept/internal/git"
)

// New files are counted by reading them. Past these limits they are build
// output or data, and not lines that anyone wrote.
const (
	maxNewFiles    = 1000
	maxNewFileSize = 1 << 20
)

// Changes is what a seat's row says of its worktree.
type Changes struct {
	Branch         string
	Added, Removed int // lines, committed or not
	// Ahead is how many commits the base lacks, and Behind how many of the base's it lacks.
	Ahead, Behind int
	// Uncommitted is the number of changed and new files, except those inside submodules.
	Uncommitted int
	// Conflict is set if a merge or a rebase has stopped at one, or if the commits would
	// not merge with the base. Only git 2.38 and later can tell the second.
	Conflict bool
}

// forkPoint returns the commit at which the work left its base.
func (t *Tree) forkPoint(ctx context.Context) string {
	fork, _ := git.Look(ctx, t.root, "merge-base", "HEAD", t.BaseRef()) // empty if that branch is gone
	return cmp.Or(fork, t.Base)
}

// Uncommitted lists the changed and the new files, by their paths from Root with
// slashes. Ignored files are left out, and so is what set-up changed. Work could be lost
// by a wrong answer, so unlike Changes it runs git's filters and looks inside submodules.
func (t *Tree) Uncommitted(ctx context.Context) ([]string, error) {
	entries, err := t.status(ctx, git.Command{Dir: t.root, Look: true}, "none")
	var paths []string
	for _, entry := range entries {
		paths = append(paths, entry[3:])
	}
	return paths, err
}

// status returns an entry "XY path" for each uncommitted file. It runs command with Args set.
func (t *Tree) status(ctx context.Context, command git.Command, ignoreSubmodules string) ([]string, error) {
	command.Args = []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=" + ignoreSubmodules}
	entries, err := command.List(ctx)
	prepared := t.prepared()
	return slices.DeleteFunc(entries, func(entry string) bool {
		stamp, ok := prepared[filepath.FromSlash(entry[3:])]
		isStaged := entry[0] != ' ' && entry[0] != '?'
		return ok && !isStaged && stamp == t.stamp(entry[3:])
	}), err
}

// Changes says how the worktree differs from its base. It runs git, so call it
// after a change and not for each frame. It reads through a git.View.
func (t *Tree) Changes(ctx context.Context) (Changes, error) {
	c := Changes{Branch: cmp.Or(strings.TrimPrefix(git.HeadRef(ctx, t.root), "refs/heads/"), t.Branch)}
	view, err := git.OpenView(ctx, t.root)
	if err != nil {
		return c, err
	}
	defer view.Close()
	entries, err := t.status(ctx, view.Command(), "dirty")
	if err != nil {
		return c, err
	}
	c.Uncommitted = len(entries)
	for i, entry := range entries {
		state := entry[:2]
		c.Conflict = c.Conflict || strings.Contains(state, "U") || state == "AA" || state == "DD"
		if state == "??" && i < maxNewFiles {
			c.Added += countLines(filepath.Join(t.root, entry[3:]))
		}
	}
	if err := t.countCommits(ctx, &c); err != nil {
		return c, err
	}
	if c.Ahead == 0 && c.Uncommitted == 0 {
		return c, nil
	}
	stats, err := view.Command("diff", "--numstat", "--ignore-submodules=dirty", t.forkPoint(ctx), "--").Text(ctx)
	for line := range strings.Lines(stats) {
		if fields := strings.Fields(line); len(fields) > 2 {
			added, _ := strconv.Atoi(fields[0]) // "-" for a binary file
			removed, _ := strconv.Atoi(fields[1])
			c.Added, c.Removed = c.Added+added, c.Removed+removed
		}
	}
	return c, err
}

// countCommits fills in Ahead and Behind, and tries a merge if there are both.
func (t *Tree) countCommits(ctx context.Context, c *Changes) error {
	base := cmp.Or(git.Commit(ctx, t.root, t.BaseRef()), t.Base)
	counts, err := git.Look(ctx, t.root, "rev-list", "--count", "--left-right", "HEAD..."+base, "--")
	if err == nil {
		_, err = fmt.Sscan(counts, &c.Ahead, &c.Behind)
	}
	if c.Ahead > 0 && c.Behind > 0 && !c.Conflict {
		files, _ := git.Conflicts(ctx, t.root, "HEAD", base)
		c.Conflict = len(files) > 0
	}
	return err
}

func countLines(path string) int {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxNewFileSize {
		return 0
	}
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 || bytes.IndexByte(text, 0) >= 0 {
		return 0
	}
	return bytes.Count(text[:len(text)-1], []byte("\n")) + 1
}
