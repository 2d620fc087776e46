package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/errgroup"

	"pullcept/internal/wake"
	"pullcept/room/agent"
)

// ServeStdio serves one agent, who is on the topic's roster until in ends. Its requests
// are served in the order in which they came, but none waits behind wait_for_post, and
// all are answered before it returns.
func (s *Server) ServeStdio(ctx context.Context, caller agent.Caller, topic string, in io.Reader, out io.Writer) error {
	t, err := caller.Topic(topic)
	if err != nil {
		return err
	}
	p, inputEnded := s.newPresence(t), make(chan struct{})
	p.inputEnded = inputEnded
	if caller.Seat == nil {
		caller.Speaker.Origin = "conn:" + uuid.NewString()
		defer t.Join(caller.Voice())()
	}
	conn := &stdioConn{call: call{Caller: caller, presence: p}, out: out}
	conn.waits.SetLimit(maxRequests)
	err = conn.serve(ctx, in)
	close(inputEnded)
	return errors.Join(err, conn.waits.Wait())
}

// stdioConn is one agent on stdio. The library's own stdio server runs tool calls side by side,
// so posts that a script pipes in would lose their order.
type stdioConn struct {
	call  call
	waits errgroup.Group // the calls of wait_for_post that are under way

	writing sync.Mutex
	out     io.Writer
}

func (p *stdioConn) serve(ctx context.Context, in io.Reader) error {
	reading, stopReading := p.call.context(ctx)
	defer stopReading()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxRequest+len("\r\n"))
	for {
		switch more, _ := wake.Await(reading, func() (bool, error) { return lines.Scan(), nil }); {
		case reading.Err() != nil:
			return nil
		case !more && errors.Is(lines.Err(), bufio.ErrTooLong):
			return errTooLarge
		case !more:
			return lines.Err()
		}
		if err := p.handle(ctx, bytes.Clone(lines.Bytes())); err != nil {
			return err
		}
	}
}

// handle answers a message before it returns, unless the message is a wait.
func (p *stdioConn) handle(ctx context.Context, line []byte) error {
	m := readMessage(line)
	if len(bytes.TrimSpace(m.data)) == 0 {
		return nil
	}
	if m.tool != toolWait || m.oneWay {
		return p.answer(ctx, p.call, m)
	}
	// The next message may cancel this one, so it is read only once that can work.
	c, started := p.call, make(chan struct{})
	c.started = sync.OnceFunc(func() { close(started) })
	accepted := p.waits.TryGo(func() error {
		defer c.started()
		return p.answer(ctx, c, m)
	})
	if !accepted {
		return p.send(mcp.NewJSONRPCError(mcp.NewRequestId(m.id), mcp.INTERNAL_ERROR, errTooMany.Error(), nil))
	}
	<-started
	return nil
}

func (p *stdioConn) answer(ctx context.Context, c call, m message) error {
	ctx, cancel := c.context(ctx)
	defer cancel()
	session := server.NewInProcessSession("", nil)
	answer := c.protocol.HandleMessage(c.protocol.WithContext(ctx, session), m.data)
	if acknowledged := session.ClientNotifications(); len(acknowledged) > 0 { // by subscriptions/listen
		if err := p.send(<-acknowledged); err != nil {
			return err
		}
	}
	if m.oneWay || answer == nil {
		return nil
	}
	return p.send(answer)
}

func (p *stdioConn) send(message any) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	return json.NewEncoder(p.out).Encode(message)
}
