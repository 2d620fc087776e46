package markdown

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/room"
	"pullcept/tui/theme"
)

var look = theme.New(true, colorprofile.TrueColor)

func render(source string, width int) (text string, spans theme.Line) {
	var rows []string
	for _, row := range New(look).Render(source, width, []string{"Ada"}) {
		rows, spans = append(rows, strings.TrimRight(row.Line().String(), " ")), append(spans, row.Line()...)
	}
	return strings.Join(rows, "\n"), spans
}

func TestLayout(t *testing.T) {
	for source, want := range map[string]string{
		"one\ntwo\n\nthree":                          "one\ntwo\n\nthree",
		"<div>\nList<T> &amp; \\*":                   "<div>\nList<T> &amp; \\*",
		"[1]: a note":                                "[1]: a note",
		"~/a and ~/b~":                               "~/a and ~/b~",
		"# Title\n- a\n  - b\n- [x] c":               "Title\n• a\n  • b\n• [✓] c",
		"Title\n---\n\\&amp;":                        "Title\n\\&amp;",
		"a\nb\nc\n===":                               "a\nb\nc",
		"So:\n|a|\n|-|\n---":                         "So:\n\n╭────╮\n│ a  │\n╰────╯\n────────────────────────",
		"9. a\n10. b":                                " 9. a\n10. b",
		"> a\n> > b":                                 "▎ a\n▎ ▎ b",
		"[a](b.md) [c](c)":                           "a (b.md) [c](c)",
		"```go\n\tx\n```":                            "▏go\n▏    x",
		"```two words\nx\n```":                       "▏two words\n▏x",
		"```\n123456789012345678901234\n```":         "▏1234567890123456789012\n▏34",
		"|a|名前|\n|-:|-|\n|1|`x\\|y`|":                "╭────┬──────╮\n│  a │ 名前 │\n├────┼──────┤\n│  1 │ x|y  │\n╰────┴──────╯",
		"|a|b|\n|-|-|\n|one two three four|five|":    "╭───────────────┬──────╮\n│ a             │ b    │\n├───────────────┼──────┤\n│ one two three │ five │\n│ four          │      │\n╰───────────────┴──────╯",
		"|first|second|third|\n|-|-|-|\n|1|2|3|\n|4": "first: 1\nsecond: 2\nthird: 3\n────────\nfirst: 4",
	} {
		if got, _ := render(source, 24); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestWhatWasSaidWinsOverMarkdown(t *testing.T) {
	for _, said := range []string{
		`C:\Users\kim\.config\_cache`, `\\server\share\*.txt`, "cd C:\\\ndir", `\d+\.\d+`, `¯\_(ツ)_/¯`,
		"__init__.py and __main__", "_private_ and _other_", "MAX_SIZE_",
		"2*3*4", "(a+b)*(c+d)*(e+f)", "x**2 + y**2", "縦*横*高さ", "幅**2+高さ**2", "a * b * c",
		"*.go and *.test.* files", "src/**/*.go, **/node_modules/**", "f(*args, **kwargs)", "int *a, *b; char** c",
		"COUNT(*), SUM(*)", `"*" or "*"`, "/* note */", "****", "* * * * * run.sh", "100~~200 and 300~~400",
		"handlers[name](arg.x)", "[1](2)", "vec![a](b.c)", `[a](b.md "the title")`, "[]()",
		"<std::vector>", "Kim <kim@example.com>", "&lt; &copy; &#35;", "?a=1&reg=2",
		">= 5", ">>> import os", ">_<", "#", "# C #", "#include", "-", "a\n-", "a\n=", "a\n:-",
		"3. c\n7. g\n1. a", "007) bond", "- old\n+ new", "+ 3",
		"|a|b|\n|-|-|\n|1|2|3|", "|a|b|\n|-|-|\n|x || y|z|",
	} {
		if got, _ := render(said, 80); got != said {
			t.Errorf("%q is shown as %q", said, got)
		}
	}
	for source, want := range map[string]string{
		"> a\n>= 5":                                                   "▎ a\n▎ >= 5",
		"**a**, *b* (**c**) ***d*** ~~e~~":                            "a, b (c) d e",
		"**Note:** see **`x`** and [`a.go`](src/a.go)":                "Note: see x and a.go (src/a.go)",
		"1. a\n   1. b\n      1. c\n         42. d\n\n         43. e": "1. a\n   1. b\n      1. c\n         42. d\n\n         43. e",
	} {
		if got, _ := render(source, 80); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
	if got, _ := render("1234. deep", 12); got != "1234.\ndeep" {
		t.Errorf("a narrow list is %q", got)
	}
}

// Whatever marks surround them, no letter, digit or backslash goes missing.
func TestMarksHideNoText(t *testing.T) {
	parts := strings.Split("a,7,語,\\,&amp;, , ,\n,\n,\n\n,\t,    ,*,**,_,~~,`,```,~~~,[,],](,),(x.y),<,>,> ,#,# ,- ,+ ,1. ,23) ,|,|-|-|,---,===,!,\"", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		source := ""
		for range 1 + random.IntN(14) {
			source += parts[random.IntN(len(parts))]
		}
		got, _ := render(source, 14+random.IntN(40))
		for _, kept := range `a7語&;123xy"\` {
			escapesBar := kept == '\\' && strings.Contains(source, `\|`)
			if strings.Count(got, string(kept)) < strings.Count(source, string(kept)) && !escapesBar {
				t.Fatalf("%q lost a %c: %q", source, kept, got)
			}
		}
	}
}

func TestStyles(t *testing.T) {
	link := func(text, url string) theme.Span { return theme.Span{Text: text, Style: look.Link, URL: url} }
	for source, want := range map[string]theme.Span{
		"これは**「重要」**です": {Text: "「重要」", Style: uv.Style{Attrs: uv.AttrBold}},
		"~~old~~":       {Text: "old", Style: uv.Style{Attrs: uv.AttrStrikethrough}},
		"ねえ＠ada、":       {Text: "＠ada", Style: look.Key},
		"詳細はhttps://example.com/a_b_c?d=1。":     link("https://example.com/a_b_c?d=1", "https://example.com/a_b_c?d=1"),
		"(see https://example.com/x).":          link("https://example.com/x", "https://example.com/x"),
		"[notes](https://example.com/日)":        link("notes", "https://example.com/%E6%97%A5"),
		"[run](vscode://file/x)":                {Text: "run"},
		"[https://a.test](https://b.test/real)": {Text: " (https://b.test/real)", Style: look.Muted, URL: "https://b.test/real"},
		"```go\nvar s = \"x\"\n```":             {Text: `"x"`, Style: theme.Over(look.Good, look.Code)},
	} {
		if _, spans := render(source, 80); !slices.Contains(spans, want) {
			t.Errorf("%q: no %+v in %+v", source, want, spans)
		}
	}
}

func TestCodes(t *testing.T) {
	got := Codes("````md\n```\n````\n- item\n  ```\n  x := 1\n  \ty\n  ```\n`not a block`")
	if want := []Code{{"md", "```"}, {"go", "x := 1\n\ty"}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// awkward are posts on which a Markdown parser's time or output can explode.
func awkward(size int) map[string]string {
	all := map[string]string{"wide table": strings.Repeat("|a", size/8) + "\n" + strings.Repeat("|-", size/8) + "\n" + strings.Repeat("a\n", size/4)}
	for name, unit := range map[string]string{
		"quotes": ">", "lists": "- ", "brackets": "[", "closing brackets": "]", "bangs": "!", "links": "[a](", "stars": "*a **b ", "unmatched": "*a_ ", "backticks": "`a``", "angles": "<a",
		"paragraphs": "a\n\n", "words": "word ", "code": "    x := 1\n", "addresses": "http://a @Ada ", "accents": "\u0301",
	} {
		all[name] = strings.Repeat(unit, size/len(unit)) + "end"
	}
	return all
}

func TestAwkwardPostsStaySmall(t *testing.T) {
	size := room.MaxContent
	if testing.Short() {
		size = 5_000
	}
	for name, source := range awkward(size) {
		if rows := New(look).Render(source, 60, []string{"Ada"}); len(rows) == 0 || len(rows) > size {
			t.Errorf("%s: %d rows", name, len(rows))
		}
	}
}

func BenchmarkAwkwardMegabyte(b *testing.B) {
	for name, source := range awkward(room.MaxContent) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				New(look).Render(source, 80, []string{"Ada"})
			}
		})
	}
}

func FuzzRender(f *testing.F) {
	f.Add("# a\n> - [x] **b** `c` [d](https://e.test) @Ada\n\n|a|b|\n|-|-|\n|日本語|2|\n```go\nx\n```", uint8(20))
	f.Fuzz(func(t *testing.T, source string, extra uint8) {
		width := int(extra) + 8
		for _, row := range New(look).Render(strings.ToValidUTF8(source, ""), width, []string{"Ada"}) {
			if line := row.Line(); theme.Width(line.String()) > width || line.String() != theme.Clean(line.String()) {
				t.Fatalf("%q is unclean or wider than %d", line.String(), width)
			}
		}
	})
}
