package diffview

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/tui/look"
	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

// maxCachedRows is several of the tallest screens.
const maxCachedRows = 2000

// rowCache keeps rows as they are drawn, until their colours or their words change.
type rowCache struct {
	parts       map[int][]theme.Line // by row
	highlighter *syntax.Highlighter
	old, new    side

	version int
	theme   theme.ID
	tr      i18n.Translator
}

// side is one hunk as it was, or as it is. A lexer can make sense of that, and not of both mixed.
type side struct {
	file  *review.File
	lines []int // indexes of the file's Lines

	first int // the place in lines at which chunk starts
	chunk []theme.Line
}

func newRowCache(l *look.Look, redraw func()) rowCache {
	c := rowCache{parts: map[int][]theme.Line{}, highlighter: syntax.New(l.Theme)}
	c.highlighter.InBackground(redraw)
	return c
}

func (c *rowCache) clear() {
	clear(c.parts)
	c.old.chunk, c.new.chunk = nil, nil
}

// dropIfStale is called before each frame.
func (c *rowCache) dropIfStale(l *look.Look) {
	version := c.highlighter.Version()
	if version != c.version || l.ID() != c.theme || l.Tr != c.tr || len(c.parts) > maxCachedRows {
		c.version, c.theme, c.tr = version, l.ID(), l.Tr
		c.clear()
	}
}

// coloured returns line i of a file, with the colours that are ready.
func (c *rowCache) coloured(f *review.File, i int) theme.Line {
	s, otherSign := &c.new, review.Removed
	if f.Lines[i].Sign == review.Removed {
		s, otherSign = &c.old, review.Added
	}
	at, found := slices.BinarySearch(s.lines, i)
	if s.file != f || !found {
		*s = sideAround(f, i, otherSign)
		at, _ = slices.BinarySearch(s.lines, i)
	}
	if at < s.first || at >= s.first+len(s.chunk) {
		text := func(j int) string { return look.DiffText(f.Lines[s.lines[j]].Text) }
		s.first, s.chunk = c.highlighter.Chunk(language(f.Path), len(s.lines), text, at)
	}
	return slices.Clone(s.chunk[at-s.first])
}

func sideAround(f *review.File, i int, otherSign rune) side {
	s := side{file: f}
	for f.Lines[i].Sign != review.Hunk {
		i--
	}
	for i++; i < len(f.Lines) && f.Lines[i].Sign != review.Hunk; i++ {
		if f.Lines[i].Sign != otherSign {
			s.lines = append(s.lines, i)
		}
	}
	return s
}

// language is a file's extension, or a whole name such as Makefile.
func language(name string) string {
	return cmp.Or(strings.TrimPrefix(path.Ext(name), "."), path.Base(name))
}
