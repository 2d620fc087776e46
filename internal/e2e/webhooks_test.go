package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/bridge/bridgetest"
	"pullcept/internal/e2e"
)

func init() {
	if script := os.Getenv(bridgetest.ScriptVariable); script != "" {
		bridgetest.Serve(script)
	}
}

// addFeed adds a local MCP server, and returns a function that has it play steps.
func addFeed(t *testing.T, h *e2e.Home) func(...bridgetest.Step) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(h.Root, "feed.script")
	h.Run("account", "add", "feed", "--kind", "mcp", "--command", self, "--env", bridgetest.ScriptVariable+"="+script)
	return func(steps ...bridgetest.Step) {
		if err := bridgetest.Append(script, steps...); err != nil {
			t.Fatal(err)
		}
	}
}

func expectFeedRunning(t *testing.T, h *e2e.Home, not int) int {
	t.Helper()
	var servers []struct {
		State string
		PID   int
	}
	e2e.Wait(t, "the server to run", func() bool {
		h.JSON(&servers, "server", "list", "--json")
		return servers[0].State == "running" && servers[0].PID != not
	})
	return servers[0].PID
}

func TestWebhooksReachSeatsAndAFloodCostsFewTurns(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	empty := strings.TrimSpace(h.Run("topic", "new", "no seat here"))
	h.Run("topic", "new")
	ada := h.Claude("Ada").Start()
	play := addFeed(t, h)
	seen := h.Say("before the event")
	play(bridgetest.Step{
		ID: "ev-1", Content: "[issue_comment] acme/widgets\naction: created\nhttps://example.com/1",
		Payload: `{"comment":{"body":"Fixed.\n\n— Ada"}}`,
	})
	if p := h.ExpectPost("feed", "event_id=ev-1\nhttps://example.com/1"); p.Role != "mcp" || !strings.HasPrefix(p.Content, "署名: Ada\n") {
		t.Errorf("the notice is %+v", p)
	}
	ada.ExpectSeen("event_id=ev-1")
	h.Run("say", "--last-seen", seen, "a notice does not hold the floor")

	var flood []bridgetest.Step
	for i := range 100 {
		flood = append(flood, bridgetest.Step{ID: fmt.Sprintf("flood-%03d", i), Content: "[push] acme/widgets"})
	}
	play(flood...)
	ada.ExpectSeen("flood-099")
	if posts, turns := len(h.Log()), len(ada.Model.Prompts()); posts > 8 || turns > 8 || len(h.Log("--topic", empty)) > 0 {
		t.Errorf("%d posts and %d turns", posts, turns)
	}
}

func TestAServerIsRestartedByHandAndAfterACrash(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	addFeed(t, h)(bridgetest.Step{Stderr: "connected upstream"})
	first := expectFeedRunning(t, h, 0)
	h.Run("server", "restart", "feed")
	second := expectFeedRunning(t, h, first)
	e2e.Kill(t, second)
	third := expectFeedRunning(t, h, second)
	e2e.Wait(t, "the log", func() bool {
		log := h.Run("server", "log", "feed")
		return strings.Contains(log, "starting again in 1s") && strings.Contains(log, "connected upstream")
	})
	h.Run("stop")
	if e2e.Alive(t, first) || e2e.Alive(t, third) {
		t.Error("a server outlived its restart or the host")
	}
}

func TestNoticesInARowAreFoldedOnTheScreen(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "> ", "--wake", "mention").Start()
	play := addFeed(t, h)
	for _, name := range []string{"one", "two", "three", "four"} {
		play(bridgetest.Step{ID: name, Content: "[push] acme/" + name})
	}
	h.ExpectPost("feed", "acme/four")
	s := h.Attach(200, 50)
	s.Expect("3 more notices", "acme/four")
	s.ExpectGone("acme/one")
	s.Press("M-Up", "Up", "Enter")
	s.Expect("acme/one", "acme/two", "acme/three", "acme/four")
}
