package vterm

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"
)

// A size beyond these is taken as these.
const (
	minCols, maxCols = 2, 1000 // a wide character must fit
	minRows, maxRows = 1, 500
)

// fitSize brings a size within the limits. No size at all means 80×24.
func fitSize(cols, rows int) (int, int) {
	if cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return max(minCols, min(cols, maxCols)), max(minRows, min(rows, maxRows))
}

// Resize changes the size. The main screen and the scrollback are wrapped
// anew and lose no text. The alternate screen is cut or padded, since its
// program draws it again.
func (e *Emulator) Resize(cols, rows int) {
	cols, rows = fitSize(cols, rows)
	e.change(func() {
		if cols != e.cols || rows != e.rows {
			e.resize(cols, rows)
		}
	})
}

func (e *Emulator) resize(cols, rows int) {
	e.endUpdate()
	lines := e.screen.lines()
	if e.main == nil {
		lines = e.reflow(lines, &e.cur, cols, rows)
	} else {
		e.main = e.reflow(e.main, e.mainCur, cols, rows)
		lost := max(e.cur.y+1-rows, 0)
		lines, e.cur.x, e.cur.y = lines[lost:], min(e.cur.x, cols-1), e.cur.y-lost
	}
	if cols != e.cols {
		e.tabs = uv.DefaultTabStops(cols)
	}
	e.cols, e.rows, e.top, e.bottom = cols, rows, 0, rows-1
	e.screen = newBuffer(cols, rows)
	e.show(lines)
}

// reflow returns the main screen's lines for a new size, and moves cur with the
// text. It puts the screen at the end of the scrollback, wraps the whole, and
// takes a screenful back.
func (e *Emulator) reflow(lines []Line, cur *cursor, cols, rows int) []Line {
	h := &e.history
	used := max(usedRows(lines), cur.y+1)
	top, at := position{row: h.end}, position{h.end + int64(cur.y), cur.x}
	for y, l := range lines[:used] {
		h.push([]byte(l.data), l.width, l.Wrapped && y < used-1)
	}
	if cols != e.cols {
		*h = rewrap(h, cols, &top, &at)
		e.epoch++
	}

	// A full screen stays full, with lines from the scrollback. ConPTY has none
	// and repaints its own rows from the top, which would overwrite them.
	first := max(h.end-int64(rows), h.first())
	if used < len(lines) || e.modes.win32Input {
		first = max(first, top.row)
	}
	lines = make([]Line, h.end-first)
	for y := range slices.Backward(lines) {
		lines[y] = h.pop()
	}
	cur.x, cur.y = min(at.col, cols), int(max(at.row-first, 0))
	if lines[cur.y].width < cols { // only a full row leaves a wrap pending
		cur.x = min(cur.x, cols-1)
	}
	return lines
}

// position is a place in the scrollback.
type position struct {
	row int64
	col int
}

// rewrap returns the rows of old wrapped at cols, and moves each mark to where
// its cell went.
func rewrap(old *history, cols int, marks ...*position) history {
	out := history{end: old.first()}
	moved := make([]position, len(marks))
	var row packer
	// place notes that the cells of row n from x on now start at the end of row.
	place := func(n int64, x int) {
		for i, m := range marks {
			if m.row == n && m.col >= x {
				moved[i] = position{out.end, row.width + m.col - x}
			}
		}
	}
	for n := old.first(); n < old.end; n++ {
		data, stored := old.row(n)
		place(n, 0)
		if row.width == 0 && !stored.wrapped && int(stored.width) <= cols {
			out.push(data, int(stored.width), false)
			continue
		}
		x, end := 0, int(stored.width)
		for r := range old.line(n).runs() {
			for r.text != "" && x < end {
				if width := row.addRun(&r, min(cols-row.width, end-x)); width > 0 {
					x += width
					continue
				}
				out.push(row.data, row.width, true)
				row.reset()
				place(n, x)
			}
		}
		if !stored.wrapped {
			out.push(row.data, row.width, false)
			row.reset()
		}
	}
	for i, m := range marks {
		*m = moved[i]
	}
	return out
}
