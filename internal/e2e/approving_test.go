package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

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
