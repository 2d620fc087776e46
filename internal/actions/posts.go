package actions

import (
	"context"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// page is how many posts are read from a log at a time. Each may be 1 MiB.
const page = 16

// Post posts a draft as the caller. Any account can be mentioned, present or
// not, and an addressee may be given by an account's id.
func (s *Session) Post(topic *room.Topic, draft room.Draft) (room.Result, error) {
	if err := s.mayPost(topic, draft); err != nil {
		return room.Result{}, err
	}
	draft.To, draft.Known = slices.Clone(draft.To), s.svc.mentionable()
	for _, account := range s.svc.Config.Accounts() {
		for i, name := range draft.To {
			if name == account.ID || config.SameName(name, account.Name) {
				draft.To[i] = account.Name
			}
		}
	}
	return topic.Post(s.Speaker(), draft)
}

// mentionable returns the names of the accounts that can be asked to answer.
func (svc *Service) mentionable() (names []string) {
	for _, account := range svc.Config.Accounts() {
		if account.Kind != config.KindMCP {
			names = append(names, account.Name)
		}
	}
	return names
}

func (s *Session) mayPost(topic *room.Topic, draft room.Draft) error {
	if err := s.Need(Post); err != nil {
		return err
	}
	if !s.reaches(topic.ID()) {
		return errOtherTopic()
	}
	if s.grant != nil && s.grant.posts != nil && !s.grant.posts.Allow() {
		return i18n.Errorf("more than %d posts a second; wait a moment and send it again", postsPerSecond)
	}
	if len(draft.Attachments) > 0 {
		return s.Need(AttachFiles)
	}
	return nil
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
	return await(ctx, topic.Watch, func() (_ bool, err error) {
		if topic.Closed() {
			return false, room.ErrClosed
		}
		pos, err = ReadPosts(topic, pos, each)
		return false, err
	})
}
