package vterm

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxParams = 32    // later parameters are ignored
	maxParam  = 65535 // larger values are taken as this

	// maxString bounds an OSC or DCS string; a longer one is ignored. It allows
	// a copy of 3 MiB through OSC 52.
	maxString = 4 << 20

	// keptString is the most that stays allocated between strings.
	keptString = 4 << 10
)

// sequence is the prefix, parameters and intermediate byte of an escape or
// control sequence. A parameter that was left out is 0.
type sequence struct {
	params       [maxParams + 1]int // the last takes the excess
	count        int                // at least 1
	colons       uint64             // bit i: a colon came before parameter i
	prefix       byte
	intermediate byte
}

// malformed, as the intermediate byte, makes a sequence match nothing.
const malformed = 0xff

// param returns parameter i, or fallback if it is 0 or missing.
func (s *sequence) param(i, fallback int) int {
	if i < s.count && s.params[i] != 0 {
		return s.params[i]
	}
	return fallback
}

// subParams returns the parameters that colons join to parameter i.
func (s *sequence) subParams(i int) []int {
	end := i + 1
	for end < s.count && s.colons&(1<<end) != 0 {
		end++
	}
	return s.params[i+1 : end]
}

type parserState uint8

const (
	inText parserState = iota
	inEscape
	inControlSequence
	inString
)

// parser is what is left over when a read ends within a character or a
// sequence. x/ansi's parser does not serve: it ends a string at the byte 0x9C,
// which is part of many UTF-8 characters, and it makes a call for every byte.
type parser struct {
	state   parserState
	partial []byte // the start of a UTF-8 character
	seq     sequence
	kind    byte // the byte that opened the string; 0 if it is to be ignored
	str     []byte
}

func (e *Emulator) parse(p []byte) {
	for len(p) > 0 && len(e.partial) > 0 {
		if utf8.RuneStart(p[0]) {
			e.partial = e.partial[:0]
			e.printRune(utf8.RuneError)
			break
		}
		e.partial, p = append(e.partial, p[0]), p[1:]
		if whole := e.partial; utf8.FullRune(whole) {
			e.partial = whole[:0]
			e.parse(whole)
		}
	}
	for len(p) > 0 {
		switch b := p[0]; {
		case e.state == inString:
			p = p[e.parseString(p):]
		case b < ' ' || b == ansi.DEL:
			e.control(b)
			p = p[1:]
		case e.state == inText:
			p = p[e.print(p):]
		case e.state == inControlSequence:
			p = p[e.parseControlSequence(p):]
		default:
			e.parseEscape(b)
			p = p[1:]
		}
	}
}

func (e *Emulator) beginEscape() {
	s := &e.seq
	s.params[0], s.count, s.colons, s.prefix, s.intermediate = 0, 1, 0, 0, 0
	e.state = inEscape
}

func (s *sequence) addIntermediate(b byte) {
	if s.intermediate != 0 {
		b = malformed
	}
	s.intermediate = b
}

func (e *Emulator) parseEscape(b byte) {
	switch plain := e.seq.intermediate == 0; {
	case b < '0':
		e.seq.addIntermediate(b)
	case plain && b == '[':
		e.state = inControlSequence
	case plain && (b == ']' || b == 'P'):
		e.state, e.kind = inString, b
	case plain && (b == '_' || b == '^' || b == 'X' || b == 'k'):
		e.state, e.kind = inString, 0
	default:
		e.state = inText
		e.escape(b)
	}
}

// parseControlSequence reads up to the final byte, or to a control character,
// which acts even within a sequence. It returns the bytes used.
func (e *Emulator) parseControlSequence(p []byte) int {
	s := &e.seq
	for i, b := range p {
		switch {
		case b >= '0' && b <= '9':
			value := &s.params[s.count-1]
			*value = min(*value*10+int(b-'0'), maxParam)
		case b == ';' || b == ':':
			s.count = min(s.count+1, len(s.params))
			s.params[s.count-1] = 0
			if b == ':' {
				s.colons |= 1 << (s.count - 1)
			}
		case b >= '@' && b < ansi.DEL:
			s.count = min(s.count, maxParams)
			e.state = inText
			e.controlSequence(b)
			return i + 1
		case b < ' ' || b == ansi.DEL:
			return i
		case b < '0':
			s.addIntermediate(b)
		case b <= '?' && s.prefix == 0 && s.count == 1 && s.params[0] == 0:
			s.prefix = b
		default:
			s.intermediate = malformed
		}
	}
	return len(p)
}

// parseString reads an OSC, DCS or other string and returns the bytes used.
func (e *Emulator) parseString(p []byte) int {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	if len(e.str)+n > maxString {
		e.kind = 0
	}
	if e.kind != 0 {
		e.str = append(e.str, p[:n]...)
	}
	if n == len(p) {
		return n
	}
	switch b := p[n]; {
	case b == ansi.BEL && e.kind != 'P':
		e.endString("\a")
	case b == ansi.ESC:
		e.endString("\x1b\\")
		e.beginEscape() // the backslash, if it comes, is a sequence that does nothing
	case b == ansi.CAN || b == ansi.SUB:
		e.kind = 0
		e.endString("")
	}
	return n + 1
}

func (e *Emulator) endString(terminator string) {
	switch e.kind {
	case ']':
		e.operatingSystemCommand(string(e.str), terminator)
	case 'P':
		e.deviceControl(string(e.str))
	}
	e.state, e.str = inText, e.str[:0]
	if cap(e.str) > keptString {
		e.str = nil
	}
}
