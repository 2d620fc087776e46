// Package worktree gives a seat a git worktree and a branch of its own for one
// topic, and takes them away only when they hold nothing that would be lost.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
)

const recordVersion = 1

// A Tree is one seat's worktree.
type Tree struct {
	// Dir is where the seat works: the account's folder, within the worktree.
	Dir string

	root string
	// isNew is set if Open has just checked it out, and hadBranch if its branch is older.
	isNew, hadBranch bool
	record
}

// record is the .json file beside the worktree's folder, and says where it came from.
type record struct {
	Version int    `json:"version"`
	Repo    string `json:"repo"` // the top of the project's own checkout, or a bare repository
	Branch  string `json:"branch"`
	Base    string `json:"base"`           // the commit that it started at
	From    string `json:"from,omitempty"` // the base branch, as refs/heads/NAME; none for a detached HEAD
	// Owner is the name of its account, kept since the account may be deleted.
	Owner string `json:"owner,omitempty"`
	// Prefix is the path from the top to Dir, with slashes.
	Prefix string `json:"prefix,omitempty"`
	Stage  stage  `json:"stage,omitempty"`
}

// stage is the next step in making a worktree, so that one which was cut short is done again.
type stage string

const (
	checkingOut stage = "checkout"
	preparing   stage = "prepare"
	settingUp   stage = "setup"
	ready       stage = ""
)

// ID names the worktree in commands.
func (t *Tree) ID() string {
	return shortHash(filepath.Base(filepath.Dir(t.root)), filepath.Base(t.root))
}

// Root returns the top folder of the worktree.
func (t *Tree) Root() string { return t.root }

// Ref returns the full name of the worktree's branch.
func (t *Tree) Ref() string { return "refs/heads/" + t.Branch }

// BaseRef returns what the work is compared with: its base branch, or else the
// commit that it started at.
func (t *Tree) BaseRef() string { return cmp.Or(t.From, t.Base) }

// Is reports whether other, which may be nil, is the same worktree.
func (t *Tree) Is(other *Tree) bool { return other != nil && t.root == other.root }

// OwnedBy reports whether the worktree was made for this account.
func (t *Tree) OwnedBy(accountID string) bool {
	return strings.HasSuffix(t.root, "-"+shortHash(accountID, t.Repo))
}

// InTopic reports whether the worktree was made for this topic.
func (t *Tree) InTopic(topicID string) bool {
	return filepath.Base(filepath.Dir(t.root)) == shortHash(topicID)
}

// IsCheckedOut reports whether the folder is there, with all of its files.
func (t *Tree) IsCheckedOut() bool { return t.Stage != checkingOut && t.exists() }

func (t *Tree) exists() bool { return disk.Exists(filepath.Join(t.root, ".git")) }

func (t *Tree) setStage(next stage) error {
	t.Stage = next
	return t.save()
}

func (t *Tree) save() error { return disk.WriteJSON(t.root+".json", t.record) }

// Within returns the worktree's own copy of a folder of the project, or else its top.
func (t *Tree) Within(dir string) string {
	rel, err := filepath.Rel(t.Repo, dir)
	if err != nil || !filepath.IsLocal(rel) || !disk.Exists(filepath.Join(t.root, rel)) {
		return t.root
	}
	return filepath.Join(t.root, rel)
}

// gitLock keeps seats that start together from racing for git's locks. A checkout may
// hold it for minutes, so the wait for it can be cancelled.
var gitLock = semaphore.NewWeighted(1)

// Options say whose worktree to open, and what a new one starts from.
type Options struct {
	Home                config.Home
	TopicID, TopicTitle string
	Account             config.Account
	// Dir is the account's working folder, in the project.
	Dir string
	// Base is the base branch. Empty is what is checked out in Dir.
	Base string
	// Folder is the name of the folder, if the seat has had one. A CLI finds its
	// conversation by the path, so that must stay the same even if the worktree is removed
	// and made again, or the account is renamed.
	Folder string
	// Unnamed leaves the seat's name out of the folder's, as earlier releases did, so that
	// a conversation that began under one is still found.
	Unnamed bool
	// Env is the environment for git. Nil is the host's.
	Env []string
}

// Ensure returns the account's worktree for a topic. The first time, it branches
// from what is checked out in dir, the account's working folder. The path stays
// the same from then on, so that a CLI finds its conversation again.
func Ensure(ctx context.Context, home config.Home, topicID string, account config.Account, dir string) (*Tree, error) {
	return Open(ctx, Options{Home: home, TopicID: topicID, Account: account, Dir: dir, Unnamed: true})
}

// Open returns an account's worktree for a topic, and checks it out if need be.
// Tree.Prepare and Tree.SetUp come next.
func Open(ctx context.Context, o Options) (*Tree, error) {
	if err := gitLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer gitLock.Release(1)
	repo, err := git.Find(ctx, o.Dir)
	if err != nil {
		return nil, i18n.Errorf("a worktree needs %s to be in a git repository: %w; run `git init` there, or turn the account's worktree off", o.Dir, err)
	}
	t, err := findOrPlan(ctx, o, repo.Root)
	if err == nil {
		err = t.checkOut(ctx, o.Env)
	}
	if err != nil {
		return nil, i18n.Errorf("cannot make a worktree of %s: %w", repo.Root, err)
	}
	t = t.withBase(o.Base)
	t.Dir = filepath.Join(t.root, repo.Prefix)
	if t.Prefix != repo.Prefix || t.Owner != o.Account.Name {
		t.Prefix, t.Owner = repo.Prefix, o.Account.Name
		if err := t.save(); err != nil {
			return nil, err
		}
	}
	return t, os.MkdirAll(t.Dir, 0o755) // git does not know a folder with no tracked file
}

// findOrPlan loads the account's worktree, or else chooses the folder, base and branch of a new one.
func findOrPlan(ctx context.Context, o Options, repo string) (*Tree, error) {
	dir, suffix := topicDir(o.Home, o.TopicID), "-"+shortHash(o.Account.ID, repo)
	entries, _ := os.ReadDir(dir) // missing until the topic's first worktree
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix+".json"); ok {
			return load(filepath.Join(dir, name+suffix))
		}
	}
	t := &Tree{root: filepath.Join(dir, folderName(o, repo, suffix)), record: record{Version: recordVersion, Repo: repo, Owner: o.Account.Name}}
	err := t.chooseBase(ctx, o.Base)
	if err == nil {
		t.Branch, err = branchName(ctx, o, repo)
	}
	return t, err
}

func (t *Tree) chooseBase(ctx context.Context, branch string) (err error) {
	t.From = git.HeadRef(ctx, t.Repo)
	isCheckedOut := branch == "" || t.From == "refs/heads/"+branch
	if !isCheckedOut {
		t.From = "refs/heads/" + branch
	}
	t.Base = git.Commit(ctx, t.Repo, cmp.Or(t.From, "HEAD"))
	switch {
	case t.Base != "":
		return nil
	case !isCheckedOut:
		return i18n.Errorf("it has no branch %s; choose another with `pullcept topic edit --base BRANCH`", branch)
	}
	t.Base, err = emptyCommit(ctx, t.Repo)
	return err
}

// emptyCommit is the start of work on a branch that has no commit yet. It has the
// same id each time, so that the seats' branches can be merged with each other.
func emptyCommit(ctx context.Context, repo string) (string, error) {
	tree, err := git.Run(ctx, repo, "mktree")
	if err != nil {
		return "", err
	}
	commit := git.Command{Dir: repo, Args: []string{"commit-tree", "--no-gpg-sign", "-m", "Start the repository", tree}}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		commit.Extra = append(commit.Extra, role+"_NAME=pullcept", role+"_EMAIL=", role+"_DATE=2000-01-01T00:00:00Z")
	}
	return commit.Text(ctx)
}

// checkOut also brings back a worktree whose folder was deleted by hand.
func (t *Tree) checkOut(ctx context.Context, env []string) error {
	if t.Stage == checkingOut {
		if err := t.deleteFolder(ctx); err != nil {
			return err
		}
	}
	if t.exists() {
		return nil
	}
	if left, _ := os.ReadDir(t.root); len(left) > 0 {
		return i18n.Errorf("git no longer knows the folder %s; move it away", t.root)
	}
	// The record comes before git does anything, so a crash leaves no worktree without one.
	if err := t.setStage(checkingOut); err != nil {
		return err
	}
	// --force lets git reuse the path and the branch of the deleted one.
	args := []string{"worktree", "add", "--quiet", "--force", t.root, t.Branch}
	t.hadBranch = git.Commit(ctx, t.Repo, t.Ref()) != ""
	if !t.hadBranch {
		args = []string{"worktree", "add", "--quiet", "--force", "-b", t.Branch, t.root, t.Base}
	}
	_ = os.Remove(t.preparedPath()) // left by a worktree that was deleted by hand
	if _, err := (git.Command{Dir: t.Repo, Args: args, Env: env}).Output(ctx); err != nil {
		_ = t.remove(context.WithoutCancel(ctx)) // this keeps a branch that holds work
		return err
	}
	t.isNew = true
	return t.setStage(preparing)
}

// List returns the worktrees of all topics, including deleted topics. The error tells of
// those that could not be read. It runs no git.
func List(home config.Home) ([]*Tree, error) {
	topics, _ := os.ReadDir(home.Worktrees()) // missing until the first worktree
	var all []*Tree
	var errs []error
	for _, topic := range topics {
		if topic.IsDir() {
			trees, err := loadAll(filepath.Join(home.Worktrees(), topic.Name()))
			all, errs = append(all, trees...), append(errs, err)
		}
	}
	return all, errors.Join(errs...)
}

// OfSeat returns an account's worktree in a topic, whether or not it has a seat now,
// or nil. Of several, each in another repository, it returns the latest.
func OfSeat(home config.Home, topicID, accountID string) *Tree {
	trees, _ := loadAll(topicDir(home, topicID)) // List reports the unreadable ones
	trees = slices.DeleteFunc(trees, func(t *Tree) bool { return !t.OwnedBy(accountID) })
	if len(trees) == 0 {
		return nil
	}
	made := func(t *Tree) int64 {
		if info, err := os.Stat(t.root + ".json"); err == nil {
			return info.ModTime().UnixNano()
		}
		return 0
	}
	return slices.MaxFunc(trees, func(a, b *Tree) int { return cmp.Compare(made(a), made(b)) })
}

// loadAll reads the records in a topic's folder.
func loadAll(dir string) (trees []*Tree, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	errs := []error{err}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			t, err := load(filepath.Join(dir, name))
			if err == nil {
				trees = append(trees, t)
			}
			errs = append(errs, err)
		}
	}
	return trees, errors.Join(errs...)
}

func load(root string) (*Tree, error) {
	t := &Tree{Dir: root, root: root}
	if err := disk.ReadJSON(root+".json", recordVersion, &t.record); err != nil {
		return nil, err
	}
	t.Dir = filepath.Join(root, t.Prefix)
	return t, nil
}
