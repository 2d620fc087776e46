//go:build unix

package vterm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"pullcept/vterm/direct"
)

// ptyProcess is a process tree on a pseudo-terminal.
type ptyProcess struct {
	*tree
	master *os.File
	output io.Reader // of master
}

// startPTY starts c on a terminal of c.Cols by c.Rows.
func startPTY(c Command) (*ptyProcess, error) {
	c, err := c.resolved()
	if err != nil {
		return nil, err
	}
	master, tty, err := openPTY()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer closeFiles(tty)

	p := &ptyProcess{master: master, output: direct.New(master)}
	err = errors.Join(p.resize(c.Cols, c.Rows), editAsUTF8(tty))
	if err == nil {
		p.tree, err = startTree(c, tty, tty, tty, true)
	}
	if err != nil {
		closeFiles(master)
		return nil, err
	}
	return p, nil
}

// openPTY returns a master that Go's poller serves. The library's own blocks,
// which would hold a thread for each terminal and keep Close from ending a read.
func openPTY() (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer closeFiles(blocking)
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		closeFiles(tty)
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true) // fails only for a bad descriptor
	return os.NewFile(uintptr(fd), blocking.Name()), tty, nil
}

// editAsUTF8 makes Backspace erase a character, not its last byte, for a program
// that leaves the editing of lines to the system.
func editAsUTF8(tty *os.File) error {
	fd := int(tty.Fd())
	settings, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, settings)
}

// Read returns the program's output, and io.EOF after the last of it.
func (p *ptyProcess) Read(b []byte) (int, error) {
	n, err := p.output.Read(b)
	if err != nil && errors.Is(err, syscall.EIO) {
		err = io.EOF // how Linux says that the other side has closed
	}
	return n, err
}

// Write types b. It blocks while the program does not read.
func (p *ptyProcess) Write(b []byte) (int, error) { return p.master.Write(b) }

// writeAtOnce types as much of b as can be typed without waiting.
func (p *ptyProcess) writeAtOnce(b []byte) int { return direct.TryWrite(p.master, b) }

func (p *ptyProcess) resize(cols, rows int) error {
	conn, err := p.master.SyscallConn()
	if err != nil {
		return err
	}
	closed := conn.Control(func(fd uintptr) {
		err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
	return errors.Join(closed, err)
}

// kill ends the whole tree and returns when it is gone. A program that we may not
// signal, such as sudo, still hears from the system that its terminal has closed.
func (p *ptyProcess) kill() {
	p.end()
	defer time.AfterFunc(stopGrace, p.close).Stop()
	<-p.done
}

// close releases the terminal and ends any Read or Write that waits on it.
func (p *ptyProcess) close() { closeFiles(p.master) }
