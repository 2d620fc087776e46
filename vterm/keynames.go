package vterm

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

// keyNames are tmux's names for keys, in lower case, but for the F keys.
var keyNames = map[string]rune{
	"enter": uv.KeyEnter, "tab": uv.KeyTab, "space": uv.KeySpace, "bspace": uv.KeyBackspace, "escape": uv.KeyEscape,
	"up": uv.KeyUp, "down": uv.KeyDown, "left": uv.KeyLeft, "right": uv.KeyRight, "home": uv.KeyHome, "end": uv.KeyEnd,
	"ic": uv.KeyInsert, "insert": uv.KeyInsert, "dc": uv.KeyDelete, "delete": uv.KeyDelete,
	"ppage": uv.KeyPgUp, "pageup": uv.KeyPgUp, "pgup": uv.KeyPgUp,
	"npage": uv.KeyPgDown, "pagedown": uv.KeyPgDown, "pgdn": uv.KeyPgDown,
	"kpenter": uv.KeyKpEnter, "kp/": uv.KeyKpDivide, "kp*": uv.KeyKpMultiply, "kp-": uv.KeyKpMinus,
	"kp+": uv.KeyKpPlus, "kp.": uv.KeyKpDecimal,
	"kp0": uv.KeyKp0, "kp1": uv.KeyKp1, "kp2": uv.KeyKp2, "kp3": uv.KeyKp3, "kp4": uv.KeyKp4,
	"kp5": uv.KeyKp5, "kp6": uv.KeyKp6, "kp7": uv.KeyKp7, "kp8": uv.KeyKp8, "kp9": uv.KeyKp9,
}

var modifierNames = map[string]uv.KeyMod{"c-": uv.ModCtrl, "m-": uv.ModAlt, "s-": uv.ModShift}

// ParseKey reads a key as tmux's send-keys names it: a character, or a name
// such as Enter, BSpace or F5 in any letter case, after any of C-, M-, S- and ^.
// It returns false for anything else, which tmux would type as text.
func ParseKey(name string) (uv.Key, bool) {
	var k uv.Key
	if len(name) > 1 && name[0] == '^' {
		k.Mod, name = uv.ModCtrl, name[1:]
	}
	for len(name) > 2 && modifierNames[strings.ToLower(name[:2])] != 0 {
		k.Mod, name = k.Mod|modifierNames[strings.ToLower(name[:2])], name[2:]
	}
	lower := strings.ToLower(name)
	r, size := utf8.DecodeRuneInString(name)
	number, _ := strconv.Atoi(strings.TrimPrefix(lower, "f"))
	switch {
	case keyNames[lower] != 0:
		k.Code = keyNames[lower]
	case lower == "btab":
		k.Code, k.Mod = uv.KeyTab, k.Mod|uv.ModShift
	case number >= 1 && number <= 12 && lower == "f"+strconv.Itoa(number):
		k.Code = uv.KeyF1 + rune(number-1)
	case size != len(name) || r == utf8.RuneError || !unicode.IsPrint(r):
		return uv.Key{}, false
	case k.Mod&uv.ModCtrl != 0:
		k.Code = unicode.ToLower(r)
	default:
		k.Code = r
	}
	return normalize(k), true
}
