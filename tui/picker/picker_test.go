package picker

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/theme"
)

func newPicker(items ...Item) *Model {
	return New(theme.New(true, colorprofile.TrueColor), "Pick", items)
}

func TestTypingNarrows(t *testing.T) {
	m := newPicker(Item{Label: "Go template"}, Item{Label: "Python", Also: "py3"}, Item{Label: "Go", Also: "golang"}, Item{Label: "日本語"})
	for query, want := range map[string]string{"go": "Go", "y3": "Python", "日語": "日本語", "gtm": "Go template", "zz": ""} {
		m.Update(tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
		m.Update(tea.PasteMsg{Content: query + "語\n"})
		m.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
		item, _ := m.Selected()
		if chosen := m.Update(tea.KeyPressMsg{Code: tea.KeyEnter}) == Chosen; item.Label != want || chosen != (want != "") {
			t.Errorf("%q selects %q, chosen %v", query, item.Label, chosen)
		}
	}
}

func TestSelectionStaysInViewAtAnySize(t *testing.T) {
	var items []Item
	for i := range 30 {
		items = append(items, Item{Label: fmt.Sprint("item ", i), Detail: "detail"})
	}
	m := newPicker(items...)
	m.Update(tea.KeyPressMsg{Code: tea.KeyUp})
	for width := range 24 {
		for height := range 8 {
			scr := uv.NewScreenBuffer(width, height)
			cursor := m.Draw(scr, scr.Bounds())
			if width > 12 && height > 3 && (!strings.Contains(scr.String(), "▸ item 29") || cursor != uv.Pos(3, 1)) {
				t.Fatalf("cursor %v on\n%s", cursor, scr.String())
			}
		}
	}
	if m.Update(tea.MouseClickMsg{X: 4, Y: 2}) != Chosen {
		t.Error("a click on a row does not choose it")
	}
}

func TestAHitIsInViewInANarrowRow(t *testing.T) {
	m := newPicker(Item{Label: "合計が 1 セントずれる, so round the total up"})
	m.Mark = func(label string) [][]int {
		at := strings.Index(label, "total")
		return [][]int{{at, at + len("total")}}
	}
	for width := 16; width < 60; width++ {
		scr := uv.NewScreenBuffer(width, 4)
		if m.Draw(scr, scr.Bounds()); !strings.Contains(scr.String(), "total") {
			t.Fatalf("at %d columns:\n%s", width, scr.String())
		}
	}
}
