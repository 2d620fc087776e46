package room

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pullcept/internal/textmatch"
)

// Hit is a post that a search found.
type Hit struct {
	Topic Info
	Post  Post
}

// Search is Topic.Search over every topic, newest topic first.
func (s *Store) Search(ctx context.Context, text string, each func(Hit) bool) error {
	more := true
	for _, info := range s.Topics() {
		if info.Posts == 0 {
			continue
		}
		t, err := s.Topic(info.ID)
		if err == nil {
			err = t.Search(ctx, text, func(hit Hit) bool { more = each(hit); return more })
		}
		if deleted := errors.Is(err, ErrNoTopic) || errors.Is(err, ErrClosed); err != nil && !deleted {
			return err
		}
		if !more {
			break
		}
	}
	return nil
}

// Search finds the posts whose content holds every word of text, in any order, letter case
// and width. Words in double quotes must stand together. It calls each with the hits,
// newest first, until that returns false.
//
// Decoding JSON is some fifty times slower than grep, so the raw log is scanned for
// bytes that a match must contain, and only the lines that have them are decoded.
func (t *Topic) Search(ctx context.Context, text string, each func(Hit) bool) error {
	query := textmatch.Parse(text)
	if len(query) == 0 {
		return nil
	}
	filters, info := newPrefilters(query), t.Info()
	check := t.posts(func(p Post) bool { return !query.Matches(p.Content) || each(Hit{info, p}) })
	err := blocksBackward(t.log, 0, t.End(), func(start Pos, block []byte) bool {
		for _, at := range slices.Backward(filters.candidateLines(block)) {
			if !check(start+Pos(at), firstLine(block[at:])) {
				return false
			}
		}
		return ctx.Err() == nil
	})
	return cmp.Or(err, ctx.Err())
}
