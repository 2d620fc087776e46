package seats

import (
	"context"
	"sync"

	"pullcept/seats/worktree"
)

func (s *Seat) enterWorktree(launch *Launch) (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, 10*prepareWait) // a large checkout takes minutes
	defer cancel()
	if s.tree, err = worktree.Ensure(ctx, s.manager.home(), s.topic.ID(), s.account, launch.Dir); err == nil {
		launch.Dir = s.tree.Dir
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

// leaveWorktree removes the worktree of an ended seat, unless it holds work or a
// later launch has it. The error says why it is kept.
func (s *Seat) leaveWorktree() error {
	if s.tree == nil || s.manager.claim(s.place()) != nil {
		return nil //nolint:nilerr // the later launch works in it
	}
	defer s.manager.unclaim(s.place())
	return s.tree.Remove(context.Background())
}

// EndTopic dismisses the seats of a topic that is about to be deleted, and removes
// their worktrees. The error says which of those hold work, and are kept.
func (m *Manager) EndTopic(ctx context.Context, topicID string) error {
	var ending sync.WaitGroup
	for _, s := range m.Seats() {
		if s.topic.ID() == topicID {
			ending.Go(func() { _ = s.Dismiss() }) // RemoveTopic tells of what is kept
		}
	}
	ending.Wait()
	m.change(func() { delete(m.loopGuards, topicID) })
	return worktree.RemoveTopic(ctx, m.home(), topicID)
}
