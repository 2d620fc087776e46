package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

// Code is a code block of a post.
type Code struct {
	Lang string // as written or else detected; may be empty
	Text string // as written, without the last line break
}

// Codes returns the code blocks of a post, in order.
func Codes(source string) []Code {
	var all []Code
	l := layout{source: terminated(source), detected: new(0)}
	_ = ast.Walk(parse(l.source), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := n.(*ast.CodeBlock); ok && entering {
			all = append(all, l.codeOf(block))
		}
		return ast.WalkContinue, nil
	})
	return all
}

// maxDetected is how many bytes of one post are searched for signs of a language, since
// that takes about a millisecond for each KiB.
const maxDetected = 4 * syntax.SampleBytes

func (l layout) codeOf(n *ast.CodeBlock) Code {
	code := Code{Text: n.Value.Str(l.source)}
	if info := n.Info.Str(l.source); syntax.IsWord(info) {
		code.Lang = info
	} else if info != "" {
		code.Text = info + "\n" + code.Text
	}
	code.Text = strings.TrimSuffix(code.Text, "\n")
	if code.Lang == "" && *l.detected < maxDetected {
		*l.detected += min(len(code.Text), syntax.SampleBytes)
		code.Lang = syntax.Detect(code.Text)
	}
	return code
}

// codeBlock is a block laid out at one width.
type codeBlock struct {
	*Renderer
	lang  string
	lines []string
	width int
	// The chunk that was coloured last.
	first, version int
	chunk          []theme.Line
}

func (l layout) codeRows(code Code, width int) []Row {
	t := l.theme
	b := &codeBlock{Renderer: l.Renderer, lang: code.Lang, lines: strings.Split(code.Text, "\n"), width: max(width-2, 2)}
	edge := theme.Line{{Text: "▏", Style: theme.Over(t.Faint, t.Code)}}
	var rows []Row
	if code.Lang != "" {
		for _, part := range (theme.Line{{Text: code.Lang, Style: t.Muted}}).Wrap(b.width) {
			rows = append(rows, Row{line: slices.Concat(edge, b.pad(part))})
		}
	}
	for i := range b.lines {
		b.lines[i] = syntax.Expand(b.lines[i])
		starts := append(theme.HardBreaks(b.lines[i], b.width), len(b.lines[i]))
		for j := range starts[1:] {
			rows = append(rows, Row{line: edge, code: b, number: i, from: starts[j], to: starts[j+1]})
		}
	}
	return rows
}

func (b *codeBlock) row(number, from, to int) theme.Line {
	if version := b.syntax.Version(); version != b.version || number < b.first || number >= b.first+len(b.chunk) {
		b.version = version
		b.first, b.chunk = b.syntax.Chunk(b.lang, len(b.lines), func(i int) string { return b.lines[i] }, number)
	}
	return b.pad(b.chunk[number-b.first].Slice(from, to))
}

// pad puts a line on the block's surface, to the block's full width.
func (b *codeBlock) pad(line theme.Line) theme.Line {
	line = append(line, theme.Span{Text: strings.Repeat(" ", max(b.width+1-line.Width(), 0))})
	for i := range line {
		line[i].Style = theme.Over(line[i].Style, b.theme.Code)
	}
	return line
}
