package composer

import (
	"sort"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"pullcept/tui/internal/scroll"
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
	top   scroll.Position // the first row in view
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

// height returns how many rows a line is wrapped to.
func (l *layout) height(row int) int { return len(l.wrap(row).starts) }

func (l *layout) step(s scroll.Position, n int) scroll.Position {
	return s.Step(n, len(l.lines), l.height)
}

// rows counts the rows of the text, up to limit.
func (l *layout) rows(limit int) int {
	n := l.height(0)
	for row := 1; row < len(l.lines) && n < limit; row++ {
		n += l.height(row)
	}
	return min(n, max(limit, 1))
}

func (l *layout) indent(row int) int {
	if l.lines[row].kind == prose {
		return 0
	}
	return codeIndent
}

// caretViewRow returns the caret's row and column on the screen.
func (l *layout) caretViewRow() (scroll.Position, int) {
	w := l.wrap(l.caret.row)
	at := min(l.caret.col+tabExtra*strings.Count(l.line().text[:l.caret.col], "\t"), len(w.text))
	part := sort.SearchInts(w.starts, at+1) - 1
	return scroll.Position{Item: l.caret.row, Row: part}, min(l.indent(l.caret.row)+theme.Width(w.text[w.starts[part]:at]), l.width)
}

// seek puts the caret in a row, at column x or as near as the text goes.
func (l *layout) seek(s scroll.Position, x int) {
	w, text := l.wrap(s.Item), l.lines[s.Item].text
	from, to := w.bounds(s.Row)
	x -= l.indent(s.Item)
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
	l.moveTo(textPos{s.Item, col})
}

// vertical moves the caret one row up or down, towards column x, if there is such a row.
func (l *layout) vertical(up bool, x int) {
	s, _ := l.caretViewRow()
	switch {
	case up && s.Row > 0:
		s.Row--
	case !up && s.Row+1 < l.height(s.Item):
		s.Row++
	case up && l.lineUp():
		s = scroll.Position{Item: l.caret.row, Row: l.height(l.caret.row) - 1}
	case !up && l.lineDown():
		s = scroll.Position{Item: l.caret.row}
	default:
		return
	}
	l.seek(s, x)
}

// scroll moves the view as little as keeps the caret in it and the view full.
func (l *layout) scroll(height int) {
	caret, _ := l.caretViewRow()
	if caret.Before(l.top) {
		l.top = caret
	}
	if l.is(l.top.Item-1, fence) && l.top == caret && caret.Row == 0 {
		l.top.Item--
	}
	l.top.Row = min(l.top.Row, l.height(l.top.Item)-1)
	if highest := l.step(caret, 1-height); l.top.Before(highest) {
		l.top = highest
	}
	l.top = l.step(l.step(l.top, height-1), 1-height)
}
