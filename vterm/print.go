package vterm

import "unicode/utf8"

// lineDrawing is the DEC special graphics set, from '`' on.
var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// print puts the text at the start of p on the screen, up to the end of the
// row, and returns the bytes used.
func (e *Emulator) print(p []byte) int {
	fastPath := e.modes.wrap && !e.modes.insert && !e.cur.graphics[e.cur.charset] && e.last != zeroWidthJoiner
	if fastPath {
		if size, width, last := plainText(p, e.cols-e.cur.x); size > 0 {
			e.screen.write(e.cur.x, e.cur.y, p[:size], width, &e.cur.pen)
			e.cur.x += width
			e.last = last
			return size
		}
	}
	if !utf8.FullRune(p) {
		e.partial = append(e.partial, p...)
		return len(p)
	}
	r, size := utf8.DecodeRune(p)
	// A character cut short becomes one U+FFFD, as it does when a read splits it.
	for r == utf8.RuneError && size < len(p) && !utf8.FullRune(p[:size+1]) {
		size++
	}
	if e.cur.graphics[e.cur.charset] && r >= '`' && r <= '~' {
		r = lineDrawing[r-'`']
	}
	e.printRune(r)
	return size
}

// plainText measures the start of p that fits in room columns and in which each
// code point is a cell of its own.
func plainText(p []byte, room int) (size, width int, last rune) {
	for size < len(p) && width < room {
		ascii := p[size:min(len(p), size+room-width)]
		n := 0
		for n < len(ascii) && ascii[n]-' ' < 0x7f-' ' {
			n++
		}
		if n > 0 {
			size, width, last = size+n, width+n, rune(ascii[n-1])
		}
		if n == len(ascii) || ascii[n] < utf8.RuneSelf {
			break
		}
		for size < len(p) && p[size] >= utf8.RuneSelf {
			r, n := utf8.DecodeRune(p[size:])
			w := runeWidth(r)
			special := r >= utf8.RuneError && (r <= rightHalf || mayJoin(r))
			if w == 0 || width+w > room || special {
				return size, width, last
			}
			size, width, last = size+n, width+w, r
		}
	}
	return size, width, last
}

// printRune is the slow way, for a character that wraps, joins or is inserted.
func (e *Emulator) printRune(r rune) {
	switch {
	case r >= 0x80 && r < 0xa0: // C1 controls do nothing, and must never be in a cell
		return
	case r == typedSpace || r == rightHalf:
		r = utf8.RuneError
	}
	width := runeWidth(r)
	joins := width == 0 || mayJoin(r) || e.last == zeroWidthJoiner && r >= utf8.RuneSelf
	e.last = r
	if joins && e.join(r) || width == 0 {
		return
	}
	e.put(cell{r: r, width: width, style: e.cur.pen})
}

// put writes c at the cursor and moves on. A cursor past the last column is
// waiting to wrap.
func (e *Emulator) put(c cell) {
	if e.cur.x+c.width > e.cols {
		if !e.modes.wrap {
			return
		}
		e.screen.rows[e.cur.y].wrapped = true
		e.cur.x = 0
		e.lineFeed(style{})
	}
	if e.modes.insert {
		e.screen.shift(e.cur.x, e.cur.y, c.width, style{})
	}
	e.screen.set(e.cur.x, e.cur.y, c)
	e.cur.x += c.width
	if !e.modes.wrap {
		e.cur.x = min(e.cur.x, e.cols-1)
	}
}

// join adds r to the character before the cursor, if it belongs there.
func (e *Emulator) join(r rune) bool {
	if e.cur.x == 0 {
		return false
	}
	before, x := e.screen.takeCell(e.cur.x-1, e.cur.y)
	after, ok := joined(before, r)
	cannotGrow := x+after.width > e.cols && !e.modes.wrap
	if after.width == before.width || cannotGrow {
		after.width = before.width
		e.screen.set(x, e.cur.y, after)
	} else { // it has become wide, and may no longer fit in this row
		e.cur.x = x
		e.put(after)
	}
	return ok
}

// repeat prints the last character up to n more times, within the row.
func (e *Emulator) repeat(r rune, n int) {
	if width := runeWidth(r); width > 0 {
		for range min(n, (e.cols-e.cur.x)/width) {
			e.put(cell{r: r, width: width, style: e.cur.pen})
		}
	}
}
