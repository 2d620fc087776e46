//go:build unix

package main

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/vterm"
)

const frameTime = 16 * time.Millisecond

var (
	// passedOn matches what the console does not act on, and sends to the terminal as it is.
	passedOn = regexp.MustCompile(`\x1b\](4|9|1[012]|52|777|7501);[^\a\x1b]*(\a|\x1b\\)` +
		`|\x1b\[[<>=?][0-9;]*[umq]` +
		`|\x1b\[\?(100[0-6]|2004|2026|2031)[hl]`)
	// unfinished matches an escape sequence that the end of a read has cut.
	unfinished = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*|\][^\a\x1b]*\x1b?)?$`)
	keyRecord  = regexp.MustCompile(`\x1b\[[0-9;]+_`)
	pasteMark  = regexp.MustCompile(`\x1b\[20[01]~`)
)

// console keeps the program's screen, and draws it on the terminal.
type console struct {
	kind              vterm.Console
	terminal, program io.Writer
	screen            *vterm.Emulator

	cutOutput, cutInput []byte
	sawKeyRecord        bool

	mu       sync.Mutex
	drawn    vterm.Screen
	frameDue bool
}

func newConsole(kind vterm.Console, cols, rows int, terminal, program io.Writer) *console {
	c := &console{kind: kind, terminal: terminal, program: program}
	c.screen = vterm.NewEmulator(cols, rows, vterm.EmulatorOptions{Reply: func(p []byte) { _, _ = program.Write(p) }})
	c.drawn = c.screen.Snapshot()
	_, _ = io.WriteString(terminal, "\x1b[?9001h"+ansi.EraseEntireScreen+ansi.CursorHomePosition)
	return c
}

// splitUnfinished returns p without an unfinished sequence at its end, and that sequence.
func splitUnfinished(p []byte) (whole, cut []byte) {
	if at := unfinished.FindIndex(p); at != nil {
		return p[:at[0]], bytes.Clone(p[at[0]:])
	}
	return p, nil
}

// output takes what the program wrote.
func (c *console) output(p []byte) {
	p, c.cutOutput = splitUnfinished(append(c.cutOutput, p...))
	// The screen takes all of it first, so the console's own answers come first.
	_, _ = c.screen.Write(passedOn.ReplaceAll(p, nil))
	if passed := passedOn.FindAll(p, -1); passed != nil {
		c.paint()
		_, _ = c.terminal.Write(bytes.Join(passed, nil))
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.frameDue {
		c.frameDue = true
		time.AfterFunc(frameTime, c.paint)
	}
}

// input takes what the terminal sent.
func (c *console) input(p []byte) {
	p = append(c.cutInput, p...)
	c.cutInput = nil
	c.sawKeyRecord = c.sawKeyRecord || keyRecord.Match(p)
	if loneEsc := bytes.HasSuffix(p, []byte{ansi.ESC}); c.sawKeyRecord || !loneEsc {
		p, c.cutInput = splitUnfinished(p)
	}
	p = bytes.ReplaceAll(p, []byte("\x1b\x1b["), []byte("\x1b[")) // an Esc that began no sequence is lost
	if c.kind.StripsPasteMarks() {
		p = pasteMark.ReplaceAll(p, nil)
	}
	_, _ = c.program.Write(keyRecord.ReplaceAllFunc(p, func(record []byte) []byte {
		_, event := new(uv.EventDecoder).Decode(record)
		if key, ok := event.(uv.KeyPressEvent); ok {
			return c.screen.EncodeKey(key.Key())
		}
		return nil
	}))
}

func (c *console) resize(cols, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.Resize(cols, rows)
	c.drawn.Lines, c.drawn.Top = nil, c.screen.Extent().Top
}

// paint sends the rows that changed since the last frame.
func (c *console) paint() {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, old := c.screen.Snapshot(), c.drawn
	c.drawn, c.frameDue = now, false

	var rows strings.Builder
	if now.Modes.AltScreen != old.Modes.AltScreen {
		old.Lines = nil
		if now.Modes.AltScreen {
			rows.WriteString(ansi.SetModeAltScreenSaveCursor)
		} else {
			rows.WriteString(ansi.ResetModeAltScreenSaveCursor)
		}
	}
	// Each line that has scrolled away is drawn at the top and scrolled away again.
	for _, line := range c.screen.Lines(old.Top, int(now.Top-old.Top)) {
		old.Lines = nil
		rows.WriteString(c.row(0, line) + ansi.CursorPosition(1, now.Rows) + "\n")
	}
	for y, line := range now.Lines {
		if y >= len(old.Lines) || line.ANSI() != old.Lines[y].ANSI() {
			rows.WriteString(c.row(y, line))
		}
	}

	var frame string
	if rows.Len() > 0 || now.Cursor != old.Cursor {
		frame = ansi.HideCursor + rows.String()
		if now.Cursor.Visible {
			frame += ansi.CursorPosition(now.Cursor.X+1, now.Cursor.Y+1) + ansi.ShowCursor
		}
	}
	if now.Title != old.Title {
		frame += ansi.SetWindowTitle(now.Title)
	}
	if now.Bells != old.Bells {
		frame += "\a"
	}
	_, _ = io.WriteString(c.terminal, frame)
}

func (c *console) row(y int, line vterm.Line) string {
	cells := line.Cells()
	if c.kind.DropsFaint() {
		for x := range cells {
			cells[x].Style.Attrs &^= uv.AttrFaint
		}
	}
	return ansi.CursorPosition(1, y+1) + ansi.EraseEntireLine + cells.Render() + ansi.ResetStyle
}
