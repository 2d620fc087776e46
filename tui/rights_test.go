package tui

import (
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/internal/parttest"
)

// attachTo opens a second screen on the stage's room.
func attachTo(t *testing.T, first *stage, options Options) *stage {
	options.Cols, options.Rows, options.Env = 200, 50, append(options.Env, "TERM=xterm-256color")
	st := &stage{room: first.room, terminal: first.terminal, screen: newScreen(options, func() {})}
	parttest.Run(st.start("", ""), st)
	t.Cleanup(st.close)
	return st
}

func TestAViewerIsShownOnlyKeysThatWork(t *testing.T) {
	owner := newStage(t, 200, 50, "C")
	viewer := attachTo(t, owner, Options{Session: owner.room.Session.ReadOnly()})
	viewer.press(uv.Key{Code: 'q', Mod: uv.ModCtrl})
	text := viewer.text()
	for hint, want := range map[string]bool{"d detach": true, "z zoom": true, "s seat": false, "c new topic": false, "% shell": false} {
		if strings.Contains(text, hint) != want {
			t.Errorf("%q: shown is not %v in\n%s", hint, want, text)
		}
	}
	parttest.Run(viewer.press(uv.Key{Code: 'c', Text: "c"}), viewer)
	if text := viewer.text(); !strings.Contains(text, "may not create topics") {
		t.Errorf("a hidden key gave no reason:\n%s", text)
	}
}

func TestTimesAreInTheReadersZone(t *testing.T) {
	owner := newStage(t, 200, 50, "C")
	reader := attachTo(t, owner, Options{Session: owner.room.Session, Env: []string{"TZ=NPT-5:45"}})
	if want := past.In(time.FixedZone("", 345*60)).Format("15:04"); !strings.Contains(reader.text(), want) {
		t.Errorf("no %s in\n%s", want, reader.text())
	}
}
