package landing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"pullcept/internal/disk"
	"pullcept/internal/wake"
	"pullcept/seats"
)

// behindList holds the seats whose work has landed, and whose branch has yet to catch up. It
// is saved, since a seat may not be idle again before the host ends.
type behindList struct {
	mu     sync.Mutex
	path   string
	places map[seats.Place]bool
	newer  bool // the file is a later version's, and is left as it is
}

type behindFile struct {
	Version int           `json:"version"`
	Seats   []seats.Place `json:"seats"`
}

func (b *behindList) load(path string) {
	b.path, b.places = path, map[seats.Place]bool{}
	var file behindFile
	b.newer = errors.Is(disk.ReadJSON(path, recordVersion, &file), disk.ErrNewer) // if it cannot be read, those branches just stay behind
	for _, place := range file.Seats {
		b.places[place] = true
	}
}

func (b *behindList) all() []seats.Place {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.places))
}

func (b *behindList) set(place seats.Place, isBehind bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.places[place] == isBehind {
		return
	}
	if isBehind {
		b.places[place] = true
	} else {
		delete(b.places, place)
	}
	if b.newer {
		return
	}
	if err := disk.WriteJSON(b.path, behindFile{recordVersion, slices.Collect(maps.Keys(b.places))}); err != nil {
		slog.Warn("the list of branches to bring up was not saved", "error", err)
	}
}

// catchUpWhenIdle brings a branch up now if it can, and else leaves it to retryCatchUps.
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

// retryCatchUps tries again for each branch that is behind, when something has changed
// that may have stood in its way.
func (q *Queue) retryCatchUps() {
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
