package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Repo is a repository, as seen from one folder. Its paths are absolute.
type Repo struct {
	// Root is the top of the checkout. Where there is none, Bare is set and Root is GitDir.
	Root string
	Bare bool
	// Prefix is the folder's path from Root, with slashes. It is empty at the top.
	Prefix string
	// GitDir holds this checkout's HEAD and index. CommonDir holds the branches, and is
	// the same for all worktrees of a repository.
	GitDir, CommonDir string
}

// Find returns the repository that dir is in.
func Find(ctx context.Context, dir string) (Repo, error) {
	// Outside a checkout, git prints the first two and then fails.
	out, err := Look(ctx, dir, "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--show-prefix")
	lines := strings.Split(out, "\n")
	if len(lines) < 2 {
		return Repo{}, err
	}
	repo := Repo{GitDir: filepath.Clean(lines[0]), CommonDir: filepath.Clean(lines[1])}
	if !filepath.IsAbs(repo.CommonDir) {
		from, err := filepath.Abs(dir)
		if err == nil {
			from, err = filepath.EvalSymlinks(from)
		}
		if err != nil {
			return Repo{}, err
		}
		repo.CommonDir = filepath.Join(from, repo.CommonDir)
	}
	repo.Root, repo.Bare = repo.GitDir, len(lines) < 4
	if !repo.Bare {
		repo.Root, repo.Prefix = filepath.Clean(lines[2]), strings.TrimSuffix(lines[3], "/")
	}
	return repo, nil
}

// Commit returns the id of the commit that a revision names, or "" if there is none.
func Commit(ctx context.Context, dir, revision string) string {
	id, _ := Look(ctx, dir, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return id
}

// HeadRef returns the full name of the branch that is checked out in dir, such as
// refs/heads/main, or "" for a detached HEAD.
func HeadRef(ctx context.Context, dir string) string {
	ref, _ := Look(ctx, dir, "symbolic-ref", "--quiet", "HEAD")
	return ref
}

// A Submodule is a folder that a commit pins to a commit of another repository.
type Submodule struct{ Path, Commit string }

// Submodules lists those in the index of the checkout at root, but not their own.
func Submodules(ctx context.Context, root string) ([]Submodule, error) {
	index, err := List(ctx, root, "ls-files", "-z", "--stage")
	var found []Submodule
	for _, entry := range index {
		if rest, ok := strings.CutPrefix(entry, "160000 "); ok { // "MODE ID STAGE\tPATH"
			head, path, _ := strings.Cut(rest, "\t")
			found = append(found, Submodule{path, strings.Fields(head)[0]})
		}
	}
	return found, err
}

// Conflicts lists the files at which a merge of two commits would stop. It changes no
// checkout, and needs git 2.38. As in a View, a file with a merge driver is merged as text.
func Conflicts(ctx context.Context, dir, a, b string) ([]string, error) {
	merge, _, err := withoutPrograms(ctx, dir)
	if err != nil {
		return nil, err
	}
	merge.Args = []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", a, b}
	out, err := merge.List(ctx)
	if ExitCode(err) == 1 && len(out) > 0 {
		return out[1:], nil // the first is the merged tree
	}
	return nil, err
}
