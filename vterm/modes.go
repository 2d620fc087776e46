package vterm

import "github.com/charmbracelet/x/ansi"

// modes are the switches that a program sets.
type modes struct {
	wrap, insert, newline, showCursor bool
	appCursor, appKeypad              bool
	bracketedPaste, focus             bool
	sgrMouse, alternateScroll         bool
	colorScheme                       bool // report changes between dark and light
	win32Input                        bool

	mouse     int // the mode number of the tracking in use, or 0
	otherKeys int // xterm's modifyOtherKeys level
	mainKeys  keyFlagStack
	altKeys   keyFlagStack
}

// The private modes that are more than a switch.
const (
	modeOrigin         = 6
	modeMousePress     = 9
	modeAltScreenOld   = 47
	modeMouseClick     = 1000
	modeMouseDrag      = 1002
	modeMouseMotion    = 1003
	modeAltScreen      = 1047
	modeSaveCursor     = 1048
	modeAltScreenSaved = 1049
	modeSynchronized   = 2026
	modeGraphemes      = 2027
)

// modeSwitch returns the switch for a mode of the current sequence, or nil.
func (e *Emulator) modeSwitch(mode int) *bool {
	m := &e.modes
	if e.seq.prefix == 0 {
		switch mode {
		case 4:
			return &m.insert
		case 20:
			return &m.newline
		}
		return nil
	}
	switch mode {
	case 1:
		return &m.appCursor
	case modeOrigin:
		return &e.cur.origin
	case 7:
		return &m.wrap
	case 25:
		return &m.showCursor
	case 66:
		return &m.appKeypad
	case 1004:
		return &m.focus
	case 1006:
		return &m.sgrMouse
	case 1007:
		return &m.alternateScroll
	case 2004:
		return &m.bracketedPaste
	case 2031:
		return &m.colorScheme
	case 9001:
		return &m.win32Input
	}
	return nil
}

func (e *Emulator) setModes(on bool) {
	for _, mode := range e.seq.params[:e.seq.count] {
		if s := e.modeSwitch(mode); s != nil {
			*s = on
		}
		switch {
		case e.seq.prefix == 0:
		case on:
			e.enterMode(mode)
		default:
			e.leaveMode(mode)
		}
	}
}

func (e *Emulator) enterMode(mode int) {
	switch mode {
	case modeOrigin:
		e.moveTo(0, 0)
	case modeMousePress, modeMouseClick, modeMouseDrag, modeMouseMotion:
		e.modes.mouse = mode
	case modeSaveCursor:
		e.saved = e.cur
	case modeAltScreenOld, modeAltScreen, modeAltScreenSaved:
		if e.main == nil {
			e.main, e.mainCur = e.screen.lines(), new(e.cur)
			e.show(nil)
		}
	case modeSynchronized:
		e.beginUpdate()
	}
}

func (e *Emulator) leaveMode(mode int) {
	switch mode {
	case modeOrigin:
		e.moveTo(0, 0)
	case modeMousePress, modeMouseClick, modeMouseDrag, modeMouseMotion:
		e.modes.mouse = 0
	case modeSaveCursor:
		e.restore(e.saved)
	case modeAltScreenOld, modeAltScreen, modeAltScreenSaved:
		if mode == modeAltScreenSaved && e.mainCur != nil {
			e.restore(*e.mainCur)
		}
		e.leaveAltScreen()
	case modeSynchronized:
		e.endUpdate()
	}
}

func (e *Emulator) leaveAltScreen() {
	e.cur.x = min(e.cur.x, e.cols-1)
	if e.main != nil {
		e.show(e.main)
		e.main, e.modes.altKeys = nil, keyFlagStack{}
	}
}

// show replaces the screen with lines, and empty rows after them.
func (e *Emulator) show(lines []Line) {
	for y := range e.rows {
		e.screen.setLine(y, lineAt(lines, y))
	}
}

// modeSetting answers DECRQM for the mode of the current sequence.
func (e *Emulator) modeSetting(mode int) ansi.ModeSetting {
	var on bool
	switch s := e.modeSwitch(mode); {
	case s != nil:
		on = *s
	case e.seq.prefix == 0:
		return ansi.ModeNotRecognized
	case mode == modeMousePress, mode == modeMouseClick, mode == modeMouseDrag, mode == modeMouseMotion:
		on = e.modes.mouse == mode
	case mode == modeAltScreenOld, mode == modeAltScreen, mode == modeAltScreenSaved:
		on = e.main != nil
	case mode == modeSynchronized:
		on = e.frozen != nil
	case mode == modeGraphemes:
		return ansi.ModePermanentlySet
	default:
		return ansi.ModeNotRecognized
	}
	if on {
		return ansi.ModeSet
	}
	return ansi.ModeReset
}
