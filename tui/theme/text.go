package theme

import (
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style uv.Style
	// URL makes the text a hyperlink. Take it from [URL].
	URL string
}

// Line is a row of spans.
type Line []Span

// Clean returns s as one line that is safe to show: tabs and line breaks
// become spaces, and other control and direction characters go.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f:
			return r
		case r == '\t' || r == '\n' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// Truncate cuts s to at most width cells, and marks a cut with an ellipsis.
func Truncate(s string, width int) string {
	return Line{{Text: s}}.Truncate(width).String()
}

// Put draws s from column x of row y, stops before column maxX, and returns
// the column after it.
func Put(scr uv.Screen, x, y, maxX int, s string, style uv.Style) int {
	return Line{{Text: s, Style: style}}.Draw(scr, x, y, maxX)
}

// Draw draws the line from column x of row y, stops before column maxX, and
// returns the column after it.
func (l Line) Draw(scr uv.Screen, x, y, maxX int) int {
	return l.DrawOn(scr, x, y, maxX, uv.Style{})
}

// DrawOn is [Line.Draw] on a surface.
func (l Line) DrawOn(scr uv.Screen, x, y, maxX int, surface uv.Style) int {
	var cell uv.Cell
	for _, s := range l {
		cell.Style, cell.Link = Over(s.Style, surface), uv.Link{URL: s.URL}
		for g, w := range Graphemes(s.Text) {
			if x+w > maxX {
				return x
			}
			cell.Content, cell.Width = g, w
			scr.SetCell(x, y, &cell)
			x += w
		}
	}
	return x
}

// Width returns the number of cells that the line takes.
func (l Line) Width() int {
	n := 0
	for _, s := range l {
		n += Width(s.Text)
	}
	return n
}

// String returns the line's text alone.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.Text)
	}
	return b.String()
}

// Truncate cuts the line to at most width cells, and marks a cut with an
// ellipsis.
func (l Line) Truncate(width int) Line {
	if width <= 0 {
		return nil
	}
	if l.Width() <= width {
		return l
	}
	var cut Line
	room := width - 1
	for _, s := range l {
		var b strings.Builder
		for g, w := range Graphemes(s.Text) {
			room -= w
			if room < 0 {
				s.Text = b.String() + "…"
				return append(cut, s)
			}
			b.WriteString(g)
		}
		cut = append(cut, s)
	}
	return cut
}

// Fill paints an area with spaces in a style.
func Fill(scr uv.Screen, area uv.Rectangle, style uv.Style) {
	cell := uv.Cell{Content: " ", Width: 1, Style: style}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			scr.SetCell(x, y, &cell)
		}
	}
}

// Box clears an area, draws a rounded frame along its edge with a title (or
// none) in the top, and returns the area inside.
func Box(scr uv.Screen, area uv.Rectangle, title string, style uv.Style) uv.Rectangle {
	if area.Dx() < 2 || area.Dy() < 2 {
		return uv.Rectangle{}
	}
	Fill(scr, area, uv.Style{})
	frame := uv.RoundedBorder().Style(style)
	frame.Draw(scr, area)
	title = Truncate(title, area.Dx()-6)
	if title != "" {
		Put(scr, area.Min.X+2, area.Min.Y, area.Max.X-1, " "+title+" ", Bold(style))
	}
	return area.Inset(1)
}
