package tasks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/git"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/worktree"
)

// gitWait bounds the making of a commit or a merge, which may wait for a signature.
const gitWait = 2 * time.Minute

// New returns the Service of a host, and has the host's seats reminded of their tasks.
// Call Run next.
func New(accounts *config.Store, manager *seats.Manager, landings *landing.Queue) *Service {
	s := newService(realHost{accounts, manager, landings})
	manager.SetReminder(s.reminder)
	return s
}

// realHost implements host with the real seats and git. Tests have a fake one.
type realHost struct {
	accounts *config.Store
	seats    *seats.Manager
	landings *landing.Queue
}

func (h realHost) topics() (topics []*room.Topic) {
	for _, seat := range h.seats.Seats() {
		topics = append(topics, seat.Topic())
	}
	return topics
}

func (h realHost) watch(changed chan<- struct{}) (stop func()) {
	return wake.Any(h.landings.Rooms.Watch, h.seats.Watch, h.landings.Watch)(changed)
}

func (h realHost) name(p Party) string {
	if account, ok := h.accounts.Account(p.ID); ok {
		return account.Name
	}
	return p.Name
}

func (h realHost) owner(topic *room.Topic, id string) owner {
	account, exists := h.accounts.Account(id)
	o := owner{isSeat: exists && account.IsSeat(), isOwed: func(room.Pos) bool { return false }}
	for _, l := range h.landings.All() {
		if l.Topic != topic.ID() || l.Account != id {
			continue
		}
		o.isLanding = true
		if l.Step != landing.Ending {
			o.undecided++
		}
	}
	seat := h.seats.Seat(topic.ID(), id)
	switch {
	case seat != nil:
		o.Status = seat.Status()
		o.hasWorktree = o.Branch != ""
		o.isOwed = func(pos room.Pos) bool { return seat.Mark(room.Post{Pos: pos}) == seats.Waiting }
		o.endedWithHost = h.seats.Closing()
	case slices.ContainsFunc(topic.Roster(), func(p room.Participant) bool { return p.Account == id }):
		o.isSeat = false // it is here by a token
	case o.isSeat:
		o.endedWithHost = h.seats.Closing() || h.seats.IsInterrupted(seats.Place{Topic: topic.ID(), Account: id})
	}
	return o
}

func (h realHost) work(ctx context.Context, topic *room.Topic, id string) (landing.Work, error) {
	work, err := h.landings.Look(ctx, topic, id)
	if errors.Is(err, landing.ErrNoWorktree) {
		return landing.Work{}, nil
	}
	return work, err
}

func (h realHost) landsByItself(work landing.Work) bool { return h.landings.LandsByItself(work) }

func (h realHost) land(ctx context.Context, topic *room.Topic, id string) error {
	_, err := h.landings.AddAuto(ctx, topic, id)
	return err
}

func (h realHost) cancelResume(topic *room.Topic, id string) {
	if seat := h.seats.Seat(topic.ID(), id); seat != nil {
		seat.CancelResume()
	}
}

// git runs a command in a seat's worktree, with the topic's environment.
func (h realHost) git(ctx context.Context, topic *room.Topic, id, stdin string, args ...string) error {
	tree := worktree.OfSeat(h.accounts.Home(), topic.ID(), id)
	if tree == nil {
		return landing.ErrNoWorktree
	}
	ctx, cancel := context.WithTimeout(ctx, gitWait)
	defer cancel()
	_, err := git.Command{Dir: tree.Root(), Args: args, Stdin: stdin, Env: h.landings.Projects.Environ(topic.ID(), nil)}.Output(ctx)
	return err
}

// branchHas reports whether a seat's branch holds a revision.
func (h realHost) branchHas(ctx context.Context, topic *room.Topic, id, revision string) bool {
	return h.git(ctx, topic, id, "", "merge-base", "--is-ancestor", revision, "HEAD") == nil
}

func (h realHost) commitForHandover(ctx context.Context, topic *room.Topic, from Party) (*handover, error) {
	work, err := h.work(ctx, topic, from.ID)
	if err == nil && work.MidOperation { // a commit now would hold conflict markers, or only a part of the branch
		return nil, work.Obstacle
	}
	if err == nil && len(work.Uncommitted) > 0 {
		err = h.git(ctx, topic, from.ID, strings.Join(work.Uncommitted, "\x00")+"\x00", "update-index", "--add", "--remove", "-z", "--stdin")
		if err == nil { // half-done work need not pass the hooks; the check comes when it lands
			err = h.git(ctx, topic, from.ID, "", "commit", "--quiet", "--no-verify", "--message", "Save the unfinished work of "+from.Name)
		}
		if err == nil {
			work, err = h.work(ctx, topic, from.ID)
		}
	}
	switch {
	case err != nil:
		return nil, i18n.Errorf("the work of %s cannot be handed over: %w; commit it by hand, or release the task to leave it behind", from.Name, err)
	case len(work.Commits) == 0:
		return nil, nil //nolint:nilnil // there is nothing to hand over
	}
	return &handover{from, work.Branch, work.Commit}, nil
}

func (h realHost) prepare(ctx context.Context, topic *room.Topic, id string, handed []handover, inCall bool) event.Phrase {
	catchUp := h.landings.CatchUp
	if inCall {
		catchUp = h.landings.CatchUpNow
	}
	logFailure(ctx, topic, catchUp(ctx, topic, id)) // the seat is told below if it is still behind
	var notes []error                               // as errors, they can be worded in each language later
	work, _ := h.work(ctx, topic, id)
	if work.Base != "" {
		if err := h.git(ctx, topic, id, "", "merge-base", "--is-ancestor", "refs/heads/"+work.Base, "HEAD"); git.ExitCode(err) == 1 {
			notes = append(notes, i18n.Errorf("Your branch lacks the newest commits of its base. Commit your changes and run `git merge %s` first.", config.QuoteWord(work.Base)))
		}
	}
	for _, from := range handed {
		logFailure(ctx, topic, h.landings.SendCommit(ctx, work, from.Commit))
		if work.Commit != "" && work.Obstacle == nil && h.merge(ctx, topic, id, from) {
			notes = append(notes, i18n.Errorf("%s began it. That work is on your branch now; read it with `git log`, and go on from there.", from.From.Name))
		} else {
			notes = append(notes, i18n.Errorf("%s began it. That work could not be merged for you; run `git merge %s` to go on from it.", from.From.Name, from.Commit))
		}
	}
	if len(notes) == 0 {
		return nil
	}
	return event.Cause(errors.Join(notes...))
}

// merge merges another seat's work into a clean worktree, or leaves that as it was.
func (h realHost) merge(ctx context.Context, topic *room.Topic, id string, work handover) bool {
	message := fmt.Sprintf("Take over the work of %s", work.From.Name)
	err := h.git(ctx, topic, id, "", "merge", "--quiet", "--ff", "--no-verify", "--no-overwrite-ignore", "--message", message, work.Commit)
	if err != nil {
		slog.Info("handed work was not merged", "topic", topic.ID(), "error", err)
		_ = h.git(context.WithoutCancel(ctx), topic, id, "", "merge", "--abort") // fails if the merge never began
	}
	return err == nil
}

// resetHandedBranch keeps half-done work from landing with its first owner's next task.
func (h realHost) resetHandedBranch(ctx context.Context, topic *room.Topic, handed handover, newOwner string) {
	id := handed.From.ID
	work, err := h.work(ctx, topic, id)
	untouched := err == nil && work.Commit == handed.Commit && work.Obstacle == nil && work.Branch != ""
	o := h.owner(topic, id)
	inUse := o.isLanding || o.isWorking() && o.ResetsAt.IsZero() // a seat at its usage limit changes no file
	if untouched && !inUse && h.branchHas(ctx, topic, newOwner, handed.Commit) {
		logFailure(ctx, topic, h.git(ctx, topic, id, "", "reset", "--quiet", "--keep", "refs/heads/"+work.Base))
	}
}

// maxReminded bounds the tasks that a reminder lists.
const maxReminded = 10

// reminder is the seats.Reminder of the host.
func (s *Service) reminder(topic *room.Topic, accountID string) (note string, posts []room.Post) {
	list, err := s.read(topic)
	if err != nil {
		return "", nil
	}
	if owned := list.Of(accountID); len(owned) > 0 {
		note = "Your tasks here (the tool task, or `pullcept task show N`, has the details):\n" + listText(owned, maxReminded)
	}
	posts, _ = s.Pinned(topic)
	return note, posts
}
