package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"pullcept/internal/version"
	"pullcept/seats/internal/adapt"
)

const (
	// maxMessage bounds a message from the server. The largest carry a whole
	// command's output or an image.
	maxMessage = 64 << 20
	// callWait bounds a call. Loading a long thread is the slowest.
	callWait = time.Minute
)

var errLost = errors.New("the connection to Codex's app-server is lost")

// message is a JSON-RPC request, notification or response.
type message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error,omitempty"`
}

// conn is a connection to an app-server.
type conn struct {
	ws *websocket.Conn
	// ctx ends when the connection does, with the reason as its cause.
	ctx  context.Context
	fail context.CancelCauseFunc

	lastID  atomic.Int64
	waiting sync.Map // by a call's id, the chan message for its answer
}

// dial connects and shakes hands. handle gets the server's notifications and
// requests in order, on the goroutine that reads, so it must not make a call.
func dial(ctx context.Context, srv *server, handle func(*conn, message)) (*conn, error) {
	header := http.Header{"Authorization": {"Bearer " + srv.token}}
	ws, _, err := websocket.Dial(ctx, srv.url, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial does
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxMessage)
	c := &conn{ws: ws}
	c.ctx, c.fail = context.WithCancelCause(context.Background())
	go c.read(handle)

	hello := fmt.Sprintf(`{"clientInfo":{"name":"pullcept","version":%s},"capabilities":{"experimentalApi":true}}`, quote(version.String()))
	err = c.call(ctx, "initialize", json.RawMessage(hello), nil)
	if err == nil {
		err = c.write(message{Method: "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() { c.fail(errLost) }

func (c *conn) read(handle func(*conn, message)) {
	defer func() { _ = c.ws.CloseNow() }()
	defer c.recoverPanic()
	for {
		var m message
		if err := wsjson.Read(c.ctx, c.ws, &m); err != nil {
			c.fail(err)
			return
		}
		if m.Method != "" {
			handle(c, m)
		} else if answer, waits := c.waiting.LoadAndDelete(string(m.ID)); waits {
			answer.(chan message) <- m
		}
	}
}

// recoverPanic, deferred, makes a panic cost this connection and no more.
func (c *conn) recoverPanic() {
	if fault := recover(); fault != nil {
		c.fail(fmt.Errorf("panic: %v", fault))
	}
}

func (c *conn) write(m message) error {
	ctx, cancel := context.WithTimeout(c.ctx, callWait)
	defer cancel()
	return wsjson.Write(ctx, c.ws, m)
}

// call sends a request and decodes its result, unless result is nil.
func (c *conn) call(ctx context.Context, method string, params, result any) error {
	id, answer := fmt.Sprint(c.lastID.Add(1)), make(chan message, 1)
	c.waiting.Store(id, answer)
	defer c.waiting.Delete(id)
	if err := c.write(message{ID: json.RawMessage(id), Method: method, Params: adapt.JSON(params)}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callWait)
	defer cancel()
	select {
	case m := <-answer:
		if m.Error != nil {
			return fmt.Errorf("%s: %s", method, m.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-c.ctx.Done():
		return errLost
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", method, ctx.Err())
	}
}

// isUnknownMethod reports whether a call failed because this Codex is too old to have it.
func isUnknownMethod(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unknown variant")
}
