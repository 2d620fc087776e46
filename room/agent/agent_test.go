package agent_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pullcept/internal/agenttest"
	"pullcept/room/agent"
)

func TestAdmit(t *testing.T) {
	h := agenttest.New(t)
	h.Guest("bot")
	h.Guest("old")
	h.Revoke("old")
	for _, c := range []struct {
		host, authorization, origin string
		want                        int
	}{
		{"127.0.0.1:9", "Bearer bot", "", http.StatusOK},
		{"127.0.0.1:9", "bearer  bot", "http://127.0.0.1:9", http.StatusOK},
		{"127.0.0.1:9", "", "", http.StatusUnauthorized},
		{"127.0.0.1:9", "Bearer ", "", http.StatusUnauthorized},
		{"127.0.0.1:9", "Basic bot", "", http.StatusUnauthorized},
		{"127.0.0.1:9", "Bearer old", "", http.StatusUnauthorized},
		{"127.0.0.1:9", "Bearer bot", "null", http.StatusForbidden},
		{"127.0.0.1:9", "Bearer bot", "http://127.0.0.1:3000", http.StatusForbidden},
		{"page.test:9", "Bearer bot", "http://page.test:9", http.StatusForbidden},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+c.host, nil)
		r.Header.Set("Authorization", c.authorization)
		if c.origin != "" {
			r.Header.Set("Origin", c.origin)
		}
		if _, _, ok := agent.Admit(h, w, r); w.Code != c.want || ok != (c.want == http.StatusOK) {
			t.Errorf("%+v: got %d", c, w.Code)
		}
	}
}

func start(h *agenttest.Host, id string) agent.Request {
	return agent.Request{OperationID: id, AccountID: "lin", TopicID: h.Topic.ID(), Action: "start", Mode: "fresh"}
}

// carryOut makes a request, waits for its two notices, and returns its record.
func carryOut(t *testing.T, h *agenttest.Host, by agent.Caller, r agent.Request) agent.Operation {
	t.Helper()
	before := len(h.Log())
	if op, err := h.Control.Do(by, h.Topic, r); err != nil || op.Status != "accepted" {
		t.Fatalf("got %+v, %v", op, err)
	}
	h.Until(func() bool { return len(h.Log()) == before+2 })
	op, err := h.Control.Status(by, r.OperationID)
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func TestSeatsAreStartedRestartedAndStoppedWithNotices(t *testing.T) {
	h := agenttest.New(t)
	boss := h.Guest("Boss", agenttest.Allowed)
	var modes []bool
	h.OnStart = func(fresh bool) error { modes = append(modes, fresh); return nil }

	if op := carryOut(t, h, boss, start(h, "1")); op.Status != "process_started" || *op.NewPtyID != "pty-1" || !op.ProcessRunning {
		t.Fatalf("got %+v", op)
	}
	r := agent.Request{OperationID: "2", AccountID: "lin", TopicID: h.Topic.ID(), Action: "restart", ExpectedPtyID: "pty-1"}
	if op := carryOut(t, h, boss, r); *op.NewPtyID != "pty-2" || !modes[0] || modes[1] {
		t.Fatalf("got %+v, fresh: %v", op, modes)
	}
	r.OperationID, r.Action = "3", "stop"
	if _, err := h.Control.Do(boss, h.Topic, r); err == nil {
		t.Fatal("a stale pty id stopped a newer launch")
	}
	r.ExpectedPtyID = "pty-2"
	if op := carryOut(t, h, boss, r); op.Status != "stopped" || len(h.Sessions().Seats) != 0 {
		t.Fatalf("got %+v", op)
	}
	for _, p := range h.Log() {
		if !p.Notice() || !strings.Contains(p.Content, "Boss") || !strings.Contains(p.Content, "Lin") {
			t.Errorf("the room was told %+v", p)
		}
	}

	restarted := agent.NewControl(h.Records, h, h.Rooms)
	if op, err := restarted.Do(boss, h.Topic, start(h, "1")); err != nil || op.Status != "process_started" || op.ProcessRunning || len(h.Log()) != 6 {
		t.Fatalf("the retry got %+v, %v", op, err)
	}
	if _, err := restarted.Do(boss, h.Topic, start(h, "2")); err == nil {
		t.Fatal("an id was used twice")
	}
}

func TestAnOperationThatFailsOrIsCutShortSaysSo(t *testing.T) {
	h := agenttest.New(t)
	boss := h.Guest("Boss", agenttest.Allowed)
	h.OnStart = func(bool) error {
		if op, err := agent.NewControl(h.Records, h, h.Rooms).Status(boss, "../1"); err != nil || op.Status != "interrupted" {
			t.Errorf("a host started after a crash would see %+v, %v", op, err)
		}
		if _, err := h.Control.Do(boss, h.Topic, start(h, "2")); err == nil {
			t.Error("two operations ran on one seat")
		}
		return errors.New("no such command")
	}
	if op := carryOut(t, h, boss, start(h, "../1")); op.Status != "failed" || !strings.Contains(h.Log()[1].Content, *op.Error) {
		t.Fatalf("got %+v", op)
	}
}

func TestBadRequestsDoNothing(t *testing.T) {
	h := agenttest.New(t)
	boss, other := h.Guest("Boss", agenttest.Allowed), h.Guest("Other")
	for name, spoil := range map[string]func(*agent.Request){
		"no id":        func(r *agent.Request) { r.OperationID = "" },
		"long id":      func(r *agent.Request) { r.OperationID = strings.Repeat("x", 201) },
		"no mode":      func(r *agent.Request) { r.Mode = "" },
		"other action": func(r *agent.Request) { r.Action = "pause" },
		"a person":     func(r *agent.Request) { r.AccountID = "aki" },
		"no topic":     func(r *agent.Request) { r.TopicID = "x" },
		"not running":  func(r *agent.Request) { r.Action, r.Mode, r.ExpectedPtyID = "stop", "", "pty-1" },
	} {
		r := start(h, "1")
		spoil(&r)
		if _, err := h.Control.Do(boss, h.Topic, r); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	_, doErr := h.Control.Do(other, h.Topic, start(h, "1"))
	_, listErr := h.Control.List(other)
	if doErr == nil || listErr == nil || len(h.Log()) != 0 {
		t.Fatalf("a caller with no right got %v and %v", doErr, listErr)
	}
}
