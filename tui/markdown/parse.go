package markdown

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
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
	marks := &budget{}
	links := parser.NewLinkParser()
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(rationed{parser.NewCodeSpanParser(), marks}, 100),
			util.Prioritized(rationed{links, marks}, 200),
			util.Prioritized(rationed{parser.NewAutoLinkParser(), marks}, 300),
			util.Prioritized(rationed{cjkEmphasis{parser.NewEmphasisParser()}, marks}, 500),
			util.Prioritized(rationed{doubleTilde{extension.NewStrikethroughParser()}, marks}, 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(narrow{extension.NewTableParagraphTransformer()}, 200)),
	).Parse(text.NewReader(source))
}

// shallow opens no container below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, pc)
}

// budget is the marks left to the block being parsed.
type budget struct {
	block ast.Node
	left  int
}

// rationed parses marks while the budget lasts.
type rationed struct {
	parser.InlineParser
	*budget
}

func (r rationed) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if lines := parent.Lines(); r.block != parent {
		r.block, r.left = parent, min(maxMarks, maxMarkWork/(1+lines.At(lines.Len()-1).Stop-lines.At(0).Start))
	}
	if r.left--; r.left < 0 {
		return nil
	}
	return r.InlineParser.Parse(parent, block, pc)
}

func (r rationed) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := r.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// cjkEmphasis lets "**重要。**次に" close. CommonMark wants a space after the
// punctuation, which Japanese does not write.
type cjkEmphasis struct{ parser.InlineParser }

func (e cjkEmphasis) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	node := e.InlineParser.Parse(parent, block, pc)
	if d, ok := node.(*parser.Delimiter); ok && d.Char == '*' {
		after, _ := utf8.DecodeRune(block.Source()[d.Segment.Stop:])
		if util.IsEastAsianWideRune(before) || util.IsEastAsianWideRune(after) {
			d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
		}
	}
	return node
}

// doubleTilde leaves a single tilde alone, as in "~/src" and "3~5".
type doubleTilde struct{ parser.InlineParser }

func (d doubleTilde) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return d.InlineParser.Parse(parent, block, pc)
}

// narrow makes no table of more than maxColumns.
type narrow struct{ parser.ParagraphTransformer }

func (n narrow) Transform(p *ast.Paragraph, r text.Reader, pc parser.Context) {
	for i := range p.Lines().Len() {
		line := p.Lines().At(i)
		if bytes.Count(line.Value(r.Source()), []byte("|")) > maxColumns+1 {
			return
		}
	}
	n.ParagraphTransformer.Transform(p, r, pc)
}
