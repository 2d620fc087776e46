package vterm

import (
	"iter"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// cell is one column of a row.
type cell struct {
	r           rune   // 0 where nothing is written, and in the right half of a wide character
	clusterTail string // the rest of a cluster
	width       int    // 0 in the right half of a wide character
	style       style
}

func (c cell) text() string {
	if c.r == 0 {
		return " "
	}
	return string(c.r) + c.clusterTail
}

// A packed row is UTF-8 text, one cell per code point, with these marks among
// it. Control characters are never part of a cell, so the marks need no escape.
const (
	markRendition = 1 + iota // attributes, underline, three kinds of colour, their values
	markLink                 // two bytes of length, the link
	markCluster              // width, length, the text of one cell
)

// packer builds a packed row from left to right.
type packer struct {
	data   []byte
	style  style // in force at the end of data
	width  int   // columns of text; erased cells that only carry a colour may follow
	last   cell  // the last cell, if addCell added it
	popped bool  // nothing has been added since the last pop
}

func (p *packer) reset() {
	*p = packer{data: p.data[:0]}
}

func (p *packer) setStyle(s *style) {
	if s.rendition != p.style.rendition {
		kinds := byte(s.fg>>24 | s.bg>>24<<2 | s.underlineColor>>24<<4)
		p.data = append(p.data, markRendition, s.attrs, s.underline, kinds)
		for _, c := range [...]packedColor{s.fg, s.bg, s.underlineColor} {
			if c&colorKindMask == colorRGB {
				p.data = append(p.data, byte(c>>16), byte(c>>8))
			}
			if c != 0 {
				p.data = append(p.data, byte(c))
			}
		}
		p.style.rendition = s.rendition
	}
	if s.link != p.style.link {
		p.data = append(p.data, markLink, byte(len(s.link)>>8), byte(len(s.link)))
		p.data = append(p.data, s.link...)
		p.style.link = s.link
	}
}

// addText appends text in which each code point is a cell.
func (p *packer) addText(text []byte, width int, s *style) {
	p.setStyle(s)
	p.data = append(p.data, text...)
	p.width += width
	p.last.width, p.popped = 0, false
}

func (p *packer) addCell(c cell) {
	p.setStyle(&c.style)
	if c.clusterTail != "" {
		p.data = append(p.data, markCluster, byte(c.width), byte(utf8.RuneLen(c.r)+len(c.clusterTail)))
	}
	p.data = append(utf8.AppendRune(p.data, max(c.r, ' ')), c.clusterTail...)
	p.width += c.width
	p.last, p.popped = c, false
}

// addRun moves as much of r as fits in room columns, and returns its width.
func (p *packer) addRun(r *run, room int) (width int) {
	text := r.text
	for r.text != "" {
		rest := r.text
		_, w := r.next()
		if width+w > room {
			r.text = rest
			break
		}
		width += w
	}
	switch text = text[:len(text)-len(r.text)]; {
	case width == 0:
	case r.cluster != 0:
		first, size := utf8.DecodeRuneInString(text)
		p.addCell(cell{first, text[size:], width, r.style})
	default:
		p.addText([]byte(text), width, &r.style)
	}
	return width
}

// pop takes back the cell that was added last. It cannot go further back.
func (p *packer) pop() cell {
	c := p.last
	if c.width == 0 {
		r, _ := utf8.DecodeLastRune(p.data)
		c = cell{r: r, width: runeWidth(r), style: p.style}
	}
	size := utf8.RuneLen(c.r) + len(c.clusterTail)
	if c.clusterTail != "" {
		size += 3
	}
	p.data, p.width, p.popped = p.data[:len(p.data)-size], p.width-c.width, true
	return c
}

// run is a stretch of a row in one style.
type run struct {
	text    string
	style   style
	cluster int // if not 0, text is a single cell of this width
}

// next removes the first cell from r and returns its text and width.
func (r *run) next() (text string, width int) {
	size, width := len(r.text), r.cluster
	if width == 0 {
		size, width = 1, 1
		if r.text[0] >= utf8.RuneSelf {
			var first rune
			first, size = utf8.DecodeRuneInString(r.text)
			width = runeWidth(first)
		}
	}
	text, r.text = r.text[:size], r.text[size:]
	return text, width
}

// Line is one row of the screen or the scrollback. It is immutable, and two
// lines are equal if they look the same. The zero Line is empty.
type Line struct {
	data  string
	width int

	// Wrapped is set if the text goes on in the next row, so that a copy should
	// join the two without a line break.
	Wrapped bool
}

func (l Line) runs() iter.Seq[run] {
	return func(yield func(run) bool) {
		var s style
		for data := l.data; data != ""; {
			size, cluster := 0, 0
			switch data[0] {
			case markRendition:
				s.rendition, data = unpackRendition(data[1:])
				continue
			case markLink:
				end := 3 + int(data[1])<<8 + int(data[2])
				s.link, data = data[3:end], data[end:]
				continue
			case markCluster:
				cluster, size, data = int(data[1]), int(data[2]), data[3:]
			default:
				for size < len(data) && data[size] > markCluster {
					size++
				}
			}
			if !yield(run{data[:size], s, cluster}) {
				return
			}
			data = data[size:]
		}
	}
}

func unpackRendition(data string) (r rendition, rest string) {
	r.attrs, r.underline = data[0], data[1]
	kinds, data := packedColor(data[2]), data[3:]
	var colors [3]packedColor
	for i := range colors {
		c := kinds >> (2 * i) << 24 & colorKindMask
		if c == colorRGB {
			c, data = c|packedColor(data[0])<<16|packedColor(data[1])<<8, data[2:]
		}
		if c != 0 {
			c, data = c|packedColor(data[0]), data[1:]
		}
		colors[i] = c
	}
	r.fg, r.bg, r.underlineColor = colors[0], colors[1], colors[2]
	return r, data
}

// cells yields each character with its column, without the right halves.
func (l Line) cells() iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		x := 0
		for r := range l.runs() {
			for r.text != "" {
				text, width := r.next()
				first, size := utf8.DecodeRuneInString(text)
				if x >= l.width {
					first = 0
				}
				if !yield(x, cell{first, text[size:], width, r.style}) {
					return
				}
				x += width
			}
		}
	}
}

// Text returns the line's characters, without trailing spaces.
func (l Line) Text() string {
	var b strings.Builder
	for r := range l.runs() {
		b.WriteString(r.text)
	}
	return strings.TrimRight(b.String(), " ")
}

// ANSI returns the line with SGR and OSC 8 sequences. It starts and ends in the
// default style.
func (l Line) ANSI() string {
	var b strings.Builder
	last := uv.EmptyCell
	change := func(to uv.Cell) {
		b.WriteString(to.Style.Diff(&last.Style))
		if to.Link != last.Link {
			b.WriteString(ansi.SetHyperlink(to.Link.URL, to.Link.Params))
		}
		last = to
	}
	for r := range l.runs() {
		change(r.style.blank())
		b.WriteString(r.text)
	}
	change(uv.EmptyCell)
	return b.String()
}

// Cells returns a cell for each column up to the last one that is not empty.
// The right half of a wide character is a zero cell.
func (l Line) Cells() uv.Line {
	cells := make(uv.Line, 0, l.width)
	for r := range l.runs() {
		c := r.style.blank()
		for r.text != "" {
			c.Content, c.Width = r.next()
			cells = append(cells, c)
			if c.Width == 2 {
				cells = append(cells, uv.Cell{})
			}
		}
	}
	return cells
}

// Draw fills the first row of area with the line, cut or padded to fit.
func (l Line) Draw(dst uv.Screen, area uv.Rectangle) {
	if area.Empty() {
		return
	}
	var c uv.Cell // escapes through dst, so there is one for the whole row
	x, y := area.Min.X, area.Min.Y
text:
	for r := range l.runs() {
		c = r.style.blank()
		for r.text != "" {
			c.Content, c.Width = r.next()
			if x+c.Width > area.Max.X {
				break text
			}
			dst.SetCell(x, y, &c)
			x += c.Width
		}
	}
	for c = uv.EmptyCell; x < area.Max.X; x++ {
		dst.SetCell(x, y, &c)
	}
}
