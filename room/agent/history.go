package agent

import (
	"errors"
	"strings"

	"pullcept/room"
)

// How many posts a request for history gets.
const (
	DefaultHistory = 50
	MaxHistory     = 200
)

// History returns the newest posts before the one with an id, oldest first, and
// whether older ones remain. An id that is not in the log means the end. It stops
// short of limit rather than hold more than about maxBytes of text.
func History(t *room.Topic, before string, limit *int, maxBytes int) (posts []room.Post, more bool, err error) {
	want := DefaultHistory
	if limit != nil {
		want = min(max(*limit, 1), MaxHistory)
	}
	pos := t.End()
	if p, err := t.Locate(strings.TrimSpace(before)); err == nil {
		pos = p.Start
	} else if !errors.Is(err, room.ErrNoPost) {
		return nil, false, err
	}
	for {
		page, err := t.Before(pos, 1)
		if err != nil || len(page) == 0 {
			return posts, false, err
		}
		maxBytes -= len(page[0].Content)
		if tooLarge := maxBytes < 0 && len(posts) > 0; tooLarge || len(posts) == want {
			return posts, true, nil
		}
		posts, pos = append(page, posts...), page[0].Start
	}
}
