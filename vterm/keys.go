package vterm

import (
	"fmt"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// chordMods are the modifiers that make a key something other than its text.
const chordMods = uv.ModAlt | uv.ModCtrl | uv.ModMeta | uv.ModHyper | uv.ModSuper

// commandMods are those that only the newer protocols can spell. Without them
// Command+S would type an s, and Command+Enter would submit.
const commandMods = uv.ModSuper | uv.ModHyper

// functionKey is how a key that is no character is sent: as CSI number final in
// the manner of xterm, and under a virtual-key code on Windows.
type functionKey struct {
	number  int
	final   byte
	virtual int
}

var functionKeys = map[rune]functionKey{
	uv.KeyUp: {1, 'A', 0x26}, uv.KeyDown: {1, 'B', 0x28}, uv.KeyRight: {1, 'C', 0x27}, uv.KeyLeft: {1, 'D', 0x25},
	uv.KeyBegin: {1, 'E', 0x0c}, uv.KeyEnd: {1, 'F', 0x23}, uv.KeyHome: {1, 'H', 0x24},
	uv.KeyInsert: {2, '~', 0x2d}, uv.KeyDelete: {3, '~', 0x2e}, uv.KeyPgUp: {5, '~', 0x21}, uv.KeyPgDown: {6, '~', 0x22},
	uv.KeyF1: {1, 'P', 0x70}, uv.KeyF2: {1, 'Q', 0x71}, uv.KeyF3: {1, 'R', 0x72}, uv.KeyF4: {1, 'S', 0x73},
	uv.KeyF5: {15, '~', 0x74}, uv.KeyF6: {17, '~', 0x75}, uv.KeyF7: {18, '~', 0x76}, uv.KeyF8: {19, '~', 0x77},
	uv.KeyF9: {20, '~', 0x78}, uv.KeyF10: {21, '~', 0x79}, uv.KeyF11: {23, '~', 0x7a}, uv.KeyF12: {24, '~', 0x7b},
	uv.KeyF13: {25, '~', 0x7c}, uv.KeyF14: {26, '~', 0x7d}, uv.KeyF15: {28, '~', 0x7e}, uv.KeyF16: {29, '~', 0x7f},
	uv.KeyF17: {31, '~', 0x80}, uv.KeyF18: {32, '~', 0x81}, uv.KeyF19: {33, '~', 0x82}, uv.KeyF20: {34, '~', 0x83},
}

// sameKeys maps keys to the ones that programs know them as. Inside tmux, Home
// and End arrive as a VT220's Find and Select.
var sameKeys = map[rune]rune{
	uv.KeyFind: uv.KeyHome, uv.KeySelect: uv.KeyEnd,
	uv.KeyKpUp: uv.KeyUp, uv.KeyKpDown: uv.KeyDown, uv.KeyKpLeft: uv.KeyLeft, uv.KeyKpRight: uv.KeyRight,
	uv.KeyKpHome: uv.KeyHome, uv.KeyKpEnd: uv.KeyEnd, uv.KeyKpPgUp: uv.KeyPgUp, uv.KeyKpPgDown: uv.KeyPgDown,
	uv.KeyKpInsert: uv.KeyInsert, uv.KeyKpDelete: uv.KeyDelete, uv.KeyKpBegin: uv.KeyBegin,
}

// keypad has the characters of the keys from KeyKpEnter to KeyKpSep. As in xterm
// with Num Lock on, they type these in the application keypad mode too.
const keypad = "\r=*+,-./0123456789,"

// EncodeKey returns the bytes of a key press in the protocol that the program
// asked for: kitty's, ConPTY's, xterm's modifyOtherKeys, or none. It is empty
// for a key that the protocol cannot send.
func (e *Emulator) EncodeKey(key uv.Key) []byte {
	return []byte(e.inputModes().encode(key))
}

func (m inputModes) encode(key uv.Key) string {
	key = normalize(key)
	switch {
	case m.keyFlags&kittyAllKeys != 0:
		return m.kittyKey(key)
	case key.Text != "":
		return key.Text
	case m.keyFlags&kittyDisambiguate != 0:
		return m.kittyKey(key)
	case m.win32Input && key.Mod&commandMods == 0:
		return m.win32Key(key)
	}
	return m.xtermKey(key)
}

// normalize gives a key the same fields whichever terminal reported it. Code is
// the unshifted key, and Text is set exactly if the key types text.
func normalize(k uv.Key) uv.Key {
	if same, ok := sameKeys[k.Code]; ok {
		k.Code = same
	} else if k.Code >= uv.KeyKpEnter && k.Code <= uv.KeyKpSep {
		k.Code = rune(keypad[k.Code-uv.KeyKpEnter])
	}
	if unicode.IsUpper(k.Code) {
		k.Code, k.ShiftedCode, k.Mod = unicode.ToLower(k.Code), k.Code, k.Mod|uv.ModShift
	}
	k.Mod &= uv.ModShift | chordMods
	k.Text = Printable(k.Text)
	switch chord := k.Mod & chordMods; {
	case chord == uv.ModCtrl|uv.ModAlt && k.Text != "" && k.Text != string(shifted(k)):
		k.Mod &^= chord // AltGr, as Windows reports it
	case chord != 0:
		k.Text = ""
		if k.Code > unicode.MaxASCII && k.BaseCode != 0 && chord&uv.ModCtrl != 0 {
			k.Code, k.ShiftedCode = k.BaseCode, 0 // Ctrl+С on a Russian layout is Ctrl+C
		}
	case k.Text == "" && unicode.IsPrint(k.Code):
		k.Text = string(shifted(k))
	}
	return k
}

// shifted returns the key's character with Shift applied, if it is held.
func shifted(k uv.Key) rune {
	switch {
	case k.Mod&uv.ModShift == 0:
		return k.Code
	case k.ShiftedCode != 0:
		return k.ShiftedCode
	}
	return unicode.ToUpper(k.Code)
}

// modifierParam returns the modifiers as xterm and kitty number them.
func modifierParam(mod uv.KeyMod) int {
	param := 1
	for i, m := range [...]uv.KeyMod{uv.ModShift, uv.ModAlt, uv.ModCtrl, uv.ModSuper, uv.ModHyper, uv.ModMeta} {
		if mod&m != 0 {
			param += 1 << i
		}
	}
	return param
}

// sequence returns the key as CSI, or with no modifier and ss3 set, as SS3.
func (f functionKey) sequence(mod uv.KeyMod, ss3 bool) string {
	switch {
	case mod != 0:
		return fmt.Sprintf("\x1b[%d;%d%c", f.number, modifierParam(mod), f.final)
	case f.number != 1:
		return fmt.Sprintf("\x1b[%d%c", f.number, f.final)
	case ss3:
		return "\x1bO" + string(f.final)
	}
	return "\x1b[" + string(f.final)
}

func (m inputModes) xtermKey(k uv.Key) string {
	if f, ok := functionKeys[k.Code]; ok {
		return f.sequence(k.Mod, m.appCursor || f.final >= 'P')
	}
	if k.Code > unicode.MaxRune || k.Code == 0 {
		return ""
	}
	if k.Code == uv.KeyTab && k.Mod == uv.ModShift {
		return "\x1b[Z"
	}
	char, exact := legacyChar(k)
	command := k.Mod&commandMods != 0
	useOtherKeys := m.otherKeys >= 2 || m.otherKeys == 1 && (!exact || command)
	switch {
	case k.Mod != 0 && useOtherKeys:
		return fmt.Sprintf("\x1b[27;%d;%d~", modifierParam(k.Mod), shifted(k))
	case command:
		return ""
	case k.Mod&(uv.ModAlt|uv.ModMeta) != 0:
		return "\x1b" + string(char)
	}
	return string(char)
}

// legacyChar returns the character that a key has always sent, leaving Alt
// aside, and whether that tells it from the key without Shift or Ctrl.
func legacyChar(k uv.Key) (char rune, exact bool) {
	ctrl, shift := k.Mod&uv.ModCtrl != 0, k.Mod&uv.ModShift != 0
	switch char = shifted(k); {
	case k.Code == uv.KeyEnter && (shift || ctrl):
		// Programs that know no newer protocol take a line feed as "new line",
		// where a carriage return would submit what was typed.
		return '\n', false
	case !ctrl:
		return char, !shift || unicode.IsPrint(char)
	case char == uv.KeyBackspace:
		return '\b', true
	case char >= '@' && char <= '~':
		return char & 0x1f, !shift
	}
	const keys, controls = " 2345678/-?", "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f"
	if i := strings.IndexRune(keys, char); i >= 0 {
		return rune(controls[i]), true
	}
	return char, false
}
