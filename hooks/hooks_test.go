package hooks

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

type receiverFunc func(context.Context, Event) Reply

func (f receiverFunc) Hook(ctx context.Context, e Event) Reply { return f(ctx, e) }

func handlerFor(f receiverFunc) http.Handler {
	return Handler(func(token string) Receiver {
		if token != "right" {
			return nil
		}
		return f
	})
}

func relay(ctx context.Context, server *httptest.Server, token, input string, args ...string) (string, error) {
	env := map[string]string{"PULLCEPT_MCP_URL": server.URL + "/mcp", "PULLCEPT_TOKEN": token}
	var out bytes.Buffer
	err := Relay(ctx, args, strings.NewReader(input), &out, func(name string) string { return env[name] })
	return out.String(), err
}

func TestRelayCarriesReportsAndReplies(t *testing.T) {
	server := httptest.NewServer(handlerFor(func(_ context.Context, e Event) Reply {
		return Reply{Output: &Output{Event: e.Name, Context: e.Tool + " " + e.Session[:4]}}
	}))
	defer server.Close()
	request, _ := os.ReadFile("testdata/claude-permission-request.json")
	status, _ := os.ReadFile("testdata/claude-statusline-limit.json")
	for _, c := range []struct {
		input []byte
		args  []string
		want  string
	}{
		{request, nil, `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","additionalContext":"Bash 5b1e"}}` + "\n"},
		{status, []string{"StatusLine"}, `{"hookSpecificOutput":{"hookEventName":"StatusLine","additionalContext":" 17e5"}}` + "\n"},
		{status, []string{"--quiet", "StatusLine"}, ""},
		{status, []string{"--tee", "StatusLine"}, string(status)},
	} {
		if got, err := relay(t.Context(), server, "right", string(c.input), c.args...); err != nil || got != c.want {
			t.Errorf("%v: got %q, %v; want %q", c.args, got, err, c.want)
		}
	}
}

func TestRelayPassesOnOnlyTheVariablesThatItIsToldTo(t *testing.T) {
	var got map[string]string
	server := httptest.NewServer(handlerFor(func(_ context.Context, e Event) Reply {
		got = e.Env
		return Reply{}
	}))
	defer server.Close()
	const pipe = `\\.\pipe\名前 a&b=c`
	env := map[string]string{"PULLCEPT_MCP_URL": server.URL, "PULLCEPT_TOKEN": "right", "SOCKET": pipe}
	err := Relay(t.Context(), []string{"--env=SOCKET"}, strings.NewReader("{}"), io.Discard, func(name string) string { return env[name] })
	if err != nil || len(got) != 1 || got["SOCKET"] != pipe {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTeePassesItsInputOnOutsideASeat(t *testing.T) {
	var out bytes.Buffer
	err := Relay(t.Context(), []string{"--tee"}, strings.NewReader("{}"), &out, func(string) string { return "" })
	if err == nil || out.String() != "{}" {
		t.Errorf("printed %q, and gave %v", &out, err)
	}
}

func TestBadReportsAreRefused(t *testing.T) {
	handler := handlerFor(func(context.Context, Event) Reply {
		t.Error("a bad report was passed on")
		return Reply{}
	})
	for _, c := range []struct {
		token string
		body  io.Reader
		want  int
	}{
		{"", strings.NewReader("{}"), http.StatusUnauthorized},
		{"wrong", strings.NewReader("{}"), http.StatusUnauthorized},
		{"right", strings.NewReader(`{"prompt":1}`), http.StatusBadRequest},
		{"right", strings.NewReader(strings.Repeat("[", 1<<20)), http.StatusBadRequest},
		{"right", bytes.NewReader(make([]byte, maxBody+1)), http.StatusRequestEntityTooLarge},
		{"right", io.MultiReader(bytes.NewReader(make([]byte, maxBody+1))), http.StatusRequestEntityTooLarge},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, Path, c.body)
		request.Header.Set("Authorization", "Bearer "+c.token)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != c.want {
			t.Errorf("got %d %s, want %d", response.Code, response.Body, c.want)
		}
	}
}

func TestAHeldRequestEndsWhenTheCLIHangsUp(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	ended := make(chan struct{})
	server := httptest.NewServer(handlerFor(func(held context.Context, _ Event) Reply {
		hangUp()
		<-held.Done()
		close(ended)
		return Reply{}
	}))
	defer server.Close()
	if _, err := relay(ctx, server, "right", "{}"); err == nil {
		t.Error("the relay got a reply after hanging up")
	}
	<-ended
}

func FuzzHandler(f *testing.F) {
	f.Add(`{"hook_event_name":"Stop","tool_input":{"a":[1]}}`)
	handler := handlerFor(func(context.Context, Event) Reply { return Reply{} })
	f.Fuzz(func(t *testing.T, body string) {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, Path, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer right")
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != http.StatusOK && response.Code != http.StatusBadRequest {
			t.Errorf("status %d", response.Code)
		}
	})
}
