// Package diffview is the tile in which a person reads a seat's changes and
// comments on them.
package diffview

import (
	"context"
	"log/slog"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/pane"
)

// gitTimeout ends work that goes on after its tile has closed.
const gitTimeout = time.Minute

// scope is what the files are compared with.
type scope int

const (
	wholeBranch scope = iota
	uncommitted
	sinceLastLook
)

var scopeNames = []string{i18n.Msg("Whole branch"), i18n.Msg("Uncommitted"), i18n.Msg("Since I last looked")}

// New returns what opens a seat's changes on a screen.
func New(env *ui.Env) func(ui.Seat) tea.Cmd {
	marks := new(queue)
	return func(seat ui.Seat) tea.Cmd { return open(env, seat, marks) }
}

// tile is one seat's changes on one screen.
type tile struct {
	env    *ui.Env
	seat   ui.Seat
	review actions.Review
	view   *view

	comments []review.Comment // not yet sent
	draft    *draft           // the comment being written, or nil

	ctx    context.Context // ends when the tile closes
	cancel context.CancelFunc

	checkout      review.Checkout
	scope         scope
	seen          string // the snapshot that sinceLastLook starts from
	changes       review.Changes
	loaded        bool // changes are those of this scope
	stopFollowing context.CancelFunc
	reread        ui.Wake

	saves *queue // of comments
	marks *queue // of last looks; shared by the screen's tiles, so that a new one waits for the last one's
}

func tileID(account string) string { return "diff:" + account }

func open(env *ui.Env, seat ui.Seat, marks *queue) (cmd tea.Cmd) {
	t, isOpen := env.Tiles.Find(tileID(seat.Account)).(*tile)
	if !isOpen {
		checkout, err := env.Session.Checkout(seat.Seat)
		if err != nil {
			return env.Fail(err)
		}
		t = &tile{
			env: env, seat: seat, review: env.Session.Review(env.Topic, seat.Account), checkout: checkout,
			view: newView(env.Look, env.Wakes.Result.Signal), stopFollowing: func() {}, saves: new(queue), marks: marks,
		}
		t.scope = t.firstScope()
		t.ctx, t.cancel = context.WithCancel(context.Background())
		notesChanged := make(ui.Wake, 1)
		context.AfterFunc(t.ctx, t.review.Watch(notesChanged))
		notesChanged.Signal()
		cmd = tea.Batch(t.follow(), t.awaitComments(notesChanged), t.loadSeen())
		env.AddTile(t)
	}
	env.Focus.Set(t)
	env.Focus.Zoomed = true
	return cmd
}

func (t *tile) ID() string          { return tileID(t.seat.Account) }
func (t *tile) SeatAccount() string { return t.seat.Account }

func (t *tile) Title() pane.Tab {
	return pane.Tab{Name: t.env.Look.Tr.T("%s's changes", t.seat.Name)}
}

// SetFocus takes leaving the tile as the end of a look.
func (t *tile) SetFocus(focused bool) {
	if !focused {
		t.markSeen()
	}
}

// Close keeps a comment that is half written. It waits for the disk, since the host may be stopping.
func (t *tile) Close() {
	t.cancel()
	if t.draft == nil || t.draft.text() == "" {
		return
	}
	comment := t.takeDraft()
	t.saves.wait()()
	if err := t.review.Put(comment); err != nil {
		slog.Warn("cannot save a half-written comment", "error", err) // the screen may be closing too
		t.env.Copied = comment.Text
		t.env.Fail(i18n.Errorf("your comment was not saved, but %s pastes its text: %w", t.env.Look.Keys.Label(keys.PasteCopied), err))
	}
}

func (t *tile) firstScope() scope {
	if t.checkout.Base == "" {
		return uncommitted
	}
	return wholeBranch
}

func (t *tile) nextScope() tea.Cmd {
	t.scope++
	if t.scope > sinceLastLook {
		t.scope = t.firstScope()
	}
	return t.follow()
}

// follow starts reading the changes in the present scope, in place of any other.
func (t *tile) follow() tea.Cmd {
	t.stopFollowing()
	ctx, cancel := context.WithCancel(t.ctx)
	t.stopFollowing, t.loaded, t.reread = cancel, false, make(ui.Wake, 1)
	scope := review.Scope{Uncommitted: t.scope == uncommitted}
	if t.scope == sinceLastLook {
		scope.Since = t.seen
	}
	newest := make(chan review.Changes, 1)
	go t.checkout.Follow(ctx, scope, t.reread, func(changes review.Changes) {
		select {
		case <-newest: // one that the screen has not taken is out of date
		default:
		}
		newest <- changes
	})
	return t.awaitChanges(ctx, newest)
}

func (t *tile) awaitChanges(ctx context.Context, newest <-chan review.Changes) tea.Cmd {
	return func() tea.Msg {
		select {
		case <-ctx.Done():
			return nil
		case changes := <-newest:
			return ui.Then(func() tea.Cmd {
				if ctx.Err() != nil {
					return nil
				}
				t.show(changes)
				return t.awaitChanges(ctx, newest)
			})
		}
	}
}

// show keeps the files that are in view if a reading fails, and with them the place.
func (t *tile) show(changes review.Changes) {
	if !t.loaded {
		t.env.Redraw()
	}
	t.changes, t.loaded = changes, true
	files := changes.Files
	if mayLackPlace := changes.Partial && !t.view.atStart(); mayLackPlace || changes.Err != nil {
		files = t.view.changed
	}
	t.view.set(files, t.comments)
}

// seatChanged closes the tile when its seat has gone from the screen. It also reads again
// when the seat turns to something else, since not every folder can be watched.
func (t *tile) seatChanged() tea.Cmd {
	before := t.seat
	seat, ok := t.env.Seat(before.Account)
	if !ok || seat.Topic != before.Topic {
		t.env.RemoveTile(t)
		return nil
	}
	t.seat = seat
	farFilesChanged := t.checkout.Far != nil && (seat.Added != before.Added || seat.Removed != before.Removed ||
		seat.Uncommitted != before.Uncommitted || seat.Ahead != before.Ahead || seat.Behind != before.Behind)
	cameOnline := before.Held == seats.HeldOffline && seat.Held != seats.HeldOffline
	if seat.State == before.State && seat.Activity == before.Activity && seat.Dir == before.Dir && !farFilesChanged && !cameOnline {
		return nil
	}
	if checkout, err := t.env.Session.Checkout(seat.Seat); err == nil && checkout != t.checkout {
		t.checkout = checkout
		t.scope = max(t.scope, t.firstScope())
		return t.follow()
	}
	t.reread.Signal()
	return nil
}

// markSeen records the files as they are now. The tile goes on comparing with the
// mark that it was opened with, so that a visit to another pane does not empty it.
func (t *tile) markSeen() {
	if !t.loaded || t.changes.Err != nil || !t.env.Session.Can(actions.Post) {
		return
	}
	checkout := t.checkout
	t.marks.add(func() {
		ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
		defer cancel()
		if err := t.review.MarkSeen(ctx, checkout); err != nil {
			slog.Warn("cannot record a look at a seat's changes", "error", err)
		}
	})
}

func (t *tile) loadSeen() tea.Cmd {
	marked := t.marks.wait()
	return func() tea.Msg {
		marked()
		notes, err := t.review.Notes()
		return ui.Then(func() tea.Cmd {
			t.seen = notes.Seen
			if err == nil && t.scope == sinceLastLook {
				return t.follow()
			}
			return t.env.Fail(err)
		})
	}
}

// queue runs jobs in order and off the screen's lock. Unlike a tea.Cmd, a job is done
// even if the screen ends first.
type queue struct{ last chan struct{} }

func (q *queue) add(job func()) {
	earlier, done := q.wait(), make(chan struct{})
	q.last = done
	go func() {
		defer close(done)
		earlier()
		job()
	}()
}

// wait returns a function that waits for the jobs added so far.
func (q *queue) wait() func() {
	last := q.last
	return func() {
		if last != nil {
			<-last
		}
	}
}
