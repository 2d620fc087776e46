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
	"pullcept/vterm"
)

// The tests named TestOnAnySystem need only the binary, and also run under Wine.

func seatGuide(h *e2e.Home) *e2e.Seat {
	h.Run("account", "add", "案内", "--kind", "guide")
	return h.Seat("案内").Start()
}

func expectAnswer(t *testing.T, h *e2e.Home, question string) {
	t.Helper()
	if answer := h.Run("ask", "案内", question); strings.TrimSpace(answer) == "" {
		t.Errorf("the guide said nothing to %q", question)
	}
}

func TestOnAnySystemTheGuideAnswersAndEndsWithAKilledHost(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	guide := seatGuide(h)
	expectAnswer(t, h, "こんにちは")

	pid := guide.Status().PID
	h.KillHost()
	e2e.Wait(t, "the seat to end", func() bool { return !e2e.Alive(t, pid) })
	guide.Start()
	expectAnswer(t, h, "still there?")
}

func TestOnAnySystemASeatGetsItsArgumentsAndVariablesIntact(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	args := []string{"", "two words", `"quoted" \"`, "%PATH%&|()^", "日本語", `C:\Program Files (x86)\`, `{"a":["b c"]}`}
	const value = `%a% "b" & 値`
	seat := h.StandIn("Sam", "> ", slices.Concat([]string{"--env", "VALUE=" + value, "--"}, args)...).Start()
	if got := seat.Args(); !slices.Equal(got, args) {
		t.Errorf("got  %q\nwant %q", got, args)
	}
	if got := seat.Getenv("VALUE"); got != value {
		t.Errorf("VALUE is %q", got)
	}
}

func TestOnAnySystemAHomeWithALongPathWorksUnderAScanner(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	// With a topic's folder, past the 260 characters of Windows' older calls.
	h.Dir = filepath.Join(h.Root, strings.Repeat("長い 名前 (x86) ", 4)+"a", strings.Repeat("b", 200-len(h.Root)-50))
	h.Setenv("PULLCEPT_HOME", h.Dir)
	h.Settings("\ufeff# saved by Notepad\r\nlanguage = \"en\"\r\n")
	h.Topic = strings.TrimSpace(h.Run("topic", "new", "CON"))
	seatGuide(h)
	expectAnswer(t, h, "hello")

	// On Windows an open file can be neither replaced nor moved with its folder.
	scan := func(elem ...string) {
		f, err := os.Open(filepath.Join(append([]string{h.Dir}, elem...)...))
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(300*time.Millisecond, func() { _ = f.Close() })
	}
	scan("accounts.toml")
	h.Run("account", "add", "NUL", "--kind", "guide")
	scan("topics", h.Topic, "topic.json")
	h.Run("topic", "rename", "--topic", h.Topic, "aux.txt")

	// Two names that Windows and macOS take for one.
	h.Run("say", "--attach", h.WriteFile("a/notes.txt", "lower"), "--attach", h.WriteFile("b/NOTES.TXT", "upper"), "files")
	copies, _ := os.ReadDir(filepath.Join(h.Dir, "topics", h.Topic, "attachments"))
	if len(copies) != 2 {
		t.Errorf("the attachments are %v", copies)
	}
	h.Run("stop")
	if list := h.Run("topic", "list") + h.Run("account", "list"); !strings.Contains(list, "aux.txt") || !strings.Contains(list, "NUL") {
		t.Errorf("after a restart:\n%s", list)
	}
}

func TestOnAnySystemDoctorNeedsNoHostAndNamesTheCure(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	if report := h.Run("doctor"); !strings.Contains(report, "is not on PATH") || h.Exists(h.Dir) {
		t.Errorf("home made: %v, report:\n%s", h.Exists(h.Dir), report)
	}
	h.Settings("[guards]\ncold_after = 'soon'\n")
	if r := h.Try("doctor"); r.Code != 1 || !strings.Contains(r.Stdout, "config.toml:2") {
		t.Error(r)
	}
}

func TestOnAnySystemTheHostOutlivesTheTerminalThatStartedIt(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	// Like a user's terminal, and unlike the harness's, this one does not hunt down what has left it.
	terminal, err := vterm.Start(vterm.Options{Command: vterm.Command{
		Path: e2e.Binary(t), Env: h.Env(), Dir: h.Work, Cols: 120, Rows: 30, MayDetach: true,
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	e2e.Wait(t, "the first run's guide", func() bool {
		seats := h.Status().Seats
		return len(seats) == 1 && seats[0].State == "idle"
	})
	before := h.Status()
	e2e.Wait(t, "the screen", func() bool { return strings.Contains(terminal.Snapshot().String(), before.Seats[0].Account) })
	fmt.Fprint(terminal, "こんにちは\r")
	h.ExpectPost("", "こんにちは")

	terminal.Close()
	h.Run("ask", before.Seats[0].Account, "still there?")
	if after := h.Status(); after.PID != before.PID || after.Seats[0].PID != before.Seats[0].PID {
		t.Errorf("before %+v, after %+v", before, after)
	}
}
