//go:build unix

package vterm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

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
	if err = p.resize(c.Cols, c.Rows); err == nil {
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

// close releases the terminal and ends any Read or Write that waits on it.
func (p *ptyProcess) close() { closeFiles(p.master) }
