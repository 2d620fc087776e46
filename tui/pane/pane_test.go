package pane

import (
	"fmt"
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
	"pullcept/vterm"
)

type fixture struct {
	*Pane
	scr  uv.ScreenBuffer
	sent strings.Builder
}

// newFixture returns a drawn pane of 20 by 4, whose program has printed output.
func newFixture(output string) *fixture {
	f := &fixture{scr: uv.NewScreenBuffer(20, 5)}
	l := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}
	f.Pane = New(l, vterm.NewEmulator(20, 4, vterm.EmulatorOptions{}), func(p []byte) error { _, err := f.sent.Write(p); return err })
	f.print(output)
	return f
}

func (f *fixture) print(output string) string {
	_, _ = io.WriteString(f.term, output)
	f.Draw(f.scr, f.scr.Bounds(), true)
	return strings.TrimSpace(f.scr.String())
}

func (f *fixture) do(actions ...keys.Action) (copied string) {
	for _, a := range actions {
		copied = f.Do(a)
		f.print("")
	}
	return copied
}

func (f *fixture) find(text string) {
	f.do(keys.CopySearchUp)
	_ = f.Type(tea.PasteMsg{Content: text})
	_ = f.Type(tea.KeyPressMsg{Code: tea.KeyEnter})
	f.print("")
}

func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "line %d\r\n", i)
	}
	return b.String()
}

func TestSearchGoesBackAndRound(t *testing.T) {
	f := newFixture("Needle one\r\n" + numbered(50) + "needle two\r\n" + numbered(50))
	for want, steps := range map[string]int{"needle two": 2, "Needle one": 1} {
		f.StartCopy()
		f.find("needle")
		for range steps {
			f.do(keys.CopyNextMatch)
		}
		if got := f.do(keys.CopyYank); got != want {
			t.Errorf("after %d more: copied %q", steps, got)
		}
	}
	f.StartCopy()
	if f.find("NEEDLE"); !strings.Contains(f.print(""), "not found") || f.sent.Len() > 0 {
		t.Errorf("the program got %q, and the pane shows\n%s", f.sent.String(), f.print(""))
	}
}

func TestWrappedTextIsFoundAndCopiedWhole(t *testing.T) {
	for _, text := range []string{"a sentence that has spaces at its wrap", "x日本語の長い文章は折り返されても繋がる"} {
		f := newFixture(text + "\r\nnext")
		f.StartCopy()
		runes := []rune(text)
		f.find(string(runes[8 : len(runes)-5]))
		if got := f.do(keys.CopySelectLines, keys.CopyDown, keys.CopyDown, keys.CopyYank); got != text+"\nnext" {
			t.Errorf("copied %q", got)
		}
	}
}

func TestWordsAreSelected(t *testing.T) {
	f := newFixture("one 日本語 three")
	f.StartCopy()
	if got := f.do(keys.CopyLineStart, keys.CopyNextWord, keys.CopySelect, keys.CopyWordEnd, keys.CopyYank); got != "日本語" {
		t.Errorf("copied %q", got)
	}
}

func TestOutputDoesNotMoveCopyMode(t *testing.T) {
	f := newFixture(numbered(30))
	f.StartCopy()
	f.do(keys.CopyPageUp, keys.CopyPageUp)
	if before, after := f.print(""), f.print(numbered(100)); before != after || !strings.Contains(before, "line 20") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestMouseScrollsAndSelectsUnlessTheProgramWantsIt(t *testing.T) {
	f := newFixture(numbered(30))
	mouse := func(e uv.MouseEvent) string { text, _ := f.Mouse(e, true); f.print(""); return text }
	if mouse(uv.MouseWheelEvent{Button: uv.MouseWheelUp}); !strings.HasPrefix(f.print(""), "line 24") {
		t.Errorf("after the wheel:\n%s", f.print(""))
	}
	if mouse(uv.MouseWheelEvent{Button: uv.MouseWheelDown}); !f.Live() {
		t.Error("still in copy mode at the end")
	}
	mouse(uv.MouseClickEvent{X: 5, Y: 1, Button: uv.MouseLeft})
	mouse(uv.MouseMotionEvent{X: 3, Y: 2, Button: uv.MouseLeft})
	if got := mouse(uv.MouseReleaseEvent{X: 3, Y: 2}); got != "27\nline" || f.sent.Len() > 0 {
		t.Errorf("copied %q, and the program got %q", got, f.sent.String())
	}
	f.print("\x1b[?1000h\x1b[?1006h")
	if mouse(uv.MouseClickEvent{X: 5, Y: 1, Button: uv.MouseLeft}); f.sent.String() != "\x1b[<0;6;1M" {
		t.Errorf("the program got %q", f.sent.String())
	}
}

func TestTheWheelLeavesCopyModeWhateverThePaneShowed(t *testing.T) {
	for name, prepare := range map[string]func(*fixture){
		"a banner":           func(f *fixture) { f.Status.State = seats.Exited },
		"a shorter terminal": func(f *fixture) { f.term.Resize(20, 2) },
	} {
		f := newFixture(numbered(30))
		prepare(f)
		for i, button := range []uv.MouseButton{uv.MouseWheelUp, uv.MouseWheelUp, uv.MouseWheelDown, uv.MouseWheelDown} {
			f.print("")
			_, _ = f.Mouse(uv.MouseWheelEvent{Button: button}, true)
			if copying := f.Context() == keys.Copy; i == 1 && !copying || i == 3 && copying {
				t.Errorf("%s: after %d turns the keys are those of %q", name, i+1, f.Context())
			}
		}
	}
}

func TestADragTakesAWideCharacterByEitherHalf(t *testing.T) {
	for _, drag := range [][2]int{{0, 4}, {1, 5}, {5, 1}} {
		f := newFixture("日本語です")
		_, _ = f.Mouse(uv.MouseClickEvent{X: drag[0], Y: 1, Button: uv.MouseLeft}, true)
		_, _ = f.Mouse(uv.MouseMotionEvent{X: drag[1], Y: 1, Button: uv.MouseLeft}, true)
		if got, _ := f.Mouse(uv.MouseReleaseEvent{X: drag[1], Y: 1}, true); got != "日本語" {
			t.Errorf("columns %v: copied %q", drag, got)
		}
	}
}

func TestTallerTerminalKeepsItsCursorInView(t *testing.T) {
	f := newFixture("")
	f.term.Resize(20, 40)
	if got := f.print(numbered(30) + "> "); !strings.HasSuffix(got, "line 29\n>") || f.Cursor().Position != uv.Pos(2, 4) {
		t.Errorf("the cursor is at %v in\n%s", f.Cursor(), got)
	}
}

func TestColdPaneTakesNoKeys(t *testing.T) {
	f := newFixture("")
	f.Status = seats.Status{State: seats.Cold, Usage: seats.Usage{Tokens: 82_000}}
	_ = f.Type(tea.KeyPressMsg{Code: 'x', Text: "x"})
	if got := f.print(""); f.sent.Len() > 0 || !strings.Contains(got, "82k") {
		t.Errorf("the program got %q, and the pane shows\n%s", f.sent.String(), got)
	}
}
