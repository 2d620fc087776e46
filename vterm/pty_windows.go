package vterm

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"
)

// ptyProcess is a process tree on a pseudo-console.
type ptyProcess struct {
	*tree
	in, out *os.File

	mu      sync.Mutex
	console pseudoConsole // nil once hung up
}

// pseudoConsole is an open console: the system's, or the one that we ship.
type pseudoConsole interface {
	Fd() uintptr
	Resize(cols, rows int) error
	Close() error
}

// consoleOpener opens a console that reads in and writes out. If it succeeds, it owns both.
type consoleOpener func(in, out uintptr, cols, rows int) (pseudoConsole, error)

func openSystemConsole(in, out uintptr, cols, rows int) (pseudoConsole, error) {
	return conpty.NewWithPipes(in, 0, 0, out, cols, rows, 0)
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
	if shipped, err := shippedConsoleFor(c.Env); err == nil {
		return startOnConsole(c, shipped.open)
	}
	return startOnConsole(c, openSystemConsole)
}

func startOnConsole(c Command, open consoleOpener) (*ptyProcess, error) {
	allowInterrupts()
	inR, inW, outR, outW, err := conpty.CreatePipes()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	// Our two ends are kept from the library. Its Close would shut them before
	// the program's last frame has been read.
	p := &ptyProcess{in: os.NewFile(inW, "console input"), out: os.NewFile(outR, "console output")}
	p.console, err = open(inR, outW, c.Cols, c.Rows)
	if err != nil {
		closeFiles(p.in, p.out, os.NewFile(inR, ""), os.NewFile(outW, ""))
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	// The library's Spawn cannot create a process inside a job. One that is
	// suspended until it has joined stays for ever if we are killed meanwhile.
	handle := p.console.Fd()
	p.tree, err = startTree(c, attachment{
		attribute: windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE,
		// This attribute takes the handle itself where others take an address.
		value: *(*unsafe.Pointer)(unsafe.Pointer(&handle)), size: unsafe.Sizeof(handle),
		hangUp: p.hangUp,
	})
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// Read returns the program's output, and io.EOF after the last of it.
func (p *ptyProcess) Read(b []byte) (int, error) { return p.out.Read(b) }

// Write types b. It blocks while the console does not read.
func (p *ptyProcess) Write(b []byte) (int, error) { return p.in.Write(b) }

// writeAtOnce types nothing, since any write to the console's pipe may wait.
func (p *ptyProcess) writeAtOnce([]byte) int { return 0 }

func (p *ptyProcess) resize(cols, rows int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.console == nil {
		return os.ErrClosed
	}
	return p.console.Resize(cols, rows)
}

// hangUp closes the console, which sends its programs CTRL_CLOSE_EVENT and ends
// the output after their last frame. Before Windows 11 24H2 the call waits for
// all of that, so it gets a goroutine.
func (p *ptyProcess) hangUp() {
	go func() {
		p.mu.Lock()
		console := p.console
		p.console = nil
		p.mu.Unlock()
		if console != nil {
			_ = console.Close() // reports the two ends that it was not given
		}
	}()
}

// close releases the terminal and ends any Read or Write that waits on it.
func (p *ptyProcess) close() {
	p.hangUp()
	closeFiles(p.in, p.out)
}
