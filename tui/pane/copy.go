package pane

import (
	"cmp"
	"fmt"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
	"pullcept/vterm"
)

// cellPos is a cell of the scrollback or the screen, by the line's number in vterm.Extent.
type cellPos struct {
	line int64
	x    int
}

func (a cellPos) compare(b cellPos) int {
	return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.x, b.x))
}

// copyMode is one viewer's cursor and selection in a terminal's lines. The program keeps
// running, and what it prints does not move the view.
type copyMode struct {
	look  *look.Look
	term  *vterm.Emulator
	epoch uint64
	top   int64
	rows  int
	at    cellPos

	anchor *cellPos // the other end of the selection
	lines  bool     // whole lines are selected
	// byWheel is set if the wheel started copy mode; scrolling to the end then leaves it.
	byWheel bool

	field  *look.Field // a search being typed
	query  string
	step   int64 // its direction: -1 is towards older lines
	failed bool

	cursor uv.Position // on the screen, as last drawn
}

// StartCopy enters copy mode at the program's cursor.
func (p *Pane) StartCopy() {
	if p.copy != nil {
		p.copy.byWheel = false
		return
	}
	s := p.term.Snapshot()
	p.copy = &copyMode{
		look: p.look, term: p.term, epoch: p.term.Extent().Epoch, rows: max(p.area.Dy(), 1), step: -1,
		top: s.Top + int64(p.cropped), at: cellPos{s.Top + int64(s.Cursor.Y), s.Cursor.X},
	}
}

// Do does an action of copy mode, and returns the text if it was to copy.
func (p *Pane) Do(a keys.Action) (copied string) {
	c := p.copy
	if c == nil {
		return ""
	}
	c.clampCursor()
	c.failed = false
	switch a {
	case keys.CopyYank:
		p.copy = nil
		return c.text()
	case keys.CopyLeave:
		p.copy = nil
	case keys.CopySelect, keys.CopySelectLines:
		lines := a == keys.CopySelectLines
		if c.anchor == nil {
			c.anchor = new(c.at)
		} else if lines == c.lines {
			c.anchor = nil
		}
		c.lines = lines
	case keys.CopySearchUp:
		c.field, c.step = look.NewField(""), -1
	case keys.CopySearchDown:
		c.field, c.step = look.NewField(""), 1
	case keys.CopyNextMatch:
		c.search(c.step)
	case keys.CopyPreviousMatch:
		c.search(-c.step)
	default:
		c.move(a)
	}
	return ""
}

func (c *copyMode) cells(line int64) uv.Line { return c.term.Lines(line, 1)[0].Cells() }

func (c *copyMode) move(a keys.Action) {
	row := c.cells(c.at.line)
	switch a {
	case keys.CopyUp:
		c.at.line--
	case keys.CopyDown:
		c.at.line++
	case keys.CopyLeft:
		c.at.x--
	case keys.CopyRight:
		c.at.x++
		if c.at.x < len(row) && row[c.at.x].Width == 0 {
			c.at.x++
		}
	case keys.CopyPageUp:
		c.scroll(-c.rows)
	case keys.CopyPageDown:
		c.scroll(c.rows)
	case keys.CopyHalfUp:
		c.scroll(-c.rows / 2)
	case keys.CopyHalfDown:
		c.scroll(c.rows / 2)
	case keys.CopyTop:
		c.at = cellPos{c.term.Extent().First, 0}
	case keys.CopyBottom:
		c.at = cellPos{c.term.Extent().End - 1, 0}
	case keys.CopyLineStart:
		c.at.x = 0
	case keys.CopyLineEnd:
		for c.at.x = len(row) - 1; c.at.x > 0 && blank(row, c.at.x); {
			c.at.x--
		}
	case keys.CopyNextWord:
		c.seek(1, startsWord)
	case keys.CopyPreviousWord:
		c.seek(-1, startsWord)
	case keys.CopyWordEnd:
		c.seek(1, endsWord)
	}
}

func (c *copyMode) scroll(by int) { c.top, c.at.line = c.top+int64(by), c.at.line+int64(by) }

func blank(row uv.Line, x int) bool { return x < 0 || x >= len(row) || row[x].Content == " " }

func startsWord(row uv.Line, x int) bool { return !blank(row, x) && blank(row, x-1) }
func endsWord(row uv.Line, x int) bool {
	return !blank(row, x) && row[x].Width > 0 && blank(row, x+row[x].Width)
}

// seek moves to the nearest cell in a direction that found accepts, if there is one.
func (c *copyMode) seek(step int, found func(row uv.Line, x int) bool) {
	extent := c.term.Extent()
	for line := c.at.line; line >= extent.First && line < extent.End; line += int64(step) {
		row, x := c.cells(line), 0
		switch {
		case line == c.at.line:
			x = min(c.at.x, len(row)) + step
		case step < 0:
			x = len(row) - 1
		}
		for ; x >= 0 && x < len(row); x += step {
			if found(row, x) {
				c.at = cellPos{line, x}
				return
			}
		}
	}
}

// clampCursor keeps the cursor on a character that exists, and in view.
func (c *copyMode) clampCursor() {
	extent := c.term.Extent()
	if extent.Epoch != c.epoch { // wrapped anew, so the numbers mean nothing
		c.epoch, c.at, c.anchor = extent.Epoch, cellPos{extent.End - 1, 0}, nil
	}
	cols, _ := c.term.Size()
	c.at = c.charStart(cellPos{min(max(c.at.line, extent.First), extent.End-1), min(max(c.at.x, 0), cols-1)})
	c.top = min(max(c.top, c.at.line-int64(c.rows)+1), c.at.line)
	c.top = max(min(c.top, extent.End-int64(c.rows)), extent.First)
}

// charStart returns where the character that covers a cell starts.
func (c *copyMode) charStart(at cellPos) cellPos {
	if row := c.cells(at.line); at.x > 0 && at.x < len(row) && row[at.x].Width == 0 {
		at.x--
	}
	return at
}

// selection returns its first and last cell. With none, that is the cursor's line.
func (c *copyMode) selection() (from, to cellPos) {
	from, to = c.at, c.at
	if c.anchor != nil {
		from = *c.anchor
	}
	if from.compare(to) > 0 {
		from, to = to, from
	}
	if c.lines || c.anchor == nil {
		cols, _ := c.term.Size()
		from.x, to.x = 0, cols-1
	}
	return from, to
}

// text returns the selection, with rows that were wrapped joined again.
func (c *copyMode) text() string {
	from, to := c.selection()
	from.line = max(from.line, c.term.Extent().First)
	lines := c.term.Lines(from.line, int(to.line-from.line)+2)
	var text strings.Builder
	for i := range len(lines) - 1 {
		var part strings.Builder
		for x, cell := range c.rowCells(lines[i], lines[i+1]) {
			if at := (cellPos{from.line + int64(i), x}); at.compare(from) >= 0 && at.compare(to) <= 0 {
				part.WriteString(cell.Content)
			}
		}
		if isLast := i == len(lines)-2; lines[i].Wrapped && !isLast {
			text.WriteString(part.String())
		} else {
			text.WriteString(strings.TrimRight(part.String(), " ") + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// rowCells returns a line's cells, with the spaces that stand before a wrap. The
// gap left by a wide character that did not fit is not one.
func (c *copyMode) rowCells(line, next vterm.Line) uv.Line {
	row := line.Cells()
	if !line.Wrapped {
		return row
	}
	cols, _ := c.term.Size()
	if after := next.Cells(); len(after) > 0 && after[0].Width > 1 && blank(row, cols-1) {
		cols--
	}
	return append(row, uv.NewLine(max(cols-len(row), 0))...)[:cols]
}

func (c *copyMode) titleNote() string {
	extent := c.term.Extent()
	return c.look.Tr.T("copy mode") + fmt.Sprintf(" %d/%d", max(extent.Top-c.top, 0), extent.Top-extent.First)
}

func (c *copyMode) draw(scr uv.Screen, area uv.Rectangle, focused bool) {
	if area.Empty() {
		return
	}
	c.rows = area.Dy()
	c.clampCursor()
	from, to := c.selection()
	lines := c.term.Lines(c.top-1, c.rows+2)
	for i := range c.rows {
		line, y := c.top+int64(i), area.Min.Y+i
		lines[i+1].Draw(scr, uv.Rect(area.Min.X, y, area.Dx(), 1))
		mark := func(lo, hi int, style uv.Style) {
			for x := area.Min.X + max(lo, 0); x < min(area.Min.X+hi, area.Max.X); x++ {
				if cell := scr.CellAt(x, y); cell != nil && cell.Width > 0 {
					marked := *cell
					marked.Style = style
					scr.SetCell(x, y, &marked)
				}
			}
		}
		cols, _ := c.term.Size()
		for _, m := range c.matches(lines[i], lines[i+1]) { // those that run on from the row above
			mark(0, m.hi-cols, c.look.Match)
		}
		for _, m := range c.matches(lines[i+1], lines[i+2]) {
			mark(m.lo, m.hi, c.look.Match)
		}
		if c.anchor != nil && line >= from.line && line <= to.line {
			lo, hi := 0, area.Dx()
			if line == from.line {
				lo = from.x
			}
			if line == to.line {
				hi = to.x + 1
			}
			mark(lo, hi, uv.Style{Attrs: uv.AttrReverse})
		}
	}
	c.cursor = area.Min.Add(uv.Pos(min(c.at.x, area.Dx()-1), int(c.at.line-c.top)))
	if focused {
		c.drawSearch(scr, uv.Rect(area.Min.X, area.Max.Y-1, area.Dx(), 1))
	}
}

func (c *copyMode) drawSearch(scr uv.Screen, row uv.Rectangle) {
	l := c.look
	switch {
	case c.field != nil:
		theme.Fill(scr, row, l.Bar)
		row.Min.X = theme.Put(scr, row.Min.X, row.Min.Y, row.Max.X-1, " "+l.Tr.T("search")+": ", theme.Over(l.Key, l.Bar))
		c.cursor = c.field.Draw(scr, row, l.Bar)
	case c.failed:
		theme.Fill(scr, row, l.Bar)
		theme.Put(scr, row.Min.X+1, row.Min.Y, row.Max.X, l.Tr.T("not found: %s", c.query), theme.Over(l.Warn, l.Bar))
	}
}
