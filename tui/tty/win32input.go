package tty

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Windows Terminal, locally or through ssh, reports each key as a record:
// CSI virtual key ; scan code ; UTF-16 unit ; down ; control keys ; repeat _.
// It spells pastes, and in some versions the mouse and its answers, the same
// way, a record for each character.
var (
	record      = regexp.MustCompile(`\x1b\[(\d{0,5});\d{0,5};(\d{0,5});(\d?);(\d{0,5});(\d{0,3})_`)
	recordStart = regexp.MustCompile(`\x1b(\[[\d;]{0,32})?$`)
)

// The bits of a record's control keys, and the virtual keys that matter here.
const (
	altKeys  = 0x01 | 0x02
	ctrlKeys = 0x04 | 0x08
	shiftKey = 0x10

	vkAlt      = 0x12
	vkEscape   = 0x1b
	vkFirstOEM = 0xba
)

// unwrapper turns the records that stand for text into that text, so that
// AltGr, input methods and pastes need no case of their own further on. The
// records of other keys are left for the decoder.
type unwrapper struct {
	seen bool
	held []byte // the start of a record
	high rune   // the first half of a surrogate pair
}

func (u *unwrapper) unwrap(p []byte) []byte {
	if len(u.held) > 0 {
		p, u.held = append(u.held, p...), nil
	}
	if bytes.IndexByte(p, '_') >= 0 {
		p = record.ReplaceAllFunc(p, u.text)
	}
	if i := bytes.LastIndexByte(p, '\x1b'); u.seen && i >= 0 && recordStart.Match(p[i:]) {
		p, u.held = p[:i], bytes.Clone(p[i:])
	}
	return p
}

func (u *unwrapper) text(rec []byte) []byte {
	u.seen = true
	var field [5]int
	for i, digits := range record.FindSubmatch(rec)[1:] {
		field[i], _ = strconv.Atoi(string(digits)) // an empty field is 0
	}
	key, char, down, held, repeat := field[0], rune(field[1]), field[2] == 1, field[3], max(field[4], 1)
	alt, ctrl := held&altKeys != 0, held&ctrlKeys != 0
	switch {
	case key == vkAlt && !down && char != 0: // a character typed by its number, with Alt held
	case !down:
		return nil
	case key == 0 && char != 0:
	case char == 0 && alt == ctrl && (key >= vkFirstOEM || (key >= '0' && key <= 'Z' && !alt)):
		return nil // a dead key, or one that an input method took
	case !unicode.IsControl(char) && alt == ctrl: // both are AltGr
	case (char == '\r' || char == '\t') && held&(altKeys|ctrlKeys|shiftKey) == 0, char == '\n' && key == '\r' && !alt:
	case key >= 0x10 && key <= vkAlt:
		return nil // Shift, Ctrl or Alt alone, which would otherwise land in a paste
	case key == vkEscape && held&(altKeys|ctrlKeys|shiftKey) == 0:
		return []byte("\x1b[27u")
	default:
		return rec
	}
	if utf16.IsSurrogate(char) {
		if u.high == 0 {
			u.high = char
			return nil
		}
		char, u.high = utf16.DecodeRune(u.high, char), 0
	}
	return bytes.Repeat(utf8.AppendRune(nil, char), repeat)
}
