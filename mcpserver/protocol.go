package mcpserver

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"pullcept/internal/wake"
	"pullcept/room/agent"
)

const serverName = "pullcept-room"

// call is the caller of one request, with its presence in the topic.
type call struct {
	agent.Caller
	*presence
	// started, if set, is called once a tool call can be cancelled by its id.
	started func()
}

type callKey struct{}

func callOf(ctx context.Context) call { return ctx.Value(callKey{}).(call) }

// context carries the call to the library's handlers, and is cancelled when its token ends.
func (c call) context(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callKey{}, c))
	go wake.When(ctx, c.Ended, cancel)
	return ctx, cancel
}

// newProtocol builds the MCP side of one presence. With no sessions, callers who shared one
// could cancel each other's requests by using the same id.
func (s *Server) newProtocol() *server.MCPServer {
	var hooks server.Hooks
	hooks.AddAfterInitialize(func(ctx context.Context, _ any, _ *mcp.InitializeRequest, r *mcp.InitializeResult) {
		r.Instructions = instruct(callOf(ctx))
	})
	hooks.AddAfterDiscover(func(ctx context.Context, _ any, _ *mcp.DiscoverRequest, r *mcp.DiscoverResult) {
		r.Instructions = instruct(callOf(ctx))
	})
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, _ *mcp.ListToolsResult) {
		if c := callOf(ctx); c.Seat != nil {
			c.Seat.ToolsListed()
		}
	})
	hooks.AddBeforeCallTool(func(ctx context.Context, _ any, _ *mcp.CallToolRequest) {
		if c := callOf(ctx); c.started != nil {
			c.started()
		}
	})
	protocol := server.NewMCPServer(serverName, s.version, server.WithToolCapabilities(false), server.WithHooks(&hooks),
		server.WithToolFilter(offered), server.WithToolHandlerMiddleware(logPanic))
	protocol.AddTools(s.tools...)
	return protocol
}

// instruct returns the server's instructions. A seat is given a copy, for the turns in
// which its CLI leaves them out.
func instruct(c call) string {
	text := etiquette(c)
	if seat, ok := c.Seat.(interface{ Brief() string }); ok && seat.Brief() != "" {
		text += "\n\n" + seat.Brief()
	}
	if seat, ok := c.Seat.(interface{ KeepInstructions(string) }); ok {
		seat.KeepInstructions(text)
	}
	return text
}

// logPanic makes a panic the failure of one call. The library's own recovery logs no stack.
func logPanic(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, r mcp.CallToolRequest) (result *mcp.CallToolResult, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("an MCP request panicked", "panic", cause, "stack", string(debug.Stack()))
				err = errors.New("this request met a bug, which is described in host.log")
			}
		}()
		return next(ctx, r)
	}
}
