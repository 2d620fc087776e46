package composer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

func (b *buffer) moveTo(p textPos) { b.caret, b.last = p, moved }

// charBack returns where the character before the caret starts.
func (b *buffer) charBack() int {
	last := ""
	for g := displaywidth.StringGraphemes(b.line().text[:b.caret.col]); g.Next(); {
		last = g.Value()
	}
	return b.caret.col - len(last)
}

// charAhead returns where the character after the caret ends.
func (b *buffer) charAhead() int {
	if g := displaywidth.StringGraphemes(b.line().text[b.caret.col:]); g.Next() {
		return b.caret.col + len(g.Value())
	}
	return b.caret.col
}

// script sorts runes for the word keys. Japanese has no spaces, so there a
// word ends where the script changes.
type script uint8

const (
	gap script = iota
	letters
	kanji
	hiragana
	katakana
	joining // takes the script of the rune before
)

func scriptOf(r rune) script {
	switch {
	case r == 'ー' || unicode.IsMark(r):
		return joining
	case unicode.Is(unicode.Han, r):
		return kanji
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r):
		return katakana
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return letters
	}
	return gap
}

// wordStep returns the bytes that a word key passes: a gap, then one word.
// next reads the rune that comes after n bytes, and gives size 0 at the end.
func wordStep(next func(n int) (r rune, size int)) int {
	n, word := 0, gap
	for r, size := next(n); size > 0; r, size = next(n) {
		if s := scriptOf(r); word == gap && s != joining {
			word = s
		} else if s != word && s != joining {
			break
		}
		n += size
	}
	return n
}

func (b *buffer) wordBack() int {
	text := b.line().text[:b.caret.col]
	return len(text) - wordStep(func(n int) (rune, int) {
		// What joins belongs to the rune before it, so the two are passed as one.
		base := strings.TrimRightFunc(text[:len(text)-n], func(r rune) bool { return scriptOf(r) == joining })
		r, size := utf8.DecodeLastRuneInString(base)
		return r, len(text) - n - len(base) + size
	})
}

func (b *buffer) wordAhead() int {
	text := b.line().text[b.caret.col:]
	return b.caret.col + wordStep(func(n int) (rune, int) { return utf8.DecodeRuneInString(text[n:]) })
}

// back moves to col or, from the start of a line, to the end of the one before.
func (b *buffer) back(col int) {
	if b.caret.col > 0 {
		b.moveTo(textPos{b.caret.row, col})
	} else if b.lineUp() {
		b.caret.col = len(b.line().text)
	}
}

// ahead moves to col or, from the end of a line, to the start of the next.
func (b *buffer) ahead(col int) {
	if b.caret.col < len(b.line().text) {
		b.moveTo(textPos{b.caret.row, col})
	} else {
		b.lineDown()
	}
}

// lineUp moves to the start of the line above, if there is one. Leaving a
// block makes one.
func (b *buffer) lineUp() bool {
	row := b.caret.row
	if b.is(row-1, fence) {
		row--
	}
	switch {
	case b.is(row, fence) && !b.is(row-1, prose):
		b.lines = slices.Insert(b.lines, row, line{})
	case row == 0:
		return false
	default:
		row--
	}
	b.moveTo(textPos{row, 0})
	return true
}

// lineDown moves to the start of the line below, if there is one. Leaving a
// block makes one.
func (b *buffer) lineDown() bool {
	if b.closeTyped() {
		return true
	}
	row := b.caret.row + 1
	switch {
	case b.line().kind == code && !b.is(row, code) && !b.is(row, prose):
		b.lines = slices.Insert(b.lines, row, line{})
	case row == len(b.lines):
		return false
	case b.is(row, fence):
		row++
	}
	b.moveTo(textPos{row, 0})
	return true
}

func (b *buffer) toStart() {
	b.moveTo(textPos{})
	if b.is(0, fence) {
		b.caret.row++
	}
}

func (b *buffer) toEnd() {
	last := len(b.lines) - 1
	b.moveTo(textPos{last, len(b.lines[last].text)})
}
