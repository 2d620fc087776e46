// Package project holds what a topic knows of the code that it works on: the folder
// and base branch, the .pullcept.toml there and whether it is trusted, and the
// environment for what is started in the topic. It runs the file's commands in panes.
package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// A Project is a topic's folder and the branch that work starts from and lands on.
// Dir is empty for a topic with no project. Base is empty outside a git repository,
// and if no branch was checked out.
type Project struct{ Dir, Base string }

// Of returns a topic's project. It does no I/O.
func Of(topic *room.Topic) Project {
	info := topic.Info()
	return Project{info.Dir, info.Base}
}

// Name is what a heading calls the project.
func (p Project) Name() string { return room.OneLine(filepath.Base(p.Dir)) }

// Holds reports whether a folder is the project's, or lies in it. It does no I/O, so
// dir has to be a RealPath.
func (p Project) Holds(dir string) bool {
	rel, err := filepath.Rel(p.Dir, dir)
	return p.Dir != "" && err == nil && filepath.IsLocal(rel)
}

// RealPath returns an absolute path with its links followed, so that a folder has
// one name. A path that does not exist is only cleaned.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// Root returns the folder of the project that dir is in: the nearest one, from dir
// up, that has a .pullcept.toml or is the top of a git checkout. It is empty if there
// is none. The user's home counts only if it is dir, since many keep dotfiles in git.
func Root(dir string) string {
	if dir == "" {
		return ""
	}
	start, home := RealPath(dir), RealPath(config.ExpandHome("~"))
	for at := start; at == start || at != home; at = filepath.Dir(at) {
		if disk.Exists(filepath.Join(at, FileName)) || disk.Exists(filepath.Join(at, ".git")) {
			return at
		}
		if filepath.Dir(at) == at {
			break
		}
	}
	return ""
}

// New checks a folder and a base branch. An empty base is the branch that is checked out.
func New(dir, base string) (Project, error) {
	dir = config.ExpandHome(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return Project{}, i18n.Errorf("the folder %s is missing or is no folder", dir)
	}
	p := Project{RealPath(dir), strings.TrimPrefix(strings.TrimSpace(base), branchPrefix)}
	checkedOut := strings.TrimPrefix(git.HeadRef(context.Background(), p.Dir), branchPrefix)
	if p.Base == "" || p.Base == checkedOut { // not looked up, since it may have no commit yet
		p.Base = checkedOut
		return p, nil
	}
	if _, err := git.Look(context.Background(), p.Dir, "show-ref", "--verify", "--quiet", branchPrefix+p.Base); err != nil {
		return Project{}, i18n.Errorf("%s has no branch %q; `git branch` there lists them", p.Dir, p.Base)
	}
	return p, nil
}

// InRepository reports whether the project's folder is in a git repository with a
// commit, so that worktrees can be made of it.
func (p Project) InRepository() bool {
	return p.Dir != "" && git.Commit(context.Background(), p.Dir, "HEAD") != ""
}

// SharesRepository reports whether a folder is the project's own, or in any checkout of its repository.
func (p Project) SharesRepository(ctx context.Context, dir string) bool {
	if p.Dir == "" {
		return false
	}
	if RealPath(dir) == p.Dir {
		return true
	}
	ours, _ := git.Find(ctx, p.Dir) // empty outside a repository
	theirs, _ := git.Find(ctx, dir)
	return ours.CommonDir != "" && ours.CommonDir == theirs.CommonDir
}

const branchPrefix = "refs/heads/"
