package e2e_test

import (
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
	"pullcept/vterm"
)

// afterPrefix presses the prefix before each key.
func afterPrefix(s *e2e.Screen, keys ...string) {
	for _, key := range keys {
		s.Press("C-q", key)
	}
}

// expectTitle waits until the window's title holds text, or no longer does.
func expectTitle(s *e2e.Screen, text string, held bool) {
	s.Until("a change of "+text+" in the title", func(now vterm.Screen) bool { return strings.Contains(now.Title, text) == held })
}

func TestScreenComesBackAsItWasLeft(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "ada> ").Start()
	bo := h.StandIn("Bo", "bo> ").Start()
	s := h.Attach(200, 50)
	s.Expect("Topics", "Participants", "ada>", "bo>", emptyComposer)

	s.Type("書きかけ")
	afterPrefix(s, "t", "t", "l", "2")
	s.ExpectGone("Topics")
	s.Type("a")
	bo.ExpectReceived("a")
	afterPrefix(s, "d")
	s.ExpectExit(0)
	if now := s.Snapshot(); now.Modes != (vterm.Modes{}) || !now.Cursor.Visible {
		t.Errorf("the terminal was left with %+v and %+v", now.Modes, now.Cursor)
	}

	s = h.Attach(200, 50)
	s.Expect("書きかけ")
	s.Until("the panes side by side, and the topics folded", func(now vterm.Screen) bool {
		return strings.Contains(now.Row(now.Cursor.Y), "ada>") && strings.Contains(now.Row(now.Cursor.Y), "bo>") &&
			!strings.Contains(now.String(), "Topics")
	})
	s.Type("b")
	bo.ExpectReceived("ab")
}

func TestOneKeySeatsAnOfferedAccountAndResumesItAfterACrash(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "ada> ")
	h.StandIn("Bo", "bo> ")
	s := h.Attach(120, 40)
	s.Expect("Alt+1 seat Ada", "Alt+2 seat Bo")
	s.Press("M-1")
	s.Expect("ada>", "Alt+2 seat Bo")
	s.Press("M-2")
	s.Expect("bo>")
	h.Seat("Bo").ExpectState("idle")

	h.KillHost()
	s.ExpectExit(1)
	s = h.Attach(120, 40)
	s.Expect("Alt+R resume")
	s.Press("M-r")
	s.Expect("ada>", "bo>")
	s.ExpectGone("Alt+R")
}

func TestTopicsAreMadeRenamedArchivedAndDeletedByKeys(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Run("topic", "rename", h.Topic, "the old subject")
	h.StandIn("Ada", "ada> ").Start()
	s := h.Attach(140, 30)
	s.Expect("ada>", "●1")

	afterPrefix(s, "c")
	s.ExpectGone("ada>")
	s.Type("a new subject\r")
	expectTitle(s, "a new subject", true)
	h.Run("say", "--topic", h.Topic, "meanwhile")
	s.Expect("• the old sub")

	afterPrefix(s, "t")
	s.Type("r\x15plans\r")
	expectTitle(s, "plans", true)
	s.Type("p")
	s.Expect("Pinned")
	s.Type("ja")
	s.Expect("1 archived")
	s.Type("AGd")
	s.Expect("Delete “the old subject”?")
	s.Press("Enter") // declines
	s.ExpectGone("Delete")
	if len(h.Status().Seats) != 1 {
		t.Fatal("the seat did not outlive the visit to another topic")
	}
	s.Type("dy")
	s.ExpectGone("the old sub")
	e2e.Wait(t, "the seat to end with its topic", func() bool { return len(h.Status().Seats) == 0 })
}

func TestCardNeverTakesATypistsKeys(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Claude("Ada")
	ada.Model.On("make it", model.Shell("touch made-by-ada"))
	ada.Start()
	s := h.Attach(200, 50)
	s.Expect(emptyComposer, "idle")
	bells := s.Snapshot().Bells

	h.Say("make it")
	s.Expect("Ada asks to use Bash", "touch made-by-ada", "Ada needs you")
	expectTitle(s, "Ada needs you", true)
	s.Type("yAny\t\t\t\tyes")
	s.Expect("yAnyyes")
	if len(h.Approvals()) != 1 || h.Exists("made-by-ada") || s.Snapshot().Bells == bells {
		t.Fatalf("open requests: %v; bells: %d", h.Approvals(), s.Snapshot().Bells-bells)
	}

	afterPrefix(s, "a")
	s.Expect("n deny", "y once", "A always")
	s.Type("y")
	e2e.Wait(t, "the command to run", func() bool { return h.Exists("made-by-ada") })
	expectTitle(s, "needs you", false)
	s.Expect("yAnyyes")
}

func TestMentionRingsAndOneKeyLeadsToIt(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("first topic")
	me := h.Log()[0].Speaker
	ada := h.StandIn("Ada", "ada> ").Start()
	token := ada.Getenv("PULLCEPT_TOKEN")
	s := h.Attach(120, 30)
	s.Expect("ada>")
	afterPrefix(s, "c")
	s.ExpectGone("ada>")
	bells := s.Snapshot().Bells

	h.Setenv("PULLCEPT_TOKEN", token)
	h.Run("say", "@"+me+" have a look")
	h.Setenv("PULLCEPT_TOKEN", "")
	s.Until("the bell", func(now vterm.Screen) bool { return now.Bells > bells })
	expectTitle(s, "(1) Ada needs you", true)
	afterPrefix(s, "a")
	s.Expect("have a look", "While you were away: 1 post")
	expectTitle(s, "needs you", false)
}

func TestQuitAsksWhileSeatsRun(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	pid := h.StandIn("Ada", "ada> ").Start().Status().PID
	s := h.Attach(80, 24)
	s.Expect("ada>")
	s.Press("C-c")
	s.Expect("1 seat is running")
	s.Type("c")
	s.ExpectGone("is running")
	afterPrefix(s, "q")
	s.Type("s")
	s.ExpectExit(0)
	if e2e.Alive(t, pid) {
		t.Error("the seat outlived the stop")
	}
}

func TestSettingsChangeAnOpenScreen(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "ada> ").Start()
	s := h.Attach(120, 30)
	s.Expect("Participants")
	h.Settings("language = \"ja\"\n[keys]\nprefix = \"Ctrl+A\"\n[keys.bind]\nhelp = [\"prefix k\"]\n")
	s.Expect("参加者", "Ctrl+A ▸ k ヘルプ")
	s.Press("C-a", "k")
	s.Expect("キーの一覧を表示")
	s.Press("Escape")
	s.ExpectGone("キーの一覧を表示")

	h.Settings("[keys.bind]\nzom = \"z\"\n")
	s.Expect("config.toml:2", "zom", "Ctrl+A")

	s.Press("F2")
	s.Type("hide-panes\r")
	s.ExpectGone("ada>")
}

func TestPanelsOpenOverANarrowRoom(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "ada> ").Start()
	s := h.Attach(40, 12)
	s.Expect("0 Room", "1 Ada", emptyComposer)
	afterPrefix(s, "p")
	s.Expect("Participants")
	s.Type("j ")
	s.Expect("folder", "started")
	s.Press("Enter")
	s.Expect("ada>")
	s.Type("x")
	ada.ExpectReceived("x")
	afterPrefix(s, "t")
	s.Expect("Topics")
	s.Type("q")
	s.Expect(emptyComposer)
}

func TestWatcherIsToldWhyKeysDoNothing(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "ada> ").Start("--size", "70x9")
	s := h.Attach(100, 30, "attach", "--read-only", "--seat", "Ada")
	s.Expect("ada>", "watching only", "70×9")
	s.Type("x")
	s.Expect("may not type in panes")
	if got := ada.Received(); got != "" {
		t.Errorf("the seat got %q", got)
	}
}

func TestColdAndLimitedSeatsShowTheirKeys(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Agent("claude", "Ada", e2e.Setup{Subscription: true}).Start()
	h.Say("warm up")
	ada.ExpectTurns("warm up")
	s := h.Attach(200, 50)
	h.Settings("[guards]\ncold_after = \"1s\"\ncold_tokens = 0\n")
	s.Expect("Cold: idle for", "tokens again", "Alt+U unlock", "Alt+N start fresh")

	ada.Model.Limit(time.Now().Add(time.Hour))
	s.Type("are you there\r")
	s.Expect("1 post waits: it is cold")
	s.Type("/unlock\r")
	s.Expect("Unlocked Ada")
	h.Settings("")
	s.Expect("limited until", "resumes at", "Ctrl+Q C cancel")
	afterPrefix(s, "C")
	s.ExpectGone("resumes at")
}

func TestOneKeySaysThatAnUnknownScreenIsSafe(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "ready> ")
	h.EditAccount("Ada", "ready = 'ready>'")
	ada.Start()
	s := h.Attach(160, 40)
	ada.Print("\x1b[2Jsomething else")
	ada.ExpectState("unknown")
	h.Say("a post")
	s.Expect("1 post waits: unknown screen", "Ctrl+Q g safe to type")
	if got := ada.Received(); got != "" {
		t.Fatalf("typed %q", got)
	}
	afterPrefix(s, "g")
	ada.ExpectReceived("a post")
}

func TestHiddenPaneRingsAndIsNamed(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "ada> ").Start()
	s := h.Attach(120, 30)
	s.Expect("ada>")
	afterPrefix(s, "h")
	s.ExpectGone("ada>")
	bells := s.Snapshot().Bells
	ada.Print("\a")
	s.Until("one bell and its name", func(now vterm.Screen) bool {
		return now.Bells == bells+1 && strings.Contains(now.String(), "Ada rang the bell")
	})
}

func TestReopenedTopicResumesItsSeatAndAColdOneStartsFresh(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Claude("Ada").Start()
	h.Say("the first job")
	ada.ExpectTurns("the first job")
	ada.Stop()
	h.Run("stop")

	s := h.Attach(200, 50)
	s.Expect("the first job")
	afterPrefix(s, "c")
	s.ExpectGone("resume Ada")
	afterPrefix(s, ")")
	s.Expect("Alt+R resume Ada")
	s.Press("M-r")
	s.ExpectGone("resume Ada")
	s.Type("the second job\r")
	ada.ExpectTurns("the first job", "the second job")

	h.Settings("[guards]\ncold_after = \"1s\"\ncold_tokens = 0\n")
	s.Expect("Alt+N start fresh")
	afterPrefix(s, "1")
	s.Press("M-n")
	s.ExpectGone("Alt+N start fresh")
	ada.ExpectState("idle")
	h.Say("the third job")
	ada.ExpectSeen("the third job")
	requests := ada.Model.Requests()
	if len(requests) != 3 || !strings.Contains(requests[1].Conversation, "the first job") || strings.Contains(requests[2].Conversation, "the first job") {
		t.Errorf("want a resumed conversation and then a new one:\n%s", ada.Model)
	}
}
