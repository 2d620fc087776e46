package vterm

import (
	"slices"
	"unicode/utf8"
)

// buffer is the visible screen: a grid, and what the grid does not know of
// each row.
//
// vt10x allocates for every character, which would make it the limit on a
// flood. So a row that scrolls in at the bottom bypasses it: text that is only
// appended stays packed, and goes to the scrollback as it is. The row
// is loaded into the grid when the program first edits it in place.
type buffer struct {
	grid       *grid
	cols       int
	rows       []*row
	rowsInGrid int // rows that are not packedOnly
}

type row struct {
	packer            // the row itself if packedOnly, else a cache that is stale while dirty
	lastRead   string // data as readers last got it
	packedOnly bool
	dirty      bool // changed since lastRead
	wrapped    bool
	wide       bool // may have wide characters in the grid
	used       int  // in the grid, the cells from here on are blank and need no reading
}

// erased notes that the cells from x up to end now hold only fill.
func (r *row) erased(x, end int, fill style) {
	switch {
	case fill.bg != 0:
		r.used = max(r.used, end)
	case end >= r.used:
		r.used = min(r.used, x)
	}
}

func newBuffer(cols, rows int) *buffer {
	b := &buffer{grid: newGrid(cols, rows), cols: cols, rows: make([]*row, rows), rowsInGrid: rows}
	for y := range b.rows {
		b.rows[y] = new(row)
	}
	return b
}

// packed returns row y with its packed form up to date.
func (b *buffer) packed(y int) *row {
	r := b.rows[y]
	if r.packedOnly || !r.dirty {
		return r
	}
	r.reset()
	text, size, last := 0, 0, style{}
	for x := range r.used {
		c := b.grid.cell(x, y)
		if c.width == 0 {
			continue
		}
		r.addCell(c)
		if c.r != 0 {
			text = r.width
		}
		if c.r != 0 || c.style.bg != 0 {
			size, last = len(r.data), c.style
		}
	}
	r.packer = packer{data: r.data[:size], style: last, width: text}
	return r
}

func (b *buffer) line(y int) Line {
	r := b.packed(y)
	if r.dirty && r.lastRead != string(r.data) {
		r.lastRead = string(r.data)
	}
	r.dirty = false
	return Line{r.lastRead, r.width, r.wrapped}
}

func (b *buffer) lines() []Line {
	lines := make([]Line, len(b.rows))
	for y := range lines {
		lines[y] = b.line(y)
	}
	return lines
}

// setLine replaces row y with as much of l as fits.
func (b *buffer) setLine(y int, l Line) {
	b.setPackedOnly(b.rows[y], false)
	b.erase(0, y, b.cols, style{})
	for x, c := range l.cells() {
		if x+c.width <= b.cols {
			b.set(x, y, c)
		}
	}
	b.rows[y].wrapped = l.Wrapped
}

func (b *buffer) setPackedOnly(r *row, packedOnly bool) {
	switch {
	case packedOnly && !r.packedOnly:
		b.rowsInGrid--
	case !packedOnly && r.packedOnly:
		b.rowsInGrid++
	}
	r.packedOnly = packedOnly
}

// loadForEdit readies row y for a change in the grid.
func (b *buffer) loadForEdit(y int) *row {
	r := b.rows[y]
	if r.packedOnly {
		b.setLine(y, b.line(y))
	}
	r.dirty = true
	return r
}

// takeCell removes and returns the character that ends at column x, or covers it.
// The caller puts it back, changed or not.
func (b *buffer) takeCell(x, y int) (c cell, at int) {
	if r := b.rows[y]; r.packedOnly && x == r.width-1 && !r.popped {
		r.dirty = true
		c = r.pop()
		return c, r.width
	}
	b.loadForEdit(y)
	c = b.grid.cell(x, y)
	if c.width == 0 {
		x--
		c = b.grid.cell(x, y)
	}
	b.grid.erase(x, y, c.width, style{})
	return c, x
}

// eraseSplitWide erases a wide character that lies across the left edge of column x.
func (b *buffer) eraseSplitWide(x, y int) {
	if b.rows[y].wide && x > 0 && x < b.cols && b.grid.cell(x, y).width == 0 {
		b.grid.erase(x-1, y, 2, style{})
	}
}

// appendable reports whether row y is packedOnly and nothing lies at or after x. If
// so it pads the row up to x.
func (b *buffer) appendable(x, y int) bool {
	r := b.rows[y]
	if !r.packedOnly || x < r.width {
		return false
	}
	for r.width < x {
		r.addCell(cell{width: 1})
	}
	r.dirty = true
	return true
}

// write puts text, in which each code point is a cell, at x.
func (b *buffer) write(x, y int, text []byte, width int, s *style) {
	if b.appendable(x, y) {
		b.rows[y].addText(text, width, s)
		return
	}
	r := b.loadForEdit(y)
	b.eraseSplitWide(x, y)
	b.eraseSplitWide(x+width, y)
	for len(text) > 0 {
		first, size := utf8.DecodeRune(text)
		c := cell{r: first, width: runeWidth(first), style: *s}
		b.grid.set(x, y, c)
		r.wide = r.wide || c.width == 2
		x, text = x+c.width, text[size:]
	}
	r.used = max(r.used, x)
}

func (b *buffer) set(x, y int, c cell) {
	if b.appendable(x, y) {
		b.rows[y].addCell(c)
		return
	}
	r := b.loadForEdit(y)
	b.eraseSplitWide(x, y)
	b.eraseSplitWide(x+c.width, y)
	b.grid.set(x, y, c)
	r.wide, r.used = r.wide || c.width == 2, max(r.used, x+c.width)
}

// erase empties up to n cells from x.
func (b *buffer) erase(x, y, n int, fill style) {
	r := b.rows[y]
	n = min(n, b.cols-x)
	if n <= 0 {
		return
	}
	if x+n == b.cols {
		r.wrapped = false
	}
	if r.packedOnly && x >= r.width && fill.bg == 0 {
		return
	}
	if n == b.cols {
		b.setPackedOnly(r, false)
		r.wide = false
	}
	b.loadForEdit(y)
	b.eraseSplitWide(x, y)
	b.eraseSplitWide(x+n, y)
	b.grid.erase(x, y, n, fill)
	r.erased(x, x+n, fill)
}

// shift inserts n cells at x, or deletes -n.
func (b *buffer) shift(x, y, n int, fill style) {
	if max(n, -n) >= b.cols-x {
		b.erase(x, y, b.cols, fill)
		return
	}
	b.loadForEdit(y).used = b.cols
	b.eraseSplitWide(x, y)
	if n > 0 {
		b.eraseSplitWide(b.cols-n, y)
	} else {
		b.eraseSplitWide(x-n, y)
	}
	b.grid.shift(x, y, n, fill)
}

// scroll moves the rows top to bottom up by n, or down by -n, at most by their
// number.
func (b *buffer) scroll(top, bottom, n int, fill style) {
	region := b.rows[top : bottom+1]
	inGrid := fill.bg != 0 || b.rowsInGrid > 0 && slices.ContainsFunc(region, func(r *row) bool { return !r.packedOnly })
	if inGrid {
		b.grid.scroll(top, bottom, n, fill)
	}
	for range max(n, -n) {
		var r *row
		if n > 0 {
			r = region[0]
			region[copy(region, region[1:])] = r
		} else {
			r = region[len(region)-1]
			copy(region[1:], region)
			region[0] = r
		}
		b.setPackedOnly(r, fill.bg == 0)
		r.reset()
		r.dirty, r.wrapped, r.wide = true, false, false
		r.erased(0, b.cols, fill)
	}
}
