package seats

import (
	"cmp"
	"context"
	"os"
	"sync"

	"pullcept/internal/event"
	"pullcept/seats/worktree"
)

// keptNotice is the data of worktreeLeft.
type keptNotice struct {
	Name string       `json:"name"`
	Why  event.Phrase `json:"why"`
}

var worktreeLeft = event.Define("seat.worktree-left", func(n keptNotice, r event.Reader) string {
	return r.T("%s now works in another folder, and %s", n.Name, n.Why.In(r))
})

// Worktree returns the worktree that the seat works in. It is nil if there is none,
// and until the launch has made it.
func (s *Seat) Worktree() *worktree.Tree { return s.tree }

// chooseFolder returns the working folder of a launch. A conversation can only be
// resumed in the folder that it was held in, so that one comes first for as long
// as it exists. Empty is the user's home.
func chooseFolder(before, accounts string, options StartOptions) string {
	_, missing := os.Stat(before)
	switch {
	case options.Fresh:
		return cmp.Or(accounts, options.Dir, before)
	case missing != nil:
		return cmp.Or(accounts, before, options.Dir)
	}
	return before
}

// enterWorktree moves a launch into the account's worktree, if it wants one. Any
// other that the seat had in this topic is removed, or the room is told why not.
func (l *launcher) enterWorktree() (err error) {
	ctx, cancel := context.WithTimeout(l.ctx, 10*prepareWait) // a large checkout takes minutes
	defer cancel()
	home := l.manager.home()
	if l.account.Worktree {
		l.tree, err = worktree.Ensure(ctx, home, l.topic.ID(), l.account, l.launch.Dir)
		if err != nil {
			return err
		}
		l.launch.Dir = l.tree.Dir
		l.countChanges()
	}
	if kept := worktree.RemoveSeat(ctx, home, l.topic.ID(), l.account.ID, l.tree); kept != nil && ctx.Err() == nil {
		e := worktreeLeft.New(l.account.ID, keptNotice{l.account.Name, event.Cause(kept)})
		_, err = event.Post(l.topic, e)
	}
	return err
}

func (s *Seat) countChanges() {
	defer s.counting.Store(false)
	changes, err := s.tree.Changes(s.ctx)
	if err != nil {
		s.log.Warn("the worktree's changes were not counted", "error", err)
		return
	}
	s.update(func() {
		s.status.Branch, s.status.Added, s.status.Removed = changes.Branch, changes.Added, changes.Removed
	})
}

// leaveWorktree removes the worktrees of an ended seat, unless they hold work or a
// later launch has them. The error says why one is kept.
func (s *Seat) leaveWorktree() error {
	if s.manager.claim(s.place()) != nil {
		return nil //nolint:nilerr // the later launch works in it
	}
	defer s.manager.unclaim(s.place())
	return worktree.RemoveSeat(context.Background(), s.manager.home(), s.topic.ID(), s.account.ID, nil)
}

// EndAccount dismisses the seats of an account that has been deleted, and removes
// its worktrees, also in topics where it has no seat now. The error says which of
// those hold work, and are kept.
func (m *Manager) EndAccount(ctx context.Context, accountID string) error {
	m.dismissAll(func(s *Seat) bool { return s.account.ID == accountID })
	return worktree.RemoveAccount(ctx, m.home(), accountID)
}

// dismissAll leaves it to its caller to report the worktrees that are kept.
func (m *Manager) dismissAll(match func(*Seat) bool) {
	var ending sync.WaitGroup
	for _, s := range m.Seats() {
		if match(s) {
			ending.Go(func() { _ = s.Dismiss() })
		}
	}
	ending.Wait()
}

// EndTopic dismisses the seats of a topic that is about to be deleted, and removes
// their worktrees. The error says which of those hold work, and are kept.
func (m *Manager) EndTopic(ctx context.Context, topicID string) error {
	m.dismissAll(func(s *Seat) bool { return s.topic.ID() == topicID })
	m.change(func() { delete(m.loopGuards, topicID) })
	return worktree.RemoveTopic(ctx, m.home(), topicID)
}
