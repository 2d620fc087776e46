package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

const includeFile = ".worktreeinclude"

// copyIncluded copies the files that includeFile names from repo to root, and returns
// their paths. It never replaces a file, and reads and writes only within the two.
func copyIncluded(ctx context.Context, repo, root string) (copied []string, err error) {
	if !disk.Exists(filepath.Join(repo, includeFile)) {
		return nil, nil
	}
	from, err := os.OpenRoot(repo)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	paths, err := includedPaths(ctx, from)
	if err != nil {
		return nil, i18n.Errorf("%s was not read: %w", includeFile, err)
	}

	var failed []string
	var firstErr error
	// Links come last, when it is known whether their targets are there.
	for _, links := range []bool{false, true} {
		for _, path := range paths {
			info, err := from.Lstat(path)
			if err != nil || ctx.Err() != nil || info.IsDir() {
				continue
			}
			if isLink := info.Mode()&fs.ModeSymlink != 0; isLink != links {
				continue
			}
			if links {
				err = copyLink(from, to, path)
			} else {
				err = copyFile(from, to, path, path)
			}
			switch {
			case err == nil:
				copied = append(copied, path)
			case !errors.Is(err, fs.ErrExist):
				failed, firstErr = append(failed, path), cmp.Or(firstErr, err)
			}
		}
	}
	if firstErr != nil {
		return copied, i18n.Errorf("%s names files that were not copied: %s (%w)", includeFile, listPaths(failed), firstErr)
	}
	return copied, ctx.Err()
}

// includedPaths lists the files that match includeFile and that git ignores.
func includedPaths(ctx context.Context, repo *os.Root) ([]string, error) {
	patterns, err := repo.Open(includeFile)
	if err != nil {
		return nil, err
	}
	defer patterns.Close()
	// git reads only UTF-8, and Windows PowerShell writes UTF-16.
	decoded, err := os.CreateTemp("", "pullcept-include-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(decoded.Name())
	_, err = io.Copy(decoded, transform.NewReader(patterns, unicode.BOMOverride(transform.Nop)))
	if err := errors.Join(err, decoded.Close()); err != nil {
		return nil, err
	}
	named, err := git.List(ctx, repo.Name(), "ls-files", "-z", "--others", "--ignored", "--exclude-from="+decoded.Name())
	if err != nil || len(named) == 0 {
		return nil, err
	}
	// "./" keeps a name that starts with a colon from being read as a pattern.
	ignored, err := git.Command{
		Dir: repo.Name(), Args: []string{"check-ignore", "-z", "--stdin", "--no-index"}, Look: true,
		Stdin: "./" + strings.Join(named, "\x00./") + "\x00",
	}.List(ctx)
	if git.ExitCode(err) == 1 { // none is ignored
		return nil, nil
	}
	for i, path := range ignored {
		ignored[i] = filepath.Clean(path)
	}
	return ignored, err
}

// copyFile keeps the permissions, so that a private key stays private.
func copyFile(from, to *os.Root, source, path string) error {
	in, err := from.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err == nil {
		err = to.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	out, err := to.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	err = errors.Join(err, out.Close())
	if err != nil {
		_ = to.Remove(path)
	}
	return err
}

// copyLink makes a link to the worktree's own copy of the target, or else copies the target.
func copyLink(from, to *os.Root, path string) error {
	resolved, err := filepath.EvalSymlinks(filepath.Join(from.Name(), path))
	if err != nil {
		return err
	}
	top, _ := filepath.EvalSymlinks(from.Name())
	target, err := filepath.Rel(top, resolved)
	if err != nil || !filepath.IsLocal(target) {
		return i18n.Errorf("%s is a link that leaves the repository", path)
	}
	if _, err := to.Stat(target); err != nil {
		return copyFile(from, to, target, path)
	}
	if err := to.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	relative, _ := filepath.Rel(filepath.Dir(path), target) // both are local
	return to.Symlink(relative, path)
}
