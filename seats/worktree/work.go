package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

// An unsavedFile is a file of which git holds no copy as it is now.
type unsavedFile struct {
	path    string // from the worktree's root
	ignored bool
}

// preparedFiles is saved beside the worktree, and lists the files that Prepare copied in or
// SetUp made. While such a file is unchanged, it does not count as the seat's work.
type preparedFiles struct {
	Version int               `json:"version"`
	Stamps  map[string]string `json:"stamps"` // by path
}

func (t *Tree) preparedPath() string { return t.root + ".prepared" }

// stamp changes whenever the file at path is written.
func (t *Tree) stamp(path string) string {
	info, err := os.Lstat(filepath.Join(t.root, path))
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// prepared returns the stamps in preparedFiles.
func (t *Tree) prepared() map[string]string {
	prepared := preparedFiles{Stamps: map[string]string{}}
	_ = disk.ReadJSON(t.preparedPath(), recordVersion, &prepared) // without it, those files count as work, which is the safe side
	return prepared.Stamps
}

// WithoutPrepared removes from paths the files that were copied in or set up, and have not
// changed since. The paths are relative to Root, with slashes.
func (t *Tree) WithoutPrepared(paths []string) []string {
	prepared := t.prepared()
	return slices.DeleteFunc(paths, func(path string) bool { return prepared[filepath.FromSlash(path)] == t.stamp(path) })
}

// markPrepared adds files, as they are now, to preparedFiles.
func (t *Tree) markPrepared(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	stamps := t.prepared()
	for _, path := range paths {
		stamps[path] = t.stamp(path)
	}
	return disk.WriteJSON(t.preparedPath(), preparedFiles{recordVersion, stamps})
}

// work lists the unsaved files, except prepared ones that have not changed.
func (t *Tree) work(ctx context.Context) ([]unsavedFile, error) {
	files, err := t.unsavedFiles(ctx, "")
	prepared := t.prepared()
	return slices.DeleteFunc(files, func(file unsavedFile) bool { return prepared[file.path] == t.stamp(file.path) }), err
}

// checkNoWork returns an error that names the files which removing the folder would lose.
func (t *Tree) checkNoWork(ctx context.Context) error {
	files, err := t.work(ctx)
	if err != nil {
		return err
	}
	var changed, ignored []string
	for _, file := range files {
		switch {
		case !file.ignored:
			changed = append(changed, file.path)
		case !isCopy(filepath.Join(t.root, file.path), filepath.Join(t.Repo, file.path)):
			ignored = append(ignored, file.path)
		}
	}
	switch {
	case len(changed) > 0:
		return i18n.Errorf("it has changes that are not committed: %s", listPaths(changed))
	case len(ignored) > 0:
		return i18n.Errorf("it has files that git ignores, which would be lost: %s", listPaths(ignored))
	}
	return nil
}

func listPaths(paths []string) string { return strings.Join(i18n.FirstFew(paths, 5), ", ") }

// unsavedFiles lists the unsaved files of one repository: the submodule at the path within,
// or the worktree itself if that is empty. Build output is left out.
func (t *Tree) unsavedFiles(ctx context.Context, within string) ([]unsavedFile, error) {
	dir := filepath.Join(t.root, within)
	status, err := git.List(ctx, dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	index, err := git.List(ctx, dir, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	sources := sourceFolders(index)
	var files []unsavedFile
	for _, entry := range status { // "XY path"
		path := filepath.Join(within, entry[3:])
		if !strings.HasPrefix(entry, "!!") {
			files = append(files, unsavedFile{path: path})
			continue
		}
		ignored, err := t.ignoredFiles(dir, entry[3:], sources)
		if err != nil {
			return nil, err
		}
		files = append(files, ignored...)
	}
	unseen, err := t.filesThatStatusSkips(ctx, within, index)
	return append(files, unseen...), err
}

// filesThatStatusSkips looks inside submodules, and at the files that git has been
// told not to look at by --assume-unchanged or --skip-worktree.
func (t *Tree) filesThatStatusSkips(ctx context.Context, within string, index []string) ([]unsavedFile, error) {
	const submoduleMode, linkMode = "160000", "120000"
	dir := filepath.Join(t.root, within)
	var files []unsavedFile
	var skipped, hashes []string
	for _, entry := range index {
		head, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head)
		tag, mode, hash := fields[0], fields[1], fields[2]
		statusSkipsIt := tag != "H" // H is an ordinary tracked file
		switch {
		case mode == submoduleMode:
			inner, err := t.submoduleFiles(ctx, filepath.Join(within, name))
			if err != nil {
				return nil, err
			}
			files = append(files, inner...)
		case statusSkipsIt && mode != linkMode && disk.Exists(filepath.Join(dir, name)):
			skipped, hashes = append(skipped, name), append(hashes, hash)
		}
	}
	for names := range slices.Chunk(skipped, 100) { // a command line is short on Windows
		out, err := git.Look(ctx, dir, append([]string{"hash-object", "--"}, names...)...)
		if err != nil {
			return nil, err
		}
		for i, hash := range strings.Fields(out) {
			if hash != hashes[i] {
				files = append(files, unsavedFile{path: filepath.Join(within, names[i])})
			}
		}
		hashes = hashes[len(names):]
	}
	return files, nil
}

// submoduleFiles fails if the submodule has commits of its own, since its
// repository is deleted with the worktree.
func (t *Tree) submoduleFiles(ctx context.Context, path string) ([]unsavedFile, error) {
	dir := filepath.Join(t.root, path)
	if !disk.Exists(filepath.Join(dir, ".git")) { // never checked out, so git sees nothing in its folder
		entries, _ := os.ReadDir(dir) // one that is missing holds nothing
		var files []unsavedFile
		for _, entry := range entries {
			files = append(files, unsavedFile{path: filepath.Join(path, entry.Name())})
		}
		return files, nil
	}
	own, err := git.Look(ctx, dir, "rev-list", "--ignore-missing", "HEAD", "--branches", "refs/stash", "--not", "--remotes", "--tags")
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(own) {
		if _, err := git.Look(ctx, filepath.Join(t.Repo, path), "cat-file", "-e", commit); err != nil {
			return nil, i18n.Errorf("its submodule %s has commits that are nowhere else", path)
		}
	}
	return t.unsavedFiles(ctx, path)
}

// ignoredFiles lists the files at or below name in the repository at dir, without build output.
func (t *Tree) ignoredFiles(dir, name string, sources map[string]bool) (files []unsavedFile, err error) {
	err = filepath.WalkDir(filepath.Join(dir, name), func(full string, entry fs.DirEntry, err error) error {
		inRepository, _ := filepath.Rel(dir, full)
		inWorktree, _ := filepath.Rel(t.root, full)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isCacheFolder(full):
			return fs.SkipDir
		case entry.Type().IsRegular() && !isBuilt(dir, inRepository, sources):
			files = append(files, unsavedFile{inWorktree, true})
		}
		return nil
	})
	return files, err
}
