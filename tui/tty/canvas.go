package tty

import (
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/vterm"
)

// minErase is the run of blanks from which erasing is shorter than writing spaces.
const minErase = 10

// Cursor is where the terminal's own cursor stands, and how it looks.
type Cursor struct {
	uv.Position
	Visible bool
	// Placed asks for the position even though the cursor is hidden: an input
	// method opens its window there.
	Placed bool
	// Style is the parameter of DECSCUSR; 0 is the terminal's own choice.
	Style int
}

// Canvas is a uv.Screen that knows what the terminal shows, and gives the bytes
// that make it show what was drawn since.
//
// It stands in for ultraviolet's renderer, which sends a whole row again
// whenever the row holds one wide character, so that each key typed beside
// Japanese text would cost the width of the window.
type Canvas struct {
	*uv.Buffer
	shown   []uv.Line
	dirty   []span
	erase   bool
	profile colorprofile.Profile

	// The terminal's state. at.X is -1 when we cannot be sure of it.
	at     uv.Position
	style  uv.Style
	link   uv.Link
	cursor Cursor
	out    []byte
}

// span is the columns from lo up to hi.
type span struct{ lo, hi int }

// NewCanvas returns a blank canvas, whose first frame clears the terminal.
func NewCanvas(cols, rows int, profile colorprofile.Profile) *Canvas {
	c := &Canvas{profile: profile, cursor: Cursor{Visible: true}}
	c.Resize(cols, rows)
	return c
}

// Resize blanks the canvas at a new size and forgets what the terminal shows.
func (c *Canvas) Resize(cols, rows int) {
	c.Buffer, c.shown = uv.NewBuffer(cols, rows), uv.NewBuffer(cols, rows).Lines
	c.dirty, c.erase = make([]span, rows), true
}

// WidthMethod implements uv.Screen.
func (c *Canvas) WidthMethod() uv.WidthMethod { return ansi.GraphemeWidth }

// Clear blanks the canvas.
func (c *Canvas) Clear() {
	c.Buffer.Clear()
	for y := range c.dirty {
		c.dirty[y] = span{0, c.Width()}
	}
}

// SetCell implements uv.Screen.
func (c *Canvas) SetCell(x, y int, cell *uv.Cell) {
	if y < 0 || y >= len(c.Lines) || x < 0 || x >= len(c.Lines[y]) {
		return
	}
	if cell == nil {
		cell = &uv.EmptyCell
	}
	line := c.Lines[y]
	lo, hi := x, min(x+cell.Width, len(line))
	switch {
	case cell.Width == 0 || sameCell(&line[x], cell):
		return
	case cell.Width == 1 && line[x].Width == 1:
		line[x] = *cell
	default:
		// Wide cells that this one covers in part are blanked whole.
		for lo > 0 && line[lo].Width == 0 {
			lo--
		}
		for hi < len(line) && line[hi].Width == 0 {
			hi++
		}
		for i := lo; i < hi; i++ {
			line[i] = uv.EmptyCell
		}
		line.Set(x, cell)
	}
	if d := c.dirty[y]; d.hi > 0 {
		lo, hi = min(lo, d.lo), max(hi, d.hi)
	}
	c.dirty[y] = span{lo, hi}
}

// sameCell is stricter than Cell.Equal, which takes a palette colour for its usual
// RGB value, and much quicker.
func sameCell(a, b *uv.Cell) bool {
	return a.Content == b.Content && a.Width == b.Width && a.Style == b.Style && a.Link == b.Link
}

// Frame returns the bytes that bring the terminal up to date, none if it is.
// They are valid until the next call.
func (c *Canvas) Frame(cursor Cursor) []byte {
	// A frame of several rows is shown at once and without a travelling cursor.
	// An echoed key is spared those bytes.
	const beginUpdate = ansi.SetModeSynchronizedOutput + ansi.HideCursor
	c.out = append(c.out[:0], beginUpdate...)
	rows := 0
	if c.erase {
		c.out = append(c.out, ansi.ResetStyle+ansi.EraseEntireScreen...)
		c.erase, c.style, c.at.X, rows = false, uv.Style{}, -1, 2
	}
	for y, d := range c.dirty {
		if before := len(c.out); d.hi > 0 {
			c.row(y, d)
			c.dirty[y] = span{}
			if len(c.out) > before {
				rows++
			}
		}
	}
	synchronized := rows > 1
	c.setLink(uv.Link{})
	c.placeCursor(cursor, synchronized)
	if !synchronized {
		return c.out[len(beginUpdate):]
	}
	c.out = append(c.out, ansi.ResetModeSynchronizedOutput...)
	return c.out
}

func (c *Canvas) placeCursor(cursor Cursor, hidden bool) {
	if !cursor.In(c.Bounds()) {
		cursor = Cursor{}
	}
	if cursor.Visible || cursor.Placed {
		c.skipTo(cursor.X, cursor.Y)
	}
	if !cursor.Visible {
		cursor.Style = c.cursor.Style
	}
	if cursor.Style != c.cursor.Style {
		c.out = append(c.out, ansi.SetCursorStyle(cursor.Style)...)
	}
	switch visible := c.cursor.Visible && !hidden; {
	case cursor.Visible && !visible:
		c.out = append(c.out, ansi.ShowCursor...)
	case !cursor.Visible && visible:
		c.out = append(c.out, ansi.HideCursor...)
	}
	c.cursor = cursor
}

func (c *Canvas) row(y int, d span) {
	line, shown := c.Lines[y], c.shown[y]
	overdrawnTo := 0 // cells before this column may have been overdrawn by a neighbour
	for x := d.lo; x < min(max(d.hi, overdrawnTo), len(line)); x++ {
		cell := &line[x]
		if x >= overdrawnTo && sameCell(cell, &shown[x]) {
			continue
		}
		if cell.Width == 0 {
			shown[x] = *cell
			continue
		}
		c.skipTo(x, y)
		c.setStyle(cell.Style)
		c.setLink(cell.Link)
		if n := blanks(line[x:max(d.hi, x)]); n >= minErase {
			c.csi(n, 'X')
			copy(shown[x:x+n], line[x:])
			x += n - 1
			continue
		}
		shown[x] = *cell
		if hasReliableWidth(cell) {
			c.out = append(c.out, cell.Content...)
			c.at.X += cell.Width
		} else {
			// Terminals draw such a cluster narrower or wider than we count it.
			// Clear its cells first, and paint again what it may have covered.
			// Half a wide character left behind makes tmux drop the cluster.
			end := x + cell.Width
			for end < len(line) && shown[end].Width == 0 {
				end++
			}
			c.csi(end-x, 'X')
			text, runes := vterm.Printable(cell.Content), utf8.RuneCountInString(cell.Content)
			if x == len(line)-1 && runes > 1 { // with no wrap pending, an accent would join the cell before
				text = ansi.SetModeAutoWrap + text + ansi.ResetModeAutoWrap
			}
			c.out = append(c.out, text...)
			c.at.X, overdrawnTo = -1, max(overdrawnTo, end, x+2*runes)
		}
		if c.at.X >= len(line) {
			c.at.X = -1
		}
	}
}

// blanks counts the plain spaces at the start of cells.
func blanks(cells uv.Line) int {
	for i := range cells {
		if !sameCell(&cells[i], &uv.EmptyCell) {
			return i
		}
	}
	return len(cells)
}

// hasReliableWidth reports whether all terminals give a cell the width that it has here:
// it is one printable character, and none of the symbols and emoji whose width
// has changed from one version of Unicode to the next.
func hasReliableWidth(cell *uv.Cell) bool {
	r, size := utf8.DecodeRuneInString(cell.Content)
	switch {
	case size != len(cell.Content) || r < ' ' || (r >= 0x7f && r < 0xa0):
		return false
	case r < 0x2300, r >= 0x2500 && r < 0x25fb, r >= 0x2800 && r < 0x2900:
		return cell.Width == 1
	}
	return (r >= 0x3000 && r < 0xd7a4) || (r >= 0xff00 && r < 0xfff0)
}

// skipTo moves to a cell, across a short gap by writing what is there already.
func (c *Canvas) skipTo(x, y int) {
	const shortGap = 3
	if c.at.Y == y && c.at.X >= 0 && x-c.at.X <= shortGap {
		for ; c.at.X < x; c.at.X++ {
			cell := &c.Lines[y][c.at.X]
			if len(cell.Content) != 1 || !hasReliableWidth(cell) || cell.Style != c.style || cell.Link != c.link {
				break
			}
			c.out = append(c.out, cell.Content...)
		}
	}
	c.move(x, y)
}

func (c *Canvas) move(x, y int) {
	switch sameRow := c.at.X >= 0 && c.at.Y == y; {
	case sameRow && x == c.at.X:
	case sameRow && x == c.at.X-1:
		c.out = append(c.out, '\b')
	case sameRow:
		c.csi(x+1, 'G')
	default:
		c.csi(y+1, ';')
		c.out = append(strconv.AppendInt(c.out, int64(x+1), 10), 'H')
	}
	c.at = uv.Pos(x, y)
}

func (c *Canvas) csi(n int, final byte) {
	c.out = append(strconv.AppendInt(append(c.out, "\x1b["...), int64(n), 10), final)
}

func (c *Canvas) setStyle(style uv.Style) {
	if style == c.style {
		return
	}
	reduced := uv.ConvertStyle(style, c.profile)
	sequence := reduced.String()
	if sequence != ansi.ResetStyle {
		sequence = "\x1b[0;" + sequence[len("\x1b["):]
	}
	c.out, c.style = append(c.out, sequence...), style
}

func (c *Canvas) setLink(link uv.Link) {
	if link != c.link {
		c.out = append(c.out, ansi.SetHyperlink(vterm.Printable(link.URL), vterm.Printable(link.Params))...)
		c.link = link
	}
}
