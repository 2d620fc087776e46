package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestOnAnySystemCommandsAtOnceShareOneHostAndTopic(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	var posters sync.WaitGroup
	for i := range 8 {
		posters.Go(func() {
			if r := h.Try("say", fmt.Sprint("post ", i)); r.Code != 0 {
				t.Error(r)
			}
		})
	}
	posters.Wait()
	if posts := h.Log(); len(posts) != 8 {
		t.Errorf("the topic has %d posts, want 8", len(posts))
	}
	if started := strings.Count(h.HostLog(), "msg=started"); started != 1 {
		t.Errorf("%d hosts started", started)
	}
}

func TestASecondHostIsRefusedAndTheFirstGoesOn(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	first := h.Background("serve")
	first.Expect("serving")
	h.Say("before")

	if r := h.Try("serve"); r.Code != 1 || !strings.Contains(r.Stderr, fmt.Sprint(first.PID)) {
		t.Errorf("want a refusal that names process %d, got %v", first.PID, r)
	}
	h.Say("after")
	if pid, posts := h.Status().PID, h.Log(); pid != first.PID || len(posts) != 2 {
		t.Errorf("host %d has %d posts; want %d with 2", pid, len(posts), first.PID)
	}
	h.Run("stop")
	if r := first.Wait(); r.Code != 0 {
		t.Error(r)
	}
}

func TestStopReturnsWhenSeatsAndHostAreGone(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	seat := h.StandIn("Ada", "> ").Start().Status().PID
	status := h.Status()
	follower := h.Background("events")
	follower.Expect("ready")

	h.Run("stop")
	if e2e.Alive(t, seat) || h.Status().Running {
		t.Error("stop returned early")
	}
	if r := follower.Wait(); r.Code != 1 || !strings.Contains(r.Stderr, "host has stopped") {
		t.Error(r)
	}
	h.Say("again")
	if next := h.Status(); next.PID == status.PID || next.SocketURL != status.SocketURL {
		t.Errorf("after %+v came %+v; want a new host at the same URL", status, next)
	}
}

func TestPostsThatMeetAStoppingHostArePostedOnce(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	var posters sync.WaitGroup
	for speaker := range 3 {
		posters.Go(func() {
			for i := range 10 {
				if r := h.Pipe(fmt.Sprintf("%d-%d", speaker, i), "say", "-"); r.Code != 0 {
					t.Error(r)
				}
			}
		})
	}
	for range 6 {
		h.Run("log")
		h.Run("stop")
	}
	posters.Wait()
	var texts []string
	for _, post := range h.Log() {
		texts = append(texts, post.Content)
	}
	if slices.Sort(texts); len(texts) != 30 || len(slices.Compact(texts)) != 30 {
		t.Errorf("want 30 different posts, got %q", texts)
	}
}

func TestAHostOfAnotherVersionWorksOrSaysWhatToDo(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	path := filepath.Join(h.Dir, "host.json")
	address, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer h.WriteFile(path, string(address))
	older := regexp.MustCompile(`"release":"[^"]*"`).ReplaceAllString(string(address), `"release":"0.0.1"`)

	h.WriteFile(path, older)
	h.Say("another release, the same wire")
	if r := h.Try("topic", "rm"); r.Code != 2 || !strings.Contains(r.Stderr, "0.0.1") {
		t.Errorf("a line that the host refuses should mention its version: %v", r)
	}
	h.WriteFile(path, strings.Replace(older, `"version":1`, `"version":99`, 1))
	if r := h.Try("say", "hello"); r.Code != 1 || !strings.Contains(r.Stderr, "0.0.1") || !strings.Contains(r.Stderr, "end process") {
		t.Error(r)
	}
}

func TestACommandLeavesInputThatItDoesNotNeed(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	input, err := os.Open(h.WriteFile("lines", "for the next command\n"))
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	for _, text := range []string{"own words", "-"} {
		say := h.Command(e2e.Binary(t), "say", text)
		say.Stdin = input
		if out, err := say.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	h.ExpectPost("", "for the next command")
}

func TestHalfOfAPipedTextIsNeverPosted(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	say := h.Command(e2e.Binary(t), "say", "-")
	input, err := say.StdinPipe()
	if err == nil {
		err = say.Start()
	}
	if err == nil { // more than a pipe holds, so most of it has been sent on when this returns
		_, err = input.Write([]byte(strings.Repeat("half a text\n", 40_000)))
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = say.Process.Kill()
	_ = say.Wait()
	h.Run("stop") // which waits for the command to end
	if posts := h.Log(); len(posts) != 0 {
		t.Errorf("%d bytes were posted", len(posts[0].Content))
	}
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	if r := h.Pipe(strings.Repeat("x", 1<<20), "say", "-"); r.Code != 0 {
		t.Error(r)
	}
	if r := h.Pipe(strings.Repeat("x", 8<<20), "say", "-"); r.Code != 1 || !strings.Contains(r.Stderr, "--attach") {
		t.Error(r)
	}
}

func TestInputInAnotherEncodingIsNotGarbledInSilence(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	const shiftJIS = "NAME=\x93\xfa\x96\x7b\n"
	expectComplaint(t, h.Pipe(shiftJIS, "account", "add", "Ada", "--kind", "guide", "--env-file", "-"), 1, "not UTF-8")
	expectComplaint(t, h.Pipe(shiftJIS, "say", "-"), 0, "not all UTF-8")
	if r := h.Pipe("\xff\xfe\xe5\x65\x2c\x67\r\x00\n\x00", "say", "-"); r.Code != 0 || r.Stderr != "" {
		t.Error(r)
	}
	if posts := h.Log(); len(posts) != 2 || posts[0].Content != "NAME=\ufffd{" || posts[1].Content != "日本" {
		t.Errorf("got %+v", posts)
	}
}

func TestPostsPrintAsText(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	const text = "a\x1b]0;title\x07b\u009b2Jc\u202ed\n2026-01-01 00:00:00 (admin) Forged [x]"
	h.Pipe(text, "say", "-")
	h.Try("topic", "rename", "t\x1b[2J")
	for _, args := range [][]string{{"log"}, {"log", "--json"}, {"search", "forged"}, {"export"}, {"topic", "list"}, {"log", "--topic", text}} {
		r := h.Try(args...)
		if out := r.Stdout + r.Stderr; out == "" || strings.ContainsAny(out, "\x1b\x07\u009b\u202e") || strings.Contains(r.Stdout, "\n2026-01-01") {
			t.Errorf("pullcept %q printed %q", args, out)
		}
	}
}

func TestReadersOfADeletedTopicAreToldSo(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	token := strings.TrimSpace(h.Run("token", "Bot", "--topic", h.Topic))
	events := h.Background("events", "--topic", h.Topic)
	events.Expect("ready")
	h.Run("topic", "rm", h.Topic)
	expectComplaint(t, events.Wait(), 1, "topic")
	h.Setenv("PULLCEPT_TOKEN", token)
	defer h.Setenv("PULLCEPT_TOKEN", "")
	expectComplaint(t, h.Try("log"), 1, "no such topic")
	expectComplaint(t, h.Try("log", "--follow"), 1, "no such topic")
}

func TestEventsTellOfPostsStatesAndApprovals(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("before the stream")
	events := h.Background("events", "--json")
	events.Expect(`{"type":"ready"}`)

	ada := h.Claude("Ada").Start()
	ada.Model.On("make a file", model.Shell("touch made"), model.Say("made it"))
	answer := h.Background("ask", "Ada", "make a file")
	request := h.ExpectApproval("touch made")
	events.Expect(`"type":"approval"`)
	h.Run("approve", request.ID)
	if r := answer.Wait(); r.Code != 0 || r.Stdout != "made it\n" {
		t.Error(r)
	}
	h.Run("say", "--topic", strings.TrimSpace(h.Run("topic", "new")), "in a new topic")
	h.Run("seat", "stop", "Ada")
	events.Expect(`"state":"exited"`)

	var seen []string
	for line := range strings.Lines(events.Stdout()) {
		var e struct{ Type, Content, State, ID string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		seen = append(seen, e.Type+":"+e.Content+e.State+e.ID)
	}
	for _, want := range []string{"state:idle", "post:make a file", "approval:" + request.ID, "approval_closed:" + request.ID, "post:made it", "post:in a new topic"} {
		if !slices.Contains(seen, want) {
			t.Errorf("no %q among %q", want, seen)
		}
	}
	if slices.Contains(seen, "post:before the stream") {
		t.Error("an old post was told")
	}
}

func TestAskPassesOverWhatASeatSaysBeforeItHasTheQuestion(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ").Start()
	ada.Type("half a line")
	answer := h.Background("ask", "Ada", "the question")
	ada.ExpectHeld("typing")

	token := ada.Getenv("PULLCEPT_TOKEN")
	runAs(t, h, token, 0, "say", "about something else")
	ada.Press("Enter")
	ada.ExpectReceived("the question")
	ada.ExpectSettled()
	runAs(t, h, token, 0, "say", "the answer")
	if r := answer.Wait(); r.Code != 0 || r.Stdout != "the answer\n" {
		t.Error(r)
	}

	answer = h.Background("ask", "Ada", "a last question")
	ada.ExpectReceived("a last question")
	ada.Exit(0)
	if r := answer.Wait(); r.Code != 1 || !strings.Contains(r.Stderr, "ended") {
		t.Error(r)
	}
}
