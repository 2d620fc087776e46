package tty

import (
	"image/color"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/tui/theme"
	"pullcept/vterm"
)

func TestTerminalShowsWhatWasDrawn(t *testing.T) {
	const cols, rows = 30, 4
	texts := []string{"a", "word", "日本語", "e\u0301", "🇯🇵", "│", "✓", strings.Repeat(" ", 14)}
	styles := []uv.Style{{}, {}, {Fg: ansi.Red}, {Bg: ansi.IndexedColor(236), Attrs: uv.AttrBold}, {Fg: color.RGBA{R: 1, G: 2, B: 3, A: 255}}}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		canvas, terminal := NewCanvas(cols, rows, colorprofile.TrueColor), vterm.NewEmulator(cols, rows, vterm.EmulatorOptions{})
		_, _ = io.WriteString(terminal, Enter)
		for frame := range 100 {
			if random.IntN(20) == 0 {
				canvas.Clear()
			}
			for range random.IntN(4) {
				theme.Put(canvas, random.IntN(cols), random.IntN(rows), cols, texts[random.IntN(len(texts))], styles[random.IntN(len(styles))])
			}
			cursor := Cursor{Position: uv.Pos(random.IntN(cols), random.IntN(rows)), Visible: random.IntN(2) == 0, Placed: true}
			_, _ = terminal.Write(canvas.Frame(cursor))
			shown := terminal.Snapshot()
			if c := shown.Cursor; c.X != cursor.X || c.Y != cursor.Y || c.Visible != cursor.Visible {
				t.Fatalf("seed %d, frame %d: the cursor is %+v, not %+v", seed, frame, c, cursor)
			}
			for y := range rows {
				for x := range cols {
					if got, want := shown.Cell(x, y), canvas.CellAt(x, y); !want.Equal(&got) {
						t.Fatalf("seed %d, frame %d: cell %d,%d is %+v, not %+v\n%s\n%s", seed, frame, x, y, got, want, shown, canvas.String())
					}
				}
			}
		}
	}
}

func TestAVeryWideCellIsReplacedWhole(t *testing.T) {
	canvas := NewCanvas(12, 1, colorprofile.TrueColor)
	theme.Put(canvas, 0, 0, 12, "👍🏽👍🏽z", uv.Style{})
	theme.Put(canvas, 3, 0, 12, "日", uv.Style{})
	if got := canvas.String(); got != "   日   z" {
		t.Errorf("the canvas has %q", got)
	}
}

func TestKeyBesideJapaneseTextCostsOneByte(t *testing.T) {
	canvas := NewCanvas(200, 50, colorprofile.TrueColor)
	theme.Put(canvas, 0, 3, 200, strings.Repeat("日本語", 15), uv.Style{})
	canvas.Frame(Cursor{Position: uv.Pos(120, 3), Visible: true})
	theme.Put(canvas, 120, 3, 200, "x", uv.Style{})
	after := Cursor{Position: uv.Pos(121, 3), Visible: true}
	if got := string(canvas.Frame(after)); got != "x" {
		t.Errorf("sent %q", got)
	}
	if got := canvas.Frame(after); len(got) > 0 {
		t.Errorf("sent %q for no change", got)
	}
}

func TestASymbolDrawnWiderInTheLastCellScrollsNothing(t *testing.T) {
	canvas, terminal := NewCanvas(4, 2, colorprofile.TrueColor), vterm.NewEmulator(4, 2, vterm.EmulatorOptions{})
	theme.Put(canvas, 0, 0, 4, "top", uv.Style{})
	theme.Put(canvas, 3, 1, 4, "★", uv.Style{})
	// Terminals set up for Japanese give the star two columns.
	_, _ = io.WriteString(terminal, Enter+strings.ReplaceAll(string(canvas.Frame(Cursor{})), "★", "星"))
	if shown := terminal.Snapshot(); shown.Row(0) != "top" {
		t.Errorf("the terminal shows\n%s", shown)
	}
}

func TestAWideCharacterIsErasedWholeUnderASymbol(t *testing.T) {
	canvas := NewCanvas(4, 1, colorprofile.TrueColor)
	theme.Put(canvas, 0, 0, 4, "日本", uv.Style{})
	canvas.Frame(Cursor{})
	theme.Put(canvas, 0, 0, 4, "✓ ", uv.Style{})
	if got := string(canvas.Frame(Cursor{})); !strings.Contains(got, "\x1b[2X✓") {
		t.Errorf("sent %q", got)
	}
}

func TestColoursAreReducedToTheTerminals(t *testing.T) {
	for env, want := range map[string]string{
		"TERM=xterm-256color COLORTERM=truecolor": "\x1b[0;1;38;2;255;0;0mx",
		"TERM=xterm-256color":                     "\x1b[0;1;38;5;196mx",
		"TERM=xterm":                              "\x1b[0;1;91mx",
		"TERM=xterm-256color NO_COLOR=yes":        "\x1b[0;1mx",
	} {
		canvas := NewCanvas(5, 1, Profile(strings.Fields(env)))
		theme.Put(canvas, 0, 0, 5, "x", uv.Style{Fg: color.RGBA{R: 255, A: 255}, Attrs: uv.AttrBold})
		if got := string(canvas.Frame(Cursor{})); !strings.Contains(got, want) {
			t.Errorf("%s: sent %q", env, got)
		}
	}
}

func TestTextCannotEndTheSequenceThatCarriesIt(t *testing.T) {
	const hostile = "a\a\x1b]52;c;x\u009cb"
	for _, got := range []string{Title(hostile), Notification([]string{"TERM=foot"}, hostile, hostile), Notification([]string{"TERM=xterm-kitty"}, "", hostile)} {
		if strings.Count(got, "\x1b") != 1 || strings.Count(got, "\a") != 1 || strings.Contains(got, "\u009c") {
			t.Errorf("sent %q", got)
		}
	}
}
