package vterm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// The flags of kitty's keyboard protocol that a pane can honour. Reports of key
// releases are not among them, and a program that asks is told so.
const (
	kittyDisambiguate = 1
	kittyAlternates   = 4
	kittyAllKeys      = 8
	kittyText         = 16
	kittySupported    = kittyDisambiguate | kittyAlternates | kittyAllKeys | kittyText

	kittyF13 = 57376
)

// keyFlagStack is the stack of keyboard flags, newest first. Pushing on a full
// stack forgets the oldest.
type keyFlagStack [8]uint8

// keyFlags returns the stack of the screen that shows; each has its own.
func (e *Emulator) keyFlags() *keyFlagStack {
	if e.main != nil {
		return &e.modes.altKeys
	}
	return &e.modes.mainKeys
}

func (k *keyFlagStack) current() int { return int(k[0]) }

// change pushes, pops or sets flags, as the sequence says.
func (k *keyFlagStack) change(s *sequence) {
	flags := uint8(s.params[0] & kittySupported)
	switch how := s.param(1, 1); {
	case s.prefix == '>':
		copy(k[1:], k[:])
		k[0] = flags
	case s.prefix == '<':
		kept := copy(k[:], k[min(s.param(0, 1), len(k)):])
		clear(k[kept:])
	case how == 1:
		k[0] = flags
	case how == 2:
		k[0] |= flags
	case how == 3:
		k[0] &^= flags
	}
}

func (m inputModes) kittyKey(k uv.Key) string {
	switch f, isFunction := functionKeys[k.Code]; {
	case k.Code == uv.KeyF3: // CSI R would be a cursor position
		return functionKey{number: 13, final: '~'}.sequence(k.Mod, false)
	case k.Code >= uv.KeyF13 && k.Code <= uv.KeyF35:
		return functionKey{number: kittyF13 + int(k.Code-uv.KeyF13), final: 'u'}.sequence(k.Mod, false)
	case isFunction:
		return f.sequence(k.Mod, false)
	case k.Code > unicode.MaxRune || k.Code == 0:
		return k.Text // from an input method, with no key behind it
	case k.Text != "" && k.Text != string(shifted(k)) && m.keyFlags&kittyText == 0:
		return k.Text // with Caps Lock or AltGr the key alone would not tell it
	case k.Mod == 0 && m.keyFlags&kittyAllKeys == 0 && k.Code != uv.KeyEscape:
		return string(k.Code) // Enter, Tab and Backspace stay usable after a crash
	}
	fields := []string{strconv.Itoa(int(k.Code)), "", ""}
	if upper := shifted(k); upper != k.Code && m.keyFlags&kittyAlternates != 0 {
		fields[0] += fmt.Sprintf(":%d", upper)
	}
	if k.Mod != 0 {
		fields[1] = strconv.Itoa(modifierParam(k.Mod))
	}
	if m.keyFlags&kittyText != 0 {
		for _, r := range k.Text {
			fields[2] += fmt.Sprintf("%d:", r)
		}
	}
	return "\x1b[" + strings.TrimRight(strings.Join(fields, ";"), ";:") + "u"
}
