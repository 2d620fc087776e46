package theme

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// A grapheme past either limit, such as a pile of accents, goes on in the next cell.
const (
	maxCellBytes = 64
	maxCellWidth = 8
)

// dottedCircle carries a combining mark that has no letter before it.
const dottedCircle = "◌"

// Graphemes yields the cells of s, cleaned, each with its width.
//
// Some terminals draw a grapheme as one glyph, and others, such as tmux, draw each
// of its spacing characters: "ﾊﾟ", "कि" and "👍🏽" take more columns there. A cell has
// the larger of the two widths, so that its neighbour never overwrites a part of it.
func Graphemes(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text, width := range cells(Clean(s)) {
			if width == 0 {
				continue
			}
			if first, _ := utf8.DecodeRuneInString(text); runeWidth(first) == 0 {
				text = dottedCircle + text
			}
			if !yield(text, width) {
				return
			}
		}
	}
}

// cells cuts s into the text of each cell and its width, which is 0 for invisible
// formatting characters. s must be free of control characters.
func cells(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for g := displaywidth.StringGraphemes(s); g.Next(); {
			for rest := g.Value(); rest != ""; {
				size, width := firstCell(rest)
				if !yield(rest[:size], width) {
					return
				}
				rest = rest[size:]
			}
		}
	}
}

// firstCell returns how many bytes of a grapheme fit into one cell, and its width.
func firstCell(grapheme string) (size, width int) {
	if len(grapheme) == 1 {
		return 1, 1
	}
	size = len(grapheme)
	visible := false
	for i, r := range grapheme {
		w := runeWidth(r)
		visible = visible || w > 0 || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
		if i == 0 && w == 0 {
			w = 1 // the dotted circle
		}
		if i >= maxCellBytes || width+w > maxCellWidth {
			size = i
			break
		}
		width += w
	}
	if !visible {
		return size, 0
	}
	return size, max(width, displaywidth.String(grapheme[:size]))
}

// runeWidth returns the columns that r takes in a terminal that knows no graphemes.
func runeWidth(r rune) int {
	const softHyphen = '\u00ad'
	switch {
	case r == softHyphen, unicode.Is(unicode.Prepended_Concatenation_Mark, r):
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case r >= 0x1160 && r <= 0x11ff, r >= 0xd7b0 && r <= 0xd7ff: // the later parts of a Hangul syllable
		return 0
	case unicode.Is(unicode.Regional_Indicator, r): // half a flag
		return 1
	}
	return max(displaywidth.Rune(r), 1)
}

// Width returns the number of columns that s takes.
func Width(s string) int {
	n := 0
	for _, w := range cells(Clean(s)) {
		n += w
	}
	return n
}
