package markdown

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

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

// parse leaves HTML and link definitions unparsed: in a chat, "<T>" and
// "[1]: note" are text, and must not vanish.
func parse(source []byte) ast.Node {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized[parser.BlockParser](shortHeading{parser.NewSetextHeadingParser()}, 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(nesting.Limit(parser.NewListParser(), maxDepth), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(nesting.Limit(parser.NewBlockquoteParser(), maxDepth), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized[parser.InlineParser](&plainMarks{}, 50),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(cjkEmphasis)), 500),
		),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](tooWide{}, 100)),
		parser.WithExtensions(extension.NewTaskListItemParser(), extension.NewStrikethroughParser(), extension.NewTableParser()),
	).Parse(source)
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

// plainMarks comes before the other parsers, and takes as text the marks past a
// block's limit, and a single tilde, as in "~/src" and "3~5".
type plainMarks struct {
	block ast.Node
	left  int
}

func (*plainMarks) Trigger() []byte { return []byte("`![]<*_~") }

func (p *plainMarks) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	if p.block != parent {
		lines := parent.(ast.BlockNode).Source()
		p.block, p.left = parent, min(maxMarks, maxMarkWork/(1+lines[len(lines)-1].Stop-lines[0].Start))
	}
	line, at := block.PeekLine()
	if p.left--; p.left >= 0 && (line[0] != '~' || bytes.HasPrefix(line, []byte("~~"))) {
		return nil
	}
	block.Advance(1)
	return ast.NewText(text.NewSingleLineValueFromSegment(at.WithStop(at.Start+1), block.Decoder()))
}

// cjkEmphasis lets "**重要。**次に" close. CommonMark wants a space after the
// punctuation, which Japanese does not write.
func cjkEmphasis(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	rest := bytes.TrimLeft(line, "*")
	stars, before, after := len(line)-len(rest), block.PrecedingCharacter(), ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	if stars == 0 || !util.IsEastAsianWideRune(before) && !util.IsEastAsianWideRune(after) {
		return parser.ParseDelimiter(block, minimum, processor, pc)
	}
	d := parser.NewDelimiter(!unicode.IsSpace(after), !unicode.IsSpace(before), stars, '*', processor)
	d.Value = text.NewSingleLineValueFromSegment(at.WithStop(at.Start+stars), block.Decoder())
	block.Advance(stars)
	pc.PushDelimiter(d)
	return d
}

// tooWide keeps a paragraph from becoming a table of more than maxColumns. One that
// has been replaced is offered to no further transformer.
type tooWide struct{}

func (tooWide) Transform(p *ast.Paragraph, r text.Reader, _ parser.Context) {
	if slices.ContainsFunc(p.Source(), func(line text.Segment) bool { return bytes.Count(line.Bytes(r.Source()), []byte("|")) > maxColumns+1 }) {
		plain := ast.NewParagraph()
		plain.SetSource(p.Source())
		plain.SetBlankPreviousLines(p.HasBlankPreviousLines())
		p.Parent().ReplaceChild(p, plain)
	}
}
