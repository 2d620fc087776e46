package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/commands"
	"pullcept/internal/host"
)

// firstFrameTime is longer than the host takes to draw a screen, and shorter than a person takes to type.
const firstFrameTime = 100 * time.Millisecond

// errReattach means that a screen has ended for a restart, and is to be opened on the next host.
var errReattach = errors.New("the host is restarting")

// screen is the terminal of `attach`. It stays open from one host to the next, because a
// read of its keys cannot be called back on every system.
type screen struct {
	terminal *console
	// channel leads to the host, and is nil between two of them.
	channel  atomic.Pointer[gossh.Channel]
	readKeys func()
	gone     context.Context // ends when the terminal is closed
	// messages are printed at the end, since leaving the alternate screen would erase them.
	messages bytes.Buffer
}

func openScreen() (*screen, error) {
	terminal, err := openConsole(os.Stdin, os.Stdout)
	if err != nil {
		return nil, err
	}
	gone, closed := context.WithCancel(context.Background())
	s := &screen{terminal: terminal, gone: gone}
	s.readKeys = sync.OnceFunc(func() {
		go s.passOnSizes()
		go func() {
			defer closed()
			s.passOnKeys()
		}()
	})
	return s, nil
}

func (s *screen) close() {
	s.terminal.restore()
	_, _ = s.messages.WriteTo(os.Stderr)
}

func (s *screen) passOnSizes() {
	for range s.terminal.resized {
		if channel := s.channel.Load(); channel != nil {
			_, _ = (*channel).SendRequest("window-change", false, gossh.Marshal(sizeOf(os.Stdout)))
		}
	}
}

// passOnKeys drops what is typed between two hosts, since the next screen may have
// something else in focus. Ctrl+C then ends the wait.
func (s *screen) passOnKeys() {
	// A key passes through several goroutines, and on one thread none of them has
	// to be woken. A read that blocks in the system would hold that thread up. The
	// change stops the program for a moment, so it is not made during the first frame.
	if s.terminal.polled {
		time.AfterFunc(firstFrameTime, func() { runtime.GOMAXPROCS(1) })
	}
	for keys := make([]byte, 32<<10); ; {
		n, err := s.terminal.Read(keys)
		if channel := s.channel.Load(); channel != nil {
			_, _ = (*channel).Write(keys[:n]) // attach notices a channel that has ended
		} else if bytes.IndexByte(keys[:n], ansi.ETX) >= 0 {
			s.terminal.restore()
			os.Exit(128 + int(syscall.SIGINT))
		}
		if err != nil {
			return
		}
	}
}

// attach connects the terminal to the host's screen, until that ends.
func (c *client) attach(channel gossh.Channel, requests <-chan *gossh.Request) (int, error) {
	// The host sets up its screen while we set up the terminal.
	first := sizeOf(os.Stdout)
	_, _ = channel.SendRequest("pty-req", false, gossh.Marshal(ptyRequest{Cols: first.Cols, Rows: first.Rows, Modes: "\x00"}))
	if err := execute(channel); err != nil {
		return 0, err
	}
	if c.screen == nil {
		opened, err := openScreen()
		if err != nil {
			return 0, err
		}
		c.screen = opened
	}
	s := c.screen
	s.channel.Store(&channel)
	defer s.channel.Store(nil)
	defer context.AfterFunc(s.gone, func() { _ = channel.Close() })()
	if sizeOf(os.Stdout) != first {
		s.terminal.noteResize()
	}
	var frames io.Writer = s.terminal
	if inAppleTerminal() {
		frames = io.MultiWriter(s.terminal, newClipboardCopier())
	}
	reattach := false
	s.messages.Reset()
	code, err := copyOutput(channel, requests, frames, &s.messages, map[string]func([]byte){
		host.InputRequest: func([]byte) { s.readKeys() },
		host.ReattachRequest: func(payload []byte) {
			reattach, c.request.Args = true, reattachArgs(payload)
		},
	})
	stoppedForRestart := err == nil && code == commands.ExitDone && c.oldHostIsReplaced()
	if !reattach && !stoppedForRestart {
		return code, err
	}
	s.messages.Reset()
	fmt.Fprint(os.Stderr, "pullcept: ", localTranslator().T("the host is restarting; this screen comes back by itself"), "\r\n")
	return 0, errReattach
}

// oldHostIsReplaced reports whether our host was one that has no `restart`, and so cannot ask
// a screen to come back, and whether a new one is starting or has started in its place.
func (c *client) oldHostIsReplaced() bool {
	return !c.address.Restarts && (host.Restarting(c.home) || host.ReadAddress(c.home).Restarts)
}

func reattachArgs(payload []byte) []string {
	var was host.Reattach
	_ = gossh.Unmarshal(payload, &was) // with nothing known, the usual topic opens
	args := []string{"attach"}
	if was.Topic != "" {
		args = append(args, "--topic", was.Topic)
	}
	if was.ReadOnly {
		args = append(args, "--read-only")
	}
	return args
}
