package e2e_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
	"pullcept/vterm"
)

const emptyComposer = "Write to everyone"

// openRoom attaches to a room in which Ada has an account and no seat.
func openRoom(t *testing.T) (*e2e.Home, *e2e.StandIn, *e2e.Screen) {
	t.Helper()
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "\x1b[?2004h> ")
	s := h.Attach(120, 36)
	s.Expect(emptyComposer)
	return h, ada, s
}

// expectWritten waits for the last of the posts, and checks that people and
// seats have posted just these.
func expectWritten(t *testing.T, h *e2e.Home, want ...string) {
	t.Helper()
	h.ExpectPost("", want[len(want)-1])
	var got []string
	for _, p := range h.Log() {
		if p.Role != "app" {
			got = append(got, p.Content)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the log has %q, want %q", got, want)
	}
}

// sayAs posts as someone other than the person at the screen.
func sayAs(t *testing.T, h *e2e.Home, name, text string) {
	t.Helper()
	cmd := h.Command(e2e.Binary(t), "say", "--topic", h.Topic, text)
	cmd.Env = append(cmd.Env, "PULLCEPT_TOKEN="+strings.TrimSpace(h.Run("token", name)))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestLineBreaksAndPastesDoNotSend(t *testing.T) {
	h, _, s := openRoom(t)
	s.Type("shift\x1b[13;2ualt\x1b\rctrl\n")
	s.Paste("one\r\ntwo\r\n")
	s.Type("三")
	s.Until("the cursor after the last character", func(screen vterm.Screen) bool {
		return screen.Cursor.Visible && screen.Cursor.X >= 2 && screen.Cell(screen.Cursor.X-2, screen.Cursor.Y).Content == "三"
	})
	s.Press("Enter")
	expectWritten(t, h, "shift\nalt\nctrl\none\ntwo\n三")
}

func TestCodeBlockIsSentAsMarkdownAndCopiedBack(t *testing.T) {
	h, _, s := openRoom(t)
	s.Type("try ```\rif err != nil {\n\treturn\n}")
	s.Expect("go (detected)")
	s.Press("Down")
	s.Type("like that\r")
	expectWritten(t, h, "try\n```go\nif err != nil {\n\treturn\n}\n```\nlike that")

	s.Expect(emptyComposer, "like that")
	s.Press("Escape")
	s.Expect("┃")
	s.Press("c")
	e2e.Wait(t, "the code on the clipboard", func() bool {
		text, _ := s.Clipboard()
		return text == "if err != nil {\n\treturn\n}"
	})
	s.Type("ragreed\r")
	if p := h.ExpectPost("", "agreed"); !strings.HasSuffix(p.Content, "> like that\n\nagreed") {
		t.Errorf("the reply is %q", p.Content)
	}
}

func TestFiveThousandPastedLinesGoAsOnePost(t *testing.T) {
	h, _, s := openRoom(t)
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "行 %d of the log\n", i+1)
	}
	s.Paste(text.String())
	s.Type("end")
	s.Expect("行 5000 of the log", "line 5001 of 5001")
	s.Press("Enter")
	s.Expect("the rest of this long post")
	expectWritten(t, h, text.String()+"end")
}

func TestDraftSurvivesALostLinkAndARestart(t *testing.T) {
	h, _, s := openRoom(t)
	s.Type("書きかけ")
	s.Expect("書きかけ")
	s.Close()

	e2e.Wait(t, "the draft on disk", func() bool {
		files, _ := os.ReadDir(h.Dir + "/topics/" + h.Topic + "/people")
		return slices.ContainsFunc(files, func(f os.DirEntry) bool { return strings.HasSuffix(f.Name(), ".json") })
	})
	s = h.Attach(80, 24)
	s.Expect("書きかけ")
	s.Type("の続き")
	s.Expect("書きかけの続き")
	h.Run("stop")

	s = h.Attach(80, 24)
	s.Expect("書きかけの続き")
	s.Press("Enter")
	expectWritten(t, h, "書きかけの続き")
}

func TestOnePersonAtTwoTerminalsHasOneDraft(t *testing.T) {
	h, _, desk := openRoom(t)
	phone := h.Attach(40, 12)
	desk.Type("begun at the desk")
	phone.Expect("begun at the desk")
	phone.Type(", sent\r")
	desk.Expect(emptyComposer, "begun at the desk, sent")
	expectWritten(t, h, "begun at the desk, sent")
}

func TestRefusedPostKeepsItsTextAndShowsWhatWasMissed(t *testing.T) {
	h, _, s := openRoom(t)
	long := strings.Repeat("an earlier line\n", 80) + "its end"
	h.Say(long)
	s.Expect("its end")
	s.Press("PPage")
	s.ExpectGone("its end")
	sayAs(t, h, "Birch", "stop, wrong file")
	s.Expect("1 new post")

	s.Type("go ahead\r")
	s.Expect("Not sent: 1 post came first", "stop, wrong file", "go ahead")
	expectWritten(t, h, long, "stop, wrong file")
	s.Press("Enter")
	expectWritten(t, h, long, "stop, wrong file", "go ahead")
}

func TestMyPostShowsWhereItIsOnItsWay(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada, birch := h.Claude("Ada").Start(), h.StandIn("Birch", "\x1b[?2004h> ").Start()
	h.StandIn("Cy", "")
	ada.Type("half a thought")
	ada.Expect("half a thought")
	s := h.Attach(200, 50)
	s.Expect(emptyComposer)

	s.Type("@ad\t@Cy please look\r")
	s.Expect("→ Ada, Cy", "waiting: Ada", "typed: Birch", "Cy is not here")
	birch.ExpectReceived("please look")
	ada.Press("Enter")
	s.Expect("received: Ada")
}

func TestAReplyNamesTheCorrectionThatItAnswers(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada, working := h.Claude("Ada"), model.NewGate()
	ada.Model.On("fix a.go", model.Say("a.go is fixed").After(working), model.Say("done"))
	ada.Start()
	s := h.Attach(200, 50)
	s.Expect(emptyComposer)
	s.Type("fix a.go\r")
	ada.ExpectSeen("fix a.go")
	s.Type("no, b.go\r")
	s.Expect("waiting: Ada")
	working.Open()
	s.Expect("after " + h.ExpectPost("", "no, b.go").Speaker + ": no, b.go")
}

func TestAttachmentsReachASeatAsPathsUnderTheTopic(t *testing.T) {
	h, ada, s := openRoom(t)
	ada.Start()
	h.WriteFile("docs/plan.md", "the plan")
	s.Paste("'" + h.WriteFile("my notes.txt", "the notes") + "' ")
	s.Press("C-o")
	s.Type("doc\tplan\r")
	s.Expect("my notes.txt ×", "plan.md ×")
	s.Type("see these\r")
	s.Expect("📎 my notes.txt", "📎 plan.md")

	ada.ExpectReceived("plan.md")
	if got := ada.Received(); !strings.Contains(got, h.Topic+"/attachments/") || strings.Contains(got, h.Work) {
		t.Errorf("the seat got %q", got)
	}
}

func TestSearchJumpsToAHitInAnotherTopic(t *testing.T) {
	h, _, s := openRoom(t)
	other := strings.TrimSpace(h.Run("topic", "new", "older work"))
	h.Run("say", "--topic", other, "the 鍵 is at https://example.com/key")
	h.Run("say", "--topic", other, strings.Repeat("later\n", 100))

	s.Type("\x12鍵")
	s.Expect("No post has this text")
	s.Press("Tab", "Enter")
	s.Expect("┃", "the 鍵 is at", "↓ newest")
	s.Until("a hyperlink", func(screen vterm.Screen) bool {
		for i := range screen.Cols * screen.Rows {
			if screen.Cell(i%screen.Cols, i/screen.Cols).Link.URL == "https://example.com/key" {
				return true
			}
		}
		return false
	})
}
