package vterm_test

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/vterm"
)

// play returns an emulator that has been given output.
func play(cols, rows int, output string) *vterm.Emulator {
	e := vterm.NewEmulator(cols, rows, vterm.EmulatorOptions{})
	fmt.Fprint(e, output)
	return e
}

// sketch shows a screen as its rows joined by "|", then the cursor.
func sketch(s vterm.Screen) string {
	rows := strings.TrimRight(strings.ReplaceAll(s.String(), "\n", "|"), "|")
	return fmt.Sprintf("%s @%d,%d", rows, s.Cursor.X, s.Cursor.Y)
}

func TestScreens(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"wrap", "0123456789ab", "0123456789|ab @2,1"},
		{"a full row does not wrap yet", "0123456789\r\nx", "0123456789|x @1,1"},
		{"no wrap", "\x1b[?7l0123456789ab", "012345678b @9,0"},
		{"wide", "日本語", "日本語 @6,0"},
		{"wide at the edge", "012345678日", "012345678|日 @2,1"},
		{"over a left half", "日本\rx", "x 本 @1,0"},
		{"over a right half", "日本\x1b[2Gx", " x本 @2,0"},
		{"delete within wide", "日本語\x1b[2G\x1b[2P", "  語 @1,0"},
		{"insert pushes wide off", "01234567日\r\x1b[@", " 01234567 @0,0"},
		{"accent", "e\u0301x", "e\u0301x @2,0"},
		{"accent in the last column", "012345678e\u0301", "012345678e\u0301 @9,0"},
		{"family", "👨‍👩‍👧x", "👨‍👩‍👧x @3,0"},
		{"flags", "🇯🇵🇫🇷", "🇯🇵🇫🇷 @4,0"},
		{"skin tone", "👍🏽", "👍🏽 @2,0"},
		{"emoji presentation", "❤️x", "❤️x @3,0"},
		{"emoji presentation at the edge", "012345678❤️", "012345678|❤️ @2,1"},
		{"halfwidth kana", "ｶﾞｷﾞ", "ｶﾞｷﾞ @4,0"},
		{"decomposed hangul", "\u1112\u1161\u11ab", "\u1112\u1161\u11ab @2,0"},
		{"broken UTF-8", "a\xe6\x97b\xff", "a\ufffdb\ufffd @4,0"},
		{"C1 control", "a\u009b2Jb", "a2Jb @4,0"},
		{"title with 0x9C", "\x1b]0;✳ 作業\ax", "x @1,0"},
		{"graphics are swallowed", "\x1b_Gi=31;AAAA\x1b\\\x1bPq#0~~\x1b\\x", "x @1,0"},
		{"keyboard flags move no cursor", "\x1b[sab\x1b[>1u\x1b[?u\x1b[<uc", "abc @3,0"},
		{"line drawing", "\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐q│x @6,0"},
		{"insert mode", "abc\r\x1b[4hx", "xabc @1,0"},
		{"repeat", "a\x1b[3b", "aaaa @4,0"},
		{"region", "a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[3H\nx", "a|c|x|d @1,2"},
		{"alternate screen", "main\x1b[?1049h\x1b[3Halt\x1b[?1049l", "main @4,0"},
		{"editing a row that scrolled in", "\n\n\n\nhello\rJ\x1b[3G\x1b[P", "|||Jelo @2,3"},
		{"tab in a row that scrolled in", "\n\n\n\na\tb", "|||a       b @9,3"},
	} {
		if got := sketch(play(10, 4, c.output).Snapshot()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStyles(t *testing.T) {
	all := uint8(uv.AttrBold | uv.AttrFaint | uv.AttrItalic | uv.AttrBlink | uv.AttrReverse | uv.AttrConceal | uv.AttrStrikethrough)
	for sgr, want := range map[string]uv.Style{
		"1;2;3;5;7;8;9":       {Attrs: all},
		"1;2;3;22":            {Attrs: uv.AttrItalic},
		"1;31;104":            {Attrs: uv.AttrBold, Fg: ansi.Red, Bg: ansi.BrightBlue},
		"38;5;200;48;2;0;0;7": {Fg: ansi.IndexedColor(200), Bg: color.RGBA{0, 0, 7, 255}},
		"38:2::1:2:3;4":       {Fg: color.RGBA{1, 2, 3, 255}, Underline: uv.UnderlineSingle},
		"4:3;58:2:9:8:7":      {Underline: uv.UnderlineCurly, UnderlineColor: color.RGBA{9, 8, 7, 255}},
		"31;4;;32":            {Fg: ansi.Green},
		">4;2":                {},
	} {
		// The first is in vt10x, the second in a row that has scrolled in.
		for _, before := range []string{"", "\n"} {
			if got := play(4, 1, before+"\x1b["+sgr+"mx").Snapshot().Cell(0, 0).Style; got != want {
				t.Errorf("SGR %s after %q: got %+v, want %+v", sgr, before, got, want)
			}
		}
	}
}

func TestStylesOutliveManyOthers(t *testing.T) {
	e := play(4, 2, "\x1b[31m日e\u0301")
	for i := range 1000 {
		fmt.Fprintf(e, "\x1b[2H\x1b[38;2;%d;%d;0mx", i/256, i%256)
	}
	if got, want := e.Capture(false, true), "\x1b[31m日e\u0301\x1b[m\n\x1b[38;2;3;231;0mx\x1b[m\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTitleLinkBellAndCursor(t *testing.T) {
	s := play(10, 2, "\x1b]2;✳ 作\u009b業\x1b\\\x1b[22t\x1b]0;vim\a\x1b[23t"+
		"\x1b]8;id=1;https://example.com/a;b\aa\x1b[mb\x1b]8;;\ac\a\a\x1b[6 q\x1b[?25l").Snapshot()
	if s.Title != "✳ 作業" || s.Bells != 2 {
		t.Errorf("title %q, %d bells", s.Title, s.Bells)
	}
	if link := (uv.Link{URL: "https://example.com/a;b", Params: "id=1"}); s.Cell(1, 0).Link != link || s.Cell(2, 0).Link.URL != "" {
		t.Errorf("links %+v, %+v", s.Cell(1, 0).Link, s.Cell(2, 0).Link)
	}
	if want := (vterm.Cursor{X: 3, Shape: uv.CursorBar, Styled: true}); s.Cursor != want {
		t.Errorf("cursor %+v, want %+v", s.Cursor, want)
	}
}

func TestQueries(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c":                          "\x1b[?62;22;52c",
		"\x1b[>c":                         "\x1b[>1;10;0c",
		"\x1b[>0q":                        "\x1bP>|pullcept\x1b\\",
		"\x1b[5n":                         "\x1b[0n",
		"\n日本\x1b[6n":                     "\x1b[2;5R",
		"\x1b[3;9r\x1b[?6h\n\x1b[6n":      "\x1b[2;1R",
		"\x1b[18t":                        "\x1b[8;24;80t",
		"\x1b[?2026$p\x1b[?1016$p":        "\x1b[?2026;2$y\x1b[?1016;0$y",
		"\x1b[?2004h\x1b[?2004$p":         "\x1b[?2004;1$y",
		"\x1b[>7u\x1b[?u\x1b[<u\x1b[?u":   "\x1b[?5u\x1b[?0u",
		"\x1b[>1u\x1b[?1049h\x1b[?u":      "\x1b[?0u",
		"\x1b[>4;2m\x1b[?4m":              "\x1b[>4;2m",
		"\x1b]11;?\a":                     "\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]10;?\x1b\\":                 "\x1b]10;rgb:c0c0/c0c0/c0c0\x1b\\",
		"\x1b]4;196;?\a":                  "\x1b]4;196;rgb:ffff/0000/0000\a",
		"\x1b[4:3m\x1bP$qm\x1b\\":         "\x1bP1$r4:3m\x1b\\",
		"\x1b]7501;?\a\x1b[c":             "\x1b]7501;?\a\x1b[?62;22;52c",
		"\x1b]52;c;?\a":                   "", // the clipboard cannot be read
		"\x1b]0;rm -rf\a\x1b[21t\x1b[20t": "", // nor a title typed back
	} {
		got := ""
		fmt.Fprint(vterm.NewEmulator(80, 24, vterm.EmulatorOptions{Reply: func(p []byte) { got += string(p) }}), query)
		if got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestProgramHearsOfALightTheme(t *testing.T) {
	got := ""
	e := vterm.NewEmulator(80, 24, vterm.EmulatorOptions{Reply: func(p []byte) { got += string(p) }})
	fmt.Fprint(e, "\x1b[?2031h")
	e.SetColors(color.Black, color.White)
	e.SetColors(nil, color.White)
	fmt.Fprint(e, "\x1b]11;?\a")
	if want := "\x1b[?997;2n\x1b]11;rgb:ffff/ffff/ffff\a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatusReports(t *testing.T) {
	var got []vterm.Status
	e := vterm.NewEmulator(80, 24, vterm.EmulatorOptions{OnStatus: func(s vterm.Status) { got = append(got, s) }})
	fmt.Fprint(e, "\x1b]7501;state=blocked:app=x:kind=permission:id=startup/trust:msg=5om/6KqN\a\x1b]7501;nonsense\a\x1b]7501;state=clear\x1b\\")
	want := []vterm.Status{{State: "blocked", Kind: "permission", ID: "startup/trust", App: "x", Message: "承認"}, {State: "clear"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCopiesAreCounted(t *testing.T) {
	e := play(10, 2, "\x1b]52;c;YQ==\a\x1b]52;;Ymm=\a\x1b]52;c;?\a")
	if text, copies := e.Clipboard(); text != "bi" || copies != 2 || e.Snapshot().Copies != 2 {
		t.Errorf("got %q after %d copies", text, copies)
	}
}

func TestHalfAFrameIsNeverShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, wake := play(10, 2, "old\x1b[?2026h"), make(chan struct{}, 1)
		defer e.Watch(wake)()
		expect := func(want string, woken int) {
			t.Helper()
			if got := sketch(e.Snapshot()); got != want || len(wake) != woken {
				t.Fatalf("got %q and %d wake-ups, want %q and %d", got, len(wake), want, woken)
			}
			for range woken {
				<-wake
			}
		}
		fmt.Fprint(e, "\r\x1b[Kn")
		expect("old @3,0", 0)
		fmt.Fprint(e, "ew\x1b[?2026l\x1b[?2026h\r\n\nlate")
		expect("new @3,0", 1)
		time.Sleep(2 * time.Second) // the program never ends this one
		expect("|late @4,1", 1)
	})
}

func TestDrawStaysInItsArea(t *testing.T) {
	dst := uv.NewScreenBuffer(6, 3)
	dst.Fill(&uv.Cell{Content: "#", Width: 1})
	area := uv.Rect(1, 1, 4, 2)
	e := play(10, 1, "a日本語")
	first := e.Snapshot()
	first.Draw(dst, area)
	if got, want := dst.String(), "######\n#a日 #\n#    #"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	dst.SetCell(1, 1, &uv.Cell{Content: "?", Width: 1})
	if e.Snapshot().DrawChanged(dst, area, first); dst.CellAt(1, 1).Content != "?" {
		t.Error("an unchanged screen was drawn again")
	}
	fmt.Fprint(e, "\r\x1b[Kb")
	e.Snapshot().DrawChanged(dst, area, first)
	if got, want := dst.String(), "######\n#b   #\n#    #"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheTypistIsWokenFirstAndNobodyIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := play(10, 2, "")
		var wakes [3]chan struct{}
		for i := range wakes {
			wakes[i] = make(chan struct{}, 1)
			defer e.Watch(wakes[i])()
		}
		expect := func(want [3]int) {
			t.Helper()
			if got := [3]int{len(wakes[0]), len(wakes[1]), len(wakes[2])}; got != want {
				t.Fatalf("woken: %v, want %v", got, want)
			}
		}
		e.Favor(wakes[0])
		fmt.Fprint(e, "a")
		expect([3]int{1, 0, 0})
		e.Favor(wakes[1])
		time.Sleep(time.Second)
		expect([3]int{1, 1, 1})
	})
}
