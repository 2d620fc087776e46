package tty

import uv "github.com/charmbracelet/ultraviolet"

// cellStyle is how a cell looks, apart from its text.
type cellStyle struct {
	style uv.Style
	link  uv.Link
}

// shownCell is what the terminal shows in one cell. It has less than a third of a
// uv.Cell's size, and its zero value is a blank, because setting up the memory of a
// window is the largest part of the host's work before a first frame.
type shownCell struct {
	content string
	drawnIn *cellStyle // shared by the cells that look alike; nil in a blank
	extra   int        // columns after the first; -1 in the second half of a wide character
}

var secondHalf = shownCell{extra: -1}

func (s *shownCell) width() int { return s.extra + 1 }

func (s *shownCell) is(cell *uv.Cell) bool {
	switch {
	case cell.Width == 0 || s.width() != cell.Width:
		return s.width() == cell.Width
	case s.drawnIn == nil:
		return sameCell(cell, &uv.EmptyCell)
	}
	return s.content == cell.Content && s.drawnIn.style == cell.Style && s.drawnIn.link == cell.Link
}
