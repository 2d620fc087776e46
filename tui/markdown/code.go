package markdown

import (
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
	bytes := []byte(source)
	_ = ast.Walk(parse(bytes), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := n.(*ast.CodeBlock); ok && entering {
			all = append(all, codeOf(block, bytes))
		}
		return ast.WalkContinue, nil
	})
	return all
}

func codeOf(n *ast.CodeBlock, source []byte) Code {
	code := Code{Text: n.Value.Str(source)}
	if info := n.Info.Str(source); syntax.IsWord(info) {
		code.Lang = info
	} else if info != "" {
		code.Text = info + "\n" + code.Text
	}
	code.Text = strings.TrimSuffix(code.Text, "\n")
	if code.Lang == "" {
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
	first int
	chunk []theme.Line
}

func (l layout) codeRows(code Code, width int) []Row {
	t := l.theme
	b := &codeBlock{Renderer: l.Renderer, lang: code.Lang, lines: strings.Split(code.Text, "\n"), width: max(width-2, 2)}
	edge := theme.Line{{Text: "▏", Style: theme.Over(t.Faint, t.Code)}}
	var rows []Row
	if code.Lang != "" {
		rows = Plain(append(edge[:1:1], b.pad(theme.Line{{Text: theme.Truncate(code.Lang, b.width), Style: t.Muted}})...))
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
	if number < b.first || number >= b.first+len(b.chunk) {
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
