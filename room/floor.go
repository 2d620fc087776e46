package room

import (
	"errors"
	"slices"
	"strings"
)

// How much a refusal reports.
const (
	maxMissed      = 20     // posts returned
	MaxMissedCount = 10_000 // posts counted, so a refusal is quick in a topic of any size
)

// Floor says how much of the topic a speaker had seen. A draft is refused if a post
// lies past that point which is neither the speaker's own nor a notice. The zero
// Floor asks for no check.
type Floor struct {
	checked bool
	id      string
	pos     Pos
}

// SeenID is the floor of a speaker whose newest seen post has this id. An id that is
// not in the log means that it has seen nothing; a blank one asks for no check.
func SeenID(id string) Floor {
	id = strings.TrimSpace(id)
	return Floor{checked: id != "", id: id}
}

// SeenUpTo is the floor of a speaker who has seen all before pos.
func SeenUpTo(pos Pos) Floor { return Floor{checked: true, pos: pos} }

// resolveFloor resolves a floor to a position and the id of the post that ends there.
func (t *Topic) resolveFloor(f Floor) (Pos, string, error) {
	if f.id != "" {
		p, err := t.Locate(f.id)
		if errors.Is(err, ErrNoPost) {
			return 0, "", nil
		}
		return p.Pos, p.ID, err
	}
	last, err := t.Before(f.pos, 1)
	if len(last) == 0 {
		return 0, "", err
	}
	return last[0].Pos, last[0].ID, err
}

// causesRefusal is the floor's one rule. It reports whether not having seen p stops origin from posting.
func causesRefusal(p Post, origin string) bool {
	return !p.Notice() && (origin == "" || p.Origin != origin)
}

// lastSpeaker is who posted last, and since where nobody else has. It spares a speaker
// who is alone from reading all its own posts again for each new one.
type lastSpeaker struct {
	origin string // of the last post that is no notice
	end    Pos    // of that post
	before Pos    // past here, only origin has posted
}

func (t *lastSpeaker) add(p Post) {
	if p.Notice() {
		return
	}
	if p.Origin != t.origin {
		t.origin, t.before = p.Origin, t.end
	}
	t.end = p.Pos
}

// endOfOthers returns a position past which no post causes a refusal of origin.
func (t lastSpeaker) endOfOthers(origin string) Pos {
	if origin != "" && origin == t.origin {
		return t.before
	}
	return t.end
}

// addMissed adds posts that the speaker has missed, which are newer than those in the result.
func (r *Result) addMissed(count int, posts ...Post) {
	r.MissedCount = min(r.MissedCount+count, MaxMissedCount)
	r.Missed = append(r.Missed, posts...)
	r.Missed = r.Missed[max(0, len(r.Missed)-maxMissed):]
}

// checkFloor adds to a request's result the posts missed since checkedTo, up to the present
// end of the log.
func (t *Topic) checkFloor(r *request) error {
	t.mu.Lock()
	end, others := t.info.End, t.lastSpeaker.endOfOthers(r.post.Origin)
	t.mu.Unlock()
	var newest []Post
	count := 0
	err := t.backward(r.checkedTo, others, func(p Post) bool {
		if causesRefusal(p, r.post.Origin) {
			count++
			if count <= maxMissed {
				newest = append(newest, p)
			}
		}
		return count < MaxMissedCount
	})
	slices.Reverse(newest)
	r.result.addMissed(count, newest...)
	r.checkedTo = end
	return err
}
