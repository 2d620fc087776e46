package far

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/seats/worktree"
)

// baseWait bounds the sending of a base.
const baseWait = 5 * time.Minute

// BaseBranch returns the branch of a far clone that is a copy of a topic's base. The clone's
// own branch of that name is its owner's, and is never moved.
func BaseBranch(base string) string { return "pullcept-base/" + base }

// A Move takes the branch of a far seat's worktree from one commit to another. With no
// Branch, the commit To is sent and nothing moves.
type Move struct{ Branch, From, To string }

// baseArgs are the arguments of callBase. The keeper replies with the commits of Known
// that it has. The host then sends a fileHead, and a git bundle unless the size is zero.
// A second reply says whether the keeper has moved the branches.
type baseArgs struct {
	Topic, Title, Account, Dir string
	Prefix                     string // of the project's folder in its repository
	Branch, Tip                string
	Move                       Move
	Known                      []string
}

// SendBase brings a far clone's BaseBranch up to the topic's base, and makes a move unless
// that is zero. move.To must have the base in its history.
func SendBase(ctx context.Context, r WorkRequest, move Move) error {
	session, release, err := r.connect(ctx)
	if err != nil {
		return err
	}
	defer release()
	return sendBase(ctx, session, r, move)
}

// SendCommit is SendBase that also gives the clone a commit, without putting it on a branch.
func SendCommit(ctx context.Context, r WorkRequest, commit string) error {
	session, release, err := r.connect(ctx)
	if err != nil {
		return err
	}
	defer release()
	// The base goes first, since the commit's history may not include it.
	if err := sendBase(ctx, session, r, Move{}); err != nil {
		return err
	}
	return sendBase(ctx, session, r, Move{To: commit})
}

func sendBase(ctx context.Context, session *yamux.Session, r WorkRequest, move Move) error {
	ctx, cancel := context.WithTimeout(ctx, baseWait)
	defer cancel()
	args, err := newBaseArgs(ctx, r, move)
	if err != nil {
		return err
	}
	s, err := open(ctx, session, callBase, args)
	if err != nil {
		return err
	}
	shared, err := receiveReply[[]string](s)
	if err != nil {
		return err
	}
	shared = slices.DeleteFunc(shared, func(id string) bool { return !slices.Contains(args.Known, id) })
	if len(shared) == 0 {
		return ErrNotAClone
	}
	if newest := cmp.Or(move.To, args.Tip); slices.Contains(shared, newest) {
		err = s.send(fileHead{})
	} else {
		err = sendBundle(ctx, s, r.Dir, newest, shared)
	}
	if err == nil {
		_, err = receiveReply[none](s)
	}
	return err
}

func newBaseArgs(ctx context.Context, r WorkRequest, move Move) (baseArgs, error) {
	base := project.Of(r.Topic).Base
	if r.Dir == "" || base == "" {
		return baseArgs{}, ErrNotAClone
	}
	repo, err := git.Find(ctx, r.Dir)
	tip := git.Commit(ctx, r.Dir, "refs/heads/"+base)
	if err != nil || tip == "" {
		return baseArgs{}, ErrNotAClone
	}
	known, err := newestCommits(ctx, r.Dir)
	return baseArgs{
		Topic: r.Topic.ID(), Title: r.Topic.Info().Title, Account: r.Account.ID, Dir: r.Account.Dir, Prefix: repo.Prefix,
		Branch: BaseBranch(base), Tip: tip, Move: move, Known: append(known, strings.Fields(tip+" "+move.From+" "+move.To)...),
	}, err
}

func (k *keeper) serveBase(ctx context.Context, s *stream, args baseArgs) error {
	dir := config.ExpandHome(cmp.Or(args.Dir, "~"))
	tree := worktree.OfSeat(k.config.Home(), args.Topic, args.Account)
	if tree != nil {
		dir = tree.Repo
	}
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return sendReply(s, []string{}, nil) // it is no clone
	}
	shared, err := sharedCommits(ctx, repo.Root, args.Known)
	if err := sendReply(s, shared, err); err != nil || len(shared) == 0 {
		return err
	}
	err = receiveBundle(ctx, s, repo.Root)
	if err == nil {
		err = k.moveBase(ctx, repo.Root, args)
	}
	if err == nil && tree != nil && args.Move.Branch != "" {
		err = moveBranch(ctx, tree.Root(), args.Move)
	}
	return sendReply(s, none{}, err)
}

// moveBase moves the clone's BaseBranch, and makes it the base of the keeper's topic. The
// seat's worktree then starts from it and is compared with it, as in a host.
func (k *keeper) moveBase(ctx context.Context, root string, args baseArgs) error {
	_, err := git.Run(ctx, root, "branch", "--force", "--no-track", args.Branch, args.Tip)
	if err != nil && git.Commit(ctx, root, "refs/heads/"+args.Branch) != args.Tip { // another seat's keeper may just have moved it
		return err
	}
	if _, err := k.rooms.Ensure(args.Topic, args.Title, time.Now()); err != nil {
		return err
	}
	dir := filepath.Join(root, args.Prefix)
	if !disk.Exists(dir) {
		dir = root
	}
	return k.rooms.SetProject(args.Topic, dir, args.Branch)
}

func moveBranch(ctx context.Context, root string, move Move) error {
	if git.HeadRef(ctx, root) != "refs/heads/"+move.Branch || git.Commit(ctx, root, "HEAD") != move.From {
		return i18n.Errorf("its branch has moved meanwhile")
	}
	// A git that is killed, as by a dropped link, would leave half a checkout.
	ctx = context.WithoutCancel(ctx)
	_, err := git.Run(ctx, root, "checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "-B", move.Branch, move.To)
	if err == nil && disk.Exists(filepath.Join(root, ".gitmodules")) {
		ctx, cancel := context.WithTimeout(ctx, baseWait)
		defer cancel()
		_, err = git.Run(ctx, root, "submodule", "--quiet", "update", "--init", "--recursive")
	}
	return err
}
