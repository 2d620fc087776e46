package transcript

import (
	"slices"
	"sort"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/room"
)

const (
	// page is how many posts are read at a time; few, as each may be large.
	page = 16
	// spare is the rows kept ready beyond two screens, on each side of the view.
	spare = 60
	// maxNew is where the count of new posts stops.
	maxNew = 999
)

// window is the part of one topic that is in memory, and the view into it.
// Results of commands hold on to their window, so those for a topic that was
// left change nothing in sight.
type window struct {
	topic    *room.Topic
	entries  []*entry // consecutive posts
	blocks   []block  // made of entries by arrange
	from, to room.Pos // the part of the log that entries cover
	loaded   bool
	loading  bool
	problem  error

	following bool
	top       anchor   // the first row in view, unless following
	target    room.Pos // a post to go to once it is read
	revealing *entry   // a post to go to again once it is laid out
	selected  room.Pos // the Start of a block
	seen      room.Pos
	opened    room.Pos // the end of the log when it was opened
	divider   room.Pos // posts from here on are marked as new

	// While the view is away from the end: the ends of others' posts that came
	// since, and how far the log was looked through for them.
	arrived []room.Pos
	counted room.Pos
}

func newWindow(topic *room.Topic) *window {
	w := &window{topic: topic, following: true, target: none, selected: none, divider: none, loaded: topic == nil}
	if topic != nil {
		w.opened = topic.End()
		w.counted = w.opened
	}
	return w
}

// minRows is about the fewest rows that a post takes, known without laying it out.
func minRows(p room.Post) int {
	head := p.Content[:min(len(p.Content), shownBytes)]
	return min(1+strings.Count(head, "\n")/2+len(head)/400, shownLines/2)
}

// Refresh reads what the view lacks. Call it whenever the topic has changed.
func (m *Model) Refresh() tea.Cmd {
	w := m.window
	if w.topic == nil || w.loading {
		return nil
	}
	if w.problem != nil && w.counted == w.topic.End() {
		return nil // try again with the next post
	}
	read := m.nextRead(2*m.height + spare)
	if read == nil {
		return nil
	}
	w.loading = true
	return func() tea.Msg {
		apply, err := read()
		return done(func() tea.Cmd {
			w.loading, w.problem = false, err
			if err != nil {
				w.counted = w.topic.End()
			} else if w == m.window {
				apply()
			}
			return nil
		})
	}
}

// A logRead runs as a command. What it returns runs on the screen's goroutine.
type logRead func() (apply func(), err error)

// nextRead returns the most urgent read, or nil if the window has rows enough
// on both sides of the view.
func (m *Model) nextRead(rows int) logRead {
	end, top := m.topic.End(), len(m.blocks)-1
	if !m.following {
		top = m.find(m.top.start)
	}
	switch {
	case m.target != none:
		return m.readAround(m.target, rows)
	case m.following && (!m.loaded || m.to < end):
		return m.readEnd(end, rows)
	case m.from > 0 && m.blockAtDistance(top, -1, rows) < 0:
		return m.readOlder(rows)
	case !m.following && m.counted < end && len(m.arrived) < maxNew:
		return m.countNew(end)
	case m.to < end && m.blockAtDistance(top, 1, rows) >= len(m.blocks):
		return m.readNewer(rows)
	}
	return nil
}

// blockAtDistance returns the block that lies at least so many rows from block i in a
// direction, or an index outside the blocks if they end before.
func (w *window) blockAtDistance(i, direction, rows int) int {
	for i += direction; i >= 0 && i < len(w.blocks); i += direction {
		rows -= w.blocks[i].minRows
		if rows <= 0 {
			break
		}
	}
	return i
}

// before reads back from pos until it has so many rows or comes to floor.
func before(t *room.Topic, pos, floor room.Pos, rows int) (entries []*entry, from room.Pos, err error) {
	for rows > 0 && pos > floor {
		posts, err := t.Before(pos, page)
		if err != nil {
			return nil, 0, err
		}
		for _, p := range slices.Backward(posts) {
			if p.Pos > floor {
				entries, pos, rows = append(entries, &entry{Post: p}), p.Start, rows-minRows(p)
			}
		}
		if len(posts) < page || posts[0].Pos <= floor {
			pos = floor
		}
	}
	slices.Reverse(entries)
	return entries, pos, nil
}

// after reads on from pos until it has so many rows or the log ends.
func after(t *room.Topic, pos room.Pos, rows int) (entries []*entry, to room.Pos, err error) {
	for end := t.End(); rows > 0 && pos < end; {
		posts, err := t.After(pos, page)
		if err != nil {
			return nil, 0, err
		}
		for _, p := range posts {
			entries, pos, rows = append(entries, &entry{Post: p}), p.Pos, rows-minRows(p)
		}
		if len(posts) < page {
			pos = max(pos, end)
		}
	}
	return entries, pos, nil
}

// readEnd skips the middle of a burst that is longer than the window.
func (m *Model) readEnd(end room.Pos, rows int) logRead {
	w, to := m.window, m.to
	return func() (func(), error) {
		entries, from, err := before(w.topic, end, to, rows)
		return func() {
			if w.selected != none && len(w.blocks) > 0 && from != to {
				m.setTop(m.first())
			}
			switch {
			case from == to:
				w.entries = append(w.entries, entries...)
			case w.following:
				w.entries, w.from = entries, from
			default:
				return
			}
			w.to, w.loaded = end, true
			m.keepSelection()
			m.trim(rows)
		}, err
	}
}

func (m *Model) readOlder(rows int) logRead {
	w, pos := m.window, m.from
	return func() (func(), error) {
		entries, from, err := before(w.topic, pos, 0, rows)
		return func() {
			w.entries, w.from = append(entries, w.entries...), from
			m.trim(rows)
		}, err
	}
}

func (m *Model) readNewer(rows int) logRead {
	w, pos := m.window, m.to
	return func() (func(), error) {
		entries, to, err := after(w.topic, pos, rows)
		return func() {
			w.entries, w.to = append(w.entries, entries...), to
			m.trim(rows)
		}, err
	}
}

func (m *Model) readAround(target room.Pos, rows int) logRead {
	w := m.window
	return func() (func(), error) {
		older, from, err := before(w.topic, target, 0, rows)
		if err != nil {
			return nil, err
		}
		newer, to, err := after(w.topic, target, rows)
		return func() {
			if w.target != target {
				return
			}
			w.entries, w.from, w.to, w.loaded, w.target = append(older, newer...), from, to, true, none
			m.arrange()
			m.show(target)
		}, err
	}
}

func (m *Model) countNew(end room.Pos) logRead {
	w, pos, me := m.window, max(m.counted, m.seen), m.session.Account().ID
	return func() (func(), error) {
		entries, to, err := after(w.topic, pos, maxNew)
		return func() {
			for _, e := range entries {
				if !e.own(me) {
					w.arrived = append(w.arrived, e.Pos)
				}
			}
			w.counted = to
			if len(entries) == 0 {
				w.counted = max(to, end)
			}
		}, err
	}
}

// newCount returns how many posts have come that were not drawn yet.
func (w *window) newCount() int {
	w.arrived = w.arrived[sort.Search(len(w.arrived), func(i int) bool { return w.arrived[i] > w.seen }):]
	return len(w.arrived)
}

// trim drops the posts that are far from the view. It keeps well more than
// nextRead asks for, so that the two never undo each other.
func (m *Model) trim(rows int) {
	m.arrange()
	top := len(m.blocks) - 1
	if !m.following {
		top = m.find(m.top.start)
	}
	from, to := m.from, m.to
	if i := m.blockAtDistance(top, -1, 3*rows); i >= 0 {
		m.from = m.blocks[i].Start
	}
	if i := m.blockAtDistance(top, 1, 3*rows); i+1 < len(m.blocks) {
		m.to = m.blocks[i+1].Start
	}
	if m.from != from || m.to != to {
		m.entries = slices.DeleteFunc(m.entries, func(e *entry) bool { return e.Pos <= m.from || e.Start >= m.to })
		m.arrange()
	}
}

// find returns the block that holds a position, or the nearest.
func (w *window) find(pos room.Pos) int {
	return max(sort.Search(len(w.blocks), func(i int) bool { return w.blocks[i].Start > pos })-1, 0)
}
