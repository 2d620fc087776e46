package vterm

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Remote is a program whose own terminal is elsewhere.
type Remote interface {
	// Write types into it, and may block.
	io.Writer
	// Resized says that the mirror has a new Size. It must not block.
	Resized()
	PID() int
	// Close ends it, and returns once the mirror has been ended.
	Close()
}

// NewMirror returns a terminal that shows what is written to its Output, which is what
// Follow gives of another. It answers no queries, since that other one does. Of the
// options only the size is used. end is for when the program has ended.
func NewMirror(o Options, remote Remote) (t *Terminal, end func(exitCode int)) {
	process := &remoteProcess{Remote: remote}
	t = &Terminal{process: process, minRows: o.MinRows, done: make(chan struct{})}
	o.Cols, o.Rows = t.fitSize(o.Cols, o.Rows)
	t.Emulator = NewEmulator(o.Cols, o.Rows, EmulatorOptions{})
	var once sync.Once
	return t, func(exitCode int) {
		once.Do(func() {
			process.exitCode = exitCode
			t.markDone()
		})
	}
}

// Output returns the writer for what a mirror's program prints.
func (t *Terminal) Output() io.Writer { return output{t} }

type output struct{ t *Terminal }

func (o output) Write(p []byte) (int, error) {
	if !o.t.runRecovering(func() { _, _ = o.t.Emulator.Write(p) }) {
		return 0, errEnded
	}
	return len(p), nil
}

type remoteProcess struct {
	Remote
	exitCode int // set before the terminal is done
}

func (p *remoteProcess) writeAtOnce([]byte) int { return 0 }
func (p *remoteProcess) pid() int               { return p.PID() }
func (p *remoteProcess) wait() int              { return p.exitCode }
func (p *remoteProcess) kill()                  { p.Close() }

func (p *remoteProcess) resize(int, int) error {
	p.Resized()
	return nil
}

// follower is who Follow was last called for.
type follower struct {
	take func(output []byte, isRedraw bool)
	// partway is set if its redraw fell inside a character or a sequence, and so needs another.
	partway bool
}

// Follow hands take the output that makes any emulator of this size a copy of this one,
// scrollback and modes included, and then all that the program prints. take must not
// block, keep its argument or call the emulator. A later Follow takes the place of this one.
func (e *Emulator) Follow(take func(output []byte, isRedraw bool)) (stop func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f := &follower{take, e.isPartway()}
	e.follower = f
	take(e.redraw(), true)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.follower == f {
			e.follower = nil
		}
	}
}

func (e *Emulator) isPartway() bool { return e.state != inText || len(e.partial) > 0 }

// forward passes output that has just been parsed to the follower.
func (e *Emulator) forward(p []byte) {
	switch f := e.follower; {
	case f == nil:
	case f.partway && !e.isPartway():
		f.partway = false
		f.take(e.redraw(), true)
	default:
		f.take(p, false)
	}
}

// redraw returns output that brings an emulator from any state to this one's. Tab stops
// and character sets are left at their defaults.
func (e *Emulator) redraw() []byte {
	var b bytes.Buffer
	b.WriteString("\x18\x1bc" + ansi.SetModeSynchronizedOutput + "\x1b[3J") // cancel a sequence, reset, and forget the scrollback
	var lines []Line
	for n := e.history.first(); n < e.history.end; n++ {
		lines = append(lines, e.history.line(n))
	}
	if e.main == nil {
		writeLines(&b, append(lines, e.screen.lines()...), e.cols)
	} else {
		writeLines(&b, append(lines, e.main...), e.cols)
		if e.mainCur != nil {
			writeCursor(&b, *e.mainCur, 0)
		}
	}
	writeKeyFlags(&b, e.modes.mainKeys)
	if e.main != nil {
		b.WriteString(ansi.SetModeAltScreenSaveCursor + ansi.ResetStyle + ansi.CursorHomePosition)
		writeLines(&b, e.screen.lines(), e.cols)
		writeKeyFlags(&b, e.modes.altKeys)
	}
	writeCursor(&b, e.saved, 0)
	fmt.Fprintf(&b, "%s\x1b[%d;%dr", ansi.SaveCursor, e.top+1, e.bottom+1)
	e.writeModes(&b)
	top := 0
	if e.cur.origin {
		top = e.top
	}
	writeCursor(&b, e.cur, top)
	if wrapIsPending := e.cur.x >= e.cols; wrapIsPending { // which only printing the last cell brings about
		x, last := e.cols-1, uv.EmptyCell
		for at, cell := range e.screen.line(e.cur.y).Cells() {
			if cell.Width > 0 && at+cell.Width == e.cols {
				x, last = at, cell
			}
		}
		pen := e.cur.pen.blank()
		b.WriteString(ansi.CursorHorizontalAbsolute(x+1) + last.Style.Diff(&pen.Style) + last.Content + pen.Style.Diff(&last.Style))
	}
	b.WriteString(ansi.SetWindowTitle(e.title) + ansi.SetCursorStyle(e.cursorStyle))
	if e.frozen == nil {
		b.WriteString(ansi.ResetModeSynchronizedOutput)
	}
	return b.Bytes()
}

// writeLines lets a full row that wrapped do so again, so that it is still one line
// when it is copied or the width changes.
func writeLines(b *bytes.Buffer, lines []Line, cols int) {
	for i, line := range lines {
		b.WriteString(line.ANSI())
		switch {
		case i == len(lines)-1:
		case line.Wrapped && lines[i+1].width > 0:
			b.WriteString(strings.Repeat(" ", max(0, cols-line.width)))
		default:
			b.WriteString("\r\n")
		}
	}
}

func writeCursor(b *bytes.Buffer, c cursor, top int) {
	pen := c.pen.blank()
	b.WriteString(ansi.CursorPosition(c.x+1, c.y-top+1) + ansi.ResetStyle + pen.Style.Diff(&uv.Style{}))
}

func writeKeyFlags(b *bytes.Buffer, stack keyFlagStack) {
	for _, flags := range slices.Backward(stack[:]) {
		fmt.Fprintf(b, "\x1b[>%du", flags)
	}
}

func (e *Emulator) writeModes(b *bytes.Buffer) {
	m := e.modes
	for _, mode := range []struct {
		name string
		on   bool
	}{
		{"4", m.insert}, {"20", m.newline}, {"?1", m.appCursor}, {"?6", e.cur.origin}, {"?7", m.wrap}, {"?25", m.showCursor},
		{"?66", m.appKeypad}, {"?1004", m.focus}, {"?1006", m.sgrMouse}, {"?1007", m.alternateScroll},
		{"?2004", m.bracketedPaste}, {"?2031", m.colorScheme}, {"?9001", m.win32Input},
	} {
		final := "l"
		if mode.on {
			final = "h"
		}
		b.WriteString("\x1b[" + mode.name + final)
	}
	if m.mouse != 0 {
		fmt.Fprintf(b, "\x1b[?%dh", m.mouse)
	}
	fmt.Fprintf(b, "\x1b[>4;%dm", m.otherKeys)
}
