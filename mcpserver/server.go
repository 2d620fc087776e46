// Package mcpserver offers a topic to agents as MCP tools, with the etiquette as the
// server's instructions. It speaks streamable HTTP, and stdio for `pullcept mcp`.
package mcpserver

import (
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/server"

	"pullcept/room/agent"
)

// Limits on requests.
const (
	MaxRequest     = 4 << 20 // bytes in one
	maxRequests    = 256     // under way at once: over HTTP from seats, from others, and on each stdio
	callsPerSecond = 500     // tool calls by one caller, after a burst of callBurst
	callBurst      = 5000
)

var (
	errTooLarge = fmt.Errorf("the request is over the limit of %d bytes; give a path instead of the text", MaxRequest)
	errTooMany  = fmt.Errorf("%d requests are under way, which is the limit; try again", maxRequests)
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

	mu        sync.Mutex
	presences map[presenceKey]*presence
}

// New returns a server that reports version as its own.
func New(host agent.Host, control *agent.Control, version string) *Server {
	s := &Server{host: host, control: control, version: version, presences: map[presenceKey]*presence{}}
	s.seatSlots, s.guestSlots = make(chan struct{}, maxRequests), make(chan struct{}, maxRequests)
	s.tools = s.declareTools()
	return s
}
