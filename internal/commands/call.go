package commands

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// MaxInput is the most text, in bytes, that a command takes from its input.
const MaxInput = room.MaxContent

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
	// Dir is the folder from which relative paths are read.
	Dir string
	// MessageID, if set, is the id for the post that the command makes.
	MessageID string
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
func (c *Command) Run(call *Call) int {
	method := c.parsed.Selected().Target.Addr().Interface().(interface{ Run(*Call) error })
	err := method.Run(call)
	if err == nil {
		return ExitDone
	}
	call.Warn(err)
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

// within returns the call's context with a timeout, unless that is zero. Its
// cause is then late, with the exit code for a timeout.
func (c *Call) within(timeout time.Duration, late error) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(c.Ctx)
	}
	return context.WithTimeoutCause(c.Ctx, timeout, exitError{late, ExitTimedOut})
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

// input reads all of the caller's input as text, up to the size of a post.
func (c *Call) input() ([]byte, error) {
	if c.Terminal {
		c.note(c.Tr.T("type the text, and end it with Ctrl+D on a line of its own (on Windows, Ctrl+Z and Enter)"))
	}
	decoded := transform.NewReader(c.In, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxInput+1))
	if len(text) > MaxInput {
		return nil, i18n.Errorf("the input is over the limit of %d bytes; save it to a file and use --attach", MaxInput)
	}
	return text, err
}

// text returns the words of a post, and below them, for a last "-", the caller's input.
func (c *Call) text(words []string) (string, error) {
	last := len(words) - 1
	if words[last] != "-" {
		return strings.Join(words, " "), nil
	}
	input, err := c.input()
	text := strings.TrimRight(strings.ReplaceAll(string(input), "\r\n", "\n"), "\n")
	if last > 0 {
		text = strings.Join(words[:last], " ") + "\n\n" + text
	}
	return text, err
}

// confirm asks a person before something is lost for good. A script is not asked.
func (c *Call) confirm(question string) bool {
	if !c.Terminal {
		return true
	}
	fmt.Fprint(c.Err, room.Plain(question), " [y/N] ")
	answer, _ := bufio.NewReader(io.LimitReader(c.In, 1<<10)).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// topicFlag is the --topic of every command that works in one topic.
type topicFlag struct {
	Topic string `short:"t" placeholder:"TOPIC" help:"The topic, by id, start of id or title. Default: a seat's own, else the one that you last created or opened."`
}

// findTopic returns the topic that ref names or, with no ref, the default one,
// which is nil while there is none.
func (c *Call) findTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return c.Session.DefaultTopic(), nil
	}
	return c.Session.FindTopic(ref)
}

// namedTopic returns the topic that ref names, or nil for no ref.
func (c *Call) namedTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return nil, nil //nolint:nilnil // the action then chooses
	}
	return c.Session.FindTopic(ref)
}

// ensureTopic is findTopic for a command that starts a topic where there is none.
func (c *Call) ensureTopic(ref string) (*room.Topic, error) {
	if ref == "" {
		return c.Session.EnsureTopic()
	}
	return c.Session.FindTopic(ref)
}

// existingTopic is findTopic for a command that can do nothing without one.
func (c *Call) existingTopic(ref string) (*room.Topic, error) {
	topic, err := c.findTopic(ref)
	if topic == nil && err == nil {
		err = i18n.Errorf("you have no current topic; name one of those that `pullcept topic list` shows")
	}
	return topic, err
}
