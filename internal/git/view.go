package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/i18n"
)

// A View reads a checkout in order to show it. It changes neither the files nor the index,
// and runs no program that git's settings name: besides those that Command.Look leaves
// out, no hook, filter or merge driver. An agent can write those settings, and looking at
// its work must not run its code.
//
// Submodules have filters of their own, so give status and diff --ignore-submodules=dirty.
type View struct {
	base    Command
	scratch string // the folder of its own index, if it has one
}

// OpenView returns a view from a folder of a checkout. Close it after use.
func OpenView(ctx context.Context, dir string) (*View, error) {
	base, hasFilters, err := withoutPrograms(ctx, dir)
	if err != nil {
		return nil, err
	}
	v := &View{base: base}
	if hasFilters {
		if err := v.assumeFilteredUnchanged(ctx); err != nil {
			v.Close()
			return nil, err
		}
	}
	return v, nil
}

// Close deletes the view's own index.
func (v *View) Close() { _ = os.RemoveAll(v.scratch) }

// Command returns a command of the view.
func (v *View) Command(args ...string) Command {
	c := v.base
	c.Args, c.Config, c.Extra = args, slices.Clone(c.Config), slices.Clone(c.Extra)
	return c
}

// ViewVariables make git's messages English, and keep a partial clone from fetching, which may run a program.
func ViewVariables() []string { return []string{"LC_ALL=C", "GIT_NO_LAZY_FETCH=1"} }

// textMerge is git's own way to merge a file, as a merge driver.
const textMerge = "git merge-file --quiet %A %O %B || exit 1"

// withoutPrograms returns what all commands of a View share. git has no one switch for
// filters or merge drivers, so each is named.
func withoutPrograms(ctx context.Context, dir string) (c Command, hasFilters bool, err error) {
	c = Command{
		Dir: dir, Look: true, Extra: ViewVariables(),
		Config: []string{"core.hooksPath=" + os.DevNull, "core.splitIndex=false", "core.safecrlf=false"},
	}
	keys, err := List(ctx, dir, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|smudge|process|required)$|^merge\..*\.driver$`)
	if err != nil && ExitCode(err) != 1 { // 1 is for no match
		return c, false, err
	}
	for _, key := range keys {
		switch {
		case strings.Contains(key, "="):
			return c, false, i18n.Errorf("git's setting %q cannot be turned off, so the changes are not read; rename that filter", key)
		case strings.HasPrefix(key, "merge."):
			c.Config = append(c.Config, key+"="+textMerge)
		default:
			c.Config, hasFilters = append(c.Config, key+"="), true
		}
	}
	return c, hasFilters, nil
}

// indexEntry matches what `ls-files -z --debug` prints of one file: its path, time and size.
var indexEntry = regexp.MustCompile(`(?s)([^\x00]+)\x00.*?mtime: (\d+:\d+).*?size: (\d+)[^\n]*\n`)

// assumeFilteredUnchanged marks each file that has a filter as unchanged, if its time and size
// match the index. git rereads a file that is as new as the index, as in a new worktree. With
// the filters off, a Git LFS file would then differ from its pointer and show as modified.
func (v *View) assumeFilteredUnchanged(ctx context.Context) error {
	const withFilter = ":(exclude,attr:!filter)"
	entries, err := v.Command("ls-files", "-z", "--debug", "--modified", "--", withFilter).Text(ctx)
	if err != nil {
		return err
	}
	var unchanged []string
	for _, entry := range indexEntry.FindAllStringSubmatch(entries+"\n", -1) {
		path, written, size := entry[1], entry[2], entry[3]
		info, err := os.Lstat(filepath.Join(v.base.Dir, path))
		if err != nil {
			continue
		}
		sameSize := size == fmt.Sprint(uint32(info.Size())) // the index keeps 32 bits of it
		sameTime := written == fmt.Sprintf("%d:%d", info.ModTime().Unix(), info.ModTime().Nanosecond())
		if sameSize && sameTime {
			unchanged = append(unchanged, path)
		}
	}
	if len(unchanged) == 0 {
		return nil
	}
	return v.UpdateIndex(ctx, unchanged, "--assume-unchanged", "--stdin")
}

// UpdateIndex runs `git update-index` with these lines of input, on a copy of the index
// that the view uses from then on.
func (v *View) UpdateIndex(ctx context.Context, input []string, args ...string) error {
	if v.scratch == "" {
		if err := v.copyIndex(ctx); err != nil {
			return err
		}
	}
	command := v.Command(append([]string{"update-index", "-z"}, args...)...)
	command.Stdin = strings.Join(input, "\x00")
	_, err := command.Output(ctx)
	return err
}

func (v *View) copyIndex(ctx context.Context) error {
	repo, err := Find(ctx, v.base.Dir)
	if err != nil {
		return err
	}
	v.scratch, err = os.MkdirTemp("", "pullcept-index-")
	if err != nil {
		return err
	}
	path := filepath.Join(v.scratch, "index")
	v.base.Extra = append(v.base.Extra, "GIT_INDEX_FILE="+path)
	if err := copyWithTime(filepath.Join(repo.GitDir, "index"), path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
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
