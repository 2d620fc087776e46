package host

import (
	"bytes"
	"context"
	"io"
	"sync"

	"charm.land/ssh"
	"golang.org/x/term"

	"pullcept/internal/i18n"
)

// input is a caller's standard input. The local client is asked for it when it
// is first read; other clients ignore that.
type input struct {
	session ssh.Session
	ask     sync.Once
}

var errInputCut = i18n.Errorf("the input was cut off before its end")

// Read tells the end of the input from the end of the connection, which ssh
// does not, so that no part of a text is posted as the whole.
func (in *input) Read(p []byte) (int, error) {
	in.ask.Do(func() { _, _ = in.session.SendRequest(InputRequest, false, nil) })
	n, err := in.session.Read(p)
	if err != nil {
		if _, gone := in.session.SendRequest("keepalive@openssh.com", true, nil); gone != nil {
			return n, errInputCut
		}
	}
	return n, err
}

// lineInput does for a command under `ssh -t` what a terminal driver would: it
// echoes and edits a line at a time, ends the input at Ctrl+D, and calls
// interrupt at Ctrl+C.
func lineInput(s ssh.Session, interrupt func()) io.Reader {
	lines, typed := io.Pipe()
	terminal := term.NewTerminal(interruptible{s, interrupt}, "")
	queue := make(chan string, 64) // so that Ctrl+C is seen behind lines that nobody reads
	go func() {
		defer close(queue)
		for {
			line, err := terminal.ReadLine()
			if err != nil {
				return
			}
			queue <- line
		}
	}()
	go func() {
		defer typed.Close()
		for line := range queue {
			_, _ = io.WriteString(typed, line+"\n")
		}
	}()
	context.AfterFunc(s.Context().(*channelContext).open, func() { _ = lines.Close() })
	return lines
}

type interruptible struct {
	io.ReadWriter
	interrupt func()
}

func (i interruptible) Read(p []byte) (int, error) {
	n, err := i.ReadWriter.Read(p)
	if bytes.IndexByte(p[:n], 'C'-'@') >= 0 {
		i.interrupt()
	}
	return n, err
}

// latestSizes always takes a terminal's changes of size, which would otherwise
// hold up its connection, and keeps the newest for whoever wants it.
func latestSizes(s ssh.Session) <-chan ssh.Window {
	_, changes, _ := s.Pty()
	latest := make(chan ssh.Window, 1)
	go func() {
		defer close(latest)
		for size := range changes {
			select {
			case <-latest:
			default:
			}
			latest <- size
		}
	}()
	return latest
}
