package vterm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// stopGrace is how long a tree may take to save its work and leave by itself.
	stopGrace = 2 * time.Second
	// killLimit bounds the wait for a process that the kernel will not let go,
	// such as one stuck on a dead network disk.
	killLimit = 10 * time.Second
)

// Command says which program to start, and where.
type Command struct {
	// Path is a name to find on Env's PATH, or a path; a relative one starts at Dir.
	Path string
	// Args follow the program's name, and reach it unchanged on every system.
	Args []string
	// Env is the whole environment, in which the last of a name wins. Nil means our own.
	Env []string
	// Dir is the working folder. Empty means our own.
	Dir string
	// Cols and Rows size the terminal, where there is one.
	Cols, Rows int
	// MayDetach spares the processes that detach from the terminal, as an
	// ordinary terminal does: the window or the server that an editor opens.
	MayDetach bool
	// LeavesNothing is for a short program whose children end with it. If it ends by
	// itself, Unix's process table is not searched for them, which takes longer than it ran.
	LeavesNothing bool
}

// resolved returns c with nothing left to look up. The folder is checked here
// because the systems report a missing one as a missing program.
func (c Command) resolved() (Command, error) {
	if c.Env == nil {
		c.Env = os.Environ()
	}
	var err error
	if c.Dir != "" {
		c.Dir, err = workingFolder(c.Dir)
		if err != nil {
			return c, fmt.Errorf("working folder: %w", err)
		}
	}
	if isPath(c.Path) && !filepath.IsAbs(c.Path) && !os.IsPathSeparator(c.Path[0]) {
		c.Path, err = filepath.Abs(filepath.Join(c.Dir, c.Path))
		if err != nil {
			return c, err
		}
	}
	c.Path, err = LookPath(c.Path, c.Env)
	return c, err
}

// workingFolder returns the full path of dir, which is the only kind that Windows takes.
func workingFolder(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is a file", dir)
	}
	return filepath.Abs(dir)
}

// tree is a program and all that it starts. It ends as a whole: when it is
// killed, when the program exits, and when we die, however that happens.
type tree struct {
	leader int
	end    func() // returns when every process is gone; runs once
	done   chan struct{}
	code   int // set before done is closed
}

// newTree follows a started program. wait blocks until the program exits, and
// end ends whatever is left of its tree.
func newTree(leader int, wait func() int, end func()) *tree {
	t := &tree{leader: leader, end: sync.OnceFunc(end), done: make(chan struct{})}
	go func() {
		t.code = wait()
		t.end()
		close(t.done)
	}()
	return t
}

func (t *tree) pid() int { return t.leader }

// wait returns the program's exit code once the whole tree is gone. Any number
// of goroutines may call it. Death by signal n is 128+n, as in a shell.
func (t *tree) wait() (exitCode int) {
	<-t.done
	return t.code
}

// kill ends the whole tree and returns when it is gone.
func (t *tree) kill() {
	t.end()
	<-t.done
}

// Process is a program that runs on pipes instead of a terminal. Nothing that
// it starts outlives it, Close, or the calling process.
type Process struct {
	// Stdin is the program's input.
	Stdin io.WriteCloser
	// Stdout and Stderr reach EOF when the tree is gone. Read both, since a
	// program that fills a pipe stops.
	Stdout, Stderr io.ReadCloser

	tree *tree
}

// StartProcess starts c on pipes, with no window.
func StartProcess(c Command) (*Process, error) {
	c, err := c.resolved()
	if err != nil {
		return nil, err
	}
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeFiles(inR, outW, errW)

	p := &Process{Stdin: inW, Stdout: outR, Stderr: errR}
	err = errors.Join(inErr, outErr, errErr)
	if err == nil {
		p.tree, err = startPiped(c, inR, outW, errW)
	}
	if err != nil {
		closeFiles(inW, outR, errR)
		return nil, err
	}
	return p, nil
}

// PID is the process id of the program itself.
func (p *Process) PID() int { return p.tree.pid() }

// Done is closed when the program and all that it started are gone.
func (p *Process) Done() <-chan struct{} { return p.tree.done }

// ExitCode waits for Done and returns the program's exit code.
func (p *Process) ExitCode() int { return p.tree.wait() }

// Close ends the whole tree, returns when it is gone, and closes the pipes.
// It is needed after Done too, and may be called more than once.
func (p *Process) Close() {
	p.tree.kill()
	closeFiles(p.Stdin, p.Stdout, p.Stderr)
}

func closeFiles(files ...io.Closer) {
	for _, f := range files {
		_ = f.Close()
	}
}
