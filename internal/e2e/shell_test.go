package e2e_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

type listedPane struct {
	ID, Topic, Title, Dir, Account string
	PID                            int
	ExitCode                       *int `json:"exit_code"`
}

func listPanes(h *e2e.Home) map[string]listedPane {
	var list []listedPane
	h.JSON(&list, "pane", "list", "--json")
	byID := map[string]listedPane{}
	for _, pane := range list {
		byID[pane.ID] = pane
	}
	return byID
}

func newPane(h *e2e.Home, args ...string) string {
	return strings.TrimSpace(h.Run(append([]string{"pane", "new"}, args...)...))
}

func expectInPane(t *testing.T, h *e2e.Home, id, text string) {
	t.Helper()
	e2e.Wait(t, id+" to show "+text, func() bool { return strings.Contains(h.Run("pane", "screen", id), text) })
}

func TestOnAnySystemAShellPaneRunsCommandsAndGetsNoPost(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	printHome := "echo home=$PULLCEPT_HOME"
	if runtime.GOOS == "windows" {
		// Wine's PowerShell is a stub, and Wine gives cmd no standard handles on a pseudo-console.
		h.Setenv("SHELL", h.WriteFile("shell.cmd", "@cmd <CON >CON\r\n"))
		printHome = "echo home=%PULLCEPT_HOME%"
	}
	shell := newPane(h, "--size", "200x20") // starts the host, and a topic
	sam := h.StandIn("Sam", "> ").Start()
	h.Say("for participants only")
	sam.ExpectReceived("for participants only")

	h.Run("pane", "keys", shell, printHome, "Enter")
	expectInPane(t, h, shell, "home="+h.Dir)
	if screen := h.Run("pane", "screen", shell, "--scrollback"); strings.Contains(screen, "participants") {
		t.Errorf("the shell got the post:\n%s", screen)
	}
	list := listPanes(h)
	mine, sams := list[shell], list["p2"]
	if len(list) != 2 || mine.Account != "" || mine.Dir != h.Work || mine.Topic != sam.Status().Topic || sams.Account != "Sam" || sams.PID != sam.Status().PID {
		t.Errorf("the panes are %+v", list)
	}
	if seats := h.Status().Seats; len(seats) != 1 {
		t.Errorf("the seats are %+v", seats)
	}

	h.Run("pane", "keys", shell, "exit 3", "Enter")
	e2e.Wait(t, "the shell's pane to go", func() bool { return len(listPanes(h)) == 1 })

	id := newPane(h)
	closed := listPanes(h)[id]
	h.Run("pane", "close", closed.ID)
	if r := h.Try("pane", "screen", closed.ID); e2e.Alive(t, closed.PID) || r.Code != 1 || !strings.Contains(r.Stderr, "there is no pane") {
		t.Errorf("a closed pane lives on: %v", r)
	}
	id = newPane(h)
	orphan := listPanes(h)[id].PID
	h.KillHost()
	e2e.Wait(t, "the shell to end with its host", func() bool { return !e2e.Alive(t, orphan) })
}

func TestOnAnySystemACommandsPaneStartsInTheFolderAndStaysIfItFails(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	seatDir, otherDir := filepath.Join(h.Work, "席"), filepath.Join(h.Work, "other one")
	for _, dir := range []string{seatDir, otherDir} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	h.Run("account", "add", "Guide", "--kind", "guide", "--dir", seatDir)
	h.Seat("Guide").Start()
	h.Run("topic", "new", "another")

	failing := newPane(h, "--seat", "Guide", "--", e2e.Binary(t), "--no-such-flag")
	e2e.Wait(t, "the command to fail", func() bool { return listPanes(h)[failing].ExitCode != nil })
	if got := listPanes(h)[failing]; *got.ExitCode != 2 || got.Dir != seatDir || got.Topic != h.Topic || got.Title != filepath.Base(e2e.Binary(t))+" --no-such-flag" {
		t.Errorf("the pane is %+v", got)
	}
	expectInPane(t, h, failing, "unknown flag")
	if r := h.Try("pane", "keys", failing, "x"); r.Code != 1 || !strings.Contains(r.Stderr, "has ended") {
		t.Error(r)
	}

	h.WriteFile(filepath.Join(otherDir, "here.txt"), "attached")
	passing := newPane(h, "--seat", "Guide", "--dir", "other one", "--", e2e.Binary(t), "say", "--attach", "here.txt", "from a pane")
	h.ExpectPost("", "from a pane")
	e2e.Wait(t, "the pane of a command that passed to go", func() bool { return listPanes(h)[passing].ID == "" })

	for want, args := range map[string][]string{"missing": {"--dir", "nowhere"}, "no-such-program": {"--", "no-such-program"}} {
		if r := h.Try(append([]string{"pane", "new"}, args...)...); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Error(r)
		}
	}
	h.Run("topic", "rm", h.Topic, "--yes")
	if list := listPanes(h); len(list) != 0 {
		t.Errorf("a deleted topic leaves %+v", list)
	}
}

func TestAShellPaneIsForAdminsAndCannotShowItsOwnHost(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	token := h.StandIn("Sam", "> ").Start().Getenv("PULLCEPT_TOKEN")
	nested := newPane(h, "--", "pullcept")
	expectInPane(t, h, nested, "already inside")
	for _, args := range [][]string{{"new"}, {"list"}, {"screen", nested}, {"keys", nested, "x"}, {"close", nested}} {
		runAs(t, h, token, 1, append([]string{"pane"}, args...)...)
	}
	if list := listPanes(h); len(list) != 2 {
		t.Errorf("the panes are %+v", list)
	}
}
