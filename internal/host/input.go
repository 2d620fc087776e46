package host

import (
	"bytes"
	"context"
	"io"
	"sync"

	"charm.land/ssh"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"pullcept/internal/i18n"
	"pullcept/tui"
)

// input is a caller's standard input. The local client is asked for it when it
// is first read; other clients ignore that.
type input struct {
	session ssh.Session
	ask     sync.Once
}

var errInputCut = i18n.Errorf("the input was cut off before its end")

// Read returns errInputCut if the connection is lost. The ssh library reports that as the
// end of the input, and half a text would then be posted as the whole.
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

var errInterrupted = i18n.Errorf("interrupted")

// lineInput does for a command under `ssh -t` what a terminal driver would: it
// echoes and edits a line at a time, ends the input at Ctrl+D, and cancels the
// command at Ctrl+C.
func lineInput(s ssh.Session, cancel context.CancelCauseFunc) io.Reader {
	lines, typed := io.Pipe()
	context.AfterFunc(s.Context().(*channelContext).open, func() { _ = typed.CloseWithError(errInputCut) })
	keys := interruptible{s, func() {
		cancel(errInterrupted)
		_ = typed.CloseWithError(errInterrupted)
	}}
	queue := make(chan string, 64) // so that Ctrl+C is seen behind lines that nobody reads
	go func() {
		terminal := term.NewTerminal(keys, "")
		line, err := terminal.ReadLine()
		for ; err == nil; line, err = terminal.ReadLine() {
			queue <- line + "\n"
		}
		if err != io.EOF { //nolint:errorlint // io.EOF itself is Ctrl+D
			_ = typed.CloseWithError(err)
		}
		close(queue)
		_, _ = io.Copy(io.Discard, keys)
	}()
	go func() {
		for line := range queue {
			_, _ = io.WriteString(typed, line)
		}
		_ = typed.Close()
	}()
	return lines
}

// interruptible reads a terminal's keys up to Ctrl+C. Any other end is a lost connection.
type interruptible struct {
	io.ReadWriter
	interrupt func()
}

func (i interruptible) Read(p []byte) (int, error) {
	n, err := i.ReadWriter.Read(p)
	switch {
	case bytes.IndexByte(p[:n], ansi.ETX) >= 0:
		i.interrupt()
		return 0, errInterrupted
	case err != nil:
		return n, errInputCut
	}
	return n, nil
}

// latestSizes drains a terminal's changes of size, since an unread one would block its
// connection, and keeps the newest in the channel that it returns.
func latestSizes(s ssh.Session) <-chan tui.Size {
	_, changes, _ := s.Pty()
	<-changes // the size that the terminal came with, which is no change
	latest := make(chan tui.Size, 1)
	go func() {
		defer close(latest)
		for size := range changes {
			select {
			case <-latest:
			default:
			}
			latest <- tui.Size{Cols: size.Width, Rows: size.Height}
		}
	}()
	return latest
}
