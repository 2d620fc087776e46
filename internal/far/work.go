package far

import (
	"cmp"
	"context"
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

// ErrNotAClone means that a far seat's folder shares no commit with the project.
var ErrNotAClone = i18n.Errorf("its folder is not a clone of the topic's project")

// Work is a far seat's checkout, as objects in the project's repository here.
type Work struct {
	Branch string
	Head   string // its newest commit
	Files  string // a tree of its files as they are, committed or not
	// Uncommitted are the paths at which Head and Files differ, except those that setup changed.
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

// workArgs are the arguments of callWork. A git bundle follows the workReply.
type workArgs struct {
	Topic, Account, Dir string
	Ref                 string   // the name of the one ref in the bundle
	Known               []string // commits that the host has
}

type workReply struct {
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
	args := workArgs{r.Topic.ID(), r.Account.ID, r.Account.Dir, newSendingRef(), known}
	s, err := open(ctx, session, callWork, args)
	if err != nil {
		return Work{}, err
	}
	reply, err := receiveReply[workReply](s)
	if err != nil || !reply.IsClone {
		return Work{}, cmp.Or(err, ErrNotAClone)
	}
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return Work{}, err
	}
	defer os.RemoveAll(scratch)
	bundle, err := saveFile(scratch, fileHead{"bundle", reply.Bundle.Size}, s)
	if err != nil {
		return Work{}, err
	}

	fetching.Lock()
	defer fetching.Unlock()
	ref := "refs/pullcept/far/" + keyOf(r.Topic.ID(), r.Account.ID)
	_, err = git.Command{Dir: r.Dir, Config: []string{"fetch.fsckObjects=true", "gc.auto=0", "core.hooksPath=" + os.DevNull}, Args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", bundle, "+" + args.Ref + ":" + ref,
	}}.Text(ctx)
	if err != nil {
		return Work{}, err
	}
	// The fetched commit only wraps the work: see serveWork.
	ids, err := git.Look(ctx, r.Dir, "rev-parse", ref+"^1", ref+"^{tree}")
	commit, files, _ := strings.Cut(ids, "\n")
	return Work{excerpt(reply.Branch), commit, files, reply.Uncommitted}, err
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
func (k *keeper) serveWork(ctx context.Context, s *stream, args workArgs) error {
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return sendReply(s, workReply{}, err)
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "bundle")
	reply, err := bundleWork(ctx, k.workDir(args), args, path)
	if err != nil || !reply.IsClone {
		return sendReply(s, reply, err)
	}
	if tree := worktree.OfSeat(k.config.Home(), args.Topic, args.Account); tree != nil {
		reply.Uncommitted = tree.WithoutPrepared(reply.Uncommitted)
	}
	file, bundle, err := openFile(path)
	if err != nil {
		return sendReply(s, reply, err)
	}
	defer file.Close()
	reply.Bundle = bundle
	if err := sendReply(s, reply, nil); err != nil {
		return err
	}
	_, err = file.WriteTo(s)
	return err
}

// workDir returns where the seat works, or last did.
func (k *keeper) workDir(args workArgs) string {
	if seat, err := k.seat(); err == nil && seat.Status().Dir != "" {
		return seat.Status().Dir
	}
	if tree := worktree.OfSeat(k.config.Home(), args.Topic, args.Account); tree != nil {
		return tree.Root()
	}
	return config.ExpandHome(cmp.Or(args.Dir, "~"))
}

func bundleWork(ctx context.Context, dir string, args workArgs, path string) (reply workReply, err error) {
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return reply, nil //nolint:nilerr // it is no clone
	}
	shared, err := sharedCommits(ctx, repo.Root, args.Known)
	if err != nil || len(shared) == 0 {
		return reply, err
	}
	files, err := review.Checkout{Dir: repo.Root}.Snapshot(ctx)
	if err != nil {
		return reply, err
	}
	commit, err := git.Command{
		Dir: repo.Root, Config: []string{"user.name=pullcept", "user.email=pullcept@localhost"},
		Args: []string{"commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Files as they are", files},
	}.Text(ctx)
	if err != nil {
		return reply, err
	}
	uncommitted, err := git.List(ctx, repo.Root, "diff-tree", "-r", "-z", "--name-only", commit+"^", commit)
	if err != nil {
		return reply, err
	}
	reply = workReply{IsClone: true, Branch: strings.TrimPrefix(git.HeadRef(ctx, repo.Root), "refs/heads/"), Uncommitted: uncommitted}
	return reply, writeBundle(ctx, repo.Root, args.Ref, commit, shared, path)
}
