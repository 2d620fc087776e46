// Package syntax colours code, for the composer and the transcript alike.
package syntax

import (
	"strings"
	"time"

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
	// maxChunks is several screens' worth.
	maxChunks = 64
)

// Highlighter colours code and remembers the chunks that it did last. It
// belongs to one goroutine.
type Highlighter struct {
	theme  *theme.Theme
	chunks map[chunkKey][]theme.Line
}

type chunkKey struct {
	look       theme.ID
	lang, text string
}

// New returns a highlighter that uses the theme's colours.
func New(t *theme.Theme) *Highlighter {
	return &Highlighter{theme: t, chunks: map[chunkKey][]theme.Line{}}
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
	key := chunkKey{h.theme.ID(), lang, text.String()}
	lines, ok := h.chunks[key]
	if !ok {
		if len(h.chunks) >= maxChunks {
			clear(h.chunks)
		}
		lines = h.colour(lang, key.text)
		if len(key.text) <= maxChunkBytes {
			h.chunks[key] = lines
		}
	}
	return first, lines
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

// colour takes only lengths from the lexer, so that whatever it does, the
// text stays whole.
func (h *Highlighter) colour(lang, text string) []theme.Line {
	lines := make([]theme.Line, strings.Count(text, "\n"))
	row := 0
	take := func(n int, style uv.Style) {
		for part := range strings.Lines(text[:n]) {
			body, ended := strings.CutSuffix(part, "\n")
			if body != "" {
				lines[row] = append(lines[row], theme.Span{Text: body, Style: style})
			}
			if ended {
				row++
			}
		}
		text = text[n:]
	}
	for _, token := range tokens(lang, text) {
		if !strings.HasPrefix(text, token.Value) {
			break
		}
		take(len(token.Value), h.style(token.Type))
	}
	take(len(text), uv.Style{})
	return lines
}

// tokens returns as many of the text's tokens as its lexer manages. chroma
// reports a lexer's fault by a panic, and a post that ended the screen would
// do so again each time that its topic was opened.
func tokens(lang, text string) (all []chroma.Token) {
	lexer := lexerOf(lang)
	if lexer == nil || len(text) > maxChunkBytes {
		return nil
	}
	defer func() { _ = recover() }()
	next, err := lexer.Tokenise(nil, text)
	if err != nil {
		return nil
	}
	deadline := time.Now().Add(maxChunkTime)
	for token := next(); token != chroma.EOF && time.Now().Before(deadline); token = next() {
		all = append(all, token)
	}
	return all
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
