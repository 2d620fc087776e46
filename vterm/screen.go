package vterm

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Screen is a terminal at one moment. Nothing changes it afterwards, and its
// holder must not change Lines.
type Screen struct {
	Cols, Rows int
	Lines      []Line
	Top        int64 // the number of Lines[0]; see [Extent]
	Cursor     Cursor
	Title      string
	Modes      Modes

	// Bells and Copies count bells and OSC 52 copies since the start, so that
	// each of several viewers can tell what is new to it.
	Bells, Copies uint64
}

// Cursor is where the program's cursor is and how it looks.
type Cursor struct {
	X, Y    int
	Visible bool
	Shape   uv.CursorShape
	Blink   bool
	Styled  bool // the program chose Shape and Blink; else the viewer's own apply
}

// Modes are those of the program's modes that matter outside this package.
type Modes struct {
	AltScreen      bool
	BracketedPaste bool
	Mouse          bool // it wants mouse events
	MouseMotion    bool // even with no button down
}

// Extent gives the numbers of the lines that can be read. A line keeps its
// number as it scrolls, for as long as Epoch stays the same; a change of width
// wraps and numbers the lines anew.
type Extent struct {
	First int64 // the oldest line of the scrollback
	Top   int64 // the screen's first row
	End   int64 // just past the screen's last row
	Epoch uint64
}

// frame returns the rows and the cursor that readers may see now.
func (e *Emulator) frame() Screen {
	if e.frozen != nil {
		return *e.frozen
	}
	return Screen{
		Cols:  e.cols,
		Rows:  e.rows,
		Lines: e.screen.lines(),
		Top:   e.history.end,
		Cursor: Cursor{
			X:       min(e.cur.x, e.cols-1),
			Y:       e.cur.y,
			Visible: e.modes.showCursor,
			Shape:   uv.CursorShape(max(e.cursorStyle-1, 0) / 2),
			Blink:   e.cursorStyle == 0 || e.cursorStyle%2 == 1,
			Styled:  e.cursorStyle != 0,
		},
	}
}

// Snapshot returns the screen, never in the middle of a synchronised update. It
// costs little more than the rows that changed since the last call.
func (e *Emulator) Snapshot() Screen {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.frame()
	s.Title, s.Bells, s.Copies = e.title, e.alerts.Bells, e.copies
	s.Modes = Modes{
		AltScreen:      e.main != nil,
		BracketedPaste: e.modes.bracketedPaste,
		Mouse:          e.modes.mouse != 0,
		MouseMotion:    e.modes.mouse == modeMouseMotion,
	}
	return s
}

// Extent returns the range of lines that exist now.
func (e *Emulator) Extent() Extent {
	e.mu.Lock()
	defer e.mu.Unlock()
	top := e.history.end
	if e.frozen != nil {
		top = e.frozen.Top
	}
	return Extent{First: min(e.history.first(), top), Top: top, End: top + int64(e.rows), Epoch: e.epoch}
}

// Lines returns the n lines from the given number on, from the scrollback and
// the screen. One that no longer exists, or not yet, is empty.
func (e *Emulator) Lines(from int64, n int) []Line {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lines(e.frame(), from, max(n, 0))
}

func (e *Emulator) lines(s Screen, from int64, count int) []Line {
	lines := make([]Line, count)
	for i := range lines {
		switch n := from + int64(i); {
		case n >= s.Top+int64(s.Rows):
		case n >= s.Top:
			lines[i] = s.Lines[n-s.Top]
		case n >= e.history.first():
			lines[i] = e.history.line(n)
		}
	}
	return lines
}

// Capture returns the screen as text, with a line break after each row,
// optionally after the scrollback and with its styles.
func (e *Emulator) Capture(scrollback, styled bool) string {
	var b strings.Builder
	for _, l := range e.allLines(scrollback) {
		if styled {
			b.WriteString(l.ANSI())
		} else {
			b.WriteString(l.Text())
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (e *Emulator) allLines(scrollback bool) []Line {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.frame()
	if !scrollback {
		return s.Lines
	}
	first := min(e.history.first(), s.Top)
	return e.lines(s, first, int(s.Top-first)+s.Rows)
}

// lineAt returns lines[y], or an empty line if there is none.
func lineAt(lines []Line, y int) Line {
	if y < 0 || y >= len(lines) {
		return Line{}
	}
	return lines[y]
}

// Row returns the text of row y without trailing spaces, or "" if there is no
// such row.
func (s Screen) Row(y int) string {
	return lineAt(s.Lines, y).Text()
}

// String returns the text of all rows, with line breaks between them.
func (s Screen) String() string {
	rows := make([]string, len(s.Lines))
	for y := range rows {
		rows[y] = s.Row(y)
	}
	return strings.Join(rows, "\n")
}

// Cell returns the cell at x, y, which is empty outside the screen. To read a
// whole row, [Line.Cells] is quicker.
func (s Screen) Cell(x, y int) uv.Cell {
	if c := lineAt(s.Lines, y).Cells().At(x); c != nil {
		return *c
	}
	return uv.EmptyCell
}

// Draw fills area with the screen's top left, cut or padded to fit.
func (s Screen) Draw(dst uv.Screen, area uv.Rectangle) {
	for y := range area.Dy() {
		lineAt(s.Lines, y).Draw(dst, uv.Rect(area.Min.X, area.Min.Y+y, area.Dx(), 1))
	}
}

// DrawChanged is Draw for an area that still shows drawn: it touches only the
// rows that differ.
func (s Screen) DrawChanged(dst uv.Screen, area uv.Rectangle, drawn Screen) {
	for y := range area.Dy() {
		if l := lineAt(s.Lines, y); l.data != lineAt(drawn.Lines, y).data {
			l.Draw(dst, uv.Rect(area.Min.X, area.Min.Y+y, area.Dx(), 1))
		}
	}
}
