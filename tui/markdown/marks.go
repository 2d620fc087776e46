package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// plainMarks comes before the other inline parsers. It takes a mark as text if the
// mark is not plainly formatting, or is past its block's limit.
type plainMarks struct {
	block ast.Node
	left  int
}

func (*plainMarks) Trigger() []byte { return []byte("`![]*_~") }

func (p *plainMarks) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	if p.block != parent {
		lines := parent.(ast.BlockNode).Source()
		p.block, p.left = parent, min(maxMarks, maxMarkWork/(1+lines[len(lines)-1].Stop-lines[0].Start))
	}
	line, at := block.PeekLine()
	p.left--
	if p.left >= 0 && mayFormat(block.PrecedingCharacter(), line) {
		return nil
	}
	length := 1 // the last of "[[[" may yet start a link
	if !bytes.ContainsAny(line[:1], "![]") {
		length, _ = markRun(line)
	}
	block.Advance(length)
	return ast.NewText(text.NewSingleLineValueFromSegment(at.WithStop(at.Start+length), block.Decoder()))
}

// link matches a link or an image with no title, and captures its address.
var link = regexp.MustCompile("^!?\\[[^\\[\\]\\\\]+\\]\\(((?:[^\\s()<>`]|\\([^\\s()`]*\\))+)\\)")

// mayFormat reports whether the mark at the start of line can be formatting.
func mayFormat(before rune, line []byte) bool {
	switch line[0] {
	case '_': // __init__, _cache_
		return false
	case '!', '[': // but not in handlers[i](x) or [1](2)
		found := link.FindSubmatch(line)
		inWord := isASCIIWord(before) || strings.ContainsRune("])!", before)
		return found != nil && bytes.ContainsAny(found[1], "./:") && !inWord
	case '~': // but not in ~/src or 3~~5
		length, after := markRun(line)
		return length == 2 && (opens(before, after, length) || closes(before, after, length))
	}
	return true
}

// markRun returns how often the first byte of line is repeated, and what follows.
func markRun(line []byte) (length int, after rune) {
	rest := bytes.TrimLeft(line, string(line[:1]))
	after = ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	return len(line) - len(rest), after
}

// emphasis reads a run of stars. Unlike CommonMark, it leaves alone those in sums and
// patterns (2*3*4, src/**/*.go), and lets "**重要。**次に" close without a space.
func emphasis(block text.Reader, _ int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	before := block.PrecedingCharacter()
	length, after := markRun(line)
	d := parser.NewDelimiter(opens(before, after, length), closes(before, after, length), length, '*', sameLength{processor})
	d.Value = text.NewSingleLineValueFromSegment(at.WithStop(at.Start+length), block.Decoder())
	block.Advance(length)
	pc.PushDelimiter(d)
	return d
}

// sameLength pairs one star with one and two with two, and so not those of "*b, char**".
// Three stars stand for both.
type sameLength struct{ parser.DelimiterProcessor }

func (sameLength) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	const both = 3
	a, b := opener.OriginalLength, closer.OriginalLength
	return opener.Char == closer.Char && max(a, b) <= both && (a == b || max(a, b) == both)
}

// opens reports whether a run of marks between two characters can start emphasis.
func opens(before, after rune, length int) bool {
	inPattern := before == after && before < utf8.RuneSelf || length == 1 && strings.ContainsRune("./_-),;=", after)
	return isBoundary(before, `(["'`, length) && !unicode.IsSpace(after) && !inPattern
}

// closes reports whether a run of marks between two characters can end emphasis.
func closes(before, after rune, length int) bool {
	inPattern := before == after && before < utf8.RuneSelf || strings.ContainsRune(`/\(`, before)
	return isBoundary(after, `)]"'.,:;!?`, length) && !unicode.IsSpace(before) && !inPattern
}

// isBoundary reports whether r can stand just outside a run of marks. Japanese has no
// spaces, so its letters can, but not beside a single star, which is a sum: 縦*横*高さ.
func isBoundary(r rune, punctuation string, length int) bool {
	wide := r >= utf8.RuneSelf && (unicode.IsPunct(r) || length > 1 && util.IsEastAsianWideRune(r))
	return unicode.IsSpace(r) || strings.ContainsRune(punctuation, r) || wide
}

func isASCIIWord(r rune) bool {
	return r == '_' || r < utf8.RuneSelf && util.IsAlphaNumeric(byte(r))
}
