package diffview

import (
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/internal/scroll"
	"pullcept/tui/keys"
)

func (v *view) height(row int) int { return len(v.parts(row)) }

// step returns the position n screen rows further down, or up, stopping at the ends.
func (v *view) step(p scroll.Position, n int) scroll.Position {
	return p.Step(n, len(v.rows), v.height)
}

// distance counts the screen rows between two positions that are in view.
func (v *view) distance(from, to scroll.Position) int {
	n := to.Row - from.Row
	for row := from.Item; row < to.Item; row++ {
		n += v.height(row)
	}
	return n
}

// reveal scrolls as little as will show the cursor, with a few rows around it.
func (v *view) reveal() {
	margin := min(v.area.Dy()/4, 3)
	if latest := v.step(v.cursor, -margin); latest.Before(v.top) {
		v.top = latest
	}
	if earliest := v.step(v.step(v.cursor, margin), 1-max(v.area.Dy(), 1)); v.top.Before(earliest) {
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
		v.cursor = scroll.Position{}
	case keys.ListLast:
		v.cursor = v.step(scroll.Position{Item: len(v.rows) - 1}, -1) // the last row is blank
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
			v.anchor = v.cursor.Item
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
func (v *view) setTop(top scroll.Position) {
	pageHeight := max(v.area.Dy(), 1) - 1
	v.top = v.step(v.step(top, pageHeight), -pageHeight)
	v.reveal()
}

func (v *view) jump(direction int, wanted func(row) bool) {
	for i := v.cursor.Item + direction; i >= 0 && i < len(v.rows); i += direction {
		if wanted(v.rows[i]) {
			v.goTo(i)
			return
		}
	}
}

func (v *view) goTo(row int) {
	v.cursor = scroll.Position{Item: row}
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
