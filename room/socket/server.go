// Package socket speaks the room's WebSocket frames, protocols 10 and 11, and pushes
// posts to the clients that ask for them.
package socket

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"pullcept/internal/wake"
	"pullcept/room/agent"
)

// Limits on clients.
const (
	maxFrame        = 4 << 20 // bytes; a larger one ends the connection with status 1009
	MaxConnections  = 256
	framesPerSecond = 5000 // from one connection, after a burst of frameBurst
	frameBurst      = 50_000
	// stallTimeout ends a client that takes no bytes. It has held up nobody, and can
	// go on from its last post when it comes back.
	stallTimeout = 2 * time.Minute
)

// Server is the room socket of all topics.
type Server struct {
	host    agent.Host
	control *agent.Control
	slots   chan struct{}
	ctx     context.Context
	stop    context.CancelFunc
}

// New returns a server. It handles a request for as long as the connection lasts.
func New(host agent.Host, control *agent.Control) *Server {
	ctx, stop := context.WithCancel(context.Background())
	return &Server{host: host, control: control, slots: make(chan struct{}, MaxConnections), ctx: ctx, stop: stop}
}

// Close ends every connection, which an http.Server does not do for WebSockets.
func (s *Server) Close() { s.stop() }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, token, ok := agent.Admit(s.host, w, r)
	if !ok {
		return
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	default:
		http.Error(w, fmt.Sprintf("%d sockets are open, which is the limit; close one", MaxConnections), http.StatusServiceUnavailable)
		return
	}
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	ws.SetReadLimit(maxFrame)

	ctx, cancel := context.WithCancel(s.ctx)
	c := &conn{
		server: s, ws: ws, ctx: ctx, token: token,
		origin: "conn:" + uuid.NewString(), frames: rate.NewLimiter(framesPerSecond, frameBurst), leave: func() {},
	}
	defer c.goroutines.Wait()
	defer cancel()
	if caller.Seat != nil {
		c.origin = caller.Speaker.Origin
	}
	c.goroutines.Go(func() { wake.When(ctx, caller.Ended, func() { c.close(errEnded) }) })
	c.serve()
}
