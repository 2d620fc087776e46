package vterm

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ptyProcess is a process tree on a pseudo-console. ConPTY is called directly,
// because the libraries that wrap it cannot start a process inside a job.
type ptyProcess struct {
	*tree
	in, out *os.File

	mu      sync.Mutex
	console windows.Handle // 0 once hung up
}

// allowInterrupts undoes "ignore Ctrl+C", which we may have inherited and would
// hand down to every program.
var allowInterrupts = sync.OnceFunc(func() {
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler").Call(0, 0)
})

// startPTY starts c on a terminal of c.Cols by c.Rows.
func startPTY(c Command) (*ptyProcess, error) {
	c, err := c.resolved()
	if err != nil {
		return nil, err
	}
	allowInterrupts()
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	// ConPTY keeps copies. Ours must go, or its exit would not end our reads.
	defer closeFiles(inR, outW)

	p := &ptyProcess{in: inW, out: outR}
	if err = errors.Join(inErr, outErr); err == nil {
		err = windows.CreatePseudoConsole(coord(c.Cols, c.Rows), windows.Handle(inR.Fd()), windows.Handle(outW.Fd()), 0, &p.console)
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	p.tree, err = startTree(c, attachment{
		attribute: windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE,
		// This attribute takes the handle itself where others take an address.
		value: *(*unsafe.Pointer)(unsafe.Pointer(&p.console)), size: unsafe.Sizeof(p.console),
		hangUp: p.hangUp,
	})
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func coord(cols, rows int) windows.Coord {
	return windows.Coord{X: int16(max(cols, 1)), Y: int16(max(rows, 1))}
}

// Read returns the program's output, and io.EOF after the last of it.
func (p *ptyProcess) Read(b []byte) (int, error) { return p.out.Read(b) }

// Write types b. It blocks while the console does not read.
func (p *ptyProcess) Write(b []byte) (int, error) { return p.in.Write(b) }

func (p *ptyProcess) resize(cols, rows int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.console == 0 {
		return os.ErrClosed
	}
	return windows.ResizePseudoConsole(p.console, coord(cols, rows))
}

// hangUp closes the console, which sends its programs CTRL_CLOSE_EVENT and ends
// the output after their last frame. Before Windows 11 24H2 the call waits for
// all of that, so it gets a goroutine.
func (p *ptyProcess) hangUp() {
	go func() {
		p.mu.Lock()
		console := p.console
		p.console = 0
		p.mu.Unlock()
		if console != 0 {
			windows.ClosePseudoConsole(console)
		}
	}()
}

// close releases the terminal and ends any Read or Write that waits on it.
func (p *ptyProcess) close() {
	p.hangUp()
	closeFiles(p.in, p.out)
}
