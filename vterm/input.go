package vterm

import (
	"bytes"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// wheelRows is how many arrow keys a notch of the wheel stands for.
const wheelRows = 3

// inputModes is a copy of what decides how input is encoded.
type inputModes struct {
	modes
	altScreen bool
	keyFlags  int
}

func (e *Emulator) inputModes() inputModes {
	e.mu.Lock()
	defer e.mu.Unlock()
	return inputModes{e.modes, e.main != nil, e.keyFlags().current()}
}

// EncodePaste returns text as a terminal pastes it: line breaks as carriage
// returns, and bracketed if the program asked for that. Other control
// characters but tabs are dropped, so the text cannot end the paste or press a
// key.
func (e *Emulator) EncodePaste(text string) []byte {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r':
			return '\r'
		case r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	if e.inputModes().bracketedPaste {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	return []byte(text)
}

// EncodeFocus returns the report that the pane gained or lost the focus, or nil
// if the program did not ask for it.
func (e *Emulator) EncodeFocus(focused bool) []byte {
	switch {
	case !e.inputModes().focus:
		return nil
	case focused:
		return []byte(ansi.Focus)
	}
	return []byte(ansi.Blur)
}

// EncodeMouse returns the report of a mouse event at column x and row y of this
// terminal, or nil if the program does not want it. The event's own position is
// not used. On the alternate screen, a program that takes no mouse events gets
// arrow keys for the wheel, unless it has turned that off.
func (e *Emulator) EncodeMouse(event uv.MouseEvent, x, y int) []byte {
	m, mouse := e.inputModes(), event.Mouse()
	_, release := event.(uv.MouseReleaseEvent)
	_, motion := event.(uv.MouseMotionEvent)
	switch {
	case m.mouse == 0:
		return m.wheelAsKeys(mouse.Button)
	case release && m.mouse == modeMousePress,
		motion && m.mouse < modeMouseDrag,
		motion && m.mouse == modeMouseDrag && mouse.Button == uv.MouseNone:
		return nil
	case m.mouse == modeMousePress:
		mouse.Mod = 0
	}
	if release && !m.sgrMouse {
		mouse.Button = uv.MouseNone
	}
	button := ansi.EncodeMouseButton(mouse.Button, motion,
		mouse.Mod.Contains(uv.ModShift), mouse.Mod.Contains(uv.ModAlt), mouse.Mod.Contains(uv.ModCtrl))
	cols, rows := e.Size()
	x, y = max(0, min(x, cols-1)), max(0, min(y, rows-1))
	if m.sgrMouse {
		return []byte(ansi.MouseSgr(button, x, y, release))
	}
	// ansi.MouseX10 would write the bytes above 127 as UTF-8.
	return []byte{ansi.ESC, '[', 'M', ' ' + button, byte(min('!'+x, 0xff)), byte(min('!'+y, 0xff))}
}

func (m inputModes) wheelAsKeys(button uv.MouseButton) []byte {
	switch {
	case m.altScreen && m.alternateScroll && button == uv.MouseWheelUp:
		return bytes.Repeat([]byte(m.encode(uv.Key{Code: uv.KeyUp})), wheelRows)
	case m.altScreen && m.alternateScroll && button == uv.MouseWheelDown:
		return bytes.Repeat([]byte(m.encode(uv.Key{Code: uv.KeyDown})), wheelRows)
	}
	return nil
}
