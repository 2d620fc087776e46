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
}

// WorkRequest says whose work to fetch, and into which repository.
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
	Ref                 string // for the bundle to hold
	Known               string // commits, one a line
}

type workHead struct {
	IsClone bool
	Branch  string
	Bundle  fileHead
}

// fetching keeps two fetches from moving one ref at once.
var fetching sync.Mutex

// FetchWork brings a far seat's commits and files into the project's repository. It
// moves no branch and changes no file there.
func FetchWork(ctx context.Context, r WorkRequest) (Work, error) {
	known, err := git.Look(ctx, r.Dir, "rev-list", "--max-count="+knownCommits, "--branches", "--remotes")
	if err != nil {
		return Work{}, err
	}
	key := keyOf(r.Topic.ID(), r.Account.ID)
	session := r.liveSession()
	if session == nil {
		session, err = route{r.Account.Via, key, r.Env}.dial(ctx)
		if err != nil {
			return Work{}, err
		}
		defer session.Close()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	order := workOrder{r.Topic.ID(), r.Account.ID, r.Account.Dir, "refs/pullcept/sending/" + rand.Text(), known}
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
	ref := "refs/pullcept/far/" + key
	_, err = git.Command{Dir: r.Dir, Config: []string{"fetch.fsckObjects=true", "gc.auto=0"}, Args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", bundle, "+" + order.Ref + ":" + ref,
	}}.Text(ctx)
	if err != nil {
		return Work{}, err
	}
	ids, err := git.Look(ctx, r.Dir, "rev-parse", ref+"^1", ref+"^{tree}")
	commit, files, _ := strings.Cut(ids, "\n")
	return Work{excerpt(head.Branch), commit, files}, err
}

func (r WorkRequest) liveSession() *yamux.Session {
	if r.Seat == nil {
		return nil
	}
	if l, ok := r.Seat.Remote().(*link); ok {
		if c, err := l.online(); err == nil {
			return c.session
		}
	}
	return nil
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
	run := func(input string, args ...string) (string, error) {
		return git.Command{Dir: repo.Root, Args: args, Stdin: input, Config: []string{"user.name=pullcept", "user.email=pullcept@localhost"}}.Text(ctx)
	}
	shared, err := run(order.Known+"\n", "rev-list", "--ignore-missing", "--no-walk", "--stdin")
	if err != nil || shared == "" {
		return head, err
	}
	files, err := review.Checkout{Dir: repo.Root}.Snapshot(ctx)
	if err != nil {
		return head, err
	}
	commit, err := run("", "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Files as they are", files)
	if err != nil {
		return head, err
	}
	if _, err := run("", "update-ref", order.Ref, commit); err != nil {
		return head, err
	}
	defer func() { _, _ = git.Run(context.WithoutCancel(ctx), repo.Root, "update-ref", "-d", order.Ref) }() // one that stays does no harm
	_, err = run("^"+strings.ReplaceAll(shared, "\n", "\n^")+"\n", "bundle", "create", "--quiet", path, order.Ref, "--stdin")
	return workHead{IsClone: true, Branch: strings.TrimPrefix(git.HeadRef(ctx, repo.Root), "refs/heads/")}, err
}
