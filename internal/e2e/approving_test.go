package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// expectCard waits for these rows on a request's card. It looks as a viewer, who
// leaves the size of the panes alone.
func expectCard(h *e2e.Home, rows ...string) {
	s := h.Attach(200, 50, "attach", "--read-only")
	s.Expect("asks to use")
	y := slices.IndexFunc(strings.Split(s.Text(), "\n"), func(row string) bool { return strings.Contains(row, "asks to use") })
	s.Type(fmt.Sprintf("\x1b[<0;50;%dM", y+2)) // a click on the card unfolds it
	for _, row := range rows {
		s.Expect("│ " + row + " ")
	}
	afterPrefix(s, "d")
	s.ExpectExit(0)
}

func TestAPersonApprovesWhatTheirScreenShows(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	file := h.WriteFile("src/a.txt", "one\ntwo\nthree\n")
	ada := h.Claude("Ada")
	ada.Model.On("change it", model.Tool("Read", map[string]string{"file_path": file}),
		model.Tool("Edit", map[string]string{"file_path": file, "old_string": "two", "new_string": "deux"}))
	ada.Model.On("run it", model.Shell("touch in-the-pane"))
	ada.Start()
	s := h.Attach(60, 20)
	s.Expect(emptyComposer)

	h.Say("change it")
	s.Expect("Ada asks to use Edit")
	afterPrefix(s, "h", "a")
	s.Expect("│ Edit "+filepath.Join("src", "a.txt")+" ", "│  one", "│ -two", "│ +deux", "y once")
	if open := h.Approvals(); !strings.Contains(open[0].Detail, `"old_string": "two"`) {
		t.Errorf("scripts get %+v", open)
	}
	s.Type("y")
	e2e.Wait(t, "the edit", func() bool { text, _ := os.ReadFile(file); return strings.Contains(string(text), "deux") })
	ada.ExpectSettled()

	h.Say("run it")
	s.Expect("Ada asks to use Bash")
	ada.ExpectState("asking")
	s.Type("\x111\r") // to the pane and Enter, in one write
	s.Expect("read it first", "touch in-the-pane", "Do you want to proceed?", "❯ 1. Yes")
	if len(h.Approvals()) != 1 {
		t.Fatal("Enter answered a dialog that was not on the screen")
	}
	for try := 0; len(h.Approvals()) > 0 && try < 30; try++ {
		time.Sleep(time.Second) // the pause is the input: a person reading
		s.Press("Enter")
	}
	e2e.Wait(t, "the command to run", func() bool { return h.Exists("in-the-pane") })
	s.Expect(emptyComposer)
}

func TestCodexInHookModeShowsAPatchAsADiff(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.WriteFile("b.txt", "before\n")
	cody := h.Agent("codex", "Cody", e2e.Setup{TOML: `mode = "hooks"`})
	cody.Model.Then(model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: b.txt\n@@\n-before\n+after\n*** End Patch\nEOF"))
	cody.Start()
	h.Say("patch it")
	expectCard(h, "Edit b.txt", "-before", "+after")
}
