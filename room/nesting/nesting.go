// Package nesting bounds how deep the Markdown of a post may nest, since goldmark's
// time grows with the square of that.
package nesting

import (
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// Limit makes a parser of lists or quotes open none inside more than depth blocks.
// Its marker is then read as text.
func Limit(p parser.BlockParser, depth int) parser.BlockParser { return limited{p, depth} }

type limited struct {
	parser.BlockParser
	depth int
}

func (l limited) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > l.depth {
		return nil, parser.NoChildren
	}
	return l.BlockParser.Open(parent, r, pc)
}
