package host

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/mcpserver"
	"pullcept/room/agent"
	"pullcept/room/socket"
)

const mcpPath = "/mcp"

// Limits of the HTTP listener.
const (
	maxWebConnections = 1024
	maxHeaderBytes    = 64 << 10
	headerTimeout     = 10 * time.Second
)

// listenLoopback takes a port if it is free, and any other if not or if it is 0.
func listenLoopback(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil && port != 0 {
		return listenLoopback(0)
	}
	if err != nil {
		return nil, i18n.Errorf("cannot listen on 127.0.0.1: %w; allow pullcept to use the loopback network", err)
	}
	return listener, nil
}

// serveWeb serves the MCP server, the hooks and the room socket. Each of them
// checks its own bearer token.
func (h *host) serveWeb() {
	programs := h.svc.Programs()
	control := agent.NewControl(h.home.Path("operations"), programs, h.svc.Rooms)
	sockets := socket.New(programs, control)
	h.mcp = mcpserver.New(programs, control, version.String())

	mux := http.NewServeMux()
	mux.Handle(mcpPath, h.mcp)
	mux.Handle(hooks.Path, hooks.Handler(h.svc.Seats.Receiver))
	mux.Handle("/", sockets)
	server := &http.Server{
		Handler:           h.counted(mux),
		ReadHeaderTimeout: headerTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	refusal := fmt.Sprintf("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n%d connections are open, which is the limit; try again\n", maxWebConnections)
	go func() {
		_ = server.Serve(&limitedListener{Listener: h.web, limit: maxWebConnections, refusal: refusal})
	}()
	h.onClose(func() {
		sockets.Close()
		_ = server.Close()
		control.Close()
	})
}

// counted keeps the host alive for as long as a request lasts. A stopping host
// still answers, since its seats may report as they end.
func (h *host) counted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if leave, ok := h.clients.enter(); ok {
			defer leave()
			defer context.AfterFunc(h.ctx, leave)() // a long wait must not hold up the shutdown
		}
		next.ServeHTTP(w, r)
	})
}
