//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/e2e"
	"pullcept/internal/e2e/story"
)

func readWalkthrough(t *testing.T, name string) story.Page {
	t.Helper()
	page, err := story.ReadPage(filepath.Join("..", "..", "docs", "guides", name))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestTheWalkthroughIsTheSameInBothLanguages(t *testing.T) {
	t.Parallel()
	english, japanese := readWalkthrough(t, "walkthrough.md"), readWalkthrough(t, "walkthrough.ja.md")
	if !slices.Equal(english.Scripts, japanese.Scripts) {
		t.Errorf("the commands are\n%q\nand\n%q", english.Scripts, japanese.Scripts)
	}
	sameKeys := func(a, b story.Step) bool { return slices.Equal(a.Keys, b.Keys) && (a.Text == "") == (b.Text == "") }
	if !slices.EqualFunc(english.Steps, japanese.Steps, sameKeys) {
		t.Errorf("the steps are\n%q\nand\n%q", english.Steps, japanese.Steps)
	}
}

// pageReader follows a walk-through on a screen.
type pageReader struct {
	*e2e.Screen
	t    *testing.T
	page story.Page
	done map[int]bool
}

var tmuxKeyNames = strings.NewReplacer("Ctrl+Q", "C-q", "Alt+T", "M-t")

// step presses the keys of a step. Before each, it waits for the screen to show the
// text in the same place of before.
func (r *pageReader) step(number int, before ...string) {
	r.t.Helper()
	if number > len(r.page.Steps) || len(r.page.Steps[number-1].Keys) != len(before) {
		r.t.Fatalf("the page has no step %d of %d keys: %q", number, len(before), r.page.Steps)
	}
	step := r.page.Steps[number-1]
	for i, keys := range step.Keys {
		r.Expect(before[i])
		if keys == "Enter" {
			r.Type(step.Text)
		}
		r.Press(strings.Fields(tmuxKeyNames.Replace(keys))...)
	}
	r.done[number] = true
}

func TestTheWalkthroughLandsAFeature(t *testing.T) {
	t.Parallel()
	h, page := e2e.NewHome(t), readWalkthrough(t, "walkthrough.md")
	bin := filepath.Join(h.Root, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Work = h.Getenv("HOME")
	cast, err := story.Install(bin, h.Work, config.Home(h.Dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cast.Close)
	h.Setenv("PATH", bin+":"+h.Getenv("PATH"))
	h.Setenv("GIT_PAGER", "cat")

	// One shell runs all the page's commands, so it goes on once the reader leaves the screen.
	r := &pageReader{h.Terminal(160, 48, "sh", "-ec", strings.Join(page.Scripts, "")), t, page, map[int]bool{}}
	allow := func(request string) { r.step(4, request, "y once") }
	r.step(1, "seat the team")
	r.Expect("~/greet/.pullcept.toml", "node --test")
	r.step(2, "trust it, and seat the team")
	e2e.Wait(t, "three seats", func() bool { return len(h.Status().Seats) == 3 })
	r.step(3, "Cody")
	allow("Ada asks to use Edit")
	allow("Ada asks to use Write")
	allow("Cody asks to use")
	r.step(5, "Ada finished task 1")
	r.Expect("in review", "l land")
	r.step(6, "Ada needs you")
	r.step(7, "2 files", "2 files", "Comment on greet.js")
	r.step(8, "1 comment to send", "Sent your comments")
	allow("Ada asks to use Edit")
	r.step(9, "Trimmed")
	r.step(10, "2 commits to land")
	r.Expect("The check passed", "Task 1 is done")
	r.step(11, "It is on main")
	r.ExpectExit(0)
	r.Expect("Trim the name", "Greet by name", "Hello, Aki!")

	if len(r.done) != len(page.Steps) {
		t.Errorf("the page has %d steps, and %d were followed", len(page.Steps), len(r.done))
	}
	landed, err := h.Command("git", "-C", story.Folder, "show", "main:greet.js").Output()
	if err != nil || !strings.Contains(string(landed), ".trim()") {
		t.Errorf("main has %q: %v", landed, err)
	}
}
