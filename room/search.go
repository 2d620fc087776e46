package room

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Hit is a post that a search found.
type Hit struct {
	Topic Info
	Post  Post
}

// Search is Topic.Search over every topic, newest topic first.
func (s *Store) Search(ctx context.Context, text string, limit int) ([]Hit, error) {
	var hits []Hit
	for _, info := range s.Topics() {
		if info.Posts == 0 {
			continue
		}
		t, err := s.Topic(info.ID)
		var posts []Post
		if err == nil {
			posts, err = t.Search(ctx, text, max(limit-len(hits), 0))
		}
		if deleted := errors.Is(err, ErrNoTopic) || errors.Is(err, ErrClosed); err != nil && !deleted {
			return hits, err
		}
		for _, p := range posts {
			hits = append(hits, Hit{info, p})
		}
		if limit > 0 && len(hits) == limit {
			break
		}
	}
	return hits, nil
}

// Search returns the newest limit posts whose content holds text in any letter case,
// newest first. A limit of zero returns all.
//
// Decoding JSON is some fifty times slower than grep, so the raw log is sifted for
// bytes that a match must contain, and only the lines that have them are decoded.
func (t *Topic) Search(ctx context.Context, text string, limit int) (found []Post, err error) {
	if text == "" {
		return nil, nil
	}
	want, sieve := fold(text), newSieve(text)
	check := t.posts(func(p Post) bool {
		if strings.Contains(fold(p.Content), want) {
			found = append(found, p)
		}
		return limit <= 0 || len(found) < limit
	})
	err = blocksBackward(t.log, 0, t.End(), func(start Pos, block []byte) bool {
		for _, at := range slices.Backward(sieve.sift(block)) {
			if !check(start+Pos(at), firstLine(block[at:])) {
				return false
			}
		}
		return ctx.Err() == nil
	})
	return found, cmp.Or(err, ctx.Err())
}

func fold(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}
