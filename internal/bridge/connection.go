package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/vterm"
)

const (
	// maxFrame bounds one line from a server. A longer one is skipped.
	maxFrame = 8 << 20

	protocolVersion = "2025-06-18"

	initializeWait = 2 * time.Minute // npx may have to download the server first
	signerWait     = 5 * time.Second
	lastWords      = time.Second // for the pipes of a process that has ended
)

// A connection is one run of a server's process, with an MCP client on its pipes.
type connection struct {
	process *vterm.Process
	session *mcp.ClientSession // set by initialize; it ends when frames is closed
	frames  *io.PipeReader
	read    chan struct{} // closed when both pipes have been read to their end
	calls   chan struct{} // bounds the calls stuck on a server that does not read
}

func (s *server) connect(entry config.Server) (*connection, error) {
	base := s.m.opts.Env
	if base == nil {
		base = os.Environ()
	}
	command, err := commandFor(s.m.config, entry, base)
	if err != nil {
		return nil, err
	}
	s.log.hide(command.Env)
	command.Env = slices.Concat(base, command.Env)
	process, err := vterm.StartProcess(command)
	if err != nil {
		return nil, i18n.Errorf("cannot start %s: %w", entry.Command, err)
	}
	// The library would end the connection at a line that is long or no message, and
	// it knows nothing of events. So it reads through a filter.
	frames, toClient := io.Pipe()
	c := &connection{process: process, frames: frames, read: make(chan struct{}), calls: make(chan struct{}, maxShown)}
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
				if message, ok := forClient(line); ok {
					_, _ = toClient.Write(append(message, '\n')) // fails only once the connection is closed
				}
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

// forClient returns a line that is an answer or a request, in the strict form that
// the library wants. Servers also print banners, and notifications of no use here.
func forClient(line []byte) ([]byte, bool) {
	var m struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Method  string          `json:"method,omitempty"`
		Params  json.RawMessage `json:"params,omitempty"`
		Result  json.RawMessage `json:"result,omitempty"`
		Error   *jsonrpc.Error  `json:"error,omitempty"`
	}
	if json.Unmarshal(line, &m) != nil { // which also bounds the nesting
		return nil, false
	}
	m.Version = "2.0"
	line, _ = json.Marshal(m) // it has just been decoded
	message, err := jsonrpc.DecodeMessage(line)
	request, ok := message.(*jsonrpc.Request)
	return line, err == nil && (!ok || request.IsCall())
}

// keptOpen leaves the closing of a server's input to its process, so that one which
// fails to initialize is not also reported to have exited.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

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

func (c *connection) initialize(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, initializeWait)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "pullcept", Version: version.String()}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	c.session, err = client.Connect(ctx, &mcp.IOTransport{Reader: c.frames, Writer: keptOpen{c.process.Stdin}, MaxLineLength: -1},
		&mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	return err
}

// whyNotStarted prefers the exit code, since a broken pipe is only its symptom.
func (c *connection) whyNotStarted(err error) error {
	select {
	case <-c.process.Done():
		return c.exitError()
	case <-time.After(lastWords):
		return i18n.Errorf("it did not answer as an MCP server: %w", err)
	}
}

func (c *connection) exitError() error {
	return i18n.Errorf("it exited with code %d", c.process.ExitCode())
}

func (c *connection) close() {
	select {
	case <-c.process.Done(): // its last events, and the reason that it ended, are still in the pipes
		select {
		case <-c.read:
		case <-time.After(lastWords):
		}
	default:
	}
	c.process.Close()
	_ = c.frames.Close()
	<-c.read
}

// getEvent returns the JSON of an event, and gives up when ctx ends.
func (c *connection) getEvent(ctx context.Context, id string) (string, error) {
	select {
	case c.calls <- struct{}{}:
	default:
		return "", errors.New("the server is not reading its input")
	}
	type answer struct {
		result *mcp.CallToolResult
		err    error
	}
	answered := make(chan answer, 1)
	go func() { // a write to a full pipe does not heed ctx
		result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: "get_event", Arguments: map[string]string{"event_id": id}})
		<-c.calls
		answered <- answer{result, err}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case a := <-answered:
		if a.err != nil {
			return "", a.err
		}
		if a.result.IsError || len(a.result.Content) == 0 {
			return "", errors.New("the server does not know the event")
		}
		text, ok := a.result.Content[0].(*mcp.TextContent)
		if !ok {
			return "", errors.New("the server's answer is no text")
		}
		return text.Text, nil
	}
}
