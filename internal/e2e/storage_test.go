package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func topicFile(h *e2e.Home, name string) string { return filepath.Join(h.Dir, "topics", h.Topic, name) }

func expectWholeLog(t *testing.T, h *e2e.Home, want ...string) {
	t.Helper()
	var got []string
	for _, post := range h.Log("--topic", h.Topic) {
		got = append(got, post.Content)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the log holds %.60q, want %.60q", got, want)
	}
}

func TestAReplyThatCrossedACorrectionIsShownItFirst(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Claude("Ada")
	working := model.NewGate()
	ada.Model.On("fix a.go", model.Say("a.go is fixed").After(working), model.Say("b.go is fixed"))
	ada.Start()

	h.Say("fix a.go")
	ada.ExpectSeen("fix a.go")
	correction := h.Say("sorry, I meant b.go")
	working.Open()

	ada.ExpectResult("sorry, I meant b.go")
	h.ExpectPost("Ada", "b.go is fixed")
	ada.ExpectSettled()
	ada.ExpectTurns("fix a.go") // the correction was shown, and is not typed as well
	expectWholeLog(t, h, "fix a.go", "sorry, I meant b.go", "b.go is fixed")
	if last := h.Run("log", "--json", "--tail", "1"); !strings.Contains(last, `"last_seen":"`+correction+`"`) {
		t.Fatalf("the reply does not say what it answers: %s", last)
	}
}

func TestASecondHostOnOneHomeIsRefused(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("one")
	if r := h.Try("serve"); r.Code != 1 || !strings.Contains(r.Stderr, "already running") {
		t.Fatal(r)
	}
	h.Run("stop")
	// Commands that each find no host start one each; all but one give way.
	var racing []*e2e.Job
	for range 4 {
		racing = append(racing, h.Background("say", "two"))
	}
	for _, job := range racing {
		if r := job.Wait(); r.Code != 0 {
			t.Fatal(r)
		}
	}
	expectWholeLog(t, h, "one", "two", "two", "two", "two")
}

func TestSeatsKeepTheirNamesThroughCrashes(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	lin := h.StandIn("Lin", "> ").Start()
	for range 3 {
		h.KillHost()
		lin.Start()
	}
	who, err := newProgram(h, "bot").tool(t.Context(), "", "status", nil)
	if seats := h.Status().Seats; err != nil || len(seats) != 1 || seats[0].Account != "Lin" || strings.Count(who, "Lin") != 1 {
		t.Fatalf("seats %+v; %s; %v", seats, who, err)
	}
	h.Say("@lin are you there?")
	lin.ExpectReceived(`"to":["Lin"]`)
}

func TestDamagedFilesAreKeptAsideAndReported(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	first := h.Say("one")
	h.Say("two")
	h.Say("three")
	h.KillHost()

	const torn = `{"message_id":"x","content":"half a po`
	log, err := os.ReadFile(topicFile(h, "log.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	h.WriteFile(topicFile(h, "log.jsonl"), strings.Replace(string(log), `"two"`, "\x00two\x00", 1)+torn)
	h.WriteFile(topicFile(h, "ids.bin"), "not an index")
	if err := os.Remove(filepath.Join(h.Dir, "topics", "index.json")); err != nil {
		t.Fatal(err)
	}

	h.Run("say", "--id", first, "one")
	h.Say("four")
	expectWholeLog(t, h, "one", "three", "four")
	if r := h.Try("status"); !strings.Contains(r.Stderr, topicFile(h, "damaged")) {
		t.Fatal(r)
	}
	copies, _ := filepath.Glob(topicFile(h, filepath.Join("damaged", "*")))
	var kept []byte
	for _, path := range copies {
		text, _ := os.ReadFile(path)
		kept = append(kept, text...)
	}
	if !strings.Contains(string(kept), torn) || !strings.Contains(string(kept), "\x00two\x00") {
		t.Fatalf("kept aside: %q", kept)
	}
}
