package e2e_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/tools"
	"pullcept/room/agent"
)

func TestAnIndependentClientSpeaksTheRoomSocket(t *testing.T) {
	t.Parallel()
	installed, err := tools.Install()
	script, _ := filepath.Abs("testdata/socket-client.mjs")
	if err != nil {
		t.Fatal(err)
	}
	h := e2e.Start(t)
	h.Say("from the owner")
	bot := newProgram(h, "bot")
	node := h.Command(installed.Node, "--experimental-websocket", script, h.Status().SocketURL, bot.token, h.Topic)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if out, err := node.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}()
	e2e.Wait(t, "the client's last post", func() bool { return t.Failed() || strings.Contains(h.Run("log"), "revoke me") })
	h.Run("token", "bot", "--revoke")
	<-ended
	expectWholeLog(t, h, "from the owner", "こんにちは", "second", "third", "revoke me")
}

func TestAnAgentThatWeDidNotStartJoinsOverStdio(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	cmd := h.Command(e2e.Binary(t), "mcp", "--name", "Visitor")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	c := client.NewClient(transport.NewIO(out, in, nil))
	if err := cmd.Start(); err != nil || c.Start(t.Context()) != nil {
		t.Fatal(err)
	}
	hello, err := c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: "2025-06-18"}})
	if err != nil || !strings.Contains(hello.Instructions, "You are Visitor") {
		t.Fatal(hello, err)
	}
	call := func(tool string, args map[string]any, want string) {
		t.Helper()
		r, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		if err != nil || r.IsError || !strings.Contains(r.Content[0].(mcp.TextContent).Text, want) {
			t.Fatalf("%s: %+v, %v", tool, r, err)
		}
	}

	asking := h.Background("ask", "Visitor", "what time is it?")
	call("wait_for_post", map[string]any{"timeout_seconds": e2e.Patience.Seconds()}, "<admin> -> Visitor: what time is it?")
	call("say_to_room", map[string]any{"content": "noon"}, "message_id: ")
	if r := asking.Wait(); r.Stdout != "noon\n" {
		t.Fatal(r)
	}
	_ = c.Close()
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestASeatsTokenReachesOnlyItsOwnTopicAndEndsWithIt(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	lin := h.StandIn("Lin", "> ").Start()
	p := program{webAddr(h), lin.Getenv("PULLCEPT_TOKEN")}
	other := strings.TrimSpace(h.Run("topic", "new", "other"))
	h.Run("say", "--topic", other, "not for Lin")

	if text, err := p.tool(t.Context(), other, "read_room_history", nil); err == nil {
		t.Fatalf("read another topic: %s", text)
	}
	if text, err := p.tool(t.Context(), "", "list_account_sessions", nil); err == nil {
		t.Fatalf("listed the seats with no right to: %s", text)
	}
	socket, err := p.dial(t.Context(), socketFrame{Room: other, After: new("")})
	if err != nil {
		t.Fatal(err)
	}
	if f, _ := socket.next(t.Context()); f.Type != "error" {
		t.Fatalf("followed another topic: %+v", f)
	}

	h.Run("seat", "stop", "Lin", "--topic", h.Topic)
	if f, err := socket.next(t.Context()); err == nil || !strings.Contains(err.Error(), "token has ended") {
		t.Fatalf("the socket outlived its seat: %+v, %v", f, err)
	}
	for _, token := range []string{p.token, "wrong", ""} {
		for _, path := range []string{"/", "/mcp", "/hook"} {
			if status, _, err := (program{p.addr, token}).send(t.Context(), path, strings.NewReader("{}")); status != http.StatusUnauthorized {
				t.Errorf("%s with %q: %d, %v", path, token, status, err)
			}
		}
	}
}

func TestAnAllowedSeatStartsRestartsAndStopsAnother(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	boss, lin := h.StandIn("Boss", "> "), h.StandIn("Lin", "> ")
	h.EditAccount("Boss", "control_seats = true")
	p := program{webAddr(h), boss.Start().Getenv("PULLCEPT_TOKEN")}
	call := func(tool string, args map[string]any, into any) {
		t.Helper()
		if text, err := p.tool(t.Context(), "", tool, args); err != nil || json.Unmarshal([]byte(text), into) != nil {
			t.Fatal(text, err)
		}
	}
	var sessions agent.Sessions
	call("list_account_sessions", nil, &sessions)
	var op agent.Operation
	pids := map[int]bool{}
	for _, action := range []string{"start", "restart", "stop"} {
		args := map[string]any{"operation_id": action, "action": action, "topic_id": h.Topic, "mode": "fresh"}
		for _, account := range sessions.Accounts {
			if account.Name == "Lin" {
				args["account_id"] = account.ID
			}
		}
		if action != "start" {
			args["mode"], args["expected_pty_id"] = "", *op.NewPtyID
			pids[lin.Status().PID] = true
		}
		call("control_account_session", args, &op)
		h.ExpectPost("Pullcept", "The "+action+" of Lin that Boss asked for is done")
		call("account_session_status", map[string]any{"operation_id": action}, &op)
	}
	for pid := range pids {
		if len(pids) != 2 || e2e.Alive(t, pid) || op.Status != "stopped" {
			t.Fatalf("launches %v; the last record is %+v", pids, op)
		}
	}
}
