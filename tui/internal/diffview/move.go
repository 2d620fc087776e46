package diffview

import (
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
)

// position is a row of the screen: a row of the diff, and which of its wrapped parts.
// Only rows that come into view are wrapped, so the length of a diff costs nothing.
type position struct{ row, part int }

func (p position) before(q position) bool { return p.row < q.row || p.row == q.row && p.part < q.part }

func (v *view) height(row int) int { return len(v.parts(row)) }

// step returns the position n screen rows further down, or up, stopping at the ends.
func (v *view) step(p position, n int) position {
	p.part += n
	for p.part < 0 && p.row > 0 {
		p.row--
		p.part += v.height(p.row)
	}
	for p.part >= v.height(p.row) && p.row < len(v.rows)-1 {
		p.part -= v.height(p.row)
		p.row++
	}
	p.part = min(max(p.part, 0), v.height(p.row)-1)
	return p
}

// distance counts the screen rows between two positions that are in view.
func (v *view) distance(from, to position) int {
	n := to.part - from.part
	for row := from.row; row < to.row; row++ {
		n += v.height(row)
	}
	return n
}

// reveal scrolls as little as will show the cursor, with a few rows around it.
func (v *view) reveal() {
	margin := min(v.area.Dy()/4, 3)
	if latest := v.step(v.cursor, -margin); latest.before(v.top) {
		v.top = latest
	}
	if earliest := v.step(v.step(v.cursor, margin), 1-max(v.area.Dy(), 1)); v.top.before(earliest) {
		v.top = earliest
	}
}

func (v *view) do(action keys.Action) {
	page := max(v.area.Dy()-1, 1)
	isStop := func(r row) bool { return r.kind == hunkRow || r.kind == commentRow || r.kind == noteRow }
	isHeading := func(r row) bool { return r.kind == fileRow }
	switch action {
	case keys.ListUp, keys.ListDown:
		v.cursor = v.step(v.cursor, keys.ListStep(action, page))
	case keys.ListPageUp, keys.ListPageDown:
		v.scroll(keys.ListStep(action, page))
	case keys.ReviewHalfUp:
		v.scroll(-(page + 1) / 2)
	case keys.ReviewHalfDown:
		v.scroll((page + 1) / 2)
	case keys.ListFirst:
		v.cursor = position{}
	case keys.ListLast:
		v.cursor = v.step(position{row: len(v.rows) - 1}, -1) // the last row is blank
	case keys.ReviewNext:
		v.jump(1, isStop)
	case keys.ReviewPrevious:
		v.jump(-1, isStop)
	case keys.ReviewNextFile:
		v.jump(1, isHeading)
	case keys.ReviewPreviousFile:
		v.jump(-1, isHeading)
	case keys.ReviewColumns:
		v.keepingPlace(func() { v.otherWay = !v.otherWay })
	case keys.ReviewSelect:
		if v.anchor == none {
			v.anchor = v.cursor.row
		} else {
			v.anchor = none
		}
	}
	v.reveal()
}

// scroll moves the text and the cursor together.
func (v *view) scroll(n int) {
	v.cursor = v.step(v.cursor, n)
	v.setTop(v.step(v.top, n))
}

// setTop scrolls no further than will show the end.
func (v *view) setTop(top position) {
	pageHeight := max(v.area.Dy(), 1) - 1
	v.top = v.step(v.step(top, pageHeight), -pageHeight)
	v.reveal()
}

func (v *view) jump(direction int, wanted func(row) bool) {
	for i := v.cursor.row + direction; i >= 0 && i < len(v.rows); i += direction {
		if wanted(v.rows[i]) {
			v.goTo(i)
			return
		}
	}
}

func (v *view) goTo(row int) {
	v.cursor = position{row: row}
	v.setTop(v.cursor)
}

func (v *view) goToFile(file int) {
	if file >= 0 && file < len(v.headings) {
		v.anchor = none
		v.goTo(v.headings[file])
	}
}

func (v *view) click(at uv.Position) {
	switch {
	case at.In(v.sidebar):
		v.goToFile(v.listTop + at.Y - v.sidebar.Min.Y)
	case at.In(v.area):
		v.cursor = v.step(v.top, at.Y-v.area.Min.Y)
		if r := v.current(); r.kind == listRow {
			v.goToFile(r.file)
		}
		v.reveal()
	}
}
