package landing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pullcept/internal/disk"
	"pullcept/internal/git"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// Seats is what a Queue needs to know of the host's seats.
type Seats interface {
	Statuses() []seats.Status
	Watch(changed chan<- struct{}) (stop func())
}

// errNotNow says that a worktree is in use, or holds uncommitted work.
var errNotNow = errors.New("the worktree is in use")

// CatchUp brings a seat's branch up to its base, if the seat is idle, its worktree is
// clean and the two do not conflict. Otherwise it changes nothing, which is no error.
func (q *Queue) CatchUp(ctx context.Context, topic *room.Topic, accountID string) error {
	return unlessNotNow(q.catchUp(ctx, topic, accountID, q.isInUse))
}

// CatchUpNow is CatchUp for a seat that is waiting for our answer to its tool call.
func (q *Queue) CatchUpNow(ctx context.Context, topic *room.Topic, accountID string) error {
	return unlessNotNow(q.catchUp(ctx, topic, accountID, func(Work) bool { return false }))
}

func unlessNotNow(err error) error {
	if errors.Is(err, errNotNow) {
		return nil
	}
	return err
}

func (q *Queue) catchUp(ctx context.Context, topic *room.Topic, accountID string, isInUse func(Work) bool) error {
	if account, _ := q.Projects.Config.Account(accountID); account.Via != "" {
		return q.catchUpFar(ctx, topic, account, isInUse)
	}
	q.behind.moving.Lock()
	defer q.behind.moving.Unlock()
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	w, err := q.Look(ctx, topic, accountID)
	switch {
	case errors.Is(err, ErrNoWorktree):
		return nil
	case err != nil:
		return err
	case w.Obstacle != nil || w.Branch == "" || isInUse(w) || q.isLanding(w):
		return errNotNow
	}
	root := w.tree.Root()
	tip, err := w.baseTip(ctx)
	if err != nil || contains(ctx, root, w.Commit, tip) {
		return err
	}
	s, err := q.newScratch(w)
	if err != nil {
		return err
	}
	defer s.remove()
	target, err := w.caughtUp(ctx, s, tip)
	if err == nil {
		err = s.fetchSubmodules(ctx, w.repo.Root, root, target)
	}
	switch {
	case isConflict(err): // its row says so, and its next landing will
		return nil
	case err != nil:
		return err
	case isInUse(w) || q.isLanding(w) || git.Commit(ctx, root, "HEAD") != w.Commit:
		return errNotNow
	case contains(ctx, root, target, w.Commit):
		err = s.fastForward(ctx, root, target)
	default:
		err = s.move(ctx, root, "checkout", "--quiet", "--no-overwrite-ignore", "-B", w.Branch, target)
	}
	if err != nil {
		return err
	}
	return s.followSubmodules(ctx, root, w.Commit, target)
}

// newScratch returns a scratch that no landing owns. Its record lets the next host clear it.
func (q *Queue) newScratch(w Work) (scratch, error) {
	s := scratch{filepath.Join(q.scratchRoot(), newID()), w.repo, q.Projects.Environ(w.topic.ID(), nil)}
	return s, record{Repo: w.repo}.save(s.dir)
}

// caughtUp returns the commit that has both the base and the seat's unlanded commits. It
// is made in the scratch worktree, so the seat never finds half a merge in its own.
func (w Work) caughtUp(ctx context.Context, s scratch, tip string) (string, error) {
	commits, err := w.unlanded(ctx, tip)
	if err != nil || len(commits) == 0 {
		return tip, err
	}
	squashed, err := w.squashed(ctx, tip)
	if err != nil {
		return "", err
	}
	if squashed != "" && s.canReplay(ctx, squashed, w.Commit) {
		return s.replay(ctx, squashed, w.Commit, tip)
	}
	return s.merge(ctx, w.Commit, tip, fmt.Sprintf("Merge branch '%s' into %s", w.Base, w.Branch), "--ff")
}

// isLanding reports whether a landing has yet to take the seat's commits, which must not be replayed meanwhile.
func (q *Queue) isLanding(w Work) bool {
	return slices.ContainsFunc(q.All(), func(s Status) bool { return s.Topic == w.topic.ID() && s.Account == w.Account && s.Step != Ending })
}

// isInUse reports whether a seat that works in the worktree is in a turn, or about to be.
func (q *Queue) isInUse(w Work) bool {
	return slices.ContainsFunc(q.Seats.Statuses(), func(s seats.Status) bool {
		isOwner := s.Topic == w.topic.ID() && s.Account == w.Account
		return (isOwner || w.tree != nil && s.Worktree == w.tree.ID()) && !isResting(s)
	})
}

func isResting(s seats.Status) bool {
	aboutToWake := s.State == seats.Idle && s.Pending > 0 && s.Held == ""
	return slices.Contains([]seats.State{seats.Idle, seats.Cold, seats.Limited, seats.Exited}, s.State) && !aboutToWake &&
		s.Activity.Subagents == 0 && s.Held != seats.HeldOffline
}

// behind is the seats whose work has landed, and whose branch has yet to follow. It is
// saved, since a seat may not be idle again before the host ends.
type behind struct {
	moving sync.Mutex // held while any branch is brought up

	mu     sync.Mutex
	path   string
	places map[seats.Place]bool
	newer  bool // the file is a later version's, and is left as it is
}

type behindFile struct {
	Version int           `json:"version"`
	Seats   []seats.Place `json:"seats"`
}

func (b *behind) load(path string) {
	b.path, b.places = path, map[seats.Place]bool{}
	var file behindFile
	b.newer = errors.Is(disk.ReadJSON(path, recordVersion, &file), disk.ErrNewer) // unread, those branches stay where they are
	for _, place := range file.Seats {
		b.places[place] = true
	}
}

func (b *behind) all() []seats.Place {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.places))
}

func (b *behind) set(place seats.Place, isBehind bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.places[place] == isBehind {
		return
	}
	b.places[place] = true
	if !isBehind {
		delete(b.places, place)
	}
	if b.newer {
		return
	}
	if err := disk.WriteJSON(b.path, behindFile{recordVersion, slices.Collect(maps.Keys(b.places))}); err != nil {
		slog.Warn("the list of branches to bring up was not saved", "error", err)
	}
}

// catchUpWhenIdle brings a branch up now if it can, and else leaves it to followSeats.
func (q *Queue) catchUpWhenIdle(ctx context.Context, topicID, accountID string) {
	topic, err := q.Rooms.Topic(topicID)
	if err == nil {
		err = q.catchUp(ctx, topic, accountID, q.isInUse)
	}
	later := errors.Is(err, errNotNow) || ctx.Err() != nil
	if err != nil && !later {
		slog.Warn("a branch was not brought up to its base", "account", accountID, "error", err)
	}
	q.behind.set(seats.Place{Topic: topicID, Account: accountID}, later)
}

// followSeats tries again for each branch that is behind, when something has changed
// that may have stood in its way.
func (q *Queue) followSeats() {
	tried := map[seats.Place]string{}
	_ = wake.Until(q.ctx, wake.Any(q.Seats.Watch, q.Watch), func() (bool, error) {
		before := tried
		tried = map[seats.Place]string{}
		for _, place := range q.behind.all() {
			tried[place] = q.retryKey(place.Topic)
			if tried[place] != before[place] {
				q.catchUpWhenIdle(q.ctx, place.Topic, place.Account)
			}
		}
		return false, nil
	})
}

// retryKey is a text that changes when a landing ends, and when a seat of the topic
// comes to rest or its worktree changes.
func (q *Queue) retryKey(topicID string) string {
	var text strings.Builder
	fmt.Fprintln(&text, len(q.All()))
	for _, s := range q.Seats.Statuses() {
		if s.Topic == topicID && isResting(s) {
			fmt.Fprintln(&text, s.Account, s.Ahead, s.Uncommitted, s.Conflict)
		}
	}
	return text.String()
}
