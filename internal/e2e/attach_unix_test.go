//go:build unix

package e2e_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

// expectPaneWidth has a stand-in fill a line, and reads off where it wrapped.
func expectPaneWidth(t *testing.T, seat *e2e.StandIn, want int) {
	t.Helper()
	e2e.Wait(t, fmt.Sprint("a pane of width ", want), func() bool {
		seat.Print("\x1b[H\x1b[2J" + strings.Repeat("=", 300))
		first, _, _ := strings.Cut(seat.Text(), "\n")
		return len(first) == want
	})
}

func TestAPaneTakesTheSizeOfTheTerminalThatTypedLast(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	ada := h.StandIn("Ada", "> ").Start()
	desk := h.Attach(160, 40, "attach", "--seat", "ada")
	expectPaneWidth(t, ada, 160)

	phone := invited(t, h, "Mio", "admin").terminal(40, 20, "attach --seat Ada")
	phone.Expect("====")
	phone.Type("p")
	expectPaneWidth(t, ada, 40)
	desk.Type("d")
	expectPaneWidth(t, ada, 160)
	phone.Resize(50, 20)
	phone.Expect(strings.Repeat("=", 50))
	phone.Type("p")
	expectPaneWidth(t, ada, 50)
	ada.ExpectReceived("pdp")
}

func TestADroppedLinkCostsNothing(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	ada := h.StandIn("Ada", "at work> ")
	h.Run("stop")
	machine := startSSHD(t, h)
	machine.run("pullcept seat start Ada --wait") // so the host is a child of an ssh session that has ended
	pid := ada.Status().PID

	// One terminal, which is left in whatever modes the first screen set.
	terminal := h.Terminal(100, 30, "/bin/sh", append([]string{"-c", `ssh "$@"; printf '\nlink lost\n'; read -r _; ssh "$@"`, "sh"},
		machine.args([]string{"-t"}, "pullcept attach --seat Ada")...)...)
	terminal.Expect("at work>")
	terminal.Type("one")
	ada.ExpectReceived("one")
	machine.cut()
	terminal.Expect("link lost")
	ada.Print("done while away")

	const motion = "\x1b[<35;20;10M\x1b[<35;21;11M"
	terminal.Type("\n" + motion)
	terminal.Expect("done while away")
	terminal.Type(motion + "two")
	ada.ExpectReceived("two")
	if got := ada.Received(); got != "onetwo" || ada.Status().PID != pid {
		t.Errorf("seat %d (was %d) received %q", ada.Status().PID, pid, got)
	}
	terminal.Press("C-q", "d")
	terminal.ExpectExit(0)
	terminal.Expect("Detached; 1 seat keeps working.")
	if modes := terminal.Snapshot().Modes; modes.BracketedPaste {
		t.Errorf("the terminal was left in %+v", modes)
	}
}

func TestAPostCopiedOverSSHReachesTheTerminalsClipboard(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "> ")
	h.Say("コピーする投稿")
	terminal := startSSHD(t, h).terminal(100, 30, "pullcept")
	terminal.Expect("コピーする投稿")
	terminal.Press("C-q", "v", "y")
	terminal.Until("the copy", func(now vterm.Screen) bool { return now.Copies > 0 })
	if text, _ := terminal.Clipboard(); text != "コピーする投稿" {
		t.Errorf("the clipboard has %q", text)
	}
}

func TestMembersAndViewersCannotTypeInPanes(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	ada := h.StandIn("Ada", "at work> ").Start()
	for _, terminal := range []*e2e.Screen{
		invited(t, h, "Mio", "member").terminal(100, 30, "attach --seat Ada"),
		invited(t, h, "Kai", "viewer").terminal(100, 30, "attach --seat Ada"),
		h.Attach(100, 30, "attach", "--read-only", "--seat", "Ada"),
	} {
		terminal.Expect("at work>")
		terminal.Type("rm")
		terminal.Paste("pasted")
		terminal.Press("C-q", "d")
		terminal.ExpectExit(0)
	}
	ada.Type("owner")
	ada.ExpectReceived("owner")
	if got := ada.Received(); got != "owner" {
		t.Errorf("the seat received %q", got)
	}
}

func TestEachTerminalHasItsOwnTopicAndLanguageAndAPersonIsOne(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	h.StandIn("Ada", "> ")
	h.Say("in the first")
	h.Run("topic", "new", "second")
	h.Say("in the second")
	mio := invited(t, h, "Mio", "member")
	english := mio.terminal(120, 30, "attach --topic test")
	japanese := h.Terminal(120, 30, "ssh", mio.args([]string{"-t", "-o", "SetEnv=LANG=ja_JP.UTF-8"}, "attach --topic test")...)
	owner := h.Attach(120, 30)
	english.Expect("in the first", "Participants")
	japanese.Expect("in the first", "参加者")
	owner.Expect("in the second")

	english.Type("from one\r")
	japanese.Expect("from one")
	status := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"status","arguments":{}}}` + "\n"
	if r := h.Pipe(status, "mcp", "--name", "Counter", "--topic", "test"); strings.Count(r.Stdout, "Mio") != 1 {
		t.Errorf("want Mio on the roster once: %v", r)
	}
}

func TestAStalledTerminalSlowsNobodyAndIsRedrawn(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "at work> ").Start()
	frozen := h.Attach(250, 80, "attach", "--seat", "Ada")
	frozen.Expect("at work>")
	expectPaneWidth(t, ada, 250)
	live := h.Attach(80, 24, "attach", "--read-only", "--seat", "Ada")
	if err := syscall.Kill(frozen.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}

	// Every cell changes colour each time: some 10 MB, far more than the link holds.
	for round := range 30 {
		var picture strings.Builder
		for cell := range 250 * 77 {
			fmt.Fprintf(&picture, "\x1b[38;5;%d;48;5;%dm#", (cell+round)%200+16, (cell*7+round)%200+16)
		}
		ada.Print(fmt.Sprintf("\x1b[H%s\x1b[m\x1b[Hround %d.", &picture, round))
		live.Expect(fmt.Sprintf("round %d.", round))
	}
	if err := syscall.Kill(frozen.PID(), syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	frozen.Expect("round 29.")
	frozen.Type("back")
	ada.ExpectReceived("back")

	if err := syscall.Kill(frozen.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	h.Run("stop") // does not wait for it either
	live.Expect("host has stopped")
	_ = syscall.Kill(frozen.PID(), syscall.SIGCONT)
}

func TestBashCompletesCommandsAndNames(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Run("topic", "new", "Release $notes")
	h.Say("found it")
	h.Run("topic", "use", h.Topic)
	shell := h.Terminal(100, 20, "bash", "--rcfile", h.WriteFile("rc", "PS1='ready> '\neval \"$(pullcept completion bash)\"\n"))
	shell.Expect("ready>")
	shell.Type("pullcept lo\t--to\trel\t\r")
	shell.Expect(`pullcept log --topic Release\ \$notes`, "found it")
}
