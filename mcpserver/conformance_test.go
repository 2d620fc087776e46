//go:build unix

package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"pullcept/internal/e2e/tools"
)

// The server claims only tools, with text results, and has neither sessions nor event
// streams. These are all the scenarios of the official suite for such a server.
var scenarios = []string{
	"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error",
	"dns-rebinding-protection",
}

func TestOfficialConformanceSuite(t *testing.T) {
	suite, err := tools.Conformance()
	if err != nil {
		t.Fatal(err)
	}
	h, s := setUp(t)
	h.Guest("claims")
	h.Guest("suite")
	if claims, _ := json.Marshal(connect(t, s, "claims").client.GetServerCapabilities()); string(claims) != `{"tools":{}}` {
		t.Fatalf("the server claims %s; add the scenarios for that", claims)
	}
	// The suite calls tools by fixed names, and has no way to send a token.
	s.tools = append(s.tools,
		tool("test_simple_text", "Succeeds.", func(context.Context, call, struct{}) (string, error) { return "text", nil }),
		tool("test_error_handling", "Fails.", func(context.Context, call, struct{}) (string, error) { return "", errors.New("failed") }))
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer suite")
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	for _, scenario := range scenarios {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), suite[0], suite[1:]...)
			cmd.Args = append(cmd.Args, "server", "--url", listener.URL+"/mcp", "--scenario", scenario)
			cmd.Dir, cmd.Env = t.TempDir(), []string{"NO_COLOR=1"}
			out, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(out), " 0 failed, 0 warnings") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
