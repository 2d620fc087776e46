package theme

import (
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		cc, _ := colorful.MakeColor(c)
		_, y, _ := cc.Xyz()
		return y + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

// WCAG asks 4.5 of text, and 3 of bold text such as a name.
func TestEveryHueCanBeRead(t *testing.T) {
	for dark, paper := range map[bool]color.Color{true: color.Gray{Y: 0x1e}, false: color.White} {
		for profile, least := range map[colorprofile.Profile]float64{colorprofile.TrueColor: 4.5, colorprofile.ANSI256: 3} {
			th := New(dark, profile)
			inks := append([]uv.Style{th.Muted, th.Accent, th.Good, th.Warn, th.Bad}, th.speakerStyles[:]...)
			for hue := 0.0; hue < 360; hue += 5 {
				inks = append(inks, th.Speaker("", &hue))
			}
			for i, ink := range inks {
				if got := contrast(ink.Fg, paper); got < least {
					t.Errorf("dark %v, %v: ink %d has a contrast of %.1f", dark, profile, i, got)
				}
			}
		}
	}
}

func TestNoInkThatMeansSomethingTurnsGreyIn256Colours(t *testing.T) {
	for _, dark := range []bool{true, false} {
		th := New(dark, colorprofile.ANSI256)
		for i, ink := range append([]uv.Style{th.Accent, th.Good, th.Warn, th.Bad}, th.speakerStyles[:]...) {
			if r, g, b, _ := ink.Fg.RGBA(); r == g && g == b {
				t.Errorf("dark %v: ink %d is the grey %v", dark, i, ink.Fg)
			}
		}
		for hue := 0.0; hue < 360; hue++ {
			if r, g, b, _ := th.Speaker("", &hue).Fg.RGBA(); r == g && g == b {
				t.Errorf("dark %v: hue %v is grey", dark, hue)
			}
		}
	}
}

func TestFewColoursUseTheTerminalsOwn(t *testing.T) {
	if _, ok := New(true, colorprofile.ANSI).Speaker("Ada", nil).Fg.(ansi.BasicColor); !ok {
		t.Error("a speaker's colour is not one of the 16")
	}
	th := New(true, colorprofile.ASCII)
	for i, s := range []uv.Style{th.Selected, th.Match, th.Focus, th.Pill, th.Badge("Ada", "", nil).Style} {
		if s.Fg != nil || s.Bg != nil || s.Attrs == 0 {
			t.Errorf("without colour, style %d is %+v", i, s)
		}
	}
}

func TestSpeakers(t *testing.T) {
	turned := -90.0
	if hueOf("Ada", nil) != hueOf("ADA", nil) || hueOf("Ada", nil) == hueOf("Birch", nil) || hueOf("Ada", &turned) != 270 {
		t.Error("a hue is the chosen one, else the name's")
	}
	for _, c := range [][3]string{{"ada", "", " Ad "}, {"さくら", "image", " さ "}, {"Ada", "👩‍💻", " 👩‍💻 "}, {"\x1b", "", " ?  "}} {
		if got := New(true, colorprofile.TrueColor).Badge(c[0], c[1], nil).Text; got != c[2] {
			t.Errorf("%q, %q: got %q", c[0], c[1], got)
		}
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  []string
	}{
		{"one two three", 7, []string{"one two", "three"}},
		{"abcdefghij", 4, []string{"abcd", "efgh", "ij"}},
		{"これは本です。次", 12, []string{"これは本で", "す。次"}}, // no row starts with 。
		{"あいう「えお」", 8, []string{"あいう", "「えお」"}},    // and none ends with 「
		{"あいう", 5, []string{"あい", "う"}},
		{"a\n\nb", 5, []string{"a", "", "b"}},
	} {
		if got := Wrap(c.text, c.width); !slices.Equal(got, c.want) {
			t.Errorf("%q at %d: got %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestFlowKeepsPhrasesWhole(t *testing.T) {
	var got []string
	for _, row := range Flow([]Line{{{Text: "a b"}}, {{Text: "c"}}, {{Text: "○ みどり"}}, {{Text: "far too long"}}}, 10) {
		got = append(got, row.String())
	}
	if want := []string{"a b  c", "○ みどり", "far too", "long"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPutDropsControlsAndStopsBeforeTheEdge(t *testing.T) {
	scr := uv.NewScreenBuffer(10, 1)
	if x := Put(scr, 0, 0, 6, "a\x1b\u009b\u202e\t日本語", uv.Style{}); x != 6 || strings.TrimSpace(scr.String()) != "a 日本" {
		t.Errorf("drew %q up to %d", scr.String(), x)
	}
	if got := Truncate("日本語", 4); got != "日…" {
		t.Errorf("got %q", got)
	}
}

func TestURL(t *testing.T) {
	for raw, want := range map[string]string{
		"https://example.com/a?b=c": "https://example.com/a?b=c", "https://example.com/é\u009c": "https://example.com/%C3%A9%C2%9C",
		"https://example.com/\x1b\\": "", "file:///etc/passwd": "", "ms-settings:": "", "notes.md": "",
	} {
		if got := URL(raw); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func FuzzWrap(f *testing.F) {
	f.Add("ひらがなと English words、そして👩‍👩‍👧。", uint8(7))
	f.Add("ab \u0301", uint8(0))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		rows := Wrap(text, int(width)+2)
		for _, row := range rows {
			if Width(row) > int(width)+2 {
				t.Fatalf("%q is wider than %d", row, int(width)+2)
			}
		}
		if got, want := strings.ReplaceAll(strings.Join(rows, ""), " ", ""), strings.ReplaceAll(Clean(text), " ", ""); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
