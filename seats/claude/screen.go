package claude

import (
	"regexp"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/vterm"
)

// textColumn is where the text of the input box starts, after its prompt sign.
const textColumn = 2

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[Pasted\s*text\s*#\d+[^\]]*\]\s*$`) })
	inputEnd    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^  [ -~]*[0-9a-f]{12}\)$`) })
)

// readBox finds the input box: the pair of rules around the cursor, which is
// hidden but parked on the caret, with no rule below them. Text in the box is
// indented, so it is never taken for one.
func readBox(screen vterm.Screen) (box seats.Box, text string) {
	var rules []int
	for y := screen.Rows - 1; y >= 0 && len(rules) < 2; y-- {
		if seats.IsRule(screen, y) {
			rules = append(rules, y)
		}
	}
	if len(rules) < 2 || screen.Cursor.Y <= rules[1] || screen.Cursor.Y >= rules[0] {
		// A box taller than the screen has a rule out of view. The caret right after
		// an input's id shows it all the same.
		if row := screen.Row(screen.Cursor.Y); inputEnd().MatchString(row) && screen.Cursor.X == len(row) {
			return seats.BoxFilled, row
		}
		return seats.BoxHidden, ""
	}
	first, end := rules[1]+1, rules[0]
	sign := screen.Cell(0, first).Content
	scrolled := strings.Contains(screen.Row(rules[1]), "↑") // as in "↑ 59 more"; the sign is then out of view
	if sign != "❯" && sign != "!" && !scrolled {            // "!" is the shell mode, which a person has to leave
		return seats.BoxHidden, ""
	}
	if sign == "❯" && screen.Cursor.X == textColumn && screen.Cursor.Y == first && isGhost(screen, first, end) {
		return seats.BoxEmpty, ""
	}
	for y := first; y < end; y++ {
		text += screen.Row(y) + "\n"
	}
	return seats.BoxFilled, strings.TrimPrefix(text, "❯")
}

// isGhost reports whether rows hold nothing, or only a suggestion. That is dim,
// but for its first letter, which is under the caret.
func isGhost(screen vterm.Screen, first, end int) bool {
	dim := 0
	for y := first; y < end; y++ {
		for x := textColumn; x < screen.Cols; x++ {
			cell := screen.Cell(x, y)
			switch {
			case strings.TrimSpace(cell.Content) == "", x == textColumn && y == first:
			case cell.Style.Attrs&uv.AttrFaint == 0:
				return false
			default:
				dim++
			}
		}
	}
	return dim > 0 || end == first+1 && strings.TrimSpace(screen.Cell(textColumn, first).Content) == ""
}

// foot returns the last rows that hold anything, as one line in lower case.
func foot(screen vterm.Screen, rows int) string {
	var text string
	for y := screen.Rows - 1; y >= 0 && rows > 0; y-- {
		if row := strings.TrimSpace(screen.Row(y)); row != "" {
			text, rows = strings.ToLower(row)+" "+text, rows-1
		}
	}
	return text
}

var menuHint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`esc(ape)? to (cancel|close|exit|go back)`) })

// showsMenu reports whether a dialog or menu has taken the box's place.
func showsMenu(screen vterm.Screen) bool { return menuHint().MatchString(foot(screen, 3)) }

// showsLimitMenu reports whether that menu offers to wait for the limit or upgrade.
func showsLimitMenu(screen vterm.Screen) bool {
	text := foot(screen, 12)
	return strings.Contains(text, "what do you want to do?") && strings.Contains(text, "wait for limit to reset")
}

// offersInterrupt reports whether the footer names the key that ends a turn.
func offersInterrupt(screen vterm.Screen) bool {
	for y := screen.Rows - 1; y >= 0 && !seats.IsRule(screen, y); y-- {
		if strings.Contains(screen.Row(y), "esc to interrupt") {
			return true
		}
	}
	return false
}

// saysItContinues reports whether it has promised to resume after a usage limit.
func saysItContinues(screen vterm.Screen) bool {
	return strings.Contains(foot(screen, 6), "continuing automatically")
}
