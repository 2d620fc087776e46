package codex

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"pullcept/seats"
)

// recorder is a seat that notes what it is told.
type recorder struct {
	seats.Link
	usage   seats.Usage
	session seats.Session
	told    []string
}

func (*recorder) Changed()                          {}
func (r *recorder) Receipt(text string)             { r.told = append(r.told, "receipt "+text) }
func (r *recorder) Answered()                       { r.told = append(r.told, "answered") }
func (r *recorder) TurnEnded()                      { r.told = append(r.told, "ended") }
func (r *recorder) Usage(change func(*seats.Usage)) { change(&r.usage) }
func (r *recorder) Session(s seats.Session)         { r.session = s }
func (r *recorder) Failed(f seats.Failure)          { r.told = append(r.told, "failed "+string(f.Kind)) }
func (r *recorder) Limited(resets time.Time, _ bool) {
	r.told = append(r.told, "limited "+resets.UTC().Format(time.Kitchen))
}

func TestNotificationsGiveTheStateAndKindOfWork(t *testing.T) {
	link := &recorder{}
	r := newServerSeat(seat{Launch: seats.Launch{Link: link}})
	r.conn, r.tuiThread, r.joinedThread = &conn{}, "T", "T"
	for _, step := range []struct {
		method, params string
		state          seats.State
		activity       seats.Activity
	}{
		{"thread/status/changed", `{"threadId":"T","status":{"type":"active","activeFlags":[]}}`, seats.Working, seats.Activity{}},
		{"item/completed", `{"threadId":"T","item":{"type":"userMessage","clientId":"pullcept-1"}}`, seats.Working, seats.Activity{}},
		{"item/started", `{"threadId":"T","item":{"type":"mcpToolCall","id":"a","tool":"say_to_room"}}`, seats.Working, seats.Activity{Tool: "say_to_room"}},
		{"item/completed", `{"threadId":"T","item":{"type":"mcpToolCall","id":"a"}}`, seats.Working, seats.Activity{}},
		{"thread/started", `{"thread":{"id":"S","parentThreadId":"T"}}`, seats.Working, seats.Activity{}},
		{"thread/status/changed", `{"threadId":"S","status":{"type":"active"}}`, seats.Working, seats.Activity{Subagents: 1}},
		{"turn/completed", `{"threadId":"S","turn":{}}`, seats.Working, seats.Activity{Subagents: 1}},
		{"thread/status/changed", `{"threadId":"S","status":{"type":"idle"}}`, seats.Working, seats.Activity{}},
		{"thread/status/changed", `{"threadId":"T","status":{"type":"active","activeFlags":["waitingOnUserInput"]}}`, seats.Asking, seats.Activity{}},
		{"account/rateLimits/updated", `{"rateLimits":{"primary":{"usedPercent":100,"windowDurationMins":300,"resetsAt":3600}}}`, seats.Asking, seats.Activity{}},
		{"thread/status/changed", `{"threadId":"T","status":{"type":"systemError"}}`, seats.Idle, seats.Activity{}},
		{"turn/completed", `{"threadId":"T","turn":{"error":{"codexErrorInfo":"usageLimitExceeded"}}}`, seats.Idle, seats.Activity{}},
		{"thread/status/changed", `{"threadId":"T","status":{"type":"fromTheFuture"}}`, seats.Unknown, seats.Activity{}},
		{"thread/status/changed", `{"threadId":"T","status":{"type":"idle"}}`, seats.Idle, seats.Activity{}},
	} {
		r.handle(nil, message{Method: step.method, Params: json.RawMessage(step.params)})
		if view := r.Look(seats.Sight{}); view.State != step.state || view.Activity != step.activity {
			t.Fatalf("after %s %s: %s, %+v", step.method, step.params, view.State, view.Activity)
		}
	}
	if told := strings.Join(link.told, ", "); told != "receipt pullcept-1, answered, limited 1:00AM, ended" {
		t.Errorf("the seat was told: %s", told)
	}
	r.change(r.resetConnection)
	if view := r.Look(seats.Sight{}); view.State != seats.Unknown {
		t.Errorf("with the connection lost, the seat is %s", view.State)
	}
}

func TestOnlyWhatCanBeShownWholeBecomesACard(t *testing.T) {
	running := []item{{ID: "i", Changes: []fileChange{{Path: "a.go", Diff: "+x"}}}}
	for _, c := range []struct{ method, params, detail string }{
		{"item/commandExecution/requestApproval", `{"command":"rm x","additionalPermissions":null}`, "rm x"},
		{"item/fileChange/requestApproval", `{"itemId":"i"}`, "a.go\n+x"},
		{"item/fileChange/requestApproval", `{"itemId":"unseen"}`, ""},
		{"item/permissions/requestApproval", `{"permissions":{"network":{"enabled":true}}}`, `{"network":{"enabled":true}}`},
		{"mcpServer/elicitation/request", `{"message":"Run it?","_meta":{"codex_approval_kind":"mcp_tool_call","tool_params":{"n":1}}}`, "Run it?\n{\"n\":1}"},
		{"mcpServer/elicitation/request", `{"message":"Your name?"}`, ""},
		{"item/tool/requestUserInput", `{}`, ""},
	} {
		var q requestParams
		if err := json.Unmarshal([]byte(c.params), &q); err != nil {
			t.Fatal(err)
		}
		card, ok := cardFor(c.method, q, running)
		if ok != (c.detail != "") || card.Detail != c.detail || !json.Valid([]byte("["+card.deny+","+card.once+","+card.always+"]")) {
			t.Errorf("%s %s: %+v, %t", c.method, c.params, card, ok)
		}
	}
}
