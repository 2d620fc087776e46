package vterm

import (
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// control carries out a C0 control character.
func (e *Emulator) control(b byte) {
	switch b {
	case ansi.ESC:
		e.beginEscape()
		return // e.last must reach a REP that follows
	case ansi.CR:
		e.cur.x = 0
	case ansi.LF, ansi.VT, ansi.FF:
		e.lineFeed(e.cur.pen.erased())
		if e.modes.newline {
			e.cur.x = 0
		}
	case ansi.BS:
		e.backspace()
	case ansi.HT:
		e.tab(1)
	case ansi.BEL:
		e.alerts.Bells++
		e.alertWatchers.Notify()
	case ansi.SO:
		e.cur.charset = 1
	case ansi.SI:
		e.cur.charset = 0
	case ansi.CAN, ansi.SUB:
		e.state = inText
	}
	e.last = 0
}

// escape carries out a sequence of ESC and a final byte.
func (e *Emulator) escape(final byte) {
	e.last = 0
	switch e.seq.intermediate {
	case '(', ')':
		e.cur.graphics[e.seq.intermediate-'('] = final == '0'
	case '#':
		if final == '8' {
			e.alignmentPattern()
		}
	case 0:
		e.plainEscape(final)
	}
}

func (e *Emulator) plainEscape(final byte) {
	switch final {
	case '7':
		e.saved = e.cur
	case '8':
		e.restore(e.saved)
	case 'D':
		e.lineFeed(e.cur.pen.erased())
	case 'E':
		e.cur.x = 0
		e.lineFeed(e.cur.pen.erased())
	case 'M':
		e.reverseIndex()
	case 'H':
		e.tabs.Set(min(e.cur.x, e.cols-1))
	case '=', '>':
		e.modes.appKeypad = final == '='
	case 'c':
		e.reset()
	}
}

// controlSequence carries out a CSI sequence.
func (e *Emulator) controlSequence(final byte) {
	s, last := &e.seq, e.last
	e.last = 0
	switch {
	case s.prefix != 0 || s.intermediate != 0:
		e.extendedSequence(final)
	case final == 'm':
		e.cur.pen.apply(s)
	case final == 'b':
		e.repeat(last, s.param(0, 1))
	case final == 'h' || final == 'l':
		e.setModes(final == 'h')
	case final == 'c' || final == 'n' || final == 't':
		e.query(final)
	default:
		e.move(final)
		e.edit(final)
	}
}

// extendedSequence carries out a CSI sequence with a prefix or an intermediate.
func (e *Emulator) extendedSequence(final byte) {
	s := &e.seq
	switch [...]byte{s.prefix, s.intermediate, final} {
	case [...]byte{'?', 0, 'h'}, [...]byte{'?', 0, 'l'}:
		e.setModes(final == 'h')
	case [...]byte{'?', 0, 'J'}, [...]byte{'?', 0, 'K'}:
		e.edit(final)
	case [...]byte{0, '!', 'p'}:
		e.softReset()
	case [...]byte{0, ' ', 'q'}:
		if s.params[0] <= 6 {
			e.cursorStyle = s.params[0]
		}
	case [...]byte{'>', 0, 'm'}, [...]byte{'>', 0, 'n'}:
		if s.params[0] == 4 || s.params[0] == 0 {
			e.modes.otherKeys = s.param(1, 0)
		}
	case [...]byte{'>', 0, 'u'}, [...]byte{'<', 0, 'u'}, [...]byte{'=', 0, 'u'}:
		e.keyFlags().change(s)
	default:
		e.query(final)
	}
}

// move carries out the sequences that move the cursor or bound its movement.
func (e *Emulator) move(final byte) {
	s := &e.seq
	n := s.param(0, 1)
	switch final {
	case 'A':
		e.moveRows(-n)
	case 'B', 'e':
		e.moveRows(n)
	case 'C', 'a':
		e.cur.x = min(e.cur.x+n, e.cols-1)
	case 'D':
		e.cur.x = max(e.cur.x-n, 0)
	case 'E':
		e.moveRows(n)
		e.cur.x = 0
	case 'F':
		e.moveRows(-n)
		e.cur.x = 0
	case 'G', '`':
		e.cur.x = min(n, e.cols) - 1
	case 'H', 'f':
		e.moveTo(s.param(1, 1)-1, n-1)
	case 'd':
		e.moveTo(e.cur.x, n-1)
	case 'I':
		e.tab(n)
	case 'Z':
		e.tab(-n)
	case 'g':
		e.clearTabs(s.params[0])
	case 'r':
		if bottom := min(s.param(1, e.rows), e.rows); n < bottom {
			e.top, e.bottom = n-1, bottom-1
			e.moveTo(0, 0)
		}
	case 's':
		e.saved = e.cur
	case 'u':
		e.restore(e.saved)
	}
}

// edit carries out the sequences that change cells.
func (e *Emulator) edit(final byte) {
	n, x, y, fill := e.seq.param(0, 1), e.cur.x, e.cur.y, e.cur.pen.erased()
	switch final {
	case '@':
		e.screen.shift(x, y, n, fill)
	case 'P':
		e.screen.shift(x, y, -n, fill)
	case 'X':
		e.screen.erase(x, y, n, fill)
	case 'K':
		e.eraseInLine(e.seq.params[0])
	case 'J':
		e.eraseInDisplay(e.seq.params[0])
	case 'L':
		e.scrollDown(y, e.lastMovableRow(), n)
	case 'M':
		bottom := e.lastMovableRow()
		e.unwrap(y - 1)
		e.screen.scroll(y, bottom, min(n, bottom-y+1), fill)
	case 'S':
		e.scrollUp(n, fill)
	case 'T':
		e.scrollDown(e.top, e.bottom, n)
	}
}

// moveTo puts the cursor at x, y, counted from the region's top in origin mode.
func (e *Emulator) moveTo(x, y int) {
	e.cur.x, e.cur.y = min(x, e.cols-1), min(y, e.rows-1)
	if e.cur.origin {
		e.cur.y = min(e.top+y, e.bottom)
	}
}

// moveRows moves the cursor down by n, or up by -n, stopping at a margin.
func (e *Emulator) moveRows(n int) {
	top, bottom := 0, e.rows-1
	if e.cur.y >= e.top {
		top = e.top
	}
	if e.cur.y <= e.bottom {
		bottom = e.bottom
	}
	e.cur.x, e.cur.y = min(e.cur.x, e.cols-1), max(top, min(e.cur.y+n, bottom))
}

func (e *Emulator) restore(c cursor) {
	e.cur = c
	e.cur.x, e.cur.y = min(c.x, e.cols-1), min(c.y, e.rows-1)
}

// backspace follows a wrapped line back into the row above, as tmux does, so
// that a line typed in cooked mode can be erased.
func (e *Emulator) backspace() {
	switch {
	case e.cur.x > 0:
		e.cur.x--
	case e.cur.y > 0 && e.screen.rows[e.cur.y-1].wrapped:
		e.cur.x, e.cur.y = e.cols-1, e.cur.y-1
	}
}

// tab moves n tab stops forwards, or -n backwards.
func (e *Emulator) tab(n int) {
	for ; n > 0 && e.cur.x < e.cols-1; n-- {
		e.cur.x = e.tabs.Next(e.cur.x)
	}
	for ; n < 0 && e.cur.x > 0; n++ {
		e.cur.x = e.tabs.Prev(min(e.cur.x, e.cols-1))
	}
}

func (e *Emulator) clearTabs(which int) {
	switch which {
	case 0:
		e.tabs.Reset(min(e.cur.x, e.cols-1))
	case 3:
		e.tabs.Clear()
	}
}

func (e *Emulator) lineFeed(fill style) {
	if e.cur.y == e.bottom {
		e.scrollUp(1, fill)
	} else {
		e.cur.y = min(e.cur.y+1, e.rows-1)
	}
}

func (e *Emulator) reverseIndex() {
	if e.cur.y == e.top {
		e.scrollDown(e.top, e.bottom, 1)
	} else {
		e.cur.y = max(e.cur.y-1, 0)
	}
}

// scrollUp scrolls the region. What leaves it is kept even if the region is not
// the whole screen, since that is how a CLI prints above a fixed input box.
func (e *Emulator) scrollUp(n int, fill style) {
	n = min(n, e.bottom-e.top+1)
	if e.main == nil {
		e.saveToHistory(e.top, n)
	}
	e.screen.scroll(e.top, e.bottom, n, fill)
}

func (e *Emulator) scrollDown(top, bottom, n int) {
	e.unwrap(top - 1)
	e.screen.scroll(top, bottom, -min(n, bottom-top+1), e.cur.pen.erased())
}

// saveToHistory copies n rows of the main screen to the scrollback.
func (e *Emulator) saveToHistory(top, n int) {
	for y := top; y < top+n; y++ {
		r := e.screen.packed(y)
		e.history.push(r.data, r.width, r.wrapped)
	}
}

// lastMovableRow is the last row that inserting or deleting a line affects.
func (e *Emulator) lastMovableRow() int {
	if e.cur.y < e.top || e.cur.y > e.bottom {
		return e.rows - 1
	}
	return e.bottom
}

// unwrap ends the line in row y, because what continued it is gone. Row -1 is
// the last of the scrollback.
func (e *Emulator) unwrap(y int) {
	if y >= 0 {
		e.screen.rows[y].wrapped = false
	} else if e.main == nil {
		e.history.endLine()
	}
}

func (e *Emulator) eraseInLine(which int) {
	x, y, fill := e.cur.x, e.cur.y, e.cur.pen.erased()
	switch {
	case which == 2, which == 0 && x == 0, which == 1 && x >= e.cols-1:
		e.eraseRows(y, y+1)
	case which == 0:
		e.screen.erase(x, y, e.cols, fill)
	case which == 1:
		e.screen.erase(0, y, x+1, fill)
	}
}

func (e *Emulator) eraseInDisplay(which int) {
	switch which {
	case 0:
		e.eraseInLine(0)
		e.eraseRows(e.cur.y+1, e.rows)
	case 1:
		e.eraseRows(0, e.cur.y)
		e.eraseInLine(1)
	case 2:
		if e.main == nil {
			e.saveToHistory(0, usedRows(e.screen.lines()))
		}
		e.eraseRows(0, e.rows)
	case 3:
		e.history.clear()
	}
}

func (e *Emulator) eraseRows(from, to int) {
	for y := from; y < to; y++ {
		e.unwrap(y - 1)
		e.screen.erase(0, y, e.cols, e.cur.pen.erased())
	}
}

// usedRows returns the number of lines up to the last that has text.
func usedRows(lines []Line) int {
	n := len(lines)
	for n > 0 && lines[n-1].width == 0 {
		n--
	}
	return n
}

func (e *Emulator) alignmentPattern() {
	for y := range e.rows {
		for x := range e.cols {
			e.screen.set(x, y, cell{r: 'E', width: 1})
		}
	}
	e.top, e.bottom = 0, e.rows-1
	e.moveTo(0, 0)
}

func (e *Emulator) softReset() {
	e.cur, e.saved = cursor{x: e.cur.x, y: e.cur.y}, cursor{}
	e.top, e.bottom = 0, e.rows-1
	m := &e.modes
	m.wrap, m.showCursor, m.insert, m.appCursor, m.appKeypad = true, true, false, false, false
}

// reset returns to the state of a new terminal, but keeps the scrollback, and
// the input mode that ConPTY set for itself.
func (e *Emulator) reset() {
	e.leaveAltScreen()
	e.endUpdate()
	e.modes, e.cursorStyle = modes{alternateScroll: true, win32Input: e.modes.win32Input}, 0
	e.cur, e.mainCur = cursor{}, nil
	e.softReset()
	e.tabs = uv.DefaultTabStops(e.cols)
	e.eraseInDisplay(2)
}
