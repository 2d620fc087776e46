package far

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/yamux"

	"pullcept/internal/config"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

// knownCommits is how many of the project's newest commits a keeper is told of, so that
// it sends only what is missing.
const knownCommits = "2000"

// ErrNotAClone means that a far seat's folder shares no commit with the project.
var ErrNotAClone = i18n.Errorf("its folder is not a clone of the topic's project")

// Work is a far seat's checkout, as objects in the project's repository here.
type Work struct {
	Branch string
	Head   string // its newest commit
	Files  string // a tree of its files as they are, committed or not
	// Uncommitted are the files in which those two differ, but for what set-up changed.
	Uncommitted []string
}

// WorkRequest names a far seat, and the repository here that its work belongs to.
type WorkRequest struct {
	Topic   *room.Topic
	Account config.Account
	Seat    *seats.Seat // nil if it has none now
	Dir     string      // the project's folder
	Env     []string    // for the account's command
}

// workOrder starts callWork. A workHead answers, and a git bundle follows it.
type workOrder struct {
	Topic, Account, Dir string
	Ref                 string   // for the bundle to hold
	Known               []string // commits
}

type workHead struct {
	IsClone     bool
	Branch      string
	Uncommitted []string
	Bundle      fileHead
}

// fetching keeps two fetches from moving one ref at once.
var fetching sync.Mutex

// FetchWork brings a far seat's commits and files into the project's repository. It
// moves no branch and changes no file there.
func FetchWork(ctx context.Context, r WorkRequest) (Work, error) {
	known, err := newestCommits(ctx, r.Dir)
	if err != nil {
		return Work{}, err
	}
	session, release, err := r.connect(ctx)
	if err != nil {
		return Work{}, err
	}
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	order := workOrder{r.Topic.ID(), r.Account.ID, r.Account.Dir, newSendingRef(), known}
	s, err := open(ctx, session, callWork, order)
	if err != nil {
		return Work{}, err
	}
	head, err := receiveReply[workHead](s)
	if err != nil || !head.IsClone {
		return Work{}, cmp.Or(err, ErrNotAClone)
	}
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return Work{}, err
	}
	defer os.RemoveAll(scratch)
	bundle, err := saveFile(scratch, fileHead{"bundle", head.Bundle.Size}, s)
	if err != nil {
		return Work{}, err
	}

	fetching.Lock()
	defer fetching.Unlock()
	ref := "refs/pullcept/far/" + keyOf(r.Topic.ID(), r.Account.ID)
	_, err = git.Command{Dir: r.Dir, Config: []string{"fetch.fsckObjects=true", "gc.auto=0", "core.hooksPath=" + os.DevNull}, Args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", bundle, "+" + order.Ref + ":" + ref,
	}}.Text(ctx)
	if err != nil {
		return Work{}, err
	}
	ids, err := git.Look(ctx, r.Dir, "rev-parse", ref+"^1", ref+"^{tree}")
	commit, files, _ := strings.Cut(ids, "\n")
	return Work{excerpt(head.Branch), commit, files, head.Uncommitted}, err
}

// connect returns the seat's own connection, or else a new one.
func (r WorkRequest) connect(ctx context.Context) (session *yamux.Session, release func(), err error) {
	if r.Seat != nil {
		if l, ok := r.Seat.Remote().(*link); ok {
			if c, err := l.online(); err == nil {
				return c.session, func() {}, nil
			}
		}
	}
	session, err = route{r.Account.Via, keyOf(r.Topic.ID(), r.Account.ID), r.Env}.dial(ctx)
	return session, func() { _ = session.Close() }, err
}

// serveWork sends one commit whose parent is the seat's HEAD and whose tree is its files.
func (k *keeper) serveWork(ctx context.Context, s *stream, order workOrder) error {
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return sendReply(s, workHead{}, err)
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "bundle")
	head, err := bundleWork(ctx, k.checkout(order), order, path)
	if err != nil || !head.IsClone {
		return sendReply(s, head, err)
	}
	if tree := worktree.OfSeat(k.config.Home(), order.Topic, order.Account); tree != nil {
		head.Uncommitted = tree.WithoutPrepared(head.Uncommitted)
	}
	file, size, err := openFile(path)
	if err != nil {
		return sendReply(s, head, err)
	}
	defer file.Close()
	head.Bundle = size
	if err := sendReply(s, head, nil); err != nil {
		return err
	}
	_, err = file.WriteTo(s)
	return err
}

// checkout returns where the seat works, or last did.
func (k *keeper) checkout(order workOrder) string {
	if seat, err := k.seat(); err == nil && seat.Status().Dir != "" {
		return seat.Status().Dir
	}
	if tree := worktree.OfSeat(k.config.Home(), order.Topic, order.Account); tree != nil {
		return tree.Root()
	}
	return config.ExpandHome(cmp.Or(order.Dir, "~"))
}

func bundleWork(ctx context.Context, dir string, order workOrder, path string) (head workHead, err error) {
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return head, nil //nolint:nilerr // it is no clone
	}
	shared, err := sharedCommits(ctx, repo.Root, order.Known)
	if err != nil || len(shared) == 0 {
		return head, err
	}
	files, err := review.Checkout{Dir: repo.Root}.Snapshot(ctx)
	if err != nil {
		return head, err
	}
	commit, err := git.Command{
		Dir: repo.Root, Config: []string{"user.name=pullcept", "user.email=pullcept@localhost"},
		Args: []string{"commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Files as they are", files},
	}.Text(ctx)
	if err != nil {
		return head, err
	}
	uncommitted, err := git.List(ctx, repo.Root, "diff-tree", "-r", "-z", "--name-only", commit+"^", commit)
	if err != nil {
		return head, err
	}
	head = workHead{IsClone: true, Branch: strings.TrimPrefix(git.HeadRef(ctx, repo.Root), "refs/heads/"), Uncommitted: uncommitted}
	return head, writeBundle(ctx, repo.Root, order.Ref, commit, shared, path)
}

func newestCommits(ctx context.Context, dir string) ([]string, error) {
	ids, err := git.Look(ctx, dir, "rev-list", "--max-count="+knownCommits, "--branches", "--remotes")
	return strings.Fields(ids), err
}

// sharedCommits returns those of the other machine's commits that a repository has too.
func sharedCommits(ctx context.Context, dir string, known []string) ([]string, error) {
	ids, err := git.Command{
		Dir: dir, Args: []string{"rev-list", "--ignore-missing", "--no-walk", "--stdin"}, Stdin: strings.Join(known, "\n") + "\n",
		Look: true, Extra: git.ViewVariables(),
	}.Text(ctx)
	return strings.Fields(ids), err
}

func newSendingRef() string { return "refs/pullcept/sending/" + rand.Text() }

// writeBundle writes what a commit has and the shared ones lack. A bundle needs a ref,
// which exists only meanwhile.
func writeBundle(ctx context.Context, dir, ref, commit string, shared []string, path string) error {
	run := func(ctx context.Context, input string, args ...string) error {
		_, err := git.Command{Dir: dir, Args: args, Stdin: input, Config: []string{"core.hooksPath=" + os.DevNull}}.Output(ctx)
		return err
	}
	if err := run(ctx, "", "update-ref", ref, commit); err != nil {
		return err
	}
	defer func() { _ = run(context.WithoutCancel(ctx), "", "update-ref", "-d", ref) }() // one that stays does no harm
	return run(ctx, "^"+strings.Join(shared, "\n^")+"\n", "bundle", "create", "--quiet", path, ref, "--stdin")
}
