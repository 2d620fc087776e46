package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

// respondent is whoever a question is put to.
type respondent struct {
	topic   *room.Topic
	name    string
	account string      // empty for an agent that is known by name alone
	seat    *seats.Seat // nil unless it is a running seat
}

// Ask posts a draft to a participant, and returns the first post that they make
// once it has reached them. A nil topic means wherever they are seated, or else
// the caller's default. warn is told of mentions that reach nobody, and of each problem
// that their seat has meanwhile.
func (s *Session) Ask(ctx context.Context, topic *room.Topic, name string, draft room.Draft, warn func(error)) (answer room.Hit, err error) {
	if err := s.Need(Post); err != nil {
		return answer, err
	}
	who, err := s.findRespondent(topic, name)
	if err != nil {
		return answer, err
	}
	draft.To = []string{who.name}
	problems := s.newProblemWarner(who.seat, warn)
	asked, err := s.Post(who.topic, draft)
	if err != nil {
		return answer, err
	}
	for _, warning := range asked.Warnings {
		warn(warning)
	}
	pos := asked.Post.Pos
	err = wake.Until(ctx, wake.Any(who.topic.Watch, s.svc.Seats.Watch), func() (_ bool, err error) {
		var status seats.Status
		delivered := false
		if who.seat != nil { // read first: what it posted before it ended or failed is in the log by then
			delivered, status = who.seat.Mark(asked.Post) >= seats.Typed, who.seat.Status()
		}
		pos, err = ReadPosts(who.topic, pos, func(posts []room.Post) error {
			if i := slices.IndexFunc(posts, func(p room.Post) bool { return who.answers(asked.Post, p) }); i >= 0 && answer.Post.ID == "" {
				answer = room.Hit{Topic: who.topic.Info(), Post: posts[i]}
			}
			return nil
		})
		switch {
		case answer.Post.ID != "" || err != nil:
			return true, err
		case who.topic.Closed():
			return false, room.ErrClosed
		case status.State == seats.Exited:
			return false, i18n.Errorf("%s ended before it answered; `pullcept seat screen` shows its last words", who.name)
		}
		return false, problems.check(status, delivered)
	})
	return answer, err
}

// WaitReady is seat.WaitReady, and tells warn of each problem that the seat has meanwhile.
func (s *Session) WaitReady(ctx context.Context, seat *seats.Seat, warn func(error)) error {
	problems := s.newProblemWarner(seat, warn)
	err := wake.Until(ctx, s.svc.Seats.Watch, func() (bool, error) {
		status := seat.Status()
		ready := !slices.Contains([]seats.State{seats.Starting, seats.Asking, seats.Unknown}, status.State)
		return ready, problems.check(status, false)
	})
	if err != nil {
		return err
	}
	return seat.WaitReady(ctx)
}

// problemWarner tells someone who waits for a seat of its problems, and of what holds it up.
type problemWarner struct {
	warn      func(error)
	since     time.Time // a turn that failed earlier is of no concern
	argument  string    // the seat's name, for a command line
	approvals func() []seats.Approval

	// Each is warned of once.
	toldProblems []seats.ProblemCode
	toldDelays   []string
}

// newProblemWarner takes a nil seat for a respondent who has none.
func (s *Session) newProblemWarner(seat *seats.Seat, warn func(error)) *problemWarner {
	w := &problemWarner{warn: warn, since: time.Now(), approvals: s.Approvals}
	if seat != nil {
		w.argument = s.Config().Argument(seat.Account())
	}
	return w
}

// whyDelayed says why a seat will not go on soon, or returns nil.
func (w *problemWarner) whyDelayed(status seats.Status) error {
	// Activity.Permission would not do: Claude Code's question of trust sets it, and has no request.
	isFromSeat := func(a seats.Approval) bool { return a.Topic == status.Topic && a.Account == status.Account }
	switch name, argument := status.Name, w.argument; {
	case status.State == seats.Asking && slices.ContainsFunc(w.approvals(), isFromSeat):
		return i18n.Errorf("%s waits for permission to use a tool; `pullcept approvals` lists the request", name)
	case status.State == seats.Asking || status.Held == seats.HeldDialog:
		return i18n.Errorf("%s waits for an answer in its pane, such as whether to trust the folder; open it with `pullcept attach --seat %s`", name, argument)
	case status.State == seats.Unknown || status.Held == seats.HeldUnknown:
		return i18n.Errorf("%s shows a screen that pullcept does not recognise; look at it with `pullcept attach --seat %s`", name, argument)
	case status.Held == seats.HeldTyping:
		return i18n.Errorf("%s has half-typed text in its pane, and posts wait for that; open it with `pullcept attach --seat %s`", name, argument)
	case status.Held == seats.HeldCold:
		return i18n.Errorf("%s is cold, and posts wait until `pullcept unlock %s`", name, argument)
	case status.Pending == 0:
	case status.Held == seats.HeldPaused || status.Held == seats.HeldLoop:
		return i18n.Errorf("the topic is paused, and posts for %s wait until `pullcept unlock`", name)
	case status.State == seats.Limited:
		return i18n.Errorf("%s has reached its usage limit, and posts wait until that resets", name)
	}
	return nil
}

// check returns a problem that makes waiting pointless, and warns once of any other.
// delivered says that the seat has been given the caller's post.
func (w *problemWarner) check(status seats.Status, delivered bool) error {
	code := status.Problem.Code
	if reason := w.whyDelayed(status); reason != nil && code.IsWarning() && !slices.Contains(w.toldDelays, reason.Error()) {
		w.toldDelays = append(w.toldDelays, reason.Error())
		w.warn(reason)
	}
	failedEarlier := !status.FailedAt.IsZero() && status.FailedAt.Before(w.since)
	if code == "" || failedEarlier {
		return nil
	}
	err := i18n.Errorf("%s: %w", status.Name, status.Problem.Err())
	cannotAnswer := code == seats.ProblemFailedTurn || code == seats.ProblemNoTools || code == seats.ProblemForbidden
	if code == seats.ProblemSignIn || status.Held == seats.HeldProblem || delivered && cannotAnswer {
		return err
	}
	if !slices.Contains(w.toldProblems, code) {
		w.toldProblems = append(w.toldProblems, code)
		w.warn(err)
	}
	return nil
}

// findRespondent returns an error for someone who cannot hear: a seat is never given
// the posts that were made while it was off. A person who is away may yet come.
func (s *Session) findRespondent(topic *room.Topic, name string) (respondent, error) {
	account, err := s.FindAccount(name, topic)
	if err != nil && !errors.Is(err, config.ErrNoAccount) {
		return respondent{}, err
	}
	unreachable := err
	who := respondent{topic: topic, name: cmp.Or(account.Name, name), account: account.ID}
	switch {
	case err != nil:
	case account.ID == s.account:
		return who, i18n.Errorf("%s is you; ask someone else", account.Name)
	case account.Kind != config.KindPerson:
		seat, err := s.seatOf(account, topic)
		if err == nil && running(seat) {
			return respondent{seat.Topic(), account.Name, account.ID, seat}, nil
		}
		unreachable = err
		if err == nil {
			unreachable = i18n.Errorf("%s has no seat here; start one with `pullcept seat start`", account.Name)
		}
	}
	switch {
	case topic != nil:
	case unreachable == nil:
		who.topic, err = s.EnsureTopic()
		return who, err
	default:
		who.topic = s.DefaultTopic()
	}
	if who.topic != nil && slices.ContainsFunc(who.topic.Roster(), func(p room.Participant) bool { return who.is(p.Account, p.Name) }) {
		return who, nil // an agent that we did not start
	}
	return who, unreachable
}

func (r respondent) is(account, name string) bool {
	return account == r.account && (account != "" || config.SameName(name, r.name))
}

// answers reports whether the respondent made a post after it had seen the question.
func (r respondent) answers(question, post room.Post) bool {
	if post.Notice() || !r.is(post.Account, post.Speaker) {
		return false
	}
	if post.LastSeen != "" {
		seen, err := r.topic.Locate(post.LastSeen)
		return err == nil && seen.Pos >= question.Pos
	}
	// A quick program can answer before the question is marked as typed. So the post also
	// counts if the seat is holding nothing back.
	return r.seat == nil || r.seat.Mark(question) >= seats.Typed || r.seat.Status().Held == ""
}
