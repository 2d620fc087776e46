package worktree

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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
	Added, Removed int
}

// Changes counts the lines, committed or not, by which the worktree differs from
// the branch that it started from. It runs git, so call it when a turn ends and
// not for each frame. It takes none of git's locks.
func (t *Tree) Changes(ctx context.Context) (Changes, error) {
	current, err := git(ctx, t.root, "branch", "--show-current")
	if err != nil {
		return Changes{Branch: t.Branch}, err
	}
	c := Changes{Branch: cmp.Or(current, t.Branch)}
	fork, _ := git(ctx, t.root, "merge-base", "HEAD", cmp.Or(t.From, t.Base)) // empty if that branch is gone
	stats, err := git(ctx, t.root, "diff", "--numstat", "--no-ext-diff", cmp.Or(fork, t.Base), "--")
	if err != nil {
		return c, err
	}
	for line := range strings.Lines(stats) {
		if fields := strings.Fields(line); len(fields) > 2 {
			added, _ := strconv.Atoi(fields[0]) // "-" for a binary file
			removed, _ := strconv.Atoi(fields[1])
			c.Added, c.Removed = c.Added+added, c.Removed+removed
		}
	}
	others, err := git(ctx, t.root, "ls-files", "-z", "--others", "--exclude-standard")
	names := strings.Split(others, "\x00")
	for _, name := range names[:min(len(names)-1, maxNewFiles)] {
		c.Added += countLines(filepath.Join(t.root, name))
	}
	return c, err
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
