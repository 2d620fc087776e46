package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

type inboxItem struct{ ID, Kind, Topic, Account, Text string }

func expectItem(t *testing.T, room *e2e.Home, kind, text string) (found inboxItem) {
	t.Helper()
	e2e.Wait(t, "the inbox to list "+text, func() bool {
		var items []inboxItem
		room.JSON(&items, "inbox", "--json")
		for _, item := range items {
			if item.Kind == kind && strings.Contains(item.Text, text) {
				found = item
			}
		}
		return found.ID != ""
	})
	return found
}

// supervised is one real CLI that a person stops, answers and pays for. Each step leaves it idle.
type supervised struct {
	t    *testing.T
	room *e2e.Home
	ada  *e2e.Agent
	cli  string
}

func TestAPersonStopsAnswersAndPaysForEachCLI(t *testing.T) {
	t.Parallel()
	for _, kind := range seatKinds {
		if kind.bare || !slices.Contains([]string{"claude", "codex", "gemini"}, kind.cli) {
			continue
		}
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			room := e2e.Start(t)
			s := supervised{t, room, room.Agent(kind.cli, "Ada", kind.setup), kind.cli}
			if kind.cli == "gemini" { // in which one Esc only leaves insert mode
				trustInGemini(room, s.ada)
				room.WriteFile(".gemini/settings.json", `{"general": {"vimMode": true}}`)
			}
			s.ada.Start()
			s.billAndQuestionOutliveTheHost()
			s.stopBeforeTheCommit()
			s.stopAtAPermissionRequest()
			s.denyWithAReason()
			s.pause()
			s.questions()
		})
	}
}

func (s supervised) billAndQuestionOutliveTheHost() {
	s.ada.Model.On("delegate", map[string]model.Reply{
		"claude": model.Tool("Agent", map[string]string{"description": "look", "prompt": "the errand"}),
		"codex":  model.Tool("spawn_agent", map[string]string{"task_name": "errand", "message": "the errand"}),
		"gemini": model.Tool("invoke_agent", map[string]string{"agent_name": "generalist", "prompt": "the errand"}),
	}[s.cli])
	s.room.Say("delegate")
	var bill []struct {
		Turns int
		Input int      `json:"input_tokens"`
		Cost  *float64 `json:"cost_usd"`
	}
	matchesRequests := func() bool {
		s.room.JSON(&bill, "usage", "--json")
		requests := len(s.ada.Model.Requests())
		return requests >= 3 && len(bill) == 1 && bill[0].Turns > 0 && bill[0].Input == 1000*requests && (bill[0].Cost != nil) == (s.cli == "claude")
	}
	e2e.Wait(s.t, "each request to be on the bill once", matchesRequests)
	s.ada.ExpectSettled()
	s.ada.Model.On("plan it", model.Tool("ask_person", map[string]string{"question": "When?"}))
	s.room.Say("plan it")
	s.ada.ExpectRequest("the tool's result", func(r model.Request) bool { return strings.Contains(r.Conversation, "The answer will come") })
	s.ada.ExpectSettled()
	e2e.Wait(s.t, "the question's turn to be on the bill", matchesRequests)
	s.room.KillHost()
	s.room.Run("answer", expectItem(s.t, s.room, "question", "When?").ID, "after the restart")
	s.ada.Start()
	s.ada.ExpectSeen("after the restart")
	e2e.Wait(s.t, "the bill to go on after a restart", matchesRequests)
	s.ada.ExpectSettled()
}

func (s supervised) stopBeforeTheCommit() {
	thinking := model.NewGate()
	s.ada.Model.On("finish up", model.Shell("touch committed").After(thinking))
	s.room.Say("finish up")
	s.ada.ExpectSeen("finish up")
	s.sayNow("@Ada stop, do not commit")
	s.ada.ExpectSeen("stop, do not commit")
	thinking.Open()
	s.ada.ExpectOnce("stop, do not commit")
	s.ada.ExpectOnce("finish up")
	if s.room.Exists("committed") || len(s.room.Approvals()) > 0 {
		s.t.Error("the turn went on")
	}
}

func (s supervised) sayNow(text string) {
	if result := s.room.Try("say", "--now", text); result.Code != 0 || result.Stderr != "" {
		s.t.Fatal(result)
	}
}

func (s supervised) stopAtAPermissionRequest() {
	s.ada.Model.On("ship it", model.Shell("touch shipped"))
	s.room.Say("ship it")
	expectItem(s.t, s.room, "approval", "touch shipped")
	s.sayNow("@Ada not yet")
	s.ada.ExpectOnce("not yet")
	if s.room.Exists("shipped") || len(s.room.Approvals()) > 0 {
		s.t.Error("the request was allowed, or is still open")
	}
}

func (s supervised) denyWithAReason() {
	s.ada.Model.On("clean up", model.Shell("touch wrong"))
	s.room.Say("clean up")
	s.room.Run("deny", s.room.ExpectApproval("touch wrong").ID, "--reason", "use the other folder")
	s.ada.ExpectOnce("use the other folder")
}

func (s supervised) pause() {
	s.ada.Model.On("a long job", model.Text("never").After(model.NewGate()))
	s.room.Say("a long job")
	s.ada.ExpectSeen("a long job")
	s.room.Run("seat", "interrupt", "Ada")
	if status := s.ada.Status(); status.State != "idle" || status.Pending != 0 {
		s.t.Errorf("after the interrupt: %+v", status)
	}
	s.ada.Model.On("another job", model.Text("never").After(model.NewGate()))
	s.room.Say("another job")
	s.ada.ExpectSeen("another job")
	s.room.Run("pause")
	if status := s.ada.Status(); status.State != "idle" || status.Held != "paused" {
		s.t.Errorf("after the pause: %+v", status)
	}
}

func (s supervised) questions() {
	s.ada.Model.On("decide", model.Tool("ask_person", map[string]any{"question": "Which colour?", "options": []string{"crimson", "teal"}}))
	s.room.Say("decide")
	asked := expectItem(s.t, s.room, "question", "Which colour?")
	s.ada.ExpectResult(asked.ID)
	for _, text := range []string{"a long job", "another job", "decide"} { // Gemini gets cancelled posts after the next
		s.ada.ExpectOnce(text)
	}
	s.ada.Model.On("teal", model.Text("Painted. Shall I do the door too?"))
	if first := s.room.Run("answer", asked.ID, "teal"); s.room.Run("answer", asked.ID, "teal") != first {
		s.t.Error("the same answer was posted twice")
	}
	expectComplaint(s.t, s.room.Try("answer", asked.ID, "crimson"), 1, "has answered it")
	expectItem(s.t, s.room, "finished", "the door too?")
	if status := s.room.Run("status"); !strings.Contains(status, "asks in its pane") {
		s.t.Errorf("the status is:\n%s", status)
	}
}
