package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/server"

	"pullcept/room/agent"
)

// ServeStdio serves one agent, who is on the topic's roster until in ends.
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
	ctx, cancel := callContext(ctx, call{caller, v})
	defer cancel()
	stdio := server.NewStdioServer(s.protocol())
	stdio.SetErrorLogger(slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn))
	input := &lineLimiter{r: in, atEnd: sync.OnceFunc(func() { close(over) })}
	if err := stdio.Listen(ctx, input, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// lineLimiter fails on a line longer than MaxRequest, which the stdio transport would
// read whole. It calls atEnd when the input ends, so that no wait outlasts its client.
type lineLimiter struct {
	r     io.Reader
	atEnd func()
	line  int
}

func (l *lineLimiter) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	for _, b := range p[:n] {
		if l.line++; b == '\n' {
			l.line = 0
		} else if l.line > MaxRequest {
			n, err = 0, fmt.Errorf("a request is over the limit of %d bytes; give a path instead of the text", MaxRequest)
			break
		}
	}
	if err != nil {
		l.atEnd()
	}
	return n, err
}
