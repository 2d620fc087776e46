package vterm

import (
	"fmt"
	"strings"
)

// A pane has no pixels. Programs that ask get a plausible cell.
const cellWidth, cellHeight = 10, 20

// maxTitles is the depth of the stack of window titles.
const maxTitles = 10

// answer queues a reply to the program.
func (e *Emulator) answer(format string, args ...any) {
	e.replies = fmt.Appendf(e.replies, format, args...)
}

// query answers a control sequence that asks something. No answer repeats text
// from the output, so printing a file can never type a command.
func (e *Emulator) query(final byte) {
	s := &e.seq
	arg := s.params[0]
	switch [...]byte{s.prefix, s.intermediate, final} {
	case [...]byte{0, 0, 'c'}:
		if s.count == 1 && arg == 0 {
			e.answer("\x1b[?62;22;52c") // a VT220 with colour and OSC 52
		}
	case [...]byte{'>', 0, 'c'}:
		if s.count == 1 && arg == 0 {
			e.answer("\x1b[>1;10;0c")
		}
	case [...]byte{'>', 0, 'q'}:
		e.answer("\x1bP>|pullcept\x1b\\")
	case [...]byte{0, 0, 'n'}, [...]byte{'?', 0, 'n'}:
		e.reportStatus(arg)
	case [...]byte{0, '$', 'p'}:
		e.answer("\x1b[%d;%d$y", arg, e.modeSetting(arg))
	case [...]byte{'?', '$', 'p'}:
		e.answer("\x1b[?%d;%d$y", arg, e.modeSetting(arg))
	case [...]byte{'?', 0, 'u'}:
		e.answer("\x1b[?%du", e.keyFlags().current())
	case [...]byte{'?', 0, 'm'}:
		if arg == 4 {
			e.answer("\x1b[>4;%dm", e.modes.otherKeys)
		}
	case [...]byte{0, 0, 't'}:
		e.window(arg)
	}
}

func (e *Emulator) reportStatus(which int) {
	row, col := e.cur.y+1, min(e.cur.x+1, e.cols)
	if e.cur.origin {
		row = max(row-e.top, 1)
	}
	switch private := e.seq.prefix != 0; {
	case which == 5 && !private:
		e.answer("\x1b[0n")
	case which == 6 && !private:
		e.answer("\x1b[%d;%dR", row, col)
	case which == 6:
		e.answer("\x1b[?%d;%dR", row, col)
	case which == 996 && private:
		e.reportColorScheme()
	}
}

// window carries out the window operations that mean something in a pane.
func (e *Emulator) window(op int) {
	switch op {
	case 14:
		e.answer("\x1b[4;%d;%dt", e.rows*cellHeight, e.cols*cellWidth)
	case 16:
		e.answer("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18:
		e.answer("\x1b[8;%d;%dt", e.rows, e.cols)
	case 22:
		if len(e.titles) < maxTitles {
			e.titles = append(e.titles, e.title)
		}
	case 23:
		if last := len(e.titles) - 1; last >= 0 {
			e.title, e.titles = e.titles[last], e.titles[:last]
		}
	}
}

// deviceControl answers the two DCS queries: for a setting, and for a terminfo
// entry. Editors ask for the pen to learn whether true colour and curls work.
func (e *Emulator) deviceControl(s string) {
	switch {
	case s == "$qm":
		pen := e.cur.pen.blank().Style
		e.answer("\x1bP1$r%s\x1b\\", strings.TrimPrefix(pen.String(), "\x1b["))
	case s == "$q q":
		e.answer("\x1bP1$r%d q\x1b\\", e.cursorStyle)
	case s == "$qr":
		e.answer("\x1bP1$r%d;%dr\x1b\\", e.top+1, e.bottom+1)
	case strings.HasPrefix(s, "$q"):
		e.answer("\x1bP0$r\x1b\\")
	case strings.HasPrefix(s, "+q"):
		e.answer("\x1bP0+r\x1b\\")
	}
}
