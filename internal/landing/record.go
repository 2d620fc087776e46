package landing

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/room"
)

const (
	recordVersion = 1
	recordName    = "landing.json"
	// orphanWait is how long a new host waits for a git that the last one left running.
	orphanWait = time.Minute
)

var errHostStopped = i18n.Errorf("the host stopped first, and nothing was changed; land it again")

// A record is saved in each scratch folder, so that after a crash the next host can tell
// how the landing ended, and delete the folder.
type record struct {
	Version int      `json:"version"`
	Repo    git.Repo `json:"repo"`
	Topic   string   `json:"topic"`
	LogEnd  room.Pos `json:"log_end"` // the landing's event comes after this
	// Outcome has no ID if the folder is only for bringing a branch up to its base.
	Outcome Outcome `json:"outcome"`
	// Once the check has passed, the base is to move from Tip to Checked.
	Tip     string `json:"tip,omitempty"`
	Checked string `json:"checked,omitempty"`
}

func (r record) save(dir string) error {
	r.Version = recordVersion
	return disk.WriteJSON(filepath.Join(dir, recordName), r)
}

// remove deletes the scratch folder. The record goes last, so that the next host retries after a failure.
func (s scratch) remove() {
	err := s.removeWorktree()
	if err == nil {
		err = removeAll(s.dir)
	}
	if err != nil {
		slog.Warn("a landing's folder was not removed", "error", err)
	}
}

// recoverAll queues the recovery of each scratch folder that the last host left, ahead of any new landing.
func (q *Queue) recoverAll() {
	entries, _ := os.ReadDir(q.scratchRoot()) // missing until the first landing
	for _, entry := range entries {
		dir := filepath.Join(q.scratchRoot(), entry.Name())
		var r record
		err := disk.ReadJSON(filepath.Join(dir, recordName), recordVersion, &r)
		switch {
		case err == nil:
			l := q.newLanding(r, dir)
			q.start(l, l.recover)
		case errors.Is(err, os.ErrNotExist), disk.IsDamaged(err):
			_ = removeAll(dir) // the next host tries again
		}
	}
}

// recover ends a landing that a killed host left. It never moves the base.
func (l *Landing) recover() {
	q, r := l.queue, &l.record
	ctx, cancel := context.WithTimeout(q.ctx, orphanWait)
	defer cancel()
	git.AwaitDetached(ctx, l.scratch.dir)
	topic, err := q.Rooms.Topic(r.Topic)
	switch {
	case q.ctx.Err() != nil: // it is left for the next host
		return
	case err != nil || r.Outcome.ID == "":
		l.scratch.remove()
		return
	}
	l.work.topic = topic
	ctx = context.WithoutCancel(ctx)
	if r.Checked != "" && contains(ctx, r.Repo.Root, branchPrefix+r.Outcome.Base, r.Checked) {
		l.noteLanded(ctx)
		l.end(nil)
		return
	}
	l.end(errHostStopped)
}

// noteLanded records that the base has moved, and updates the submodules of its checkout.
func (l *Landing) noteLanded(ctx context.Context) {
	r := &l.record
	r.Outcome.Result, r.Outcome.Merged = Landed, r.Checked
	checkout, err := checkoutOf(ctx, r.Repo, branchPrefix+r.Outcome.Base)
	if checkout != "" {
		err = l.scratch.updateSubmodules(ctx, checkout, r.Tip, r.Checked)
	}
	if err != nil {
		r.Outcome.Why = event.Cause(err)
	}
}

// end tells the room, and clears the landing away.
func (l *Landing) end(err error) {
	o := &l.record.Outcome
	var wakes []string
	if err != nil {
		f, ok := errors.AsType[failure](err)
		if !ok {
			f.result = Blocked
		}
		o.Result, o.Why, o.Cancelled = f.result, event.Cause(err), f.cancelled
		o.Files, o.Output = i18n.FirstFew(f.files, maxListed), tail(f.output)
		if f.forSeat {
			wakes = []string{o.Name}
		}
	}
	if err := l.postOnce(wakes); err != nil && !errors.Is(err, room.ErrClosed) {
		slog.Error("a landing's result was not posted, and is left for the next host", "error", err)
		return
	}
	if o.Result.OK() {
		l.setStep(Ending)
		l.queue.catchUpWhenIdle(l.ctx, l.record.Topic, o.Account)
	}
	l.scratch.remove()
}

// postOnce posts the outcome, unless the last host did so before it was killed.
func (l *Landing) postOnce(wakes []string) error {
	o := l.record.Outcome
	posts, err := l.work.topic.Events(l.record.LogEnd, endedKind)
	isPosted := slices.ContainsFunc(posts, func(p room.Post) bool {
		posted, _ := Ended.Data(p)
		return posted.ID == o.ID
	})
	if err == nil && !isPosted {
		_, err = event.Post(l.work.topic, Ended.New(o.Account, o, wakes...))
	}
	return err
}
