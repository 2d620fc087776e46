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
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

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
	v, over := newVisit(t), make(chan struct{})
	v.over = over
	if caller.Seat == nil {
		caller.Speaker.Origin = "conn:" + uuid.NewString()
		defer t.Join(caller.Voice())()
	}
	p := &pipe{protocol: s.protocol, call: call{caller, v}, out: out}
	p.waits.SetLimit(maxRequests)
	err = p.serve(ctx, in)
	close(over)
	return errors.Join(err, p.waits.Wait())
}

// pipe is one agent on stdio.
type pipe struct {
	protocol *mcp.Server
	call     call
	waits    errgroup.Group

	writing sync.Mutex
	out     io.Writer
}

func (p *pipe) serve(ctx context.Context, in io.Reader) error {
	lines, scanner := make(chan []byte), bufio.NewScanner(in)
	scanner.Buffer(nil, MaxRequest+len("\r\n"))
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	go func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- bytes.Clone(scanner.Bytes()):
			case <-reading.Done():
				return
			}
		}
	}()
	for {
		select {
		case line, ok := <-lines:
			if !ok && errors.Is(scanner.Err(), bufio.ErrTooLong) {
				return errTooLarge
			}
			if !ok {
				return scanner.Err()
			}
			if err := p.take(ctx, line); err != nil {
				return err
			}
		case <-p.call.Ended:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *pipe) take(ctx context.Context, line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	r, refusal := p.call.read(line)
	switch {
	case refusal != nil:
		return p.send(json.Marshal(refusal))
	case r == nil:
		return nil
	}
	ctx, done := p.call.track(ctx, r)
	answer := func() error {
		defer done()
		return p.answer(ctx, r)
	}
	if r.tool != toolWait {
		return answer()
	}
	if p.waits.TryGo(answer) {
		return nil
	}
	done()
	return p.send(json.Marshal(failure(r.rawID, jsonrpc.CodeInternalError, errTooMany.Error())))
}

// answer serves a request in a session of its own, as the library does over HTTP. One
// session for all would insist on a handshake, and drop its answers when the input ends.
func (p *pipe) answer(ctx context.Context, r *request) error {
	var state mcp.ServerSessionState
	if r.Method != "initialize" {
		state.InitializeParams = &mcp.InitializeParams{}
	}
	near, far := mcp.NewInMemoryTransports()
	session, err := p.protocol.Connect(ctx, far, &mcp.ServerSessionOptions{State: &state})
	if err != nil {
		return err
	}
	defer session.Close()
	conn, err := near.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for err = conn.Write(ctx, r.Request); err == nil; {
		var message jsonrpc.Message
		if message, err = conn.Read(ctx); err != nil {
			break
		}
		if final, ok := message.(*jsonrpc.Response); ok {
			return p.send(r.reply(final))
		}
		err = p.send(jsonrpc.EncodeMessage(message))
	}
	return err
}

func (p *pipe) send(message []byte, err error) error {
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err = p.out.Write(append(message, '\n'))
	return err
}
