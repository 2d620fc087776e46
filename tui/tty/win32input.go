package tty

import (
	"bytes"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Windows Terminal, locally or through ssh, reports each key as a record:
// CSI virtual key ; scan code ; UTF-16 unit ; down ; control keys ; repeat _.
// It spells pastes, and in some versions the mouse and its answers, the same
// way, two records for each character, so they have to be quick to read.
type record [6]int

const (
	maxField  = 1<<16 - 1
	maxRecord = 40  // bytes
	maxRepeat = 999 // of a held key
)

// readRecord returns the record at the start of p and its length. With a length
// of 0 there is none, and cut says whether more bytes could still make one.
func readRecord(p []byte) (r record, n int, cut bool) {
	field := 0
	for i, b := range p[:min(len(p), maxRecord)] {
		switch {
		case i == 0 && b == ansi.ESC, i == 1 && b == '[':
		case i < 2:
			return r, 0, false
		case b >= '0' && b <= '9':
			r[field] = min(r[field]*10+int(b-'0'), maxField)
		case b == ';' && field < len(r)-1:
			field++
		case b == '_' && field == len(r)-1:
			return r, i + 1, false
		default:
			return r, 0, false
		}
	}
	return r, 0, len(p) < maxRecord
}

// The bits of a record's control keys, and the virtual keys that matter here.
const (
	altKeys  = 0x01 | 0x02
	ctrlKeys = 0x04 | 0x08
	shiftKey = 0x10

	vkAlt      = 0x12
	vkEscape   = 0x1b
	vkFirstOEM = 0xba
)

// win32Decoder turns the records that stand for text into that text, so that
// AltGr, input methods and pastes need no case of their own further on. The
// records of other keys are left for the decoder.
type win32Decoder struct {
	seen bool
	held []byte // the start of a record
	high rune   // the first half of a surrogate pair
}

func (u *win32Decoder) unwrap(p []byte) []byte {
	if len(u.held) > 0 {
		p, u.held = append(u.held, p...), nil
	}
	if bytes.IndexByte(p, ansi.ESC) < 0 {
		return p
	}
	out := make([]byte, 0, len(p))
	for len(p) > 0 {
		switch r, n, cut := readRecord(p); {
		case n > 0:
			u.seen = true
			out, p = append(out, u.text(r, p[:n])...), p[n:]
		case cut && u.seen:
			u.held, p = bytes.Clone(p), nil
		default:
			out, p = append(out, p[0]), p[1:]
		}
	}
	return out
}

// text returns what to put in place of a record, whose bytes are rec.
func (u *win32Decoder) text(r record, rec []byte) []byte {
	key, char, down, held, repeat := r[0], rune(r[2]), r[3] == 1, r[4], min(max(r[5], 1), maxRepeat)
	alt, ctrl := held&altKeys != 0, held&ctrlKeys != 0
	unmodified := held&(altKeys|ctrlKeys|shiftKey) == 0
	switch {
	case key == vkAlt && !down && char != 0: // a character typed by its number, with Alt held
	case !down:
		return nil
	case key == 0 && char != 0:
	case char == 0 && alt == ctrl && (key >= vkFirstOEM || (key >= '0' && key <= 'Z' && !alt)):
		return nil // a dead key, or one that an input method took
	case !unicode.IsControl(char) && alt == ctrl: // both are AltGr
	case (char == '\r' || char == '\t') && unmodified, char == '\n' && key == '\r' && !alt:
	case key >= 0x10 && key <= vkAlt:
		return nil // Shift, Ctrl or Alt alone, which would otherwise land in a paste
	case key == vkEscape && unmodified:
		return []byte("\x1b[27u")
	case r[5] > maxRepeat:
		return nil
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
