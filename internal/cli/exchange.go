package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"sync"

	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"pullcept/internal/host"
	"pullcept/internal/i18n"
)

// maxRequest keeps a command line within one ssh packet.
const maxRequest = 250 << 10

// The payloads of ssh's channel requests, as RFC 4254 lays them out.
type (
	envRequest  struct{ Name, Value string }
	execRequest struct{ Command string }
	sizeRequest struct{ Cols, Rows, Width, Height uint32 }
	ptyRequest  struct {
		Term                      string
		Cols, Rows, Width, Height uint32
		Modes                     string
	}
	exitStatus struct{ Status uint32 }
)

// exchange runs the command on a connection. It works on the bare channel,
// since ssh.Session would put a pipe and a goroutine in the way of every key.
func (c *client) exchange(conn gossh.Conn) (int, error) {
	var request bytes.Buffer
	encoder := json.NewEncoder(&request)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(c.request); err != nil || request.Len() > maxRequest {
		return 0, i18n.Errorf("the command line is over the limit of %d bytes; give - in place of the text, and pipe it in", maxRequest)
	}
	channel, requests, err := conn.OpenChannel("session", nil)
	if err != nil {
		return 0, errNotRun
	}
	_, _ = channel.SendRequest("env", false, gossh.Marshal(envRequest{host.RequestVariable, request.String()}))
	sendEnvironment(channel)
	if c.command.Name() == "attach" {
		return c.attach(channel, requests)
	}
	if err := execute(channel); err != nil {
		return 0, err
	}
	code, err := copyOutput(channel, requests, c.stdout, c.stderr, map[string]func([]byte){
		host.InputRequest: func([]byte) { go c.input.sendTo(channel) },
	})
	if failure := c.input.failure.Load(); failure != nil {
		return 0, *failure
	}
	return code, err
}

// sendEnvironment gives the host our environment, for the seats and panes that the
// command may start. The holder of a token supplies none.
func sendEnvironment(channel gossh.Channel) {
	if os.Getenv(tokenVariable) != "" {
		return
	}
	pieces, fits := host.EnvironmentPieces(os.Environ())
	if !fits {
		localCall().Warn(i18n.Errorf("this shell's environment is over the limit of %d KiB, so a seat or pane that it starts gets the topic's", host.MaxEnvironment>>10))
	}
	for _, piece := range pieces {
		_, _ = channel.SendRequest("env", false, gossh.Marshal(envRequest{host.EnvironmentVariable, string(piece)}))
	}
}

// sizeOf returns a terminal's size, or 80 by 24 if it has none.
func sizeOf(terminal *os.File) sizeRequest {
	cols, rows, err := term.GetSize(int(terminal.Fd()))
	if err != nil || cols <= 0 || rows <= 0 {
		cols, rows = 80, 24
	}
	return sizeRequest{Cols: uint32(cols), Rows: uint32(rows)}
}

// execute starts the command that the channel has been told of.
func execute(channel gossh.Channel) error {
	if _, err := channel.SendRequest("exec", false, gossh.Marshal(execRequest{})); err != nil {
		return errNotRun
	}
	return nil
}

// copyOutput carries a command's output until it ends. handlers are for the host's
// requests, by their types, and must not block.
func copyOutput(channel gossh.Channel, requests <-chan *gossh.Request, stdout, stderr io.Writer, handlers map[string]func(payload []byte)) (int, error) {
	var copies sync.WaitGroup
	var writeErr error
	copies.Go(func() {
		_, writeErr = io.Copy(stdout, channel)
		if writeErr != nil {
			_ = channel.Close()
		}
	})
	copies.Go(func() { _, _ = io.Copy(stderr, channel.Stderr()) })
	var exit *exitStatus
	for request := range requests {
		switch handle := handlers[request.Type]; {
		case handle != nil:
			handle(request.Payload)
			_ = request.Reply(true, nil)
		case request.Type == "exit-status":
			exit = new(exitStatus)
			_ = gossh.Unmarshal(request.Payload, exit)
		default:
			_ = request.Reply(false, nil)
		}
	}
	copies.Wait()
	switch {
	case writeErr != nil:
		return 0, writeErr
	case exit == nil:
		return 0, errLost
	case exit.Status == host.ExitLeaving:
		return 0, errNotRun
	}
	return int(exit.Status), nil
}
