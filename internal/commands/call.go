package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// The exit codes.
const (
	ExitDone     = 0
	ExitFailed   = 1
	ExitUsage    = 2
	ExitRefused  = 3 // by the floor
	ExitTimedOut = 4
)

// Call is what a command runs with. Data goes to Out and messages to Err.
type Call struct {
	// Ctx ends when the caller hangs up or is signed out, or the host stops.
	Ctx     context.Context
	Session *actions.Session
	Host    Host

	In       io.Reader
	Out, Err io.Writer
	// Terminal says that a person is there to answer a question.
	Terminal bool
	Tr       i18n.Translator
	// Zone is the caller's time zone. Nil means the host's.
	Zone *time.Location
	// Dir is the folder from which relative paths are read.
	Dir string
	// MessageID, if set, is the id for the post that the command makes.
	MessageID string

	kinds []string // of seat, for completion
}

// Host is what commands need of the host besides its actions.
type Host interface {
	// Endpoints says where the host listens.
	Endpoints() Endpoints
	// Screen runs the screen on the caller's terminal until they leave. The
	// topic and the seat's account are ids, and may be empty.
	Screen(session *actions.Session, topic, seat string) error
	// Tools serves the room's MCP tools on the caller's input and output.
	Tools(session *actions.Session, topic *room.Topic) error
	// CheckRestart returns why the host cannot be replaced with the caller's program, or nil.
	CheckRestart() error
	// Restart does so, and returns once the seats are gone.
	Restart() error
}

// Endpoints are a host's addresses. SSHAddr is the one for invited people, and
// is empty unless the owner has named one.
type Endpoints struct {
	SocketURL string `json:"socket_url"`
	MCPURL    string `json:"mcp_url"`
	SSHAddr   string `json:"ssh_addr"`
}

// exitError is a failure with an exit code of its own.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// Run runs the command, prints why it failed if it did, and returns its exit code.
//
// A command's own Run may take what its arguments name, such as a seat, after the Call.
// kong gets that from the command's Provide method of that type, or returns its error.
func (c *Command) Run(call *Call) int {
	call.kinds = c.kinds
	err := c.checkStrayWords(call)
	if err == nil {
		err = c.parsed.RunNode(c.parsed.Selected(), call)
	}
	if err == nil {
		return ExitDone
	}
	return call.Fail(err)
}

// Fail prints an error, and returns the exit code for it.
func (c *Call) Fail(err error) int {
	c.Warn(err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.Is(err, actions.ErrKept) {
		return ExitDone
	}
	return ExitFailed
}

// Warn prints an error, which may quote what anyone wrote, as text.
func (c *Call) Warn(err error) { c.note(c.Tr.Error(err)) }

func (c *Call) note(message string) { fmt.Fprintln(c.Err, "pullcept:", room.Plain(message)) }

// waiting tells a person at a terminal what the command is about to wait for.
func (c *Call) waiting(message string) {
	if c.Terminal {
		c.note(message)
	}
}

// within returns the call's context with a timeout, unless that is zero. Its
// cause is then timedOut, with the exit code for a timeout.
func (c *Call) within(timeout time.Duration, timedOut error) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(c.Ctx)
	}
	return context.WithTimeoutCause(c.Ctx, timeout, exitError{timedOut, ExitTimedOut})
}

// Path makes a path that the caller gave absolute.
func (c *Call) Path(path string) string {
	path = config.ExpandHome(path)
	switch {
	case path == "" || filepath.IsAbs(path) || filepath.VolumeName(path) != "":
		return path
	case os.IsPathSeparator(path[0]): // on Windows, from the root of the caller's drive
		return filepath.Join(filepath.VolumeName(c.Dir), path)
	}
	return filepath.Join(c.Dir, path)
}
