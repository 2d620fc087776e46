package cli

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	xwindows "github.com/charmbracelet/x/windows"
)

// A Windows console reports Shift+Enter as Enter unless it is in
// win32-input-mode, in which every key, and every character of a paste or of a
// reply, is a report of its own: CSI key ; scan ; character ; down ; state ; count _.
// The client turns these back into what a Unix terminal sends, so the host reads
// one language from all terminals.

// maxReport is longer than any report: six numbers of up to ten digits.
const maxReport = 72

// keyReport is a KEY_EVENT_RECORD, in the order that a report gives it.
type keyReport struct{ key, scan, char, down, state, count int }

// keyTranslator turns a console's UTF-16 input into UTF-8 and VT sequences.
// Whatever is not a report passes through.
type keyTranslator struct {
	held []uint16 // what may be the start of a report
	high rune     // the first half of a surrogate pair
	out  []byte
}

// translate returns the input that units complete, valid until the next call.
// Unless more is known to follow, nothing is held back, so Esc is never late.
func (t *keyTranslator) translate(units []uint16, more bool) []byte {
	t.out = t.out[:0]
	for _, u := range units {
		switch n := len(t.held); {
		case n == 1 && u == '[', n >= 2 && n < maxReport && (u == ';' || '0' <= u && u <= '9'):
			t.held = append(t.held, u)
		case n >= 2 && u == '_':
			t.report(parseReport(t.held[2:]))
			t.held = t.held[:0]
		case u == 0x1b:
			t.release()
			t.held = append(t.held, u)
		default:
			t.release()
			t.char(rune(u))
		}
	}
	if !more {
		t.release()
	}
	return t.out
}

func (t *keyTranslator) release() {
	for _, u := range t.held {
		t.char(rune(u))
	}
	t.held = t.held[:0]
}

func (t *keyTranslator) char(r rune) {
	high := t.high
	t.high = 0
	switch {
	case 0xd800 <= r && r < 0xdc00:
		t.high = r
	case utf16.IsSurrogate(r):
		t.out = utf8.AppendRune(t.out, utf16.DecodeRune(high, r))
	default:
		t.out = utf8.AppendRune(t.out, r)
	}
}

func parseReport(params []uint16) keyReport {
	var n [6]int
	i := 0
	for _, u := range params {
		if u == ';' {
			i++
		} else if i < len(n) {
			n[i] = (n[i]*10 + int(u-'0')) & 0xffff
		}
	}
	return keyReport{n[0], n[1], n[2], n[3], n[4], max(n[5], 1)}
}

func (t *keyTranslator) report(k keyReport) {
	if k.down == 0 {
		// A character entered by its number comes with the release of Alt.
		if k.key == xwindows.VK_MENU && k.char != 0 {
			t.char(rune(k.char))
		}
		return
	}
	for range k.count {
		t.press(k)
	}
}

// cursorKeys are sent as CSI 1 ; modifiers letter, and tildeKeys as CSI number ; modifiers ~.
var (
	cursorKeys = map[int]byte{
		xwindows.VK_UP: 'A', xwindows.VK_DOWN: 'B', xwindows.VK_RIGHT: 'C', xwindows.VK_LEFT: 'D',
		xwindows.VK_END: 'F', xwindows.VK_HOME: 'H',
	}
	tildeKeys = map[int]int{
		xwindows.VK_INSERT: 2, xwindows.VK_DELETE: 3, xwindows.VK_PRIOR: 5, xwindows.VK_NEXT: 6,
		xwindows.VK_F1: 11, xwindows.VK_F2: 12, xwindows.VK_F3: 13, xwindows.VK_F4: 14,
		xwindows.VK_F5: 15, xwindows.VK_F6: 17, xwindows.VK_F7: 18, xwindows.VK_F8: 19,
		xwindows.VK_F9: 20, xwindows.VK_F10: 21, xwindows.VK_F11: 23, xwindows.VK_F12: 24,
	}
)

func (t *keyTranslator) press(k keyReport) {
	shift := k.state&xwindows.SHIFT_PRESSED != 0
	alt := k.state&(xwindows.LEFT_ALT_PRESSED|xwindows.RIGHT_ALT_PRESSED) != 0
	ctrl := k.state&(xwindows.LEFT_CTRL_PRESSED|xwindows.RIGHT_CTRL_PRESSED) != 0
	altGr := ctrl && k.state&xwindows.RIGHT_ALT_PRESSED != 0
	modifiers := 1
	for i, held := range []bool{shift, alt, ctrl} {
		if held {
			modifiers += 1 << i
		}
	}
	typed := func(r int) {
		if alt {
			t.char(0x1b)
		}
		t.char(rune(r))
	}

	switch {
	case cursorKeys[k.key] != 0 && modifiers == 1:
		t.out = append(t.out, 0x1b, '[', cursorKeys[k.key])
	case cursorKeys[k.key] != 0:
		t.out = fmt.Appendf(t.out, "\x1b[1;%d%c", modifiers, cursorKeys[k.key])
	case tildeKeys[k.key] != 0 && modifiers == 1:
		t.out = fmt.Appendf(t.out, "\x1b[%d~", tildeKeys[k.key])
	case tildeKeys[k.key] != 0:
		t.out = fmt.Appendf(t.out, "\x1b[%d;%d~", tildeKeys[k.key], modifiers)
	case k.key == xwindows.VK_RETURN && shift:
		t.out = fmt.Appendf(t.out, "\x1b[13;%du", modifiers)
	case k.key == xwindows.VK_TAB && shift:
		t.out = append(t.out, "\x1b[Z"...)
	case k.key == xwindows.VK_BACK && ctrl:
		t.out = fmt.Appendf(t.out, "\x1b[127;%du", modifiers)
	case k.key == xwindows.VK_BACK:
		typed(0x7f)
	case k.key == xwindows.VK_SPACE && ctrl && !altGr:
		typed(0)
	case k.char >= ' ' && ctrl && alt:
		t.char(rune(k.char)) // Windows spells AltGr as Ctrl+Alt; what it types is plain text
	case k.char != 0:
		typed(k.char)
	case 'A' <= k.key && k.key <= 'Z' && ctrl && !altGr:
		typed(k.key - 'A' + 1)
	}
}
