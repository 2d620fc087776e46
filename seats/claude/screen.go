package claude

import (
	"regexp"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// textColumn is where the text of the input box starts, after its prompt sign.
const textColumn = 2

var (
	foldedPaste = regexp.MustCompile(`\[Pasted\s*text\s*#\d+[^\]]*\]\s*$`)
	inputEnd    = regexp.MustCompile(`^[ -~]*[0-9a-f]{12}\)$`)
	menuHint    = regexp.MustCompile(`esc(ape)? to (cancel|close|exit|go back)`)
)

// boxReader finds the input box and says what it holds.
type boxReader struct {
	dropsFaint   bool // the console draws faint text as normal text
	screenReader bool // Claude Code has said that it is in screen-reader mode
	found        bool // a box has been seen
	// draft is the text that stayed in the box behind our paste. A hint would have vanished.
	draft string
}

func (b *boxReader) read(screen vterm.Screen) (box seats.Box, text string) {
	if !b.found && strings.Contains(screen.String(), "[Screen Reader Mode: on") {
		b.screenReader = true
	}
	box, text = b.readRuledBox(screen)
	if box == seats.BoxHidden && b.screenReader {
		box, text = readPromptLine(screen)
	}
	b.found = b.found || box != seats.BoxHidden
	// A box taller than the screen has its top out of view. The caret right after
	// an input's id shows it all the same.
	row := screen.Row(screen.Cursor.Y)
	if box == seats.BoxHidden && screen.Cursor.X == len(row) && inputEnd.MatchString(row) {
		return seats.BoxFilled, row
	}
	return box, text
}

// readRuledBox reads the usual box: the lowest pair of rules, with the caret between
// them. Text in the box is indented, so it is never taken for a rule.
func (b *boxReader) readRuledBox(screen vterm.Screen) (box seats.Box, text string) {
	var rules []int
	for y := screen.Rows - 1; y >= 0 && len(rules) < 2; y-- {
		if seats.IsRule(screen, y) {
			rules = append(rules, y)
		}
	}
	if len(rules) < 2 {
		return seats.BoxHidden, ""
	}
	top, first, end := rules[1], rules[1]+1, rules[0]
	sign := screen.Cell(0, first).Content              // "!" is the shell mode, which a person has to leave
	scrolled := strings.Contains(screen.Row(top), "↑") // as in "↑ 59 more"; the sign is then out of view
	caret, hasCaret := findCaret(screen, first, end)
	if !hasCaret || sign != "❯" && sign != "!" && !scrolled {
		return seats.BoxHidden, ""
	}
	text = strings.TrimPrefix(adapt.Rows(screen, first, end)+"\n", "❯")
	if _, rest, ours := strings.Cut(adapt.WithoutSpace(text), room.LabelPrefix+"{"); ours && rest != "" {
		b.draft = rest
	}
	if sign == "❯" && caret == uv.Pos(textColumn, first) && b.isBlankOrHint(screen, first, end, adapt.WithoutSpace(text)) {
		return seats.BoxEmpty, ""
	}
	return seats.BoxFilled, text
}

// findCaret looks for the caret in some rows. The cursor is parked on it, though
// hidden, but Windows' console passes on the place of a visible cursor only. A
// hidden cursor's cell is drawn inverse.
func findCaret(screen vterm.Screen, first, end int) (caret uv.Position, found bool) {
	if cursor := screen.Cursor; cursor.Y >= first && cursor.Y < end {
		return uv.Pos(cursor.X, cursor.Y), true
	}
	return adapt.DrawnCaret(screen, first, end)
}

// isBlankOrHint reports whether a box with the caret at its start is empty, or shows
// only a hint such as a suggested prompt.
//
// A hint is faint. Where no text is drawn faint, as with NO_COLOR, it looks like a draft
// after the Home key. Both are then taken for a hint, and the first paste of a delivery
// tells them apart: a draft stays behind it, and the paste is erased again.
func (b *boxReader) isBlankOrHint(screen vterm.Screen, first, end int, text string) bool {
	if text == "" {
		return end == first+1
	}
	colorless := screen.Cell(0, end).Style == uv.Style{}
	if b.dropsFaint || colorless {
		return !strings.HasSuffix(b.draft, text)
	}
	faint := 0
	for y := first; y < end; y++ {
		for x, cell := range screen.Lines[y].Cells() {
			underCaret := x == textColumn && y == first
			switch {
			case x < textColumn, strings.TrimSpace(cell.Content) == "":
			case cell.Style.Attrs&uv.AttrFaint != 0:
				faint++
			case !underCaret:
				return false
			}
		}
	}
	return faint > 0
}

// readPromptLine reads the input of screen-reader mode, which has no box. It is the
// last thing on the screen, and starts with "$" and a no-break space.
func readPromptLine(screen vterm.Screen) (box seats.Box, text string) {
	cursor := screen.Cursor
	if hasMenuHint(screen, 1) {
		return seats.BoxHidden, ""
	}
	if adapt.WithoutSpace(screen.Row(cursor.Y)) == "$" && cursor.X <= textColumn && adapt.WithoutSpace(lastRows(screen, 1)) == "$" {
		return seats.BoxEmpty, ""
	}
	for y := screen.Rows - 1; y >= 0; y-- {
		text = screen.Row(y) + "\n" + text
		if rest, ok := strings.CutPrefix(text, "$\u00a0"); ok && y <= cursor.Y {
			return seats.BoxFilled, rest
		}
	}
	return seats.BoxHidden, ""
}

// lastRows returns the last rows that hold anything, as one line in lower case.
func lastRows(screen vterm.Screen, rows int) string {
	var text string
	for y := screen.Rows - 1; y >= 0 && rows > 0; y-- {
		if row := strings.TrimSpace(screen.Row(y)); row != "" {
			text, rows = strings.ToLower(row)+" "+text, rows-1
		}
	}
	return text
}

// hasMenuHint reports whether the last rows name the key that closes a dialog or menu.
func hasMenuHint(screen vterm.Screen, rows int) bool {
	return menuHint.MatchString(lastRows(screen, rows))
}

// showsLimitMenu reports whether a menu offers to wait for the limit or upgrade.
func showsLimitMenu(screen vterm.Screen) bool {
	text := lastRows(screen, 12)
	return strings.Contains(text, "what do you want to do?") && strings.Contains(text, "wait for limit to reset")
}

// offersInterrupt reports whether the footer names the key that ends a turn. It does
// not while the box holds text, nor in vim's insert mode.
func offersInterrupt(screen vterm.Screen) bool {
	for y := screen.Rows - 1; y >= 0 && !seats.IsRule(screen, y); y-- {
		if strings.Contains(screen.Row(y), "esc to interrupt") {
			return true
		}
	}
	return false
}

// titleSpins reports whether the window title starts with a frame of the spinner.
// At rest, and during a dialog, it starts with ✳.
func titleSpins(title string) bool {
	first, _ := utf8.DecodeRuneInString(title)
	return strings.ContainsRune("◐◑◒◓", first)
}

// saysItContinues reports whether it has promised to resume after a usage limit.
func saysItContinues(screen vterm.Screen) bool {
	return strings.Contains(lastRows(screen, 6), "continuing automatically")
}

// isSuspended reports whether it has left the screen after Ctrl+Z.
func isSuspended(screen vterm.Screen) bool {
	return strings.Contains(adapt.WithoutSpace(lastRows(screen, 8)), "suspended.run`fg`")
}
