package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// methods are those that the server answers.
var methods = []string{"initialize", "ping", "server/discover", "subscriptions/listen", "tools/list", "tools/call"}

// request is a call that wants an answer. Each is served in a session of its own,
// so what spans messages, and what the library would end a connection for, is done here.
type request struct {
	*jsonrpc.Request
	rawID   json.RawMessage // as it was written; the library rounds a fraction or a long number
	tool    string
	version string // of the protocol, if the request itself names one
}

// response is a JSON-RPC answer. Its id is null if the request's could not be read.
type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

func failure(id json.RawMessage, code int64, message string) *response {
	return &response{Version: "2.0", ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

// reply returns the library's answer under the request's own id.
func (r *request) reply(from *jsonrpc.Response) ([]byte, error) {
	answer := response{Version: "2.0", ID: r.rawID, Result: from.Result}
	if errors.As(from.Error, &answer.Error) { // it gives no code to a handshake that it cannot read
		answer.Error.Code = cmp.Or(answer.Error.Code, jsonrpc.CodeInvalidRequest)
	}
	return json.Marshal(answer)
}

// read takes a message in. It returns the request to serve, or why that cannot be,
// or neither if the message wants no answer.
func (v *visit) read(data []byte) (*request, *response) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var head struct{ ID json.RawMessage }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, failure(nil, jsonrpc.CodeParseError, "a message must be one JSON object: "+err.Error())
	}
	message, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		return nil, failure(head.ID, jsonrpc.CodeInvalidRequest, err.Error())
	}
	r, ok := message.(*jsonrpc.Request)
	if !ok {
		return nil, nil
	}
	var params struct {
		Name      string
		RequestID json.RawMessage
		Meta      struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
	if len(r.Params) == 0 || string(r.Params) == "null" {
		r.Params = json.RawMessage("{}")
	}
	_ = json.Unmarshal(r.Params, &params) // the library says what is wrong with them
	switch {
	case !r.IsCall():
		if r.Method == "notifications/cancelled" {
			v.cancel(params.RequestID)
		}
		return nil, nil
	case !slices.Contains(methods, r.Method):
		return nil, failure(head.ID, jsonrpc.CodeMethodNotFound, "this server has tools only, and no method "+r.Method)
	}
	return &request{r, head.ID, params.Name, params.Meta.Version}, nil
}

// track returns the context in which to serve a request. Its call stops when ctx or
// the caller's token ends, or the caller cancels it; the answer can still be sent then.
func (c call) track(ctx context.Context, r *request) (serving context.Context, done func()) {
	running, stop := context.WithCancel(ctx)
	go func() {
		select {
		case <-c.Ended:
			stop()
		case <-running.Done():
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.underWay[r] = stop
	return context.WithValue(context.WithoutCancel(ctx), callKey{}, runningCall{c, running}), func() {
		stop()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.underWay, r)
	}
}

// cancel stops this caller's requests with an id, and never another's.
func (v *visit) cancel(id json.RawMessage) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for r, stop := range v.underWay {
		if bytes.Equal(r.rawID, id) {
			stop()
		}
	}
}
