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

func TestTheGuideAnswersOnlyWhatIsMeantForIt(t *testing.T) {
	const people = "In the room now:\n- Aki <admin>\n- 案内 (The Guide) <guide> (you): idle\n- Twin <guide>"
	alone, withAgent := parseStatus(people), parseStatus(people+"\n- Lin <claude-code>: idle")
	for _, c := range []struct {
		heading          string
		alone, withAgent bool
	}{
		{"Aki <admin>", true, false},
		{"Aki <admin> -> Lin", false, false},
		{"Aki <admin> -> Lin, 案内", true, true},
		{"Kim <member> -> The Guide", true, true},
		{"Lin <codex>", false, false},
		{"Twin <guide> -> 案内", false, false},
	} {
		posts, _ := parseRefusal("- [1] " + c.heading + ": well: hello\n")
		if len(posts) != 1 || posts[0].wantsAnswer(alone) != c.alone || posts[0].wantsAnswer(withAgent) != c.withAgent {
			t.Errorf("%+v was read as %+v", c, posts)
		}
	}
}
