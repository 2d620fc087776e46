package dialog

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

func TestConsentIsNotGivenToWhatWasNeverInView(t *testing.T) {
	l := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}
	command := "npm ci" + strings.Repeat(" ", 900) + strings.Repeat("x", 600) + " ;hidden"
	agreed, shown := false, ""
	d := Consent(l, "Trust", []Paragraph{{Text: command, Quoted: true}}, "trust", func() tea.Cmd { agreed = true; return nil })
	draw := func() string {
		scr := uv.NewScreenBuffer(40, 8)
		d.Draw(scr, scr.Bounds())
		return scr.String()
	}
	yes := tea.KeyPressMsg{Code: 'y', Text: "y"}
	d.Update(yes) // typed ahead of the first frame
	draw()
	d.Update(tea.KeyPressMsg{Code: tea.KeyEnd})
	draw()
	for range 50 {
		if closed, _ := d.Update(yes); closed {
			break
		}
		shown += draw()
	}
	if !agreed || strings.Count(shown, "x") < 450 || !strings.Contains(shown, "hidden") {
		t.Errorf("agreed is %t after showing:\n%s", agreed, shown)
	}
}
