package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"pullcept/room/nesting"
)

// goldmark's time grows with the square of the nesting, of the marks in a
// paragraph and of a table's size. Past these limits, marks are shown as the
// text that they are.
const (
	maxDepth = 16 // quotes, lists and their items
	maxMarks = 512
	// maxMarkWork bounds the marks of a paragraph times its bytes.
	maxMarkWork = 2 << 20
	maxColumns  = 40
)

// Lines that start a block only look like these. Any other line is text.
var (
	underline = regexp.MustCompile(`^\s*(-{3,}|={3,})\s*$`)
	rule      = regexp.MustCompile(`^\s*-{3,}\s*$`)        // but not "****" or "* * * * *"
	quote     = regexp.MustCompile(`^\s*>(\s|$)`)          // but not ">= 5" or ">>> x"
	heading   = regexp.MustCompile(`^\s*#+\s.*[^#\s]\s*$`) // but not "#" or "# a #"
	// markOnly starts no list: "-" alone, or "* * * * * run.sh".
	markOnly = regexp.MustCompile(`^\s*[-+*](\s*$|\s+[-+*](\s|$))`)
)

// parse reads only what is plainly formatting. HTML, link definitions and angle brackets
// are text: "<T>" and "[1]: note" must not vanish from a chat.
func parse(source []byte) ast.Node {
	list := nesting.Limit(parser.NewListParser(), maxDepth)
	blockquote := nesting.Limit(parser.NewBlockquoteParser(), maxDepth)
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			only(shortHeading{parser.NewSetextHeadingParser()}, underline.Match, 100),
			only(parser.NewThematicBreakParser(), rule.Match, 200),
			only(list, func(line []byte) bool { return !markOnly.Match(line) }, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			only(parser.NewATXHeadingParser(), heading.Match, 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			only(strictQuote{blockquote}, quote.Match, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized[parser.InlineParser](&plainMarks{}, 50),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(emphasis)), 500),
		),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](noTable{}, 100)),
		parser.WithExtensions(extension.NewTaskListItemParser(), extension.NewStrikethroughParser(), extension.NewTableParser()),
	).Parse(source)
}

// only lets a parser open its block at the lines that accept allows.
func only(p parser.BlockParser, accept func([]byte) bool, priority int) util.PrioritizedValue[parser.BlockParser] {
	return util.Prioritized[parser.BlockParser](filtered{p, accept}, priority)
}

type filtered struct {
	parser.BlockParser
	accept func(line []byte) bool
}

func (f filtered) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := r.PeekLine(); !f.accept(line) {
		return nil, parser.NoChildren
	}
	return f.BlockParser.Open(parent, r, pc)
}

// strictQuote holds the later lines of a quote to the same rule as its first.
type strictQuote struct{ parser.BlockParser }

func (q strictQuote) Continue(n ast.Node, r text.Reader, pc parser.Context) parser.State {
	if line, _ := r.PeekLine(); !quote.Match(line) {
		return parser.Close
	}
	return q.BlockParser.Continue(n, r, pc)
}

// shortHeading makes no heading of three lines or more that have dashes under them.
// They may be a sentence and a table, and goldmark would move the sentence behind it.
type shortHeading struct{ parser.BlockParser }

func (h shortHeading) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := r.PeekLine()
	if p, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph); ok && len(p.Source()) > 2 && bytes.ContainsRune(line, '-') {
		return nil, parser.NoChildren
	}
	return h.BlockParser.Open(parent, r, pc)
}

// noTable keeps a paragraph from becoming a table that is too wide or would lose cells.
// One that has been replaced is offered to no further transformer.
type noTable struct{}

func (noTable) Transform(p *ast.Paragraph, r text.Reader, _ parser.Context) {
	if !fitsTable(p.Source(), r.Source()) {
		plain := ast.NewParagraph()
		plain.SetSource(p.Source())
		plain.SetBlankPreviousLines(p.HasBlankPreviousLines())
		p.Parent().ReplaceChild(p, plain)
	}
}

// fitsTable reports whether a table would keep all of lines. It drops the cells that a row
// has beyond those of the row of dashes, and that row itself, which must be plainly one.
func fitsTable(lines []text.Segment, source []byte) bool {
	columns := 0
	for i, segment := range lines {
		line := bytes.TrimSpace(segment.Bytes(source))
		inner := bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
		cells := 1 + bytes.Count(inner, []byte("|")) - bytes.Count(inner, []byte(`\|`))
		switch {
		case cells > maxColumns, columns > 0 && cells > columns:
			return false
		case columns == 0 && i > 0 && len(bytes.Trim(line, "|:- \t")) == 0:
			if !bytes.Contains(line, []byte("|")) || !bytes.Contains(line, []byte("-")) {
				return false
			}
			columns = cells
		}
	}
	return true
}
