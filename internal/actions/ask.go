package actions

import (
	"context"
	"errors"
	"slices"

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
// the caller's default.
func (s *Session) Ask(ctx context.Context, topic *room.Topic, name string, draft room.Draft) (answer room.Hit, err error) {
	if err := s.Need(Post); err != nil {
		return answer, err
	}
	who, err := s.respondent(topic, name)
	if err != nil {
		return answer, err
	}
	draft.To = []string{who.name}
	asked, err := s.Post(who.topic, draft)
	if err != nil {
		return answer, err
	}
	pos := asked.Post.Pos
	err = wake.Until(ctx, wake.Any(who.topic.Watch, s.svc.Seats.Watch), func() (_ bool, err error) {
		gone := who.seat != nil && !running(who.seat) // read first: its last post is in the log by then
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
		case gone:
			return false, i18n.Errorf("%s ended before it answered; `pullcept seat screen` shows its last words", who.name)
		}
		return false, nil
	})
	return answer, err
}

// respondent refuses to wait for someone who cannot hear: a seat is never given
// the posts that were made while it was off. A person may yet come.
func (s *Session) respondent(topic *room.Topic, name string) (respondent, error) {
	account, err := s.svc.Config.Find(name)
	if err != nil && !errors.Is(err, config.ErrNoAccount) {
		return respondent{}, err
	}
	unreachable := err
	who := respondent{topic: topic, name: name, account: account.ID}
	switch {
	case err != nil:
	case account.ID == s.account:
		return who, i18n.Errorf("%s is you; ask someone else", account.Name)
	case account.Kind == config.KindPerson:
		who.name = account.Name
	default:
		who.name = account.Name
		seat, err := s.seatOf(account, topic)
		if err == nil && running(seat) {
			return respondent{seat.Topic(), account.Name, account.ID, seat}, nil
		}
		if unreachable = err; err == nil {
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

// answers tells an answer from what the respondent was about to say anyway.
func (r respondent) answers(question, post room.Post) bool {
	if post.Notice() || !r.is(post.Account, post.Speaker) {
		return false
	}
	if post.LastSeen != "" {
		seen, err := r.topic.Locate(post.LastSeen)
		return err == nil && seen.Pos >= question.Pos
	}
	// A quick program answers before its mark has moved, and then nothing holds the question.
	return r.seat == nil || r.seat.Mark(question) >= seats.Typed || r.seat.Status().Held == ""
}
