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

func drawn(d Dialog, cols, rows int) string {
	scr := uv.NewScreenBuffer(cols, rows)
	d.Draw(scr, scr.Bounds())
	return scr.String()
}

func TestASmallMenuLosesNoWords(t *testing.T) {
	l, ran := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}, false
	d := Confirm(l, "Land", strings.Repeat("a commit\n", 7)+"the check", "land the commits of this seat without any check", func() tea.Cmd {
		ran = true
		return nil
	})
	first := drawn(d, 40, 11)
	if !strings.Contains(first, "PgDn 3 more lines") || !strings.Contains(first, "any check") {
		t.Fatalf("it shows\n%s", first)
	}
	d.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
	if rest := drawn(d, 40, 11); !strings.Contains(rest, "the check") {
		t.Errorf("after PgDn it shows\n%s", rest)
	}
	above, _, _ := strings.Cut(first, "any check")
	if d.Update(tea.MouseClickMsg{X: 10, Y: strings.Count(above, "\n")}); !ran {
		t.Error("a click on the label's second row did not choose it")
	}
}

func TestDialogsDrawInAnyWindow(t *testing.T) {
	l := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}
	const question = "Budget, such as $5, 2M tokens, 40 turns or off"
	for _, d := range []Dialog{Confirm(l, "", "  "+question, question, nil), Menu(l, "", question), Prompt(l, question, "", nil)} {
		for cols := range 12 {
			for rows := range 8 {
				drawn(d, cols, rows)
			}
		}
		if text := drawn(d, 40, 11); !strings.Contains(text, "off") {
			t.Errorf("the end is cut:\n%s", text)
		}
	}
}
