package composer

import (
	"sort"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

const (
	// A line longer than maxWordWrap bytes is data, and is wrapped as code is,
	// which is several times quicker.
	maxWordWrap = 16 << 10
	maxWrapped  = 256
	// codeIndent is the width of the edge of a code block.
	codeIndent = 1
	tabExtra   = len("    ") - len("\t")
)

// viewRow is a row of the screen: one of those that a line is wrapped to.
type viewRow struct{ row, part int }

func (s viewRow) before(o viewRow) bool { return s.row < o.row || s.row == o.row && s.part < o.part }

// wrapped is a line as it is shown.
type wrapped struct {
	text   string
	starts []int // of its parts, in text
}

func (w wrapped) bounds(part int) (from, to int) {
	if part+1 < len(w.starts) {
		return w.starts[part], w.starts[part+1]
	}
	return w.starts[part], len(w.text)
}

// layout wraps lines on demand, so that a key costs the same in a draft of
// any length.
type layout struct {
	*buffer
	width int
	cache map[line]wrapped
	top   viewRow // the first row in view
}

// resize leaves one column free for the caret after a full row.
func (l *layout) resize(width int) {
	width = max(width-1, 3)
	if width != l.width {
		l.width, l.cache = width, nil
	}
}

func (l *layout) wrap(row int) wrapped {
	key := l.lines[row]
	w, ok := l.cache[key]
	if ok {
		return w
	}
	w.text = syntax.Expand(key.text)
	switch {
	case key.kind != prose:
		w.starts = theme.HardBreaks(w.text, l.width-codeIndent)
	case len(w.text) > maxWordWrap:
		w.starts = theme.HardBreaks(w.text, l.width)
	default:
		w.starts = theme.Breaks(w.text, l.width)
	}
	if l.cache == nil || len(l.cache) >= maxWrapped || len(w.text) > maxWordWrap {
		l.cache = map[line]wrapped{}
	}
	l.cache[key] = w
	return w
}

// step returns the row that lies n below s, or above it if n is negative, and
// how far it got before the text ended.
func (l *layout) step(s viewRow, n int) (viewRow, int) {
	gone := 0
	for ; gone < n; gone++ {
		switch {
		case s.part+1 < len(l.wrap(s.row).starts):
			s.part++
		case s.row+1 < len(l.lines):
			s = viewRow{s.row + 1, 0}
		default:
			return s, gone
		}
	}
	for ; gone < -n; gone++ {
		switch {
		case s.part > 0:
			s.part--
		case s.row > 0:
			s = viewRow{s.row - 1, len(l.wrap(s.row-1).starts) - 1}
		default:
			return s, gone
		}
	}
	return s, gone
}

// rows counts the rows of the text, up to limit.
func (l *layout) rows(limit int) int {
	_, n := l.step(viewRow{}, max(limit-1, 0))
	return n + 1
}

func (l *layout) indent(row int) int {
	if l.lines[row].kind == prose {
		return 0
	}
	return codeIndent
}

// caretViewRow returns the caret's row and column on the screen.
func (l *layout) caretViewRow() (viewRow, int) {
	w := l.wrap(l.caret.row)
	at := min(l.caret.col+tabExtra*strings.Count(l.line().text[:l.caret.col], "\t"), len(w.text))
	part := sort.SearchInts(w.starts, at+1) - 1
	return viewRow{l.caret.row, part}, min(l.indent(l.caret.row)+theme.Width(w.text[w.starts[part]:at]), l.width)
}

// seek puts the caret in a row, at column x or as near as the text goes.
func (l *layout) seek(s viewRow, x int) {
	w, text := l.wrap(s.row), l.lines[s.row].text
	from, to := w.bounds(s.part)
	x -= l.indent(s.row)
	col, shown := 0, 0
	for g := displaywidth.StringGraphemes(text); g.Next(); {
		size, width := len(g.Value()), theme.Width(g.Value())
		if g.Value() == "\t" {
			size, width = 1+tabExtra, 1+tabExtra
		}
		if shown >= from {
			// The end of a wrapped part is the start of the next.
			x -= width
			if x < 0 || shown+size >= to && to < len(w.text) {
				break
			}
		}
		col, shown = col+len(g.Value()), shown+size
	}
	l.moveTo(textPos{s.row, col})
}

// vertical moves the caret one row up or down, towards column x, and reports
// whether there was such a row.
func (l *layout) vertical(up bool, x int) bool {
	s, _ := l.caretViewRow()
	switch {
	case up && s.part > 0:
		s.part--
	case !up && s.part+1 < len(l.wrap(s.row).starts):
		s.part++
	case up && l.lineUp():
		s = viewRow{l.caret.row, len(l.wrap(l.caret.row).starts) - 1}
	case !up && l.lineDown():
		s = viewRow{l.caret.row, 0}
	default:
		return false
	}
	l.seek(s, x)
	return true
}

// scroll moves the view as little as keeps the caret in it and the view full.
func (l *layout) scroll(height int) {
	caret, _ := l.caretViewRow()
	if caret.before(l.top) {
		l.top = caret
	}
	if l.is(l.top.row-1, fence) && l.top == caret && caret.part == 0 {
		l.top.row--
	}
	l.top.part = min(l.top.part, len(l.wrap(l.top.row).starts)-1)
	if highest, _ := l.step(caret, 1-height); l.top.before(highest) {
		l.top = highest
	}
	_, below := l.step(l.top, height-1)
	l.top, _ = l.step(l.top, below+1-height)
}
