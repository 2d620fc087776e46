package room

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"pullcept/room/nesting"
)

// codeParser knows only the Markdown that decides what is code. Goldmark's whole
// grammar takes quadratic time on runs of brackets, emphasis marks or list markers.
var codeParser = parser.New(
	parser.WithDefaultParsers(false),
	parser.WithBlockParsers(
		util.Prioritized(nesting.Limit(parser.NewListParser(), maxNesting), 1),
		util.Prioritized(parser.NewListItemParser(), 2),
		util.Prioritized(parser.NewCodeBlockParser(), 3),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 4),
		util.Prioritized(nesting.Limit(parser.NewBlockquoteParser(), maxNesting), 5),
		util.Prioritized(parser.NewParagraphParser(), 6),
	),
	parser.WithInlineParsers(util.Prioritized[parser.InlineParser](limitUnclosed{parser.NewCodeSpanParser()}, 1)),
)

// Past these, markers of lists and quotes, and backticks, are read as plain text.
const (
	maxNesting  = 32
	maxUnclosed = 64
)

// limitUnclosed gives up after maxUnclosed code spans that never close, since each of them
// costs a search to the end of its paragraph.
type limitUnclosed struct{ parser.InlineParser }

var unclosedKey = parser.NewContextKey()

func (w limitUnclosed) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	unclosed, _ := pc.Get(unclosedKey).(int)
	if unclosed == maxUnclosed {
		return nil
	}
	n := w.InlineParser.Parse(parent, r, pc)
	if n.Kind() != ast.KindCodeSpan {
		pc.Set(unclosedKey, unclosed+1)
	}
	return n
}

// codeSegments returns, in order, the parts of content that Markdown shows as code.
func codeSegments(content string) (code []text.Index) {
	if !strings.ContainsAny(content, "`~\t") && !strings.Contains(content, "    ") {
		return nil
	}
	doc := codeParser.Parse([]byte(content))
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.CodeBlock:
			for _, line := range n.Value.Segments() {
				code = append(code, text.NewIndexFromSegment(line))
			}
		case *ast.CodeSpan:
			code = append(code, n.Value.Indices()...)
		}
		return ast.WalkContinue, nil
	})
	return code
}
