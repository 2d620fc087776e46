package seats

import (
	"context"
	"errors"
	"slices"
	"sync"

	"pullcept/internal/i18n"
	"pullcept/seats/worktree"
)

// Worktrees returns those of all topics, with a seat or without.
func (m *Manager) Worktrees() []*worktree.Tree {
	trees, err := worktree.List(m.home())
	if err != nil {
		m.options.Log.Warn("a worktree's record was not read, so the worktree stays", "error", err)
	}
	return trees
}

// findWorktree returns the worktree with an id, or nil.
func (m *Manager) findWorktree(id string) *worktree.Tree {
	for _, tree := range m.Worktrees() {
		if tree.ID() == id {
			return tree
		}
	}
	return nil
}

// WorktreeOwner returns whose a worktree is. An id is empty if its topic or account is gone.
func (m *Manager) WorktreeOwner(tree *worktree.Tree) (owner Place) {
	for _, info := range m.options.Rooms.Topics() {
		if tree.InTopic(info.ID) {
			owner.Topic = info.ID
		}
	}
	for _, account := range m.options.Config.Accounts() {
		if tree.OwnedBy(account.ID) {
			owner.Account = account.ID
		}
	}
	return owner
}

// SeatsIn returns the seats that work in a worktree, or did until they ended.
func (m *Manager) SeatsIn(tree *worktree.Tree) []*Seat {
	return slices.DeleteFunc(m.Seats(), func(s *Seat) bool {
		status := s.Status()
		isMakingIt := status.State == Starting && status.Dir == "" && tree.InTopic(status.Topic) && tree.OwnedBy(status.Account)
		return !tree.Is(s.Worktree()) && !isMakingIt
	})
}

// RemoveWorktree deletes a worktree and its branch, unless a running seat is in it.
// Without force, it also refuses if they hold work.
func (m *Manager) RemoveWorktree(ctx context.Context, tree *worktree.Tree, force bool) error {
	return m.removeWorktree(ctx, tree, force, Place{})
}

// removeWorktree is RemoveWorktree, except that the seat at leaving does not count as being in it.
func (m *Manager) removeWorktree(ctx context.Context, tree *worktree.Tree, force bool, leaving Place) error {
	// The claim keeps the owner from starting meanwhile. If it runs already, SeatsIn finds it.
	if owner := m.WorktreeOwner(tree); m.claim(owner) == nil {
		defer m.unclaim(owner)
	}
	seats := slices.DeleteFunc(m.SeatsIn(tree), func(s *Seat) bool { return s.place() == leaving })
	for _, s := range seats {
		if status := s.Status(); status.State != Exited {
			return tree.Kept(i18n.Errorf("%s works in it; stop that seat first", status.Name))
		}
	}
	remove := tree.Remove
	if force {
		remove = tree.Discard
	}
	if err := remove(ctx); err != nil {
		return err
	}
	for _, s := range seats {
		s.tree.Stop()
		s.republish()
	}
	return nil
}

// removeWorktrees removes those that match, and joins the reasons for those that were kept.
func (m *Manager) removeWorktrees(ctx context.Context, leaving Place, match func(*worktree.Tree) bool) error {
	var kept []error
	for _, tree := range m.Worktrees() {
		if match(tree) {
			kept = append(kept, m.removeWorktree(ctx, tree, false, leaving))
		}
	}
	return errors.Join(kept...)
}

// leaveWorktree removes the worktrees of a dismissed seat, and says why one is kept.
// last is where it worked. If that is another's, it goes with the last seat to leave it.
func (s *Seat) leaveWorktree(last *worktree.Tree) error {
	m, ctx := s.manager, context.Background()
	if last != nil && m.WorktreeOwner(last) != s.place() && len(m.SeatsIn(last)) == 0 {
		_ = m.RemoveWorktree(ctx, last, false) // if it is kept, its owner's dismissal has said why
	}
	if m.Seat(s.topic.ID(), s.account.ID) != nil {
		return nil // the account has been started again, and uses them
	}
	return m.removeWorktrees(ctx, Place{}, func(tree *worktree.Tree) bool { return tree.InTopic(s.topic.ID()) && tree.OwnedBy(s.account.ID) })
}

// EndAccount dismisses the seats of an account that has been deleted, and removes
// its worktrees, also in topics where it has no seat now. The error says which of
// those hold work, and are kept.
func (m *Manager) EndAccount(ctx context.Context, accountID string) error {
	m.dismissAll(func(s *Seat) bool { return s.account.ID == accountID })
	return m.removeWorktrees(ctx, Place{}, func(tree *worktree.Tree) bool { return tree.OwnedBy(accountID) })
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
	return m.removeWorktrees(ctx, Place{}, func(tree *worktree.Tree) bool { return tree.InTopic(topicID) })
}
