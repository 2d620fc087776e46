package far

import (
	"cmp"
	"context"
	"io"
	"os"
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
// Branch, To is only sent.
type Move struct{ Branch, From, To string }

// baseOrder starts callBase. The keeper answers with those of Known that it has. A
// fileHead follows, and a git bundle unless its size is zero. Then comes the last reply.
type baseOrder struct {
	Topic, Title, Account, Dir string
	Prefix                     string // of the project's folder in its repository
	Branch, Tip                string
	Move                       Move
	Known                      []string
}

// SendBase brings a far clone's BaseBranch up to the topic's base, and makes a move unless
// that is zero. move.To has to hold the base.
func SendBase(ctx context.Context, r WorkRequest, move Move) error {
	session, release, err := r.connect(ctx)
	if err != nil {
		return err
	}
	defer release()
	return sendBase(ctx, session, r, move)
}

// SendCommit is SendBase that also gives the clone a commit, which no branch there holds.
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
	order, err := newBaseOrder(ctx, r, move)
	if err != nil {
		return err
	}
	s, err := open(ctx, session, callBase, order)
	if err != nil {
		return err
	}
	shared, err := receiveReply[[]string](s)
	shared = slices.DeleteFunc(shared, func(id string) bool { return !slices.Contains(order.Known, id) })
	if err != nil || len(shared) == 0 {
		return cmp.Or(err, ErrNotAClone)
	}
	if newest := cmp.Or(move.To, order.Tip); slices.Contains(shared, newest) {
		err = s.send(fileHead{})
	} else {
		err = sendBundle(ctx, s, r.Dir, newest, shared)
	}
	if err == nil {
		_, err = receiveReply[none](s)
	}
	return err
}

func newBaseOrder(ctx context.Context, r WorkRequest, move Move) (baseOrder, error) {
	base := project.Of(r.Topic).Base
	if r.Dir == "" || base == "" {
		return baseOrder{}, ErrNotAClone
	}
	repo, err := git.Find(ctx, r.Dir)
	tip := git.Commit(ctx, r.Dir, "refs/heads/"+base)
	if err != nil || tip == "" {
		return baseOrder{}, ErrNotAClone
	}
	known, err := newestCommits(ctx, r.Dir)
	return baseOrder{
		Topic: r.Topic.ID(), Title: r.Topic.Info().Title, Account: r.Account.ID, Dir: r.Account.Dir, Prefix: repo.Prefix,
		Branch: BaseBranch(base), Tip: tip, Move: move, Known: append(known, strings.Fields(tip+" "+move.From+" "+move.To)...),
	}, err
}

func sendBundle(ctx context.Context, s *stream, dir, commit string, shared []string) error {
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "bundle")
	if err := writeBundle(ctx, dir, newSendingRef(), commit, shared, path); err != nil {
		return err
	}
	file, head, err := openFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := s.send(head); err != nil {
		return err
	}
	_, err = io.CopyN(s, file, head.Size)
	return err
}

func (k *keeper) serveBase(ctx context.Context, s *stream, order baseOrder) error {
	dir := config.ExpandHome(cmp.Or(order.Dir, "~"))
	tree := worktree.OfSeat(k.config.Home(), order.Topic, order.Account)
	if tree != nil {
		dir = tree.Repo
	}
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return sendReply(s, []string{}, nil) // it is no clone
	}
	shared, err := sharedCommits(ctx, repo.Root, order.Known)
	if err := sendReply(s, shared, err); err != nil || len(shared) == 0 {
		return err
	}
	err = receiveBundle(ctx, s, repo.Root)
	if err == nil {
		err = k.takeBase(ctx, repo.Root, order)
	}
	if err == nil && tree != nil && order.Move.Branch != "" {
		err = moveBranch(ctx, tree.Root(), order.Move)
	}
	return sendReply(s, none{}, err)
}

func receiveBundle(ctx context.Context, s *stream, dir string) error {
	var head fileHead
	if err := s.receive(&head); err != nil || head.Size == 0 {
		return err
	}
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	bundle, err := saveFile(scratch, head, s)
	if err == nil {
		_, err = git.Run(ctx, dir, "bundle", "unbundle", bundle)
	}
	return err
}

// takeBase moves the copy of the base, and makes it the base of the keeper's topic. The
// seat's worktree then starts from it and is compared with it, as in a host.
func (k *keeper) takeBase(ctx context.Context, root string, order baseOrder) error {
	_, err := git.Run(ctx, root, "branch", "--force", "--no-track", order.Branch, order.Tip)
	if err != nil && git.Commit(ctx, root, "refs/heads/"+order.Branch) != order.Tip { // another seat's keeper may just have moved it
		return err
	}
	if _, err := k.rooms.Ensure(order.Topic, order.Title, time.Now()); err != nil {
		return err
	}
	dir := filepath.Join(root, order.Prefix)
	if !disk.Exists(dir) {
		dir = root
	}
	return k.rooms.SetProject(order.Topic, dir, order.Branch)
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
