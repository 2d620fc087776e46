package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// TestTwoHundredPostsAmidDialogsDraftsAndKills is the promise of delivery, tried
// on the real Claude Code and judged by what its model was shown.
func TestTwoHundredPostsAmidDialogsDraftsAndKills(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada").Start()
	random := rand.New(rand.NewPCG(1, 2))
	var posts, drafts []string
	post := func(n int) {
		for range n {
			posts = append(posts, fmt.Sprintf("<post %03d 投稿>", len(posts)))
			room.Say(posts[len(posts)-1], []string{"Ada"}[:random.IntN(2)]...)
		}
	}
	dialog := func(round int) string {
		ada.Model.On(fmt.Sprintf("<post %03d", len(posts)), model.Shell(fmt.Sprint("touch unapproved", round)))
		post(5)
		return room.ExpectApproval("touch unapproved").ID
	}
	for round := range 10 {
		id := dialog(round)
		post(5)
		ada.ExpectHeld("dialog")
		if round == 3 {
			room.KillHost()
			ada.Start()
		} else {
			room.Run("deny", id)
		}

		ada.ExpectSettled()
		drafts = append(drafts, fmt.Sprint("my draft ", round))
		ada.Type(drafts[round])
		post(4)
		ada.ExpectHeld("typing")
		ada.Expect(drafts[round])
		ada.Press("Enter")
		post(6)
		if round == 6 { // with an input in flight
			room.KillHost()
			ada.Start()
		}
		ada.ExpectSettled()
	}
	room.Say("that is all")
	ada.ExpectOnce(append(posts, "that is all")...)

	for _, prompt := range ada.Model.Prompts() {
		if regexp.MustCompile(`my draft \d(\[|.)|.my draft`).MatchString(prompt) {
			t.Errorf("a draft was mixed with a post: %q", prompt)
		}
	}
	for round := range 10 {
		if room.Exists(fmt.Sprint("unapproved", round)) {
			t.Errorf("the tool of round %d ran unapproved", round)
		}
	}
}

func TestAGenericSeatGetsNoKeyAtADialog(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "\x1b[?2004hTrust this folder?\r\n> 1. Yes", "--dialog", `1\. Yes`, "--ready", `^\$\s*\z`)
	cli.Launch()
	room.Say("first\nsecond")
	cli.ExpectHeld("dialog")
	cli.Print("\x1b[2J\x1b[HSomething that no pattern knows")
	cli.ExpectHeld("unknown")
	if got := cli.Received(); got != "" {
		t.Fatalf("it was sent %q", got)
	}
	cli.Print("\r\n$ ")
	cli.ExpectReceived("first\nsecond\x1b[201~\r")
	cli.ExpectSettled()
	if got := cli.Received(); strings.Count(got, "first") != 1 || !strings.HasPrefix(got, "\x1b[200~[pullcept] {") {
		t.Errorf("it was sent %q", got)
	}
}

func TestAGenericSeatWaitsForTheEndOfALine(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "> ").Start()
	cli.Type("half a line")
	room.Say("one\n!two\x1b[A")
	cli.ExpectHeld("typing")
	cli.Press("Enter")
	cli.ExpectReceived(`one\n!two[A`)
	cli.ExpectSettled()
	lines := strings.Split(cli.Received(), "\r")
	if len(lines) != 3 || lines[0] != "half a line" || !strings.HasPrefix(lines[1], "[pullcept] {") || strings.ContainsAny(lines[1], "\n\x1b") {
		t.Errorf("it was sent %q", lines)
	}
}

func TestTheGuideAnswersPostsForItOrForNobody(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	for _, name := range []string{"Guide", "Twin"} {
		room.Run("account", "add", name, "--kind", "guide")
		room.Seat(name).Start()
	}
	if answer := room.Run("ask", "Guide", "hello"); !strings.Contains(answer, "scripted") {
		t.Errorf("its first answer: %s", answer)
	}
	for range 7 {
		room.Say("こんにちは")
	}
	answers := func(name string) int {
		return len(slices.DeleteFunc(room.Log(), func(p e2e.Post) bool { return p.Speaker != name }))
	}
	e2e.Wait(t, "an answer to each post", func() bool { return answers("Guide") >= 8 && answers("Twin") >= 7 })
	room.Seat("Guide").ExpectSettled()
	room.Seat("Twin").ExpectSettled()
	room.ExpectPost("Guide", "台本どおり")
	if n := len(room.Log()); n != 23 {
		t.Errorf("%d posts, want 8, one answer to the first and two to each other", n)
	}
}

func TestAGenericSeatThatFoldsAPasteAndSwallowsAnEarlyEnter(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "\x1b[?2004h> ")
	var folded time.Time
	cli.React(func(input string) string {
		switch {
		case strings.Contains(input, "\x1b[201~"):
			time.Sleep(400 * time.Millisecond) // it is slow to take the paste in
			folded = time.Now()
			return "[Pasted 150 lines]"
		case input == "\r" && time.Since(folded) > 150*time.Millisecond:
			return "\r\nthe turn starts\r\n> "
		}
		return ""
	})
	cli.Start()
	post := strings.Repeat("a line\n", 149) + "the last"
	room.Say(post)
	cli.Expect("the turn starts")
	cli.ExpectSettled()
	if got := cli.Received(); !strings.HasSuffix(got, post+"\x1b[201~\r") || strings.Count(got, "\r") != 1 {
		t.Errorf("it was sent %q", got)
	}
}

func TestAGenericSeatThatDiscardsInputAsItStarts(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "\x1b[?2004h> ", "--ready", `^>\s*\z`)
	post := strings.Repeat("0123456789", 300)
	deafUntil := time.Now().Add(900 * time.Millisecond)
	cli.React(func(string) string {
		if time.Now().Before(deafUntil) {
			t.Error("it was typed to while it discards input")
		}
		return ""
	})
	cli.Launch()
	room.Say(post)
	time.Sleep(time.Until(deafUntil))
	cli.Print("\r\x1b[K> ")
	cli.ExpectReceived("\x1b[201~\r")
	if got := cli.Received(); !strings.HasPrefix(got, "\x1b[200~[pullcept] {") || !strings.HasSuffix(got, post+"\x1b[201~\r") {
		t.Errorf("it was sent %q", got)
	}
}
