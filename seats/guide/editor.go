package guide

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"pullcept/room"
)

type key int

const (
	noKey key = iota
	enter
	quit
)

// shownWidth keeps the line on the prompt's row in any but the narrowest pane.
const shownWidth = 12

// editor is the guide's input line. It takes a byte at a time, so it does not
// matter where a read ends.
type editor struct {
	text     []byte
	sequence []byte // an escape sequence so far
	pasting  bool
}

// feed returns the line if b ends it.
func (e *editor) feed(b byte) (string, key) {
	switch {
	case b == ansi.ESC:
		e.sequence = []byte{b}
	case len(e.sequence) == 1 && b == '[', len(e.sequence) > 1 && b >= ' ' && b < '@':
		e.sequence = append(e.sequence, b)
	case len(e.sequence) > 1:
		e.pasting, e.sequence = string(append(e.sequence, b)) == ansi.BracketedPasteStart, nil
	default:
		e.sequence = nil
		return e.edit(b)
	}
	return "", noKey
}

func (e *editor) edit(b byte) (string, key) {
	switch {
	case e.pasting, b == '\n', b >= ' ' && b != ansi.DEL: // a Windows console may drop a paste's brackets
		e.text = append(e.text, b)
	case b == '\r':
		text := room.Plain(string(e.text))
		e.text = nil
		return text, enter
	case b == ansi.DEL || b == ansi.BS:
		_, size := utf8.DecodeLastRune(e.text)
		e.text = e.text[:len(e.text)-size]
	case b == ansi.NAK, b == ansi.ETX && len(e.text) > 0:
		e.text = nil
	case b == ansi.ETX, b == ansi.EOT:
		return "", quit
	}
	return "", noKey
}

// visibleText returns the end of the line. A pasted post is not shown until it is sent.
func (e *editor) visibleText() string {
	if bytes.HasPrefix(e.text, []byte(room.LabelPrefix)) || len(e.text) > 0 && e.pasting {
		return ""
	}
	text := strings.ReplaceAll(room.Plain(string(e.text)), "\n", " ")
	return ansi.TruncateLeft(text, ansi.StringWidth(text)-shownWidth, "…")
}
