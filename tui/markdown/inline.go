package markdown

import (
	"regexp"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	east "github.com/yuin/goldmark/v2/extension/ast"

	"pullcept/room"
	"pullcept/tui/theme"
)

// inliner collects the lines of one paragraph, heading or table cell.
type inliner struct {
	layout
	lines []theme.Line
	// Text is gathered until its style changes, because goldmark cuts it at
	// every mark that turned out to be none, even inside an address.
	text []byte
	look theme.Span
}

func (l layout) inline(n ast.Node, style uv.Style) []theme.Line {
	in := &inliner{layout: l, lines: []theme.Line{nil}}
	if status, ok := extension.TaskStatusOf(n.Parent()); ok && n.PreviousSibling() == nil {
		in.add(l.checkBox(status))
	}
	in.walk(n, theme.Span{Style: style})
	in.flush()
	return in.lines
}

func (l layout) checkBox(status extension.TaskStatus) theme.Span {
	if status == extension.TaskStatusCompleted {
		return theme.Span{Text: "[✓] ", Style: l.theme.Good}
	}
	return theme.Span{Text: "[ ] ", Style: l.theme.Muted}
}

func (in *inliner) walk(parent ast.Node, look theme.Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		in.node(n, look)
	}
}

func (in *inliner) node(node ast.Node, look theme.Span) {
	t := in.theme
	switch n := node.(type) {
	case *ast.Text:
		if look != in.look {
			in.flush()
		}
		in.text, in.look = append(in.text, n.Value.Bytes(in.source)...), look // as typed, with its backslashes and entities
		if n.HardLineBreak() && in.source[n.Value.Index().Stop] == '\\' {
			in.text = append(in.text, '\\')
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			in.flush()
			in.lines = append(in.lines, nil)
		}
	case *ast.CodeSpan:
		look.Text, look.Style = n.Value.Value(in.source), theme.Over(theme.Over(t.Warn, t.Code), look.Style)
		in.add(look)
	case *ast.Emphasis:
		look.Style.Attrs |= uv.AttrItalic
		in.walk(n, look)
	case *ast.Strong:
		look.Style.Attrs |= uv.AttrBold
		in.walk(n, look)
	case *east.Strikethrough:
		look.Style.Attrs |= uv.AttrStrikethrough
		in.walk(n, look)
	case *ast.Link:
		in.link(n, n.Destination.Str(in.source), look)
	case *ast.Image:
		in.link(n, n.Destination.Str(in.source), look)
	default:
		in.walk(n, look)
	}
}

// link shows the address after the label: not every terminal has hyperlinks,
// and a label must not be able to hide where a click leads.
func (in *inliner) link(n ast.Node, address string, look theme.Span) {
	look.URL = theme.URL(address)
	if look.URL != "" {
		look.Style = theme.Over(in.theme.Link, look.Style)
	}
	in.flush()
	in.walk(n, look)
	if address != "" && string(in.text) != address {
		in.add(theme.Span{Text: " (" + address + ")", Style: in.theme.Muted, URL: look.URL})
	}
}

func (in *inliner) add(spans ...theme.Span) {
	in.flush()
	last := len(in.lines) - 1
	in.lines[last] = append(in.lines[last], spans...)
}

func (in *inliner) flush() {
	if len(in.text) == 0 {
		return
	}
	span := in.look
	span.Text, in.text = string(in.text), in.text[:0]
	line := theme.Line{span}
	if span.URL == "" {
		line = line.Restyle(addresses(span.Text), func(s *theme.Span) {
			s.Style, s.URL = theme.Over(in.theme.Link, s.Style), theme.URL(s.Text)
		})
	}
	in.add(line.Restyle(Mentions(span.Text, in.names), func(s *theme.Span) { s.Style = theme.Over(in.theme.Key, s.Style) })...)
}

// address needs no space before it, unlike goldmark's, which so misses most
// links in Japanese.
var address = regexp.MustCompile(`https?://[\w\-.~:/?#@!$&()*+,;=%]+`)

// addresses finds the bare web addresses in text, less the punctuation of the
// sentence around them.
func addresses(text string) [][]int {
	found := address.FindAllStringIndex(text, -1)
	for _, at := range found {
		url, tail := text[at[0]:at[1]], ".,:;!?*"
		if !strings.Contains(url, "(") {
			tail += ")"
		}
		at[1] = at[0] + len(strings.TrimRight(url, tail))
	}
	return found
}

// Mentions returns the byte ranges of text in which one of the names follows
// an @, for marking them. Whom a post addresses is for the room to say.
func Mentions(text string, names []string) [][]int { return room.MentionSpans(text, names) }
