package vterm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullcept/vterm"
)

// logicalLines returns all text that e keeps, with wrapped rows joined.
func logicalLines(e *vterm.Emulator) []string {
	extent := e.Extent()
	var b strings.Builder
	for _, l := range e.Lines(extent.First, int(extent.End-extent.First)) {
		for _, c := range l.Cells() {
			b.WriteString(c.Content)
		}
		if !l.Wrapped {
			b.WriteByte('\n')
		}
	}
	return strings.Split(strings.TrimRight(b.String(), "\n"), "\n")
}

func TestHistoryAboveAFixedInputBox(t *testing.T) {
	for _, top := range []int{1, 2} { // without and with a header
		e := play(40, 10, fmt.Sprintf("\x1b[10H> input\x1b[%d;8r\x1b[8H", top))
		var want []string
		for i := range 300 {
			want = append(want, fmt.Sprint("line ", i))
			fmt.Fprint(e, "\r\n", want[i])
		}
		got := slices.DeleteFunc(logicalLines(e), func(l string) bool { return l == "" })
		if !slices.Equal(got, append(want, "> input")) {
			t.Errorf("region from row %d: got %q", top, got)
		}
	}
}

func TestLinesKeepTheirNumbersUntilForgotten(t *testing.T) {
	e := play(20, 5, "")
	const printed = 3 * vterm.ScrollbackLines
	for i := range printed {
		fmt.Fprintf(e, "\x1b[3%dm%d\r\n", i%8, i)
	}
	extent := e.Extent()
	if kept := extent.Top - extent.First; kept < vterm.ScrollbackLines || kept > vterm.ScrollbackLines*11/10 {
		t.Errorf("%d lines kept", kept)
	}
	for i, l := range e.Lines(extent.First, int(printed-extent.First)) {
		if n := extent.First + int64(i); l.ANSI() != fmt.Sprintf("\x1b[3%dm%d\x1b[m", n%8, n) {
			t.Fatalf("line %d is %q", n, l.ANSI())
		}
	}
	if screen := e.Snapshot(); screen.Top != extent.Top || screen.Row(0) != fmt.Sprint(screen.Top) {
		t.Errorf("the screen starts at %d: %s", screen.Top, sketch(screen))
	}
}

func TestWhatReachesTheScrollback(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"not the alternate screen", "a\x1b[?1049h1\n2\n3\n4\x1b[?1049l", "a\n\n"},
		{"a cleared screen", "a\x1b[H\x1b[2Jb", "a\nb\n\n"},
		{"nothing after clear(1)", "a\r\nb\r\nc\x1b[H\x1b[2J\x1b[3Jd", "d\n\n"},
	} {
		if got := play(10, 2, c.output).Capture(true, false); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, before string
		cols, rows   int
		after, want  string
	}{
		{"narrower", "0123456789ab", 5, 4, "c", "01234|56789|abc @3,2"},
		{"wider", "0123456789ab", 20, 4, "c", "0123456789abc @13,0"},
		{"the cursor ends a full row", "01234", 5, 4, "x", "01234|x @1,1"},
		{"the cursor is within the text", "0123456789\x1b[8G", 4, 4, "x", "0123|456x|89 @3,1"},
		{"wide characters", "a日本語です", 4, 4, "", "a日|本語|です @3,2"},
		{"taller takes lines back", "1\r\n2\r\n3\r\n4\r\n5", 10, 6, "", "1|2|3|4|5 @1,4"},
		{"but not under ConPTY", "\x1b[?9001h1\r\n2\r\n3\r\n4\r\n5", 10, 6, "", "2|3|4|5 @1,3"},
		{"nor after a clear", "1\r\n2\x1b[H\x1b[2J$", 10, 6, "", "$ @1,0"},
		{"a line whose rest was erased", "0123456789ab\r\n\n\n\x1b[H\x1b[J$\r\n\n\nx", 20, 5, "", "0123456789|$|||x @1,4"},
		{"shorter drops empty rows first", "1\r\n2", 10, 2, "", "1|2 @1,1"},
		{"behind the alternate screen", "0123456789ab\x1b[?1049hvim", 20, 4, "\x1b[?1049lc", "0123456789abc @13,0"},
	} {
		e := play(10, 4, c.before)
		e.Resize(c.cols, c.rows)
		fmt.Fprint(e, c.after)
		if got := sketch(e.Snapshot()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestResizingLosesNoText(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", " b", "   c", "日本語", "👨‍👩‍👧", "e\u0301", "🇯🇵", "0123456789"})
	rapid.Check(t, func(t *rapid.T) {
		e := play(30, 6, "")
		var want []string
		for i, words := range rapid.SliceOfN(rapid.SliceOfN(word, 1, 20), 1, 20).Draw(t, "lines") {
			for _, w := range words {
				fmt.Fprintf(e, "\x1b[3%dm%s", i%8, w)
				if rapid.IntRange(0, 9).Draw(t, "resize") == 0 {
					e.Resize(rapid.IntRange(2, 50).Draw(t, "cols"), rapid.IntRange(1, 10).Draw(t, "rows"))
				}
			}
			fmt.Fprint(e, "\r\n")
			want = append(want, strings.Join(words, ""))
		}
		if got := logicalLines(e); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAFullScrollbackSurvivesANarrowPane(t *testing.T) {
	e := play(80, 5, "")
	for i := range vterm.ScrollbackLines {
		fmt.Fprintf(e, "\x1b[1m%30d\x1b[m 日本語 and some more\r\n", i)
	}
	before, epoch := e.Capture(true, true), e.Extent().Epoch
	e.Resize(7, 3)
	e.Resize(80, 5)
	if e.Capture(true, true) != before || e.Extent().Epoch == epoch {
		t.Errorf("the scrollback changed, or its epoch did not: %+v", e.Extent())
	}
}

func BenchmarkRewrap(b *testing.B) {
	e := play(120, 40, strings.Repeat(strings.Repeat("\x1b[1mword\x1b[m and 日本 ", 7)+"\r\n", vterm.ScrollbackLines))
	for cols := 60; b.Loop(); cols ^= 1 {
		e.Resize(cols, 40)
	}
}
