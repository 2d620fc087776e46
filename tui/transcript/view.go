package transcript

import (
	"pullcept/room"
	"pullcept/tui/internal/scroll"
)

// anchor is a row of the transcript that stays put when posts are read or
// dropped around it.
type anchor struct {
	start room.Pos // of its block
	row   int      // from the block's first row of text; its headings are negative
}

// step moves through the rows of the blocks.
func (m *Model) step(s scroll.Position, n int) scroll.Position {
	return s.Step(n, len(m.blocks), func(block int) int { return m.rows(block).len() })
}

func (m *Model) lastRow(block int) scroll.Position {
	return scroll.Position{Item: block, Row: m.rows(block).len() - 1}
}

// first returns the first row in view. There must be a block.
func (m *Model) first() scroll.Position {
	bottom := m.lastRow(len(m.blocks) - 1)
	if !m.following {
		i := m.find(m.top.start)
		rows := m.rows(i)
		top := scroll.Position{Item: i, Row: min(max(len(rows.head)+m.top.row, 0), rows.len()-1)}
		bottom = m.step(top, m.height-1)
	}
	return m.step(bottom, 1-m.height)
}

// visible returns the first and the last block in view.
func (m *Model) visible() (first, last int, ok bool) {
	if len(m.blocks) == 0 {
		return 0, 0, false
	}
	top := m.first()
	return top.Item, m.step(top, m.height-1).Item, true
}

// setTop moves the view, and follows again if that shows the end of the log.
func (m *Model) setTop(top scroll.Position) {
	m.top = anchor{m.blocks[top.Item].Start, top.Row - len(m.rows(top.Item).head)}
	bottom := m.step(top, m.height-1)
	m.following = bottom.Item == len(m.blocks)-1 && bottom == m.lastRow(bottom.Item) && m.to >= m.topic.End()
}

// keepSelection stops following before new posts push away the one that the
// person is working on.
func (m *Model) keepSelection() {
	if !m.following || m.selected == none || len(m.blocks) == 0 {
		return
	}
	m.arrange()
	if at := (scroll.Position{Item: m.find(m.selected)}); at.Item < m.first().Item {
		m.setTop(at)
	}
}

func (m *Model) follow() { m.following, m.target, m.selected = true, none, none }

func (m *Model) scroll(rows int) {
	if len(m.blocks) == 0 {
		return
	}
	m.setTop(m.step(m.first(), rows))
	if first, last, _ := m.visible(); m.selected != none && !m.selectedWithin(first, last) {
		m.selected = m.blocks[max(min(m.find(m.selected), last), first)].Start
	}
}

func (m *Model) selectedWithin(first, last int) bool {
	return m.selected >= m.blocks[first].Start && m.selected <= m.blocks[last].Start
}

// selectNext selects the block above or below. Through one that is taller than
// the view it scrolls first, so that these keys alone read everything.
func (m *Model) selectNext(up bool) {
	first, last, ok := m.visible()
	if !ok || !m.selectedWithin(first, last) {
		m.Select()
		return
	}
	i, top, stride := m.find(m.selected), m.first(), max(m.height/3, 1)
	bottom := m.step(top, m.height-1)
	switch {
	case up && top.Item == i && top.Row > 0:
		m.scroll(-min(top.Row, stride))
	case !up && bottom.Item == i && bottom != m.lastRow(i):
		m.scroll(min(m.lastRow(i).Row-bottom.Row, stride))
	case up && i > 0:
		m.selected = m.blocks[i-1].Start
		head := scroll.Position{Item: i - 1, Row: max(m.rows(i-1).len()-m.height, 0)}
		if head.Before(top) {
			m.setTop(head)
		}
	case !up && i+1 < len(m.blocks):
		m.selected = m.blocks[i+1].Start
		if foot := m.step(scroll.Position{Item: i + 1, Row: min(m.lastRow(i+1).Row, m.height-1)}, 1-m.height); top.Before(foot) {
			m.setTop(foot)
		}
	}
}

// goTo selects the post that starts at a position, once it is read.
func (m *Model) goTo(start room.Pos) {
	m.target = start
	if m.loaded && start >= m.from && start < m.to {
		m.target = none
		m.show(start)
	}
}

// show selects a post of the window, unfolded, and puts it, or the search hit
// in it, in the upper part of the view.
func (m *Model) show(start room.Pos) {
	if len(m.blocks) == 0 {
		return
	}
	if b := m.blocks[m.find(start)]; b.folded != nil && (b.Start != start || m.search.query != nil) {
		m.unfold(b)
	}
	at := scroll.Position{Item: m.find(start)}
	b := m.blocks[at.Item]
	m.selected = b.Start
	if query := m.search.query; query != nil && query.Matches(b.Content) {
		shown, _ := fold(b.Content)
		b.whole = b.whole || !query.Matches(shown)
		rows := m.rows(at.Item)
		if b.nextBody != nil {
			m.revealing = b.entry
		}
		for i, row := range rows.body {
			if len(query.Ranges(row.Text())) > 0 {
				if i > m.height/2 {
					at.Row = len(rows.head) + i
				}
				break
			}
		}
	}
	above := m.height / 4
	if start == m.divider { // what follows the line matters, and not what came before
		above = min(above, 2)
	}
	m.setTop(m.step(at, -above))
}
