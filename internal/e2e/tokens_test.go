package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

// runAs runs a command under a token, expects its exit code, and returns all that it printed.
func runAs(t *testing.T, h *e2e.Home, token string, code int, args ...string) string {
	t.Helper()
	cmd := h.Command(e2e.Binary(t), args...)
	cmd.Env = append(cmd.Env, "PULLCEPT_TOKEN="+token)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Errorf("pullcept %q exited %d, want %d: %s", args, got, code, out)
	}
	return string(out)
}

// knock sends one request to the HTTP listener, and returns its status.
func knock(t *testing.T, h *e2e.Home, path, token string) int {
	t.Helper()
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list","hook_event_name":"Nothing"}`
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if path == "/" {
		method, body = http.MethodGet, ""
		header = http.Header{
			"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
			"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"cHVsbGNlcHQgdGVzdCBrZQ=="},
		}
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, "http"+strings.TrimPrefix(h.Status().SocketURL, "ws")+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header, request.Close = header, path != "/"
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestEveryListenerRefusesAMissingWrongOrEndedToken(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ").Start()
	seat, issued := ada.Getenv("PULLCEPT_TOKEN"), strings.TrimSpace(h.Run("token", "Bot"))

	for _, c := range []struct {
		path, token string
		want        int
	}{
		{"/", seat, 101}, {"/", issued, 101}, {"/mcp", seat, 200}, {"/mcp", issued, 200}, {"/hook", seat, 200},
		{"/hook", issued, 401},
	} {
		if got := knock(t, h, c.path, c.token); got != c.want {
			t.Errorf("%s answered a live token with %d, want %d", c.path, got, c.want)
		}
	}
	runAs(t, h, seat, 0, "log")
	runAs(t, h, issued, 0, "log")

	ada.Stop()
	ada.Start() // the next launch does not bring the old token back
	h.Run("token", "bot", "--revoke")
	for what, token := range map[string]string{"no": "", "a wrong": "wrong", "an ended seat's": seat, "a revoked": issued} {
		for _, path := range []string{"/", "/mcp", "/hook"} {
			if got := knock(t, h, path, token); got != http.StatusUnauthorized {
				t.Errorf("%s answered %s token with %d", path, what, got)
			}
		}
		if token != "" && !strings.Contains(runAs(t, h, token, 1, "log"), "not valid") {
			t.Errorf("a command with %s token did not say why it failed", what)
		}
	}
}

func TestASeatsTokenGetsNothingOfAnothers(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ").Start()
	h.StandIn("Cy", "secret screen").Start()
	token := ada.Getenv("PULLCEPT_TOKEN")
	other := strings.TrimSpace(h.Run("topic", "new", "secret title"))
	h.StandIn("Secretary", "> ").Start()
	h.Say("secret post")

	runAs(t, h, token, 0, "say", "from inside")
	if posts := h.Log("--topic", h.Topic); len(posts) != 1 || posts[0].Speaker != "Ada" || posts[0].Role == "admin" {
		t.Errorf("the seat's own topic has %+v", posts)
	}
	var outputs []string
	for _, line := range []string{"log", "search secret", "topic list --all", "status", "status --json", "export", "__complete log --topic :"} {
		outputs = append(outputs, runAs(t, h, token, 0, strings.Fields(line)...))
	}
	for _, line := range []string{
		"log --topic " + other, "say --topic " + other + " hello", "export --topic " + other, "events --topic " + other,
		"seat screen Cy", "seat keys Cy x", "seat stop Cy", "seat start Cy", "unlock Ada", "approvals", "approve 1", "deny 1",
		"token Ada", "invite Bo --key -", "guests", "topic new", "topic rm " + h.Topic, "mcp --name Cy", "stop",
		"account add Bo --kind guide", "account rm Cy", "account edit Ada --wake mention",
	} {
		out := runAs(t, h, token, 1, strings.Fields(line)...)
		if outputs = append(outputs, out); !strings.Contains(out, "not allowed") {
			t.Errorf("pullcept %s: %s", line, out)
		}
	}
	if printed := strings.Join(outputs, ""); strings.Contains(strings.ToLower(printed), "secret") || strings.Contains(printed, other) {
		t.Errorf("the seat learned of others:\n%s", printed)
	}
	if got := knock(t, h, "/mcp?topic="+other, token); got == http.StatusOK {
		t.Error("the MCP server served another topic")
	}
}

func TestATokenDecidesNameRoleAndTopic(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("mine")
	owner := h.Log()[0].Speaker
	h.Run("account", "add", "Ada", "--kind", "claude")
	for name, role := range map[string]string{owner: "unknown", "Ada": "claude_code", "Stranger": "unknown"} {
		runAs(t, h, strings.TrimSpace(h.Run("token", name)), 0, "say", "as "+name)
		if post := h.ExpectPost(name, "as "+name); post.Role != role {
			t.Errorf("a token for %s speaks with the role %q, want %q", name, post.Role, role)
		}
	}
	confined := strings.TrimSpace(h.Run("token", "Bot", "--topic", h.Topic))
	other := strings.TrimSpace(h.Run("topic", "new"))
	h.Run("stop")
	runAs(t, h, confined, 1, "say", "--topic", other, "elsewhere")
	runAs(t, h, confined, 1, "say", "--attach", h.WriteFile("private", "text"), "a file")
	if out := runAs(t, h, confined, 0, "log"); !strings.Contains(out, "mine") {
		t.Errorf("the token did not read its topic: %s", out)
	}
}

func TestAnOutsideAgentWithOurOwnNameIsWarned(t *testing.T) {
	t.Parallel()
	expectComplaint(t, e2e.Start(t).Pipe("", "mcp", "--name", "pullcept"), 0, "taken for someone else")
}

func TestAnOutsideAgentJoinsByStdioAndIsAsked(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	agent := h.Command(e2e.Binary(t), "mcp", "--name", "Outsider")
	requests, err := agent.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := agent.StdoutPipe()
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	replies := bufio.NewReader(stdout)
	call := func(method, params, want string) {
		t.Helper()
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		if reply, err := replies.ReadString('\n'); err != nil || !strings.Contains(reply, want) {
			t.Fatalf("%s: want %q in %q (%v)", method, want, reply, err)
		}
	}
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`, "Outsider")
	answer := h.Background("ask", "outsider", "are you there?")
	call("tools/call", `{"name":"wait_for_post","arguments":{}}`, "are you there?")
	call("tools/call", `{"name":"say_to_room","arguments":{"content":"here"}}`, "message_id")
	if r := answer.Wait(); r.Code != 0 || r.Stdout != "here\n" {
		t.Error(r)
	}
	_ = requests.Close()
	_, _ = io.Copy(io.Discard, replies)
	if err := agent.Wait(); err != nil {
		t.Errorf("at the end of its input: %v", err)
	}
}
