package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mark3labs/mcp-go/client/transport"

	"pullcept/internal/agenttest"
)

func TestStdioGuestIsHereUntilItsInputEnds(t *testing.T) {
	h, s := setUp(t)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- s.ServeStdio(t.Context(), h.Guest("Bot"), "", in, out); _ = out.Close() }()
	bot := initialize(t, transport.NewIO(fromServer, toServer, nil), "2025-06-18")
	if !strings.Contains(bot.instructions, toolWait) || len(h.Topic.Roster()) != 1 {
		t.Fatalf("roster %v, told %q", h.Topic.Roster(), bot.instructions)
	}
	h.Say("hello")
	bot.succeeds(toolWait, nil, "hello")
	bot.succeeds(toolSay, args{"content": "hi"})

	_, _ = fmt.Fprintf(toServer, `{"jsonrpc":"2.0","id":"w","method":"tools/call","params":{"name":%q,"arguments":{"timeout_seconds":3600}}}`+"\n", toolWait)
	_ = toServer.Close()
	if err := <-served; err != nil || len(h.Topic.Roster()) != 0 {
		t.Fatalf("got %v, roster %v", err, h.Topic.Roster())
	}
	err := s.ServeStdio(t.Context(), h.Guest("Bot"), "", strings.NewReader(strings.Repeat("x", 2*MaxRequest)), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Fatalf("an endless line gave %v", err)
	}
}

// piped returns the answers to input that is written at once and then ends.
func piped(t *testing.T, h *agenttest.Host, s *Server, input string) []string {
	t.Helper()
	var out strings.Builder
	if err := s.ServeStdio(t.Context(), h.Guest("Bot"), "", strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}

func TestPipedCallsPostInTheirOrderAndAreAllAnswered(t *testing.T) {
	h, s := setUp(t)
	const posts = 50
	var input strings.Builder
	for i := range posts {
		input.WriteString(callOfTool(i, toolSay, fmt.Sprintf(`{"content":"%d"}`, i)))
	}
	answers, log := piped(t, h, s, input.String()), h.Log()
	if len(answers) != posts || len(log) != posts {
		t.Fatalf("%d answers and %d posts", len(answers), len(log))
	}
	for i, p := range log {
		if p.Content != fmt.Sprint(i) || !strings.Contains(answers[i], p.ID) {
			t.Fatalf("post %d is %q, answered by %s", i, p.Content, answers[i])
		}
	}
}

func TestABadLineOnStdioIsAnsweredAndTheNextIsServed(t *testing.T) {
	h, s := setUp(t)
	got := piped(t, h, s, "\ufeff"+ping+"\r\n\r\n{\n"+`{"id":7,"method":"ping"}`+"\n"+`{"jsonrpc":"2.0","id":0.5,"method":"ping"}`)
	want := []string{`{"id":"ping","result":{}}`, `{"error":{"code":-32700}}`, `{"id":7,"error":{"code":-32600}}`, `{"id":0.5,"result":{}}`}
	for i := range want {
		if len(got) != len(want) || !agenttest.Fits(got[i], want[i]) {
			t.Fatalf("got %q", got)
		}
	}
}

func TestWaitsOnStdioHoldUpNothingAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, s := setUp(t)
		in, toServer := io.Pipe()
		fromServer, out := io.Pipe()
		go func() { _ = s.ServeStdio(t.Context(), h.Guest("Bot"), "", in, out); _ = out.Close() }()
		answers := json.NewDecoder(fromServer)
		expect := func(line, want string) {
			t.Helper()
			fmt.Fprintln(toServer, line)
			var got json.RawMessage
			if err := answers.Decode(&got); err != nil || !agenttest.Fits(string(got), want) {
				t.Fatalf("got %s, %v; want %s", got, err, want)
			}
		}
		for i := range maxRequests {
			fmt.Fprint(toServer, callOfTool(i, toolWait, "{}"))
		}
		expect(ping, `{"id":"ping"}`)
		expect(callOfTool(-1, toolWait, "{}"), `{"id":-1,"error":{"code":-32603}}`)
		expect(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}`, `{"id":3,"result":{"isError":true}}`)
		_ = toServer.Close()
		_, _ = io.Copy(io.Discard, fromServer)
	})
}

func FuzzStdioAnswersInJSONAndGoesOn(f *testing.F) {
	f.Add(callOfTool(1, toolHistory, `{"limit":1}`))
	f.Add(`{"jsonrpc":"2.0","id":"a","method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`)
	f.Add(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`)
	f.Fuzz(func(t *testing.T, input string) {
		h, s := setUp(t)
		served := false
		for _, answer := range piped(t, h, s, input+"\n"+ping) {
			if served = served || agenttest.Fits(answer, `{"id":"ping","result":{}}`); !json.Valid([]byte(answer)) {
				t.Fatalf("answered %q", answer)
			}
		}
		if !served {
			t.Fatal("the next request had no answer")
		}
	})
}
