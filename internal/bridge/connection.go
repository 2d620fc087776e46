package bridge

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/internal/wake"
	"pullcept/vterm"
)

const (
	// maxFrame bounds one line from a server. A longer one is skipped.
	maxFrame = 8 << 20

	protocolVersion = "2025-06-18"

	initializeWait = 2 * time.Minute // npx may have to download the server first
	signerWait     = 5 * time.Second
	drainWait      = time.Second // for the pipes of a process that has ended
)

// A connection is one run of a server's process, with an MCP client on its pipes.
type connection struct {
	process *vterm.Process
	client  *client.Client
	frames  *io.PipeReader
	read    chan struct{} // closed when both pipes have been read to their end
	calls   chan struct{} // bounds the calls stuck on a server that does not read
}

func (s *server) connect(ctx context.Context, entry config.Server) (*connection, error) {
	command, err := commandFor(s.m.config, entry, s.m.opts.Env)
	if err != nil {
		return nil, err
	}
	s.log.hide(command.Env)
	command.Env = slices.Concat(s.m.opts.Env, command.Env)
	process, err := vterm.StartProcess(command)
	if err != nil {
		return nil, i18n.Errorf("cannot start %s: %w", entry.Command, err)
	}
	// The library would buffer a line of any length, round a long numeric id, and drop
	// the events that it had not read when it is closed. So it reads through a filter.
	frames, toClient := io.Pipe()
	c := &connection{
		process: process, client: client.NewClient(transport.NewIO(frames, process.Stdin, nil)),
		frames: frames, read: make(chan struct{}), calls: make(chan struct{}, maxShown),
	}
	if err := c.client.Start(ctx); err != nil {
		process.Close()
		return nil, err
	}
	var readers sync.WaitGroup
	readers.Go(func() {
		eachLine(process.Stderr, maxLogLine+config.MaxEnvValue, func(line []byte, _ bool) { s.log.add(string(line)) })
	})
	readers.Go(func() {
		defer toClient.Close()
		eachLine(process.Stdout, maxFrame, func(line []byte, whole bool) {
			switch e, isEvent := readEvent(line); {
			case !whole:
				s.log.remark("skipped a line of more than %d MiB", maxFrame>>20)
			case !isEvent:
				_, _ = toClient.Write(append(line, '\n')) // fails only once the connection is closed
			case e.usable():
				s.queue.add(e)
			default:
				s.log.remark("dropped a notification with no id or no content")
			}
		})
	})
	go func() {
		readers.Wait()
		close(c.read)
	}()
	return c, nil
}

// eachLine calls do with each line of r, or with the start of one past limit.
func eachLine(r io.Reader, limit int, do func(line []byte, whole bool)) {
	lines := bufio.NewReader(r)
	var line []byte
	for {
		part, more, err := lines.ReadLine()
		if err != nil && len(line) == 0 {
			return
		}
		if len(line) <= limit {
			line = append(line, part...)
		}
		if !more {
			do(line[:min(len(line), limit)], len(line) <= limit)
			line = nil
		}
	}
}

func (c *connection) initialize(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, initializeWait)
	defer cancel()
	_, err := c.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: protocolVersion,
		ClientInfo:      mcp.Implementation{Name: "pullcept", Version: version.String()},
	}})
	return err
}

// whyNotStarted prefers the exit code, since a broken pipe is only its symptom.
func (c *connection) whyNotStarted(err error) error {
	select {
	case <-c.process.Done():
		return c.exitError()
	case <-time.After(drainWait):
		return i18n.Errorf("it did not answer as an MCP server: %w", err)
	}
}

func (c *connection) exitError() error {
	return i18n.Errorf("it exited with code %d", c.process.ExitCode())
}

func (c *connection) close() {
	if wake.IsClosed(c.process.Done()) { // its last events, and the reason that it ended, are still in the pipes
		select {
		case <-c.read:
		case <-time.After(drainWait):
		}
	}
	c.process.Close()
	_ = c.frames.Close()
	_ = c.client.Close()
	<-c.read
}

// getEvent returns the JSON of an event, and gives up when ctx ends.
func (c *connection) getEvent(ctx context.Context, id string) (string, error) {
	select {
	case c.calls <- struct{}{}:
	default:
		return "", errors.New("the server is not reading its input")
	}
	result, err := wake.Await(ctx, func() (*mcp.CallToolResult, error) { // a write to a full pipe does not heed ctx
		defer func() { <-c.calls }()
		return c.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
			Name: "get_event", Arguments: map[string]string{"event_id": id},
		}})
	})
	if err != nil {
		return "", err
	}
	if result.IsError || len(result.Content) == 0 {
		return "", errors.New("the server does not know the event")
	}
	return mcp.GetTextFromContent(result.Content[0]), nil
}
