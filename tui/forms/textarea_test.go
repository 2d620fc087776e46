package forms

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func numbered(from, to int, filler string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "行%d%s\n", i, filler)
	}
	return text.String()
}

func TestALongTextScrollsByRowsAndIsEditedAnywhere(t *testing.T) {
	t.Parallel()
	const lines, height = 12_000, 8
	a := newTextArea("", 0)
	a.focus()
	shows := func(top, row int) {
		t.Helper()
		view := a.view(20, height)
		cursor, _ := cursorIn(view)
		if got := strings.Fields(ansi.Strip(view)); strings.Join(got, "\n")+"\n" != numbered(top, top+height, "") || cursor.Y != row {
			t.Fatalf("want line %d first and the cursor on row %d, got %v and %d", top, row, got, cursor.Y)
		}
	}
	a.update(tea.PasteMsg{Content: strings.ReplaceAll(numbered(0, lines, ""), "\n", "\r")})
	a.update(tea.KeyPressMsg{Code: tea.KeyHome, Mod: tea.ModCtrl})
	for line := range 70 {
		shows(max(line-height+1, 0), min(line, height-1))
		a.move(1)
	}
	for line := 70; line > 10; line-- {
		shows(min(line, 70-height+1), max(line-(70-height+1), 0))
		a.move(-1)
	}
	for range 2 * 40 { // each line's text, then its end
		a.update(tea.KeyPressMsg{Code: 'k', Mod: tea.ModCtrl})
	}
	a.update(tea.KeyPressMsg{Code: 'g', Mod: tea.ModCtrl}) // the library's key to select all
	a.update(tea.PasteMsg{Content: "\t"})
	a.update(tea.KeyPressMsg{Code: tea.KeyEnd, Mod: tea.ModCtrl})
	a.update(tea.KeyPressMsg{Code: 'z', Text: "z"})
	if got := a.value(); got != numbered(0, 10, "")+"\t"+numbered(50, lines, "")+"z" {
		t.Errorf("%d bytes: %.200q … %q", len(got), got, got[max(len(got)-20, 0):])
	}
}

func BenchmarkKeyInALongText(b *testing.B) {
	a := newTextArea(numbered(0, 1500, strings.Repeat(" word", 15)), 0)
	a.focus()
	for b.Loop() {
		a.update(tea.KeyPressMsg{Code: 'x', Text: "x"})
		a.view(80, 20)
		a.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
		a.view(80, 20)
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(2*b.N), "ms/key")
}
