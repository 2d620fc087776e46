package transcript

import (
	"strings"
	"testing"

	"pullcept/tui/keys"
)

func TestOneKeyShowsAPostsSource(t *testing.T) {
	r := newRig(t)
	r.focused = true
	r.add(r.post("Ada", "# Plan\n**bold** and `code`"))
	for _, want := range []string{"bold and code", "**bold** and `code`", "bold and code"} {
		if screen := r.screen(); !strings.Contains(screen, want) {
			t.Errorf("no %q in:\n%s", want, screen)
		}
		r.run(r.m.Do(keys.ShowSource))
	}
}

func TestAVeryLongPostIsLaidOutBetweenFrames(t *testing.T) {
	r := newRig(t)
	r.focused = true
	ready := make(chan struct{}, 1)
	r.m.InBackground(func() { ready <- struct{}{} })
	r.add(r.post("Ada", strings.Repeat("a line of the long post\n", 2000)+"its end"))
	r.screen()
	r.run(r.m.Do(keys.Unfold))
	if screen := r.screen(); !strings.Contains(screen, "a line of") {
		t.Errorf("nothing is shown meanwhile:\n%s", screen)
	}
	<-ready
	r.run(r.m.Do(keys.LastPost))
	if screen := r.screen(); !strings.Contains(screen, "its end") {
		t.Errorf("the end is not shown:\n%s", screen)
	}
}
