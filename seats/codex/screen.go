package codex

import (
	"regexp"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/vterm"
)

// margin is the width of the prompt sign, and so the column where text starts.
const margin = 2

var (
	menuRow     = regexp.MustCompile(`(?m)^› \d+\. `)
	placeholder = regexp.MustCompile(`\[Pasted Content \d+ chars\]( #\d+)?\s*$`)
)

// showsMenu reports whether a dialog or menu has taken the input box's place.
func showsMenu(screen vterm.Screen) bool {
	return !screen.Cursor.Visible && menuRow.MatchString(screen.String())
}

// readBox finds the input box: the rows around the cursor, between two rules.
// Past prompts start with the same sign, but never hold the cursor.
func readBox(screen vterm.Screen) seats.View {
	top, bottom := screen.Cursor.Y, screen.Cursor.Y
	for top >= 0 && !seats.IsRule(screen, top) {
		top--
	}
	for bottom < screen.Rows && !seats.IsRule(screen, bottom) {
		bottom++
	}
	if !screen.Cursor.Visible || top < 0 || bottom == screen.Rows || top == bottom {
		return seats.View{}
	}
	var rows []string
	for y := top + 1; y < bottom; y++ {
		rows = append(rows, screen.Row(y))
	}
	// In shell mode the sign is "!", which stays in the text: it is a draft.
	text, prompt := strings.CutPrefix(strings.Join(rows, "\n"), "›")
	hint := screen.Cell(margin, top+1).Style.Attrs&uv.AttrFaint != 0
	if prompt && hint && screen.Cursor.X == margin && screen.Cursor.Y == top+1 {
		return seats.View{Box: seats.BoxEmpty}
	}
	return seats.View{Box: seats.BoxFilled, Text: text, Folded: placeholder.MatchString(text)}
}
