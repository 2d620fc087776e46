package composer

import (
	"cmp"
	"slices"
	"strings"

	"pullcept/tui/syntax"
)

const (
	ticks = "```"
	// Undo keeps at most maxUndoSteps, and fewer of a long draft.
	maxUndoSteps = 200
	maxUndoLines = 200_000
)

type kind uint8

const (
	prose kind = iota
	fence      // heads a code block; its text is the language
	code       // a block has at least one
)

type line struct {
	text string
	kind kind
	// typed marks the fence of a block that was opened by hand. Only such a
	// block is sent with a detected language: a paste goes as it came.
	typed bool
}

// textPos is a byte offset in a line.
type textPos struct{ row, col int }

type state struct {
	lines []line  // never empty
	caret textPos // on a fence only while its language is being typed
}

// edit is a kind of change. A run of one kind is undone as one.
type edit uint8

const (
	moved edit = iota // no run is open
	typing
	erasing
	single // never part of a run
)

// buffer is the text being written. It knows nothing of the screen.
type buffer struct {
	state
	undone, done []state
	last         edit
	killed       string
	version      int // grows with each change of the text
}

func newBuffer() *buffer { return &buffer{state: state{lines: []line{{}}}} }

func (b *buffer) line() *line { return &b.lines[b.caret.row] }

func (b *buffer) empty() bool { return len(b.lines) == 1 && b.lines[0].text == "" }

// is reports whether a row exists and is of a kind.
func (b *buffer) is(row int, k kind) bool {
	return row >= 0 && row < len(b.lines) && b.lines[row].kind == k
}

// begin comes before every change.
func (b *buffer) begin(e edit) {
	if e != b.last || e == single {
		b.done = append(b.done, state{slices.Clone(b.lines), b.caret})
		keep := min(maxUndoSteps, max(maxUndoLines/len(b.lines), 2))
		b.done = slices.Delete(b.done, 0, max(len(b.done)-keep, 0))
	}
	b.last, b.undone = e, nil
	b.version++
}

func (b *buffer) undo() { b.moveState(&b.done, &b.undone) }
func (b *buffer) redo() { b.moveState(&b.undone, &b.done) }

func (b *buffer) moveState(from, to *[]state) {
	if n := len(*from) - 1; n >= 0 {
		*to, b.state, *from = append(*to, b.state), (*from)[n], (*from)[:n]
		b.last = moved
		b.version++
	}
}

// set replaces the text with Markdown, as one step.
func (b *buffer) set(markdown string) {
	b.begin(single)
	b.state = state{lines: []line{{}}}
	b.splice(markdown)
	if last := len(b.lines) - 1; b.is(last-1, code) && strings.HasSuffix(markdown, ticks) && b.lines[last].text == "" {
		b.lines = b.lines[:last] // it ends in the block, as it did when it was written
		b.toEnd()
	}
}

// replace sets the text and clears the undo history.
func (b *buffer) replace(markdown string) {
	b.set(markdown)
	b.done = nil
}

// typeText takes what a key or an input method typed.
func (b *buffer) typeText(text string) {
	for _, r := range clean(text) {
		b.typeRune(r)
	}
}

func (b *buffer) typeRune(r rune) {
	if r == '\n' {
		b.newline()
		return
	}
	if b.last == typing && strings.ContainsRune(" 、。", r) {
		b.last = moved // so that undo takes back a word at a time
	}
	b.begin(typing)
	l := b.line()
	l.text = l.text[:b.caret.col] + string(r) + l.text[b.caret.col:]
	b.caret.col += len(string(r))
	before, opens := strings.CutSuffix(l.text[:b.caret.col], ticks)
	switch {
	case l.kind == fence && l.text == " ":
		l.text, b.caret.col = "", 0
	case l.kind == fence && !syntax.IsWord(l.text):
		// More than a word, so it was code all along.
		b.lines[b.caret.row+1].text = l.text + b.lines[b.caret.row+1].text
		l.text = ""
		b.caret.row++
	case l.kind == prose && r == '`' && opens && (before == "" || before[len(before)-1] == ' ' || before[len(before)-1] >= 0x80):
		b.openBlock(before, l.text[b.caret.col:])
	}
}

// openBlock is a step of its own, so that undo brings the backticks back.
func (b *buffer) openBlock(before, after string) {
	b.begin(single)
	var lines []line
	before = strings.TrimRight(before, " ")
	if before != "" {
		lines = append(lines, line{text: before})
	}
	row := b.caret.row
	b.caret = textPos{row + len(lines), 0}
	b.lines = slices.Replace(b.lines, row, row+1, append(lines, line{kind: fence, typed: true}, line{text: after, kind: code})...)
}

// block returns the rows of the fence and just past the end of the block that
// holds row.
func (b *buffer) block(row int) (head, end int) {
	for head = row; b.is(head, code); {
		head--
	}
	for end = row + 1; b.is(end, code); {
		end++
	}
	return head, end
}

// closeTyped ends a block whose closing fence was just typed out of habit. A
// fence that pairs with another in the code is code.
func (b *buffer) closeTyped() bool {
	if l := b.line(); b.last != typing || l.kind != code || l.text != ticks || b.is(b.caret.row+1, code) {
		return false
	}
	head, end := b.block(b.caret.row)
	fences := strings.Count("\n"+b.text(head+1, end, -1), "\n"+ticks)
	if fences%2 == 0 {
		return false
	}
	b.begin(single)
	*b.line(), b.caret.col = line{}, 0
	if b.caret.row == head+1 {
		b.lines = slices.Delete(b.lines, head, head+1)
		b.caret.row--
	}
	return true
}

func (b *buffer) newline() {
	switch {
	case b.line().kind == fence:
		b.moveTo(textPos{b.caret.row + 1, 0})
	case !b.closeTyped():
		b.paste("\n")
	}
}

// paste inserts text as one step.
func (b *buffer) paste(text string) {
	b.begin(single)
	b.splice(text)
}

// splice inserts text at the caret. In prose its fenced blocks become blocks;
// in a block all of it is code.
func (b *buffer) splice(text string) {
	if b.line().kind == fence {
		b.caret = textPos{b.caret.row + 1, 0}
	}
	at := *b.line()
	lines := split(at.text[:b.caret.col]+clean(text), at.kind)
	last := &lines[len(lines)-1]
	caret := textPos{b.caret.row + len(lines) - 1, len(last.text)}
	last.text += at.text[b.caret.col:]
	b.lines, b.caret = slices.Replace(b.lines, b.caret.row, b.caret.row+1, lines...), caret
}

// erase removes the bytes of the caret's line between the caret and col.
func (b *buffer) erase(col int, e edit) string {
	b.begin(e)
	l, from, to := b.line(), min(col, b.caret.col), max(col, b.caret.col)
	gone := l.text[from:to]
	l.text, b.caret.col = l.text[:from]+l.text[to:], from
	return gone
}

// eraseBack erases from the caret back to col or, at the start of a line,
// whatever divides it from the one before. It returns the text that went.
func (b *buffer) eraseBack(col int, e edit) string {
	row, l := b.caret.row, *b.line()
	switch {
	case b.caret.col > 0:
		return b.erase(col, e)
	case l.kind == fence || b.is(row-1, fence):
		// The block goes, and whatever it held stays as prose.
		b.begin(single)
		head, end := b.block(row)
		for i := head; i < end; i++ {
			b.lines[i].kind = prose
		}
		b.lines, b.caret = slices.Delete(b.lines, head, head+1), textPos{head, 0}
	case b.is(row-1, l.kind) || row > 0 && l.text == "":
		b.join(row-1, e)
	case row > 0:
		b.moveTo(textPos{row - 1, len(b.lines[row-1].text)})
	}
	return ""
}

// eraseAhead is eraseBack in the other direction.
func (b *buffer) eraseAhead(col int, e edit) string {
	row, l := b.caret.row, *b.line()
	switch {
	case b.caret.col < len(l.text):
		return b.erase(col, e)
	case b.is(row+1, l.kind):
		b.join(row, e)
	case l.kind == prose && l.text == "" && b.is(row+1, fence):
		b.begin(e)
		b.lines, b.caret = slices.Delete(b.lines, row, row+1), textPos{row + 1, 0}
	}
	return ""
}

// join appends the next line to a row.
func (b *buffer) join(row int, e edit) {
	b.begin(e)
	b.caret = textPos{row, len(b.lines[row].text)}
	b.lines[row].text += b.lines[row+1].text
	b.lines = slices.Delete(b.lines, row+1, row+2)
}

// kill keeps erased text for yank.
func (b *buffer) kill(text string) { b.killed = cmp.Or(text, b.killed) }

// setLanguage names the language of the caret's block, which it opens if need be.
func (b *buffer) setLanguage(word string) {
	if l := b.line(); l.kind == prose {
		b.openBlock(l.text[:b.caret.col], l.text[b.caret.col:])
	} else {
		b.begin(single)
	}
	head, _ := b.block(b.caret.row)
	b.lines[head].text = word
	if b.caret.row == head {
		b.caret = textPos{head + 1, 0}
	}
}
