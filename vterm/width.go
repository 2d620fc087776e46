package vterm

import (
	"sync/atomic"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	zeroWidthJoiner = '\u200d'

	// maxCluster bounds the bytes of one cell. The longest emoji has 35.
	maxCluster = 64
)

// widthPages caches ansi's widths, 256 code points at a time, because a flood
// of Japanese asks for one per character.
var widthPages [unicode.MaxRune>>8 + 1]atomic.Pointer[[256]uint8]

// runeWidth returns the columns that r takes by itself: 0, 1 or 2.
func runeWidth(r rune) int {
	page := widthPages[r>>8].Load()
	if page == nil {
		page = measurePage(r)
	}
	return int(page[uint8(r)])
}

func measurePage(r rune) *[256]uint8 {
	page := new([256]uint8)
	for i := range page {
		if r := r&^0xff | rune(i); !hangulTail(r) {
			page[i] = uint8(min(2, ansi.StringWidthWc(string(r))))
		}
	}
	widthPages[r>>8].Store(page)
	return page
}

// hangulTail reports whether r is the vowel or final consonant of a syllable
// written in parts, as in file names on macOS. ansi gives those a column;
// wcwidth and terminals do not.
func hangulTail(r rune) bool {
	return r >= 0x1160 && r <= 0x11ff || r >= 0xd7b0 && r <= 0xd7ff
}

// mayJoin reports whether r, though it has a width, can be part of the
// character before it: half of a flag, or a skin tone.
func mayJoin(r rune) bool {
	return r >= 0x1f1e6 && (r <= 0x1f1ff || r >= 0x1f3fb && r <= 0x1f3ff)
}

// joined returns c with r added to its cluster, and false if r starts a cell of
// its own. Marks always join. A spacing character joins only within an emoji,
// so that halfwidth "ｶﾞ" keeps the two columns that every terminal gives it.
func joined(c cell, r rune) (cell, bool) {
	text := c.text() + string(r)
	cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if runeWidth(r) > 0 && len(cluster) < len(text) {
		return c, false
	}
	if len(text) <= maxCluster {
		c.r, c.clusterTail = max(c.r, ' '), c.clusterTail+string(r)
		c.width = max(c.width, min(width, 2))
	}
	return c, true
}
