// Package worktree gives a seat a git worktree and a branch of its own for one
// topic, and takes them away only when they hold nothing that would be lost.
package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

const recordVersion = 1

// A Tree is one seat's worktree.
type Tree struct {
	// Dir is where the seat works: the account's folder, within the worktree.
	Dir string

	root string
	record
}

// record lies beside the worktree, and says where it came from.
type record struct {
	Version int    `json:"version"`
	Repo    string `json:"repo"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`           // the commit that it started at
	From    string `json:"from,omitempty"` // the branch that was checked out then
}

// gitLock keeps seats that start together from racing for git's locks.
var gitLock = make(chan struct{}, 1)

// lock takes gitLock. Another seat's checkout may hold it for minutes.
func lock(ctx context.Context) error {
	select {
	case gitLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func unlock() { <-gitLock }

// Ensure returns the account's worktree for a topic. The first time, it branches
// from what is checked out in dir, the account's working folder. The path stays
// the same from then on, so that a CLI finds its conversation again.
func Ensure(ctx context.Context, home config.Home, topicID string, account config.Account, dir string) (*Tree, error) {
	if err := lock(ctx); err != nil {
		return nil, err
	}
	defer unlock()
	where, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, i18n.Errorf("a worktree needs %s to be in a git repository: %w; run `git init` there, or turn the account's worktree off", dir, err)
	}
	repo, within, _ := strings.Cut(where, "\n")
	repo = filepath.Clean(repo)
	// Hashes in place of ids keep the path well below Windows' 260 characters.
	root := filepath.Join(topicDir(home, topicID), slug(filepath.Base(repo))+"-"+shortHash(account.ID, repo))
	t, err := load(root)
	if errors.Is(err, fs.ErrNotExist) {
		t, err = createRecord(ctx, root, repo, "pullcept/"+slug(account.Name)+"-"+shortHash(topicID, account.ID, root))
	}
	if err != nil {
		return nil, err
	}
	if err := t.checkOut(ctx); err != nil {
		return nil, i18n.Errorf("cannot make a worktree of %s: %w", repo, err)
	}
	t.Dir = filepath.Join(root, within)
	return t, os.MkdirAll(t.Dir, 0o755) // git does not know a folder with no tracked file
}

func topicDir(home config.Home, topicID string) string {
	return filepath.Join(home.Worktrees(), shortHash(topicID))
}

func shortHash(parts ...string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

// slug makes a name safe for both a branch and a folder.
func slug(name string) string {
	letters := []rune(strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-"))
	if len(letters) == 0 {
		return "seat"
	}
	return string(letters[:min(len(letters), 24)])
}

func load(root string) (*Tree, error) {
	t := &Tree{Dir: root, root: root}
	if err := disk.ReadJSON(root+".json", recordVersion, &t.record); err != nil {
		return nil, err
	}
	return t, nil
}

// createRecord writes the record before git does anything, so a crash leaves no worktree without one.
func createRecord(ctx context.Context, root, repo, branch string) (*Tree, error) {
	base, err := git(ctx, repo, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return nil, i18n.Errorf("%s has no commit to branch from; make a first commit", repo)
	}
	from, _ := git(ctx, repo, "symbolic-ref", "--quiet", "HEAD") // none on a detached HEAD
	t := &Tree{root: root, record: record{recordVersion, repo, branch, base, from}}
	return t, disk.WriteJSON(root+".json", t.record)
}

func (t *Tree) exists() bool { return exists(filepath.Join(t.root, ".git")) }

func (t *Tree) ref() string { return "refs/heads/" + t.Branch }

// checkOut also brings back a worktree whose folder was deleted by hand.
func (t *Tree) checkOut(ctx context.Context) error {
	if t.exists() {
		return nil
	}
	// --force lets git reuse the path and the branch of the deleted one.
	args := []string{"worktree", "add", "--quiet", "--force", t.root, t.Branch}
	if _, err := git(ctx, t.Repo, "rev-parse", "--verify", t.ref()); err != nil {
		args = []string{"worktree", "add", "--quiet", "--force", "-b", t.Branch, t.root, t.Base}
	}
	_ = os.Remove(t.preparedPath()) // that of the deleted one
	_, err := git(ctx, t.Repo, args...)
	if err != nil && ctx.Err() != nil {
		// git was killed part way, and the next launch must not take what it left for whole.
		ctx = context.WithoutCancel(ctx)
		_, _ = git(ctx, t.Repo, "worktree", "remove", "--force", "--force", t.root)
		_ = t.remove(ctx) // a branch that holds work stays
	}
	return err
}

// Remove deletes the worktree and its branch. If they hold uncommitted or
// unmerged work, or git cannot tell, it leaves them and says why. Stop the seat first.
func (t *Tree) Remove(ctx context.Context) error {
	if err := lock(ctx); err != nil {
		return err
	}
	defer unlock()
	if err := t.remove(ctx); err != nil {
		return i18n.Errorf("the worktree %s (branch %s) was kept: %w", t.root, t.Branch, err)
	}
	return nil
}

func (t *Tree) remove(ctx context.Context) error {
	branch, _ := git(ctx, t.Repo, "rev-parse", "--quiet", "--verify", t.ref()) // empty if deleted by hand
	tips := strings.Fields(branch)
	if exists(t.root) {
		head, err := t.cleanHead(ctx)
		if err != nil {
			return err
		}
		tips = append(tips, head)
	}
	// A detached HEAD does not count as merged: it is how people look at the seat's branch.
	current, _ := git(ctx, t.Repo, "symbolic-ref", "--quiet", "HEAD")
	mergedInto := slices.DeleteFunc([]string{t.Base, t.From, current}, func(ref string) bool { return ref == "" || ref == t.ref() })
	unmerged, err := git(ctx, t.Repo, slices.Concat(
		[]string{"rev-list", "--max-count=1", "--ignore-missing"}, tips, []string{"--not"}, mergedInto, []string{"--"})...)
	if err != nil {
		return err
	}
	if unmerged != "" {
		return i18n.Errorf("it has commits that are not merged")
	}
	// Without --force, git refuses a worktree with submodules or with prepared files.
	if _, err := git(ctx, t.Repo, "worktree", "remove", "--force", t.root); err != nil && t.exists() {
		return err
	}
	if branch != "" {
		if _, err := git(ctx, t.Repo, "branch", "-D", t.Branch); err != nil {
			return err
		}
	}
	if err := os.Remove(t.root + ".json"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(t.preparedPath())     // most have none
	_ = os.Remove(filepath.Dir(t.root)) // fails while the topic has others
	return nil
}

// cleanHead returns the commit that is checked out, if the folder holds no work.
func (t *Tree) cleanHead(ctx context.Context) (string, error) {
	if !t.exists() {
		return "", i18n.Errorf("git no longer knows this folder")
	}
	if err := t.checkNoWork(ctx); err != nil {
		return "", err
	}
	return git(ctx, t.root, "rev-parse", "--verify", "HEAD")
}

// RemoveTopic calls Remove on each worktree of a topic, and joins the reasons
// for those that were kept.
func RemoveTopic(ctx context.Context, home config.Home, topicID string) error {
	return removeEach(ctx, topicDir(home, topicID), func(*Tree) bool { return true })
}

// RemoveSeat is RemoveTopic for one account's worktrees, of which it has one for
// each repository that it has worked in. inUse is left alone, and may be nil.
func RemoveSeat(ctx context.Context, home config.Home, topicID, accountID string, inUse *Tree) error {
	return removeEach(ctx, topicDir(home, topicID), func(t *Tree) bool {
		return t.belongsTo(accountID) && (inUse == nil || t.root != inUse.root)
	})
}

// RemoveAccount is RemoveSeat in every topic, deleted ones too.
func RemoveAccount(ctx context.Context, home config.Home, accountID string) error {
	topics, _ := os.ReadDir(home.Worktrees()) // missing until the first worktree
	var kept []error
	for _, topic := range topics {
		if topic.IsDir() {
			kept = append(kept, removeEach(ctx, filepath.Join(home.Worktrees(), topic.Name()), func(t *Tree) bool { return t.belongsTo(accountID) }))
		}
	}
	return errors.Join(kept...)
}

func (t *Tree) belongsTo(accountID string) bool {
	return strings.HasSuffix(t.root, "-"+shortHash(accountID, t.Repo))
}

// removeEach calls Remove on those worktrees in a topic's folder that match.
func removeEach(ctx context.Context, dir string, match func(*Tree) bool) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	kept := []error{err}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			t, err := load(filepath.Join(dir, name))
			if err == nil && match(t) {
				err = t.Remove(ctx)
			}
			kept = append(kept, err)
		}
	}
	return errors.Join(kept...)
}
