// Package panes holds the host's terminals. A pane runs one program: a seat's
// CLI, a shell or any command. It knows nothing of posts or participants.
package panes

import (
	"context"
	"io"
	"strings"
	"sync/atomic"

	"pullcept/internal/wake"
	"pullcept/vterm"
)

// Program is a process on a terminal. Outside tests it is a *vterm.Terminal.
type Program interface {
	// Write goes past the gate. People's keys go to Pane.Type.
	io.Writer
	Snapshot() vterm.Screen
	Watch(wake chan<- struct{}) (stop func())
	PID() int
	Done() <-chan struct{}
	ExitCode() int
	Close()
}

// Pane is a program and what the host knows about it. Its screen stays readable
// after the program has ended. The exported fields never change.
type Pane struct {
	Program
	ID      string
	Topic   string // the topic's id
	Title   Title
	Dir     string // where the program started
	Account string // the account's id, for a seat's pane
	// ByPerson is as in Options.
	ByPerson bool

	list *List
	gate gate
	size sizing

	removed atomic.Bool
}

// Terminal returns the pane's terminal, to draw and to encode keys for.
func (p *Pane) Terminal() *vterm.Terminal {
	terminal, _ := p.Program.(*vterm.Terminal)
	return terminal
}

// Running reports whether the program has not ended yet.
func (p *Pane) Running() bool { return !wake.IsClosed(p.Done()) }

// Wait returns the program's exit code once it has ended. If ctx ends first, Wait
// ends the program and returns the cause.
func (p *Pane) Wait(ctx context.Context) (exitCode int, err error) {
	select {
	case <-p.Done():
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.Close()
	return p.ExitCode(), err
}

// Tail returns the last n lines of output, from the screen and the scrollback. A
// line that our terminal wrapped counts once; a console of Windows may break it itself.
func (p *Pane) Tail(n int) string {
	terminal := p.Terminal()
	extent := terminal.Extent()
	var text strings.Builder
	for _, row := range terminal.Lines(extent.First, int(extent.End-extent.First)) {
		if !row.Wrapped {
			text.WriteString(row.Text() + "\n")
			continue
		}
		for _, cell := range row.Cells() { // Text would drop a space where the line wraps
			text.WriteString(cell.Content)
		}
	}
	lines := strings.Split(strings.Trim(text.String(), "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// Remove ends the program and takes the pane off the host's list.
func (p *Pane) Remove() {
	p.removed.Store(true)
	p.Close()
	p.list.remove(p)
}

// Removed reports whether Remove has been called. A program that is ended that way
// may still exit with 0.
func (p *Pane) Removed() bool { return p.removed.Load() }
