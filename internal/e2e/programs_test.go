package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"pullcept/internal/e2e"
)

// program is a holder of a token, who reaches a host over HTTP. Its methods return
// errors, so that any goroutine may call them and a host may die under them.
type program struct{ addr, token string }

func newProgram(h *e2e.Home, name string) program {
	return program{webAddr(h), strings.TrimSpace(h.Run("token", name))}
}

func webAddr(h *e2e.Home) string { return strings.TrimPrefix(h.Status().SocketURL, "ws://") }

var programClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

func (p program) send(ctx context.Context, path string, body io.Reader) (status int, answer []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, e2e.Patience)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+p.addr+path, body)
	if err != nil {
		return 0, nil, err
	}
	r.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := programClient.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// tool calls an MCP tool in a topic, or with "" in the token's usual one. A result
// that is marked as failed is an error.
func (p program) tool(ctx context.Context, topic, name string, args map[string]any) (string, error) {
	call, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": name, "arguments": args}})
	if err != nil {
		return "", err
	}
	status, answer, err := p.send(ctx, "/mcp?topic="+topic, bytes.NewReader(call))
	if err != nil {
		return "", err
	}
	var reply struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if json.Unmarshal(answer, &reply) != nil || reply.Result.IsError || len(reply.Result.Content) == 0 {
		return "", fmt.Errorf("HTTP %d: %s", status, answer)
	}
	return reply.Result.Content[0].Text, nil
}

// socketFrame is any frame of the room socket, in either direction.
type socketFrame struct {
	Type      string        `json:"type"`
	Room      string        `json:"room,omitempty"`
	After     *string       `json:"after,omitempty"`
	ID        string        `json:"message_id,omitempty"`
	Content   string        `json:"content,omitempty"`
	To        []string      `json:"to,omitempty"`
	LastSeen  string        `json:"last_seen,omitempty"`
	Delivered bool          `json:"delivered,omitempty"`
	Missed    []socketFrame `json:"missed,omitempty"`
	Error     string        `json:"error,omitempty"`
}

type roomSocket struct{ *websocket.Conn }

func (p program) dial(ctx context.Context, hello socketFrame) (roomSocket, error) {
	options := &websocket.DialOptions{HTTPClient: programClient, HTTPHeader: http.Header{"Authorization": {"Bearer " + p.token}}}
	ws, _, err := websocket.Dial(ctx, "ws://"+p.addr, options) //nolint:bodyclose // Dial closes it
	if err != nil {
		return roomSocket{}, err
	}
	ws.SetReadLimit(-1)
	context.AfterFunc(ctx, func() { _ = ws.CloseNow() })
	hello.Type = "hello"
	return roomSocket{ws}, wsjson.Write(ctx, ws, hello)
}

func (s roomSocket) next(ctx context.Context) (f socketFrame, err error) {
	ctx, cancel := context.WithTimeout(ctx, e2e.Patience)
	defer cancel()
	err = wsjson.Read(ctx, s.Conn, &f)
	return f, err
}

func (s roomSocket) ask(ctx context.Context, f socketFrame) (socketFrame, error) {
	if err := wsjson.Write(ctx, s.Conn, f); err != nil {
		return socketFrame{}, err
	}
	return s.next(ctx)
}
