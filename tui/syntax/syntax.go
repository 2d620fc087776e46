// Package syntax colours code, for the composer and the transcript alike.
package syntax

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/theme"
)

// Code is coloured a chunk at a time, and only the chunks in view, so a key
// costs the same in a block of any length. The price is that a comment or
// string which spans two chunks is coloured wrongly in the second.
const (
	chunkLines = 80
	// maxChunkBytes leaves minified code and data plain.
	maxChunkBytes = 32 << 10
	// maxChunkTime leaves the rest of a chunk plain when a lexer backtracks.
	maxChunkTime = 500 * time.Millisecond
	// maxKept bounds the memory of coloured chunks, well above the largest screen's.
	maxKept   = 16 << 20
	spanBytes = 128 // about what one span takes
)

// Highlighter colours code and remembers the chunks that it did last. It
// belongs to one goroutine.
type Highlighter struct {
	theme  *theme.Theme
	chunks map[chunkKey][]theme.Line
	kept   int // the bytes of chunks

	worker  *worker // nil if Chunk is to wait for the lexer
	last    lexed   // the worker's latest result
	version int
}

type chunkKey struct {
	look theme.ID
	source
}

// run is text of one kind, up to the byte at end.
type run struct {
	end  int
	kind chroma.TokenType
}

// New returns a highlighter that uses the theme's colours.
func New(t *theme.Theme) *Highlighter {
	return &Highlighter{theme: t, chunks: map[chunkKey][]theme.Line{}}
}

// InBackground makes [Highlighter.Chunk] return at once, without the colours that are
// not ready. When more are, redraw is called from another goroutine.
func (h *Highlighter) InBackground(redraw func()) {
	h.worker = &worker{redraw: redraw, asked: map[source]bool{}, done: make(chan lexed, maxWaiting)}
}

// Version changes when colours have arrived. Whoever keeps a chunk asks for it again then.
func (h *Highlighter) Version() int {
	for h.worker != nil && len(h.worker.done) > 0 {
		h.last = <-h.worker.done
		delete(h.worker.asked, h.last.source)
		h.keep(h.last)
		h.version++
	}
	return h.version
}

// Expand returns a line of code as it is shown: tabs are four spaces.
func Expand(line string) string {
	return theme.Clean(strings.ReplaceAll(line, "\t", "    "))
}

// Chunk colours the chunk that holds line i of a block of n lines, and returns
// it with the number of its first line. The text of each line is that of
// [Expand]. The caller must not change the result.
func (h *Highlighter) Chunk(lang string, n int, line func(int) string, i int) (first int, lines []theme.Line) {
	k := i / chunkLines
	if boundary(k, n, line) > i {
		k--
	}
	first = boundary(k, n, line)
	var text strings.Builder
	for j, end := first, boundary(k+1, n, line); j < end; j++ {
		text.WriteString(Expand(line(j)))
		text.WriteByte('\n')
	}
	return first, h.colour(source{lang, text.String()})
}

func (h *Highlighter) colour(s source) []theme.Line {
	if s.lang == "" || len(s.text) > maxChunkBytes {
		return h.paint(s.text, nil)
	}
	h.Version()
	if lines, ok := h.chunks[chunkKey{h.theme.ID(), s}]; ok {
		return lines
	}
	if h.worker == nil {
		return h.keep(lexed{s, lex(s)})
	}
	h.worker.ask(s)
	return h.paint(s.text, h.last.borrow(s))
}

func (h *Highlighter) keep(chunk lexed) []theme.Line {
	if h.kept > maxKept {
		clear(h.chunks)
		h.kept = 0
	}
	lines := h.paint(chunk.text, chunk.runs)
	h.chunks[chunkKey{h.theme.ID(), chunk.source}] = lines
	h.kept += len(chunk.text) + spanBytes*(len(chunk.runs)+len(lines))
	return lines
}

// boundary returns where chunk k starts: if it can, at an unindented line
// after a blank one, where a lexer is most likely in its first state.
func boundary(k, n int, line func(int) string) int {
	at := k * chunkLines
	if k == 0 || at >= n {
		return min(at, n)
	}
	for i := at; i < min(at+chunkLines/2, n); i++ {
		if s := line(i); line(i-1) == "" && s != "" && s[0] != ' ' && s[0] != '\t' {
			return i
		}
	}
	return at
}

// paint cuts text into lines of styled spans. What the runs do not reach is plain.
func (h *Highlighter) paint(text string, runs []run) []theme.Line {
	lines := make([]theme.Line, strings.Count(text, "\n"))
	row, at := 0, 0
	take := func(end int, style uv.Style) {
		for part := range strings.Lines(text[at:end]) {
			body, ended := strings.CutSuffix(part, "\n")
			if body != "" {
				lines[row] = append(lines[row], theme.Span{Text: body, Style: style})
			}
			if ended {
				row++
			}
		}
		at = end
	}
	for _, r := range runs {
		// A mark stays in the span of its letter, wherever the lexer cut.
		if next, _ := utf8.DecodeRuneInString(text[r.end:]); !unicode.IsMark(next) {
			take(r.end, h.style(r.kind))
		}
	}
	take(len(text), uv.Style{})
	return lines
}

// lex returns as many runs as the lexer manages. It takes only lengths from the lexer,
// so the text stays whole whatever that does. chroma reports a lexer's fault by a panic.
func lex(s source) (runs []run) {
	lexer := lexerOf(s.lang)
	if lexer == nil {
		return nil
	}
	defer func() { _ = recover() }()
	next, err := lexer.Tokenise(nil, s.text)
	if err != nil {
		return nil
	}
	at, deadline := 0, time.Now().Add(maxChunkTime)
	for token := next(); token != chroma.EOF && strings.HasPrefix(s.text[at:], token.Value); token = next() {
		at += len(token.Value)
		runs = append(runs, run{at, token.Type})
		if time.Now().After(deadline) {
			break
		}
	}
	return runs
}

func (h *Highlighter) style(token chroma.TokenType) uv.Style {
	t := h.theme
	hue := func(degrees float64) uv.Style { return t.Speaker("", &degrees) }
	switch {
	case token == chroma.GenericInserted, token.InSubCategory(chroma.LiteralString):
		return t.Good
	case token == chroma.GenericDeleted, token == chroma.GenericError:
		return t.Bad
	case token == chroma.KeywordType, token == chroma.NameClass, token.InSubCategory(chroma.NameBuiltin):
		return hue(200)
	case token.InCategory(chroma.Keyword), token == chroma.OperatorWord, token.InSubCategory(chroma.CommentPreproc):
		return hue(310)
	case token.InCategory(chroma.Comment), token == chroma.GenericPrompt:
		return t.Muted
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.NameConstant, token == chroma.NameAttribute, token == chroma.NameDecorator:
		return hue(60)
	case token.InSubCategory(chroma.NameFunction), token == chroma.NameTag, token == chroma.GenericSubheading:
		return t.Accent
	case token == chroma.GenericHeading, token == chroma.GenericStrong:
		return t.Title
	}
	return t.Text
}
