package transcript

import (
	"slices"
	"time"

	"pullcept/internal/event"
	"pullcept/room"
)

const (
	// groupWithin is the longest pause within one speaker's run of posts.
	groupWithin = 5 * time.Minute
	// Of minRun or more notices in a row only the last is shown, and a fold
	// stands for the others, at most maxRun of them.
	minRun = 3
	maxRun = 100
	// lookBack is how many posts back the one that a speaker had seen is looked for.
	lookBack = 50
)

// entry is a post and what is remembered of showing it.
type entry struct {
	room.Post
	whole  bool // a long post that was unfolded
	source bool // shown as typed, and not as Markdown
	open   bool // a notice whose run was unfolded

	body     laidOut
	nextBody chan laidOut // set while the post is being laid out in the background
	when     time.Time    // in the host's zone; zero if the post's time cannot be read
}

// own reports whether the reader wrote the post.
func (e *entry) own(account string) bool {
	return !e.Notice() && (e.Origin == room.PersonOrigin(account) || e.Origin == "" && e.Account == account)
}

func (e *entry) sameSpeaker(o *entry) bool {
	return e.Speaker == o.Speaker && e.Origin == o.Origin && e.Account == o.Account && e.Role == o.Role
}

// block is what can be selected: a post, or a fold of notices.
type block struct {
	*entry
	folded  []*entry // the notices that a fold stands for, entry being the first
	end     room.Pos // of its last post
	minRows int

	day      bool // it is the first of a day
	firstNew bool // it is the first that is new
	grouped  bool // it goes on from the block before
	// seen is the newest post that its speaker had seen. It is named unasked
	// when the reply could be taken for an answer to another.
	seen      *entry
	ambiguous bool
}

// arrange makes the blocks of the entries.
func (m *Model) arrange() {
	clear(m.blocks)
	m.blocks = m.blocks[:0]
	for _, e := range m.entries {
		if e.when.IsZero() {
			e.when = m.reader().In(e.Time())
		}
	}
	me, marked, day := m.session.Account().ID, m.divider == none || m.divider < m.from, time.Time{}
	for i := 0; i < len(m.entries); i++ {
		e := m.entries[i]
		b := block{entry: e, end: e.Pos, minRows: minRows(e.Post)}
		if !e.when.IsZero() {
			b.day, day = !sameDay(day, e.when), e.when
		}
		if !marked && e.Start >= m.divider && !e.own(me) && !e.Notice() {
			b.firstNew, marked = true, true
		}
		if i > 0 && !b.day && !b.firstNew {
			b.grouped = continues(m.entries[i-1], e)
		}
		if run := m.foldAt(i); run > 0 {
			b.folded, b.end, b.minRows = m.entries[i:i+run], m.entries[i+run-1].Pos, 1
			i += run - 1
		} else if !e.Notice() {
			b.seen, b.ambiguous = m.seenBy(i)
		}
		m.blocks = append(m.blocks, b)
	}
}

func sameDay(a, b time.Time) bool { return a.YearDay() == b.YearDay() && a.Year() == b.Year() }

func continues(prev, e *entry) bool {
	if prev.Notice() || e.Notice() {
		return prev.Notice() && e.Notice()
	}
	return prev.sameSpeaker(e) && slices.Equal(prev.To, e.To) && e.when.Sub(prev.when).Abs() < groupWithin
}

// foldAt returns how many notices from entry i on are folded away.
func (m *Model) foldAt(i int) int {
	run := 0
	for _, e := range m.entries[i:min(i+maxRun+1, len(m.entries))] {
		if !e.Notice() || event.HasCard(e.Post) || e.open || !sameDay(e.when, m.entries[i].when) {
			break
		}
		run++
	}
	if run < minRun {
		return 0
	}
	return run - 1
}

// seenBy returns the newest post of another speaker that the speaker of entry
// i had seen, and whether a reader could take the reply for an answer to some
// other: because more came after it, or because its speaker wrote twice.
func (m *Model) seenBy(i int) (seen *entry, ambiguous bool) {
	e := m.entries[i]
	earlier := m.entries[max(i-lookBack, 0):i]
	at := slices.IndexFunc(earlier, func(o *entry) bool { return o.ID == e.LastSeen })
	if at < 0 {
		return nil, false
	}
	for j, o := range slices.Backward(earlier) {
		switch {
		case o.Notice():
		case seen != nil:
			return seen, ambiguous || o.sameSpeaker(seen)
		case o.sameSpeaker(e):
		case j <= at:
			seen = o
		default:
			ambiguous = true
		}
	}
	return seen, ambiguous
}
