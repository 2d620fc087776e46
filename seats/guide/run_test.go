package guide

import (
	"slices"
	"strings"
	"testing"

	"pullcept/vterm"
)

func TestThePaneBreaksNoWord(t *testing.T) {
	const cols = 23
	pane := vterm.NewEmulator(cols, 24, vterm.EmulatorOptions{})
	g := guide{out: pane, width: func() int { return cols }}
	g.print(lessons[0])
	var words []string
	for y, screen := 0, pane.Snapshot(); y < screen.Rows; y++ {
		words = append(words, strings.Fields(screen.Row(y))...)
	}
	if !slices.Equal(words, strings.Fields(lessons[0])) {
		t.Errorf("the pane shows\n%s", pane.Snapshot())
	}
}
