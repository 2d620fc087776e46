package syntax

import (
	"fmt"
	"slices"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"pullcept/tui/theme"
)

func TestDetect(t *testing.T) {
	for code, want := range map[string]string{
		"if err != nil {\n\treturn err\n}":   "go",
		"def area(r):\n    return r * r":     "python",
		"const n = items.map((x) => x.id);":  "javascript",
		"interface User {\n  id: number;\n}": "typescript",
		"fn main() {\n}":                     "rust",
		"#include <stdio.h>":                 "c",
		"[\n  {\"id\": 1}\n]":                "json",
		"SELECT id\nFROM posts":              "sql",
		"git status --short":                 "bash",
		"@@ -1,2 +1,2 @@\n-a := 1\n+a := 2":  "diff",
		"name: ci\non: push":                 "yaml",
		"It failed twice, so let it rest.":   "",
		"エラーが出ました":                           "",
	} {
		if got := Detect(code); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

func TestEveryOfferedLanguageCanBeColoured(t *testing.T) {
	words := []string{"Go", "py", "yml"}
	for _, l := range Languages() {
		words = append(words, l.Words[0])
	}
	for _, s := range signs {
		words = append(words, s.lang)
	}
	for _, word := range words {
		if lexerOf(word) == nil {
			t.Errorf("no lexer for %q", word)
		}
	}
}

func TestALexerThatLoopsOrPanicsLeavesTheTextWhole(t *testing.T) {
	h := New(theme.New(true, colorprofile.TrueColor))
	for lang, code := range map[string]string{
		"jungle": ";\"\n", "jsonata": "<<{): '\\%\n", "spade": "<<{): '\\%\n", "md": "```jungle\n;\"\n```\n",
	} {
		got := ""
		for _, line := range h.colour(source{lang, code}) {
			got += line.String() + "\n"
		}
		if got != code {
			t.Errorf("%s: got %q", lang, got)
		}
	}
}

func TestChunksCoverEachLineWithItsText(t *testing.T) {
	th := theme.New(true, colorprofile.TrueColor)
	var code []string
	for i := range 60 {
		code = append(code, fmt.Sprintf("func f%d() {", i), "\ts := `日本", "語`", "\treturn", "}", "")
	}
	h := New(th)
	for i, want := range code {
		first, lines := h.Chunk("go", len(code), func(i int) string { return code[i] }, i)
		line := lines[i-first]
		if line.String() != Expand(want) || want == "語`" && line[0].Style != th.Good {
			t.Fatalf("line %d is %+v", i, line)
		}
	}
}

func TestColoursArriveLateAndStayWhileTyping(t *testing.T) {
	th := theme.New(true, colorprofile.TrueColor)
	h, ready := New(th), make(chan struct{}, 2)
	h.InBackground(func() { ready <- struct{}{} })
	line := func(code string) theme.Line {
		_, lines := h.Chunk("go", 1, func(int) string { return code }, 0)
		if lines[0].String() != code {
			t.Fatalf("%q is shown as %q", code, lines[0])
		}
		return lines[0]
	}
	if first := line(`f("a", x, "b")`); len(first) != 1 {
		t.Errorf("the first frame waited for the lexer: %+v", first)
	}
	<-ready
	for _, code := range []string{`f("a", x, "b")`, `f("a", x語y, "b")`} {
		for _, text := range []string{`"a"`, `"b"`} {
			if !slices.Contains(line(code), theme.Span{Text: text, Style: th.Good}) {
				t.Errorf("%s has no colour in %s", text, code)
			}
		}
	}
	<-ready
}
