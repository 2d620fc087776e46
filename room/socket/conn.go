package socket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"pullcept/room"
	"pullcept/room/agent"
)

var (
	errEnded  = errors.New("the token has ended")
	errNoRoom = errors.New("this connection is in no topic; send hello with a topic's id as room")
)

// conn is one client. Its fields belong to the goroutine that reads its frames, which
// answers them one at a time and in order.
type conn struct {
	server     *Server
	ws         *websocket.Conn
	ctx        context.Context
	goroutines sync.WaitGroup
	token      string
	origin     string
	frames     *rate.Limiter

	protocol int
	topic    *room.Topic
	joinedAt room.Pos // the end of the log at hello
	hue      *float64
	listedAs room.Speaker // as it is on the roster
	leave    func()
	pushing  bool
}

func (c *conn) serve() {
	defer func() {
		c.leave()
		_ = c.ws.CloseNow()
	}()
	for {
		kind, data, err := c.ws.Read(c.ctx)
		if errors.Is(err, websocket.ErrMessageTooBig) {
			// This reads the rest. Hanging up on it would reset the connection, and the
			// client might never see the status.
			_ = c.ws.Close(websocket.StatusMessageTooBig, "the frame is over the limit")
		}
		if err != nil {
			return
		}
		caller, ok := c.server.host.SignIn(c.token)
		if !ok {
			c.close(errEnded)
			return
		}
		caller.Speaker.Origin = c.origin
		if caller.Speaker.Hue == nil {
			caller.Speaker.Hue = c.hue
		}
		var answer any = reply{Type: "error", Error: "binary frames are not understood; send JSON as text"}
		if kind == websocket.MessageText {
			answer = c.respond(caller, data)
		}
		if answer != nil && c.send(answer) != nil {
			return
		}
	}
}

// respond returns the frame that answers a frame, or nil for none.
func (c *conn) respond(caller agent.Caller, data []byte) (answer any) {
	r, err := parse(data)
	if !c.frames.Allow() {
		err = fmt.Errorf("over the limit of %d frames a second; slow down and send it again", framesPerSecond)
	}
	if err == nil {
		answer, err = c.answer(caller, r)
	}
	if err != nil {
		return failure(r, err)
	}
	return answer
}

func (c *conn) answer(caller agent.Caller, r request) (any, error) {
	if r.Type == "hello" {
		return nil, c.hello(caller, r)
	}
	h, ok := handlers[r.Type]
	switch {
	case !ok:
		return nil, fmt.Errorf("frames of type %.40q are not understood", r.Type)
	case c.topic == nil:
		return nil, errNoRoom
	}
	if err := c.joinRoster(caller); err != nil {
		return nil, err
	}
	return h.run(c, caller, r, reply{Type: h.answer, RequestID: r.RequestID})
}

// failure reports an error in the frame that the client is waiting for, if there is one.
func failure(r request, err error) any {
	frame := cmp.Or(handlers[r.Type].answer, "error")
	if r.Type == "post" {
		return postResult{Type: frame, MessageID: r.MessageID, Missed: []wirePost{}, Error: err.Error()}
	}
	return reply{frame, r.RequestID, err.Error()}
}

// send may be called from any goroutine.
func (c *conn) send(frame any) error {
	data, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, stallTimeout)
	defer cancel()
	return c.ws.Write(ctx, websocket.MessageText, data)
}

// fail ends the connection after a frame that says why its topic cannot be read.
func (c *conn) fail(why error) {
	_ = c.send(reply{Type: "error", Error: why.Error()})
	c.close(errors.New("the topic can no longer be read"))
}

// close ends the connection with a short reason. It may be called from any goroutine.
func (c *conn) close(why error) { _ = c.ws.Close(websocket.StatusPolicyViolation, why.Error()) }
