package seats

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/seats/worktree"
)

// checkoutWait bounds a checkout, which in a large repository takes minutes.
const checkoutWait = 10 * prepareWait

// worktreeNotice is the data of an event about a seat's worktree.
type worktreeNotice struct {
	Name   string       `json:"name"`
	Why    event.Phrase `json:"why,omitempty"`
	Output string       `json:"output,omitempty"`
	In     string       `json:"in,omitempty"`
}

var (
	worktreeLeft = event.Define("seat.worktree-left", func(n worktreeNotice, r event.Reader) string {
		return r.T("%s now works in another folder, and %s", n.Name, n.Why.In(r))
	})
	seatMoved = event.Define("seat.moved", func(n worktreeNotice, r event.Reader) string {
		if n.In == "" {
			return r.T("%s works in its own folder again.", n.Name)
		}
		return r.T("%s now works in the worktree of %s.", n.Name, n.In)
	})
)

func (l *launcher) tellOfWorktree(kind event.Kind[worktreeNotice], notice worktreeNotice) {
	notice.Name = l.account.Name
	l.postNotice(kind.New(l.account.ID, notice))
}

// workplace is what a launch has found out about where its seat works.
type workplace struct {
	folder          string // the seat's own, before any worktree
	ownWorktree, in string // as in record
	// baseBranch returns the topic's base. It is nil unless the seat's own worktree is of
	// the topic's repository.
	baseBranch func() string
}

// Worktree returns the worktree that the seat works in, which may be another's. It is
// nil if there is none, and until the launch has made it ready.
func (s *Seat) Worktree() *worktree.Tree {
	tree, _ := s.tree.Current()
	return tree
}

func (s *Seat) describeWorktree(status *Status) {
	tree, c := s.tree.Current()
	if tree == nil {
		return
	}
	status.Worktree, status.Branch, status.Added, status.Removed = tree.ID(), c.Branch, c.Added, c.Removed
	status.Ahead, status.Behind, status.Uncommitted, status.Conflict = c.Ahead, c.Behind, c.Uncommitted, c.Conflict
	if !tree.OwnedBy(s.account.ID) {
		status.In = cmp.Or(tree.Owner, tree.Branch)
	}
}

// DescribeWork says how the work in the seat's worktree stands, in a phrase for each
// figure that is not zero. A conflict comes last.
func (s Status) DescribeWork(tr i18n.Translator) (phrases []string) {
	if s.Ahead > 0 {
		phrases = append(phrases, tr.T("%d ahead", s.Ahead))
	}
	if s.Behind > 0 {
		phrases = append(phrases, tr.T("%d behind", s.Behind))
	}
	if s.Uncommitted > 0 {
		phrases = append(phrases, tr.T("%d uncommitted", s.Uncommitted))
	}
	if s.Conflict {
		phrases = append(phrases, tr.T("conflict"))
	}
	return phrases
}

// chooseFolder returns the working folder of a launch. A conversation can only be
// resumed in the folder that it was held in, so that one comes first for as long
// as it exists. Empty is the user's home.
func chooseFolder(lastDir, accountDir string, options StartOptions) string {
	_, missing := os.Stat(lastDir)
	switch {
	case options.Fresh:
		return cmp.Or(accountDir, options.Dir, lastDir)
	case missing != nil:
		return cmp.Or(accountDir, lastDir, options.Dir)
	}
	return lastDir
}

// enterWorktree moves a launch into the worktree that it is to share, or else into the
// account's own, if that wants one.
func (l *launcher) enterWorktree() error {
	l.folder = l.launch.Base
	tree, err := l.sharedWorktree()
	switch {
	case err != nil:
	case tree != nil:
		l.in = tree.ID()
		if !(project.Project{Dir: tree.Repo}).Holds(project.RealPath(l.folder)) {
			l.launch.Base = tree.Repo // a CLI's trust in the seat's own folder must not pass to another repository
		}
	default:
		tree, err = l.openOwnWorktree()
	}
	if err != nil || l.ctx.Err() != nil {
		return err
	}
	if tree != nil {
		l.launch.Dir = tree.Dir
		l.follow(tree)
	}
	if l.in != l.ledger.In {
		l.launch.Fresh = true // a conversation cannot move
		l.tellOfWorktree(seatMoved, worktreeNotice{In: l.Status().In})
	}
	l.launch.Brief = strings.TrimSpace(l.launch.Brief + "\n\n" + l.worktreeBrief(tree))
	return nil
}

func (l *launcher) follow(tree *worktree.Tree) {
	base := l.baseBranch
	if base == nil {
		base = func() string { return "" }
	}
	l.tree.Follow(l.ctx, tree, worktree.FollowOptions{Base: base, WatchBase: l.manager.options.Rooms.Watch, Changed: l.republish, Log: l.log})
	l.republish()
}

// openOwnWorktree returns nil for an account that wants none. Any other that the seat
// had in this topic is removed, or the room is told why not.
func (l *launcher) openOwnWorktree() (tree *worktree.Tree, err error) {
	ctx, cancel := context.WithTimeout(l.ctx, checkoutWait)
	defer cancel()
	if l.account.Worktree {
		options := worktree.Options{
			Home: l.manager.home(), TopicID: l.topic.ID(), TopicTitle: l.topic.Info().Title, Account: l.account, Dir: l.folder,
			Folder: l.ledger.Worktree, Unnamed: l.ledger.Worktree == "" && l.ledger.Session.ID != "", Env: *l.options.Env,
		}
		l.baseBranch = l.topicBase(ctx)
		if l.baseBranch != nil {
			options.Base = l.baseBranch()
		}
		tree, err = worktree.Open(ctx, options)
		if err != nil {
			return nil, err
		}
		l.ownWorktree = filepath.Base(tree.Root())
	}
	kept := l.manager.removeWorktrees(ctx, l.place(), func(other *worktree.Tree) bool {
		return other.InTopic(l.topic.ID()) && other.OwnedBy(l.account.ID) && !other.Is(tree)
	})
	if kept != nil && ctx.Err() == nil {
		l.tellOfWorktree(worktreeLeft, worktreeNotice{Why: event.Cause(kept)})
	}
	if tree != nil {
		l.setUp(tree)
	}
	return tree, nil
}

// topicBase returns the value for workplace.baseBranch. That gives "" once the topic has
// another project.
func (l *launcher) topicBase(ctx context.Context) func() string {
	topic, in := l.topic, project.Of(l.topic)
	if !in.SharesRepository(ctx, l.folder) { // a landing goes by the same rule
		return nil
	}
	return func() string {
		if now := project.Of(topic); now.Dir == in.Dir {
			return now.Base
		}
		return ""
	}
}

// sharedWorktree returns the worktree of another that the seat is to work in, or nil.
func (l *launcher) sharedWorktree() (*worktree.Tree, error) {
	m, in := l.manager, cmp.Or(l.options.In, l.ledger.In)
	if in == "" || in == l.account.ID {
		return nil, nil
	}
	tree := m.findWorktree(in)
	other := m.Seat(l.topic.ID(), in)
	if tree != nil {
		owner := m.WorktreeOwner(tree)
		other = m.Seat(owner.Topic, owner.Account)
	}
	if other != nil && other != l.Seat && l.waitForWorktree(other) != nil {
		return nil, errStopped
	}
	switch {
	case tree != nil:
		tree = m.findWorktree(in) // as its launch has left it
	case other != nil:
		tree = other.Worktree()
	default:
		tree = worktree.OfSeat(m.home(), l.topic.ID(), in)
	}
	switch {
	case tree != nil && m.WorktreeOwner(tree) == l.place() && l.account.Worktree:
		return nil, nil
	case tree != nil && tree.IsCheckedOut():
		return tree, os.MkdirAll(tree.Dir, 0o755)
	case l.options.In == "": // it has been removed since
		return nil, nil
	}
	account, _ := m.options.Config.Account(in)
	return nil, i18n.Errorf("%s has no worktree in this topic; `pullcept worktree list` shows those that there are", cmp.Or(account.Name, in))
}

// waitForWorktree returns when another seat's launch is past making its own worktree.
func (l *launcher) waitForWorktree(other *Seat) error {
	l.update(func() { l.status.In = other.account.Name })
	l.republish()
	defer l.update(func() { l.status.In = "" })
	var done func()
	err := wake.Until(l.ctx, l.manager.Watch, func() (bool, error) {
		status := other.Status()
		if status.SettingUp && status.In == "" && done == nil {
			done = l.showSettingUp()
			l.goToBackground()
		}
		// A seat that itself waits for another's worktree (In) is not waited for, or two could wait for each other.
		return status.Worktree != "" || status.In != "" || status.Dir != "" || status.State == Exited, nil
	})
	if done != nil {
		done()
	}
	return err
}

// worktreeBrief tells a model where it and the others work. tree may be nil.
func (l *launcher) worktreeBrief(tree *worktree.Tree) string {
	const others = "Others in the room work in other checkouts of this repository: they do not see your files, nor you theirs, " +
		"and the status tool gives their folders and branches. All checkouts share one `git stash`, so do not use it; commit instead."
	switch {
	case l.in != "":
		return fmt.Sprintf("You work in the git worktree of %s, on the branch %s. It uses the same files, so leave them and the branch as they are unless asked. %s",
			l.Status().In, tree.Branch, others)
	case tree != nil:
		return fmt.Sprintf("You have a git worktree of your own, on the branch %s. Commit there, and stay on it. If you start a server, use the ten ports from $PULLCEPT_PORT. %s",
			tree.Branch, others)
	case slices.ContainsFunc(l.manager.Seats(), func(s *Seat) bool { return s.topic == l.topic && s.account.Worktree }):
		return others
	}
	return ""
}
