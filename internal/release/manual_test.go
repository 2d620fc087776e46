package main

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

const manualIndex = "docs/README.md"

// page is what links need of a Markdown file.
type page struct {
	anchors []string
	links   []link
}

// link leads to a file, by its path from the top of the repository.
type link struct{ file, anchor string }

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	repository := os.DirFS("../..")
	pages := readPages(t, repository)
	for name, p := range pages {
		for _, l := range p.links {
			if _, err := fs.Stat(repository, l.file); err != nil {
				t.Errorf("%s links to %s, which is not there", name, l.file)
			} else if l.anchor != "" && !slices.Contains(pages[l.file].anchors, l.anchor) {
				t.Errorf("%s links to #%s in %s, which has no such heading", name, l.anchor, l.file)
			}
		}
	}
}

func TestTheIndexListsEveryPageOfTheManual(t *testing.T) {
	pages := readPages(t, os.DirFS("../.."))
	for name := range pages {
		listed := slices.Contains(pages[manualIndex].links, link{file: name})
		if strings.HasPrefix(name, "docs/") && name != manualIndex && !listed {
			t.Errorf("%s has no link to %s", manualIndex, name)
		}
	}
}

func readPages(t *testing.T, repository fs.FS) map[string]page {
	t.Helper()
	pages := map[string]page{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, _ := fs.Glob(repository, pattern)
		if len(names) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, name := range names {
			source, err := fs.ReadFile(repository, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = parsePage(t, name, source)
		}
	}
	return pages
}

func parsePage(t *testing.T, name string, source []byte) (p page) {
	t.Helper()
	addLink := func(address string) {
		u, err := url.Parse(address)
		switch {
		case err != nil:
			t.Errorf("%s: %v", name, err)
		case u.IsAbs(): // another site's
		case u.Path == "":
			p.links = append(p.links, link{name, u.Fragment})
		default:
			p.links = append(p.links, link{path.Join(path.Dir(name), u.Path), u.Fragment})
		}
	}
	_ = ast.Walk(parser.New().Parse(source), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Link:
			addLink(n.Destination.Str(source))
		case *ast.Image:
			addLink(n.Destination.Str(source))
		case *ast.Heading:
			p.anchors = append(p.anchors, anchorOf(plainText(n, source), p.anchors))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func plainText(n ast.Node, source []byte) string {
	switch n := n.(type) {
	case *ast.Text:
		return n.Value.Value(source)
	case *ast.CodeSpan:
		return n.Value.Value(source)
	}
	var text strings.Builder
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		text.WriteString(plainText(child, source))
	}
	return text.String()
}

// anchorOf names a heading as GitHub does. Goldmark's own names leave out Japanese.
func anchorOf(heading string, taken []string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	anchor := plain
	for n := 1; slices.Contains(taken, anchor); n++ {
		anchor = plain + "-" + strconv.Itoa(n)
	}
	return anchor
}
