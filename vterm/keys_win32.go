package vterm

import (
	"fmt"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// The bits of a Windows key event's control key state.
const (
	win32Alt      = 0x02
	win32Ctrl     = 0x08
	win32Shift    = 0x10
	win32Enhanced = 0x100
)

// win32Key returns a press and a release in win32-input-mode, which ConPTY asks
// for so that console programs get whole key events: an Esc with no guessing
// whether more follows, and Enter with its modifiers. A key whose virtual-key
// code depends on the layout goes the xterm way, which ConPTY also reads.
func (m inputModes) win32Key(k uv.Key) string {
	if k.Code == uv.KeyEnter && k.Mod == uv.ModShift {
		// The newer console gives a program that reads bytes a carriage return for
		// Shift+Enter, which would submit. With Ctrl it gives a line feed.
		k.Mod |= uv.ModCtrl
	}
	var virtual, state int
	char, _ := legacyChar(k)
	switch f, isFunction := functionKeys[k.Code]; {
	case isFunction:
		virtual, char = f.virtual, 0
		if k.Code < uv.KeyF1 && k.Code != uv.KeyBegin {
			state = win32Enhanced // not the keypad's twin
		}
	case k.Code == uv.KeyBackspace:
		virtual, char = '\b', '\b'
		if k.Mod&uv.ModCtrl != 0 {
			char = uv.KeyBackspace
		}
	case k.Code == uv.KeyEnter, k.Code == uv.KeyTab, k.Code == uv.KeyEscape, k.Code == uv.KeySpace,
		k.Code >= '0' && k.Code <= '9', k.Code >= 'a' && k.Code <= 'z':
		virtual = int(unicode.ToUpper(k.Code))
	default:
		return m.xtermKey(k)
	}
	for mod, bit := range map[uv.KeyMod]int{uv.ModShift: win32Shift, uv.ModAlt: win32Alt, uv.ModCtrl: win32Ctrl} {
		if k.Mod&mod != 0 {
			state |= bit
		}
	}
	return fmt.Sprintf("\x1b[%[1]d;0;%[2]d;1;%[3]d;1_\x1b[%[1]d;0;%[2]d;0;%[3]d;1_", virtual, char, state)
}
