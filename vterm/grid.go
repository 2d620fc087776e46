package vterm

import (
	"strconv"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// vt10x has one rune per cell and erases with a space, so two noncharacters
// stand in for what it cannot tell apart.
const (
	typedSpace = '\ufffe'
	rightHalf  = '\uffff'
)

// flushAt bounds the commands that wait for vt10x.
const flushAt = 4096

// cellAttrs is what vt10x cannot store of a cell. A cell's 24-bit foreground holds
// the index of its cellAttrs instead of a colour.
type cellAttrs struct {
	style       style
	clusterTail string
}

// grid stores and edits the cells of a screen in vt10x, by the few sequences that
// it reads right. Callers keep positions in range and wide characters whole.
type grid struct {
	vt         vt10x.Terminal
	cols, rows int

	pending []byte    // commands not yet given to vt
	x, y    int       // vt's cursor after them
	pen     cellAttrs // and its pen

	attrs []cellAttrs
	ids   map[cellAttrs]int
}

func newGrid(cols, rows int) *grid {
	return &grid{
		vt:      vt10x.New(vt10x.WithSize(cols, rows)),
		cols:    cols,
		rows:    rows,
		pending: []byte("\x1b[?7l"), // wrapping is the front end's job
		ids:     map[cellAttrs]int{},
	}
}

func (g *grid) flush() {
	_, _ = g.vt.Write(g.pending) // it fails only if reading a byte slice does
	g.pending = g.pending[:0]
}

func (g *grid) command(final byte, args ...int) {
	g.pending = append(g.pending, "\x1b["...)
	for _, arg := range args {
		g.pending = append(strconv.AppendInt(g.pending, int64(arg), 10), ';')
	}
	g.pending[len(g.pending)-1] = final
}

// prepare puts vt's cursor at x, y with the pen l.
func (g *grid) prepare(x, y int, l cellAttrs) {
	if len(g.pending) > flushAt {
		g.flush()
	}
	if l != g.pen {
		g.setPen(l)
	}
	if x != g.x || y != g.y {
		g.command('H', y+1, x+1)
		g.x, g.y = x, y
	}
}

func (g *grid) setPen(l cellAttrs) {
	if l == (cellAttrs{}) {
		g.command('m', 0)
		g.pen = l
		return
	}
	if len(g.attrs) > 2*g.cols*g.rows {
		g.compact()
	}
	id, known := g.ids[l]
	if !known {
		id = len(g.attrs)
		g.attrs, g.ids[l] = append(g.attrs, l), id
	}
	g.command('m', 38, 2, id>>16, id>>8&0xff, id&0xff)
	g.pen = l
}

// compact forgets the attrs that no cell has any more. At least half are unused
// by now, so the copy takes amortised constant time.
func (g *grid) compact() {
	old := *g
	*g = *newGrid(g.cols, g.rows)
	for y := range g.rows {
		for x := range g.cols {
			if c := old.cell(x, y); c.width > 0 {
				g.set(x, y, c)
			}
		}
	}
}

func (g *grid) cell(x, y int) cell {
	if len(g.pending) > 0 {
		g.flush()
	}
	glyph := g.vt.Cell(x, y)
	c := cell{r: glyph.Char, width: 1}
	if glyph.FG != vt10x.DefaultFG {
		l := &g.attrs[glyph.FG]
		c.style, c.clusterTail = l.style, l.clusterTail
	}
	switch c.r {
	case ' ':
		c.r = 0
	case typedSpace:
		c.r = ' '
	case rightHalf:
		return cell{style: c.style}
	}
	if (c.r >= utf8.RuneSelf || c.clusterTail != "") && x+1 < g.cols && g.vt.Cell(x+1, y).Char == rightHalf {
		c.width = 2
	}
	return c
}

func (g *grid) set(x, y int, c cell) {
	g.prepare(x, y, cellAttrs{c.style, c.clusterTail})
	switch c.r {
	case 0:
		c.r = ' '
	case ' ':
		c.r = typedSpace
	case typedSpace, rightHalf:
		c.r = utf8.RuneError
	}
	g.pending = utf8.AppendRune(g.pending, c.r)
	if c.width == 2 {
		g.pending = utf8.AppendRune(g.pending, rightHalf)
	}
	g.x += c.width
}

func (g *grid) erase(x, y, n int, fill style) {
	g.prepare(x, y, cellAttrs{style: fill})
	g.command('X', n)
}

// shift inserts n cells at x, or deletes -n.
func (g *grid) shift(x, y, n int, fill style) {
	g.prepare(x, y, cellAttrs{style: fill})
	if n > 0 {
		g.command('@', n)
	} else {
		g.command('P', -n)
	}
}

// scroll moves the rows top to bottom up by n, or down by -n.
func (g *grid) scroll(top, bottom, n int, fill style) {
	g.prepare(g.x, g.y, cellAttrs{style: fill})
	g.command('r', top+1, bottom+1)
	g.x, g.y = 0, 0 // setting the region sends the cursor home
	if n > 0 {
		g.command('S', n)
	} else {
		g.command('T', -n)
	}
}
