package actions

import (
	"cmp"
	"context"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
)

// page is how many posts are read from a log at a time. Each may be 1 MiB.
const page = 16

// Post posts a draft as the caller.
func (s *Session) Post(topic *room.Topic, draft room.Draft) (room.Result, error) {
	if err := s.checkRate(); err != nil {
		return room.Result{}, err
	}
	return s.send(topic, s.Speaker(), draft)
}

// checkRate counts one write to a log. The room socket and the MCP server have rates of their own.
func (s *Session) checkRate() error {
	if s.grant != nil && s.grant.posts != nil && !s.grant.posts.Allow() {
		return i18n.Errorf("more than %d posts a second; wait a moment and send it again", postsPerSecond)
	}
	return nil
}

// send is the one way to post, for screens, commands, the room socket and MCP alike.
// Any account can be addressed, present or not; the result warns of those it will not reach.
func (s *Session) send(topic *room.Topic, as room.Speaker, draft room.Draft) (room.Result, error) {
	if err := s.mayPost(topic, draft); err != nil {
		return room.Result{}, err
	}
	removeCopies, err := s.fetchAttachments(as, &draft)
	if err != nil {
		return room.Result{}, err
	}
	defer removeCopies()
	draft.Accounts = s.svc.addressable()
	result, err := topic.Post(as, draft)
	if err != nil || result.Refused() {
		return result, err
	}
	for _, name := range result.Post.To {
		if warning := s.svc.whyUnreached(topic, name); warning != nil {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	for _, word := range result.Unknown {
		result.Warnings = append(result.Warnings, i18n.Errorf("@%s is nobody's name, so it was posted as plain text", word))
	}
	return result, nil
}

func (s *Session) mayPost(topic *room.Topic, draft room.Draft) error {
	if err := s.Need(Post); err != nil {
		return err
	}
	if !s.reaches(topic.ID()) {
		return errOtherTopic
	}
	if len(draft.Attachments) > 0 {
		return s.Need(AttachFiles)
	}
	return nil
}

// mayAddEvent holds an act that writes an event to the rights and the rate of a post.
func (s *Session) mayAddEvent(topic *room.Topic) error {
	return cmp.Or(s.mayPost(topic, room.Draft{}), s.checkRate())
}

// Addressees returns whom a post's mentions would address. topic may be nil.
func (s *Session) Addressees(topic *room.Topic, content string) []string {
	var present []room.Participant
	if topic != nil {
		present = topic.Roster()
	}
	return room.Addressees(content, append(present, s.svc.addressable()...))
}

// addressable returns the accounts that can be asked to answer.
func (svc *Service) addressable() (all []room.Participant) {
	for _, a := range svc.Config.Accounts() {
		if a.Kind != config.KindMCP {
			all = append(all, room.Participant{Account: a.ID, Name: a.Name, FullName: a.FullName})
		}
	}
	return all
}

// whyUnreached says why a post will not get to an addressee, or returns nil. A person
// who is away reads it later, but a seat is never given what was posted while it was off.
func (svc *Service) whyUnreached(topic *room.Topic, name string) error {
	fits := func(short, full string) bool { return room.SameName(short, name) || room.SameName(full, name) }
	if slices.ContainsFunc(topic.Roster(), func(p room.Participant) bool { return fits(p.Name, p.FullName) }) {
		return nil
	}
	why := i18n.Errorf("nobody named %q is in this topic", name)
	for _, a := range svc.Config.Accounts() {
		if a.Kind == config.KindMCP || !fits(a.Name, a.FullName) {
			continue
		}
		switch seat := svc.Seats.Seat(topic.ID(), a.ID); {
		case a.Kind == config.KindPerson || seat != nil && running(seat):
			return nil
		case seat != nil:
			why = i18n.Errorf("%s has exited, and will not get this post", name)
		default:
			why = i18n.Errorf("%s has no seat in this topic, and will not get this post", name)
		}
	}
	return why
}

// Search is room.Store.Search over the topics that the caller may read.
func (s *Session) Search(ctx context.Context, text string, each func(room.Hit) bool) error {
	if err := s.Need(Read); err != nil {
		return err
	}
	if s.only == "" {
		return s.svc.Rooms.Search(ctx, text, each)
	}
	topic, err := s.Topic(s.only)
	if err != nil {
		return err
	}
	return topic.Search(ctx, text, each)
}

// ReadPosts hands each the posts past pos, a page at a time, so that a topic of
// any length is read in little memory. It returns the position that it reached.
func ReadPosts(topic *room.Topic, pos room.Pos, each func([]room.Post) error) (room.Pos, error) {
	for end := topic.End(); pos < end; {
		posts, err := topic.After(pos, page)
		if err != nil || len(posts) == 0 {
			return pos, err
		}
		if err := each(posts); err != nil {
			return pos, err
		}
		pos = posts[len(posts)-1].Pos
	}
	return pos, nil
}

// BeforeLast returns the position from which the last n posts are read.
func BeforeLast(topic *room.Topic, n uint) (room.Pos, error) {
	pos := topic.End()
	for n > 0 {
		posts, err := topic.Before(pos, int(min(n, page)))
		if err != nil || len(posts) == 0 {
			return 0, err
		}
		pos, n = posts[0].Start, n-uint(len(posts))
	}
	return pos, nil
}

// FollowPosts is ReadPosts that then waits for more, until each fails, the topic
// is deleted or ctx ends.
func FollowPosts(ctx context.Context, topic *room.Topic, pos room.Pos, each func([]room.Post) error) error {
	return wake.Until(ctx, topic.Watch, func() (_ bool, err error) {
		if topic.Closed() {
			return false, room.ErrClosed
		}
		pos, err = ReadPosts(topic, pos, each)
		return false, err
	})
}
