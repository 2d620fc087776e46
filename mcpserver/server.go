// Package mcpserver offers a topic to agents as MCP tools, with the etiquette as the
// server's instructions. It speaks streamable HTTP, and stdio for `pullcept mcp`.
package mcpserver

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"pullcept/room/agent"
)

const serverName = "pullcept-room"

// Limits on requests.
const (
	MaxRequest     = 4 << 20 // bytes in one
	maxRequests    = 256     // under way at once over HTTP, from seats and again from others
	callsPerSecond = 500     // tool calls by one caller, after a burst of callBurst
	callBurst      = 5000
)

// Server is the MCP server of all topics. Over HTTP it keeps no sessions: the token
// says who calls, and the query parameter "topic" may say where.
type Server struct {
	host    agent.Host
	control *agent.Control
	version string
	tools   []server.ServerTool
	// Seats have slots of their own, so that no guest's long waits can shut them out.
	seatSlots, guestSlots chan struct{}

	mu     sync.Mutex
	visits map[visitKey]*visit
}

// New returns a server that reports version as its own.
func New(host agent.Host, control *agent.Control, version string) *Server {
	s := &Server{host: host, control: control, version: version, visits: map[visitKey]*visit{}}
	s.seatSlots, s.guestSlots = make(chan struct{}, maxRequests), make(chan struct{}, maxRequests)
	s.tools = s.declareTools()
	return s
}

// overHTTP returns the transport of one visit. With no sessions, callers who shared
// one could cancel each other's requests by using the same id.
func (s *Server) overHTTP() http.Handler {
	return server.NewStreamableHTTPServer(s.protocol(),
		server.WithStateLess(true), server.WithDisableStreaming(true), server.WithMaxRequestBodyBytes(MaxRequest))
}

// call is the caller of one request, and where it is.
type call struct {
	agent.Caller
	*visit
}

type callKey struct{}

func callOf(ctx context.Context) call { return ctx.Value(callKey{}).(call) }

// protocol builds the MCP side. All that differs between callers comes from the context.
func (s *Server) protocol() *server.MCPServer {
	var hooks server.Hooks
	hooks.AddAfterInitialize(func(ctx context.Context, _ any, _ *mcp.InitializeRequest, r *mcp.InitializeResult) {
		r.Instructions = etiquette(callOf(ctx))
	})
	hooks.AddAfterDiscover(func(ctx context.Context, _ any, _ *mcp.DiscoverRequest, r *mcp.DiscoverResult) {
		r.Instructions = etiquette(callOf(ctx))
	})
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, _ *mcp.ListToolsResult) {
		if c := callOf(ctx); c.Seat != nil {
			c.Seat.ToolsListed()
		}
	})
	m := server.NewMCPServer(serverName, s.version, server.WithToolCapabilities(false), server.WithHooks(&hooks),
		server.WithToolFilter(offered), server.WithRecovery())
	m.AddTools(s.tools...)
	return m
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, token, ok := agent.Admit(s.host, w, r)
	if !ok {
		return
	}
	if r.ContentLength > MaxRequest {
		http.Error(w, fmt.Sprintf("the request is over the limit of %d bytes; give a path instead of the text", MaxRequest), http.StatusRequestEntityTooLarge)
		return
	}
	slots := s.guestSlots
	if caller.Seat != nil {
		slots = s.seatSlots
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		http.Error(w, fmt.Sprintf("%d requests are under way, which is the limit; try again", maxRequests), http.StatusServiceUnavailable)
		return
	}
	v, done, err := s.enter(visitKey{token, r.URL.Query().Get("topic")}, caller)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	defer done()
	ctx, cancel := callContext(r.Context(), call{caller, v})
	defer cancel()
	v.http.ServeHTTP(w, r.WithContext(ctx))
}

// callContext carries a call, and is cancelled when its token ends.
func callContext(ctx context.Context, c call) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callKey{}, c))
	go func() {
		select {
		case <-c.Ended:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
