// Package markdown lays a post out as rows of styled text.
//
// It reads Markdown as chats do: a line break is a line break, HTML is text,
// and a bare web address is a link. Where Markdown would hide part of what was
// said, as in a path or a sum, the text is shown as it was typed.
package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	east "github.com/yuin/goldmark/v2/extension/ast"

	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

// minWidth is the room for text that indenting never takes.
const minWidth = 12

// Row is one row of the screen.
type Row struct {
	line theme.Line
	// A row of code follows line. It is coloured only when it is drawn.
	code             *codeBlock
	number, from, to int
}

// Line returns the row's text and styles.
func (r Row) Line() theme.Line {
	if r.code == nil {
		return r.line
	}
	return slices.Concat(r.line, r.code.row(r.number, r.from, r.to))
}

// Text returns the row's text, without the cost of colouring it.
func (r Row) Text() string {
	if r.code == nil {
		return r.line.String()
	}
	return r.line.String() + r.code.lines[r.number][r.from:r.to]
}

// Plain returns rows that show lines as they are.
func Plain(lines ...theme.Line) []Row {
	rows := make([]Row, len(lines))
	for i, line := range lines {
		rows[i].line = line
	}
	return rows
}

// Renderer lays out posts for one terminal, on one goroutine.
type Renderer struct {
	theme  *theme.Theme
	syntax *syntax.Highlighter
}

// New returns a renderer.
func New(t *theme.Theme) *Renderer { return &Renderer{t, syntax.New(t)} }

// Render lays source out in rows of at most width cells. Where one of the
// names follows an @, it is marked as a mention.
func (r *Renderer) Render(source string, width int, names []string) []Row {
	l := layout{Renderer: r, source: terminated(source), names: names, detected: new(0)}
	return l.children(parse(l.source), max(width, 2))
}

// terminated ends source with a line break, without which goldmark can drop its last character.
func terminated(source string) []byte { return []byte(strings.TrimSuffix(source, "\n") + "\n") }

// InBackground colours code late rather than making a frame wait. See
// [syntax.Highlighter.InBackground].
func (r *Renderer) InBackground(redraw func()) { r.syntax.InBackground(redraw) }

// Copy returns a renderer whose Render may run on another goroutine. The rows are
// still drawn on r's.
func (r *Renderer) Copy() *Renderer {
	styles := *r.theme
	return &Renderer{&styles, r.syntax}
}

// layout is the work on one post.
type layout struct {
	*Renderer
	source   []byte
	names    []string
	detected *int // the bytes searched so far for signs of a language
}

func (l layout) children(parent ast.Node, width int) []Row {
	var rows []Row
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if len(rows) > 0 && (afterBlank(n) || n.Kind() == east.KindTable) {
			rows = append(rows, Row{})
		}
		rows = append(rows, l.block(n, width)...)
	}
	return rows
}

func afterBlank(block ast.Node) bool { return block.(ast.BlockNode).HasBlankPreviousLines() }

func (l layout) block(node ast.Node, width int) []Row {
	t := l.theme
	switch n := node.(type) {
	case *ast.Heading:
		style := t.Title
		if n.Level <= 2 {
			style = theme.Bold(t.Accent)
		}
		return Plain(wrap(l.inline(n, style), width)...)
	case *ast.ThematicBreak:
		return Plain(theme.Line{{Text: strings.Repeat("─", width), Style: t.Faint}})
	case *ast.CodeBlock:
		return l.codeRows(l.codeOf(n), width)
	case *ast.Blockquote:
		bar := theme.Span{Text: "▎ ", Style: t.Muted}
		return l.indented(n, width, bar, bar)
	case *ast.List:
		return l.list(n, width)
	case *east.Table:
		return Plain(l.table(n, width)...)
	}
	return Plain(wrap(l.inline(node, t.Text), width)...)
}

func (l layout) list(list *ast.List, width int) []Row {
	var rows []Row
	widest := 0
	for item := range list.Children() {
		widest = max(widest, theme.Width(l.marker(list, item)))
	}
	for item := range list.Children() {
		mark := fmt.Sprintf("%*s ", widest, l.marker(list, item))
		if len(rows) > 0 && afterBlank(item) {
			rows = append(rows, Row{})
		}
		first, rest := theme.Span{Text: mark, Style: l.theme.Accent}, theme.Span{Text: strings.Repeat(" ", theme.Width(mark))}
		rows = append(rows, l.indented(item, width, first, rest)...)
	}
	return rows
}

// marker returns an item's number or sign as it was typed, or a bullet where the sign
// plainly is one. "- old" above "+ new" is a diff.
func (l layout) marker(list *ast.List, item ast.Node) string {
	if list.IsOrdered() {
		typed := bytes.TrimSpace(l.source[item.Pos():])
		return string(typed[:bytes.IndexByte(typed, list.Marker)+1])
	}
	if list.Marker == '+' || !item.HasChildren() || isPlusList(list.PreviousSibling()) || isPlusList(list.NextSibling()) {
		return string(list.Marker)
	}
	return "•"
}

func isPlusList(n ast.Node) bool {
	list, ok := n.(*ast.List)
	return ok && list.Marker == '+'
}

// indented lays out a container's children behind a mark.
func (l layout) indented(n ast.Node, width int, first, rest theme.Span) []Row {
	inner := width - theme.Width(first.Text)
	if inner < minWidth {
		return append(Plain(theme.Line{first}), l.children(n, width)...)
	}
	rows := l.children(n, inner)
	if len(rows) == 0 {
		rows = []Row{{}}
	}
	for i := range rows {
		rows[i].line = append(theme.Line{first}, rows[i].line...)
		first = rest
	}
	return rows
}

func wrap(lines []theme.Line, width int) []theme.Line {
	var rows []theme.Line
	for _, line := range lines {
		rows = append(rows, line.Wrap(width)...)
	}
	return rows
}
