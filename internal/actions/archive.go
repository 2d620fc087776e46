package actions

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"pullcept/internal/panes"
	"pullcept/room"
)

// unarchivedGrace is the least time for which a topic that a person took out of
// the archive stays out, however short the setting.
const unarchivedGrace = time.Hour

// archiveIdle archives topics as they fall due. It does not watch for new posts or
// topics, since those only ever move a due time further off.
func (svc *Service) archiveIdle(ctx context.Context) {
	changed := make(chan struct{}, 1)
	defer svc.Config.Watch(changed)()
	for {
		var due <-chan time.Time
		if after := svc.Config.Settings().Guards.ArchiveAfter.Duration; after > 0 {
			due = time.After(svc.archiveDue(after))
		}
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// archiveDue archives what is due, and returns how long it is until the next may be.
func (svc *Service) archiveDue(after time.Duration) time.Duration {
	next := after
	for _, info := range svc.Rooms.Topics() {
		if info.Pinned || info.Archived {
			continue
		}
		if left := time.Until(archiveTime(info, after)); left > 0 {
			next = min(next, left)
			continue
		}
		// Everyone who has it open is on its roster, and so is every running seat.
		topic, err := svc.Rooms.Topic(info.ID)
		runsHere := func(pane *panes.Pane) bool { return pane.Topic == info.ID && pane.Running() }
		if err == nil && len(topic.Roster()) == 0 && !slices.ContainsFunc(svc.Panes.All(), runsHere) {
			slog.Info("archiving an idle topic", "topic", info.ID)
			err = svc.Rooms.Archive(info.ID, true)
		}
		if err != nil {
			slog.Warn("cannot archive a topic", "topic", info.ID, "error", err)
		}
	}
	return max(next, time.Second)
}

func archiveTime(info room.Info, after time.Duration) time.Time {
	return slices.MaxFunc([]time.Time{
		info.Created.Add(after), info.LastPost.Add(after), info.Unarchived.Add(max(after, unarchivedGrace)),
	}, time.Time.Compare)
}
