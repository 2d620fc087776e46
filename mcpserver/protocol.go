package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pullcept/room/agent"
)

const serverName = "pullcept-room"

// Versions of the protocol.
const (
	unnamedVersion = "2025-03-26" // for a client that names none
	sessionless    = "2026-07-28" // the first with no handshake
)

// call is the caller of one request, and where it is.
type call struct {
	agent.Caller
	*visit
}

// runningCall is the value of callKey. The library's context has our values but not
// our cancellation, which is therefore carried as one.
type runningCall struct {
	call
	ctx context.Context
}

type callKey struct{}

func callOf(ctx context.Context) runningCall { return ctx.Value(callKey{}).(runningCall) }

// newProtocol builds the MCP side. All that differs between callers comes from the context.
func newProtocol(version string, tools []servedTool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: serverName, Version: version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	for _, t := range tools {
		server.AddTool(t.Tool, t.handler)
	}
	server.AddReceivingMiddleware(contain, personalise)
	return server
}

// contain makes a panic the failure of one request. The library's goroutines have no guard.
func contain(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("an MCP request panicked", "panic", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "this request met a bug, which is described in host.log"}
			}
		}()
		return next(ctx, method, r)
	}
}

// personalise gives each caller its own etiquette and tools.
func personalise(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
		c := callOf(ctx).call
		if use, ok := r.(*mcp.CallToolRequest); ok && !c.offered(use.Params.Name) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", use.Params.Name)}
		}
		if hello, ok := r.GetParams().(*mcp.InitializeParams); ok {
			hello.ProtocolVersion = cmp.Or(hello.ProtocolVersion, unnamedVersion)
		}
		result, err := next(ctx, method, r)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.Instructions = etiquette(c)
		case *mcp.DiscoverResult:
			result.Instructions = etiquette(c)
		case *mcp.ListToolsResult:
			result.Tools = slices.DeleteFunc(result.Tools, func(t *mcp.Tool) bool { return !c.offered(t.Name) })
			if c.Seat != nil {
				c.Seat.ToolsListed()
			}
		}
		return result, nil
	}
}
