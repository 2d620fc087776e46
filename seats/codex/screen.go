package codex

import (
	"regexp"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// margin is the width of the prompt sign, and so the column where text starts.
const margin = 2

var (
	menuRow     = regexp.MustCompile(`(?m)^› \d+\. `)
	placeholder = regexp.MustCompile(`\[Pasted\s+Content\s+\d+\s+chars\](\s+#\d+)?\s*$`) // it may wrap
	timerRow    = regexp.MustCompile(`(?m)^\S.*\(\d[\dhms ]* • .*$`)                     // as in "Working (2s • esc to interrupt)"
)

func showsTimer(screen vterm.Screen) bool { return timerRow.MatchString(screen.String()) }

// titleSpins reports whether the title shows work. A spinner that stands still does not.
func titleSpins(sight seats.Sight) bool {
	return adapt.StartsWithSpinner(sight.Screen.Title) && sight.Quiet < quietLimit
}

func titleAsks(screen vterm.Screen) bool { return strings.Contains(screen.Title, "] Action Required") }

var signInRow = regexp.MustCompile(`(?m)^\W*1\. Sign in with ChatGPT`)

// signInProblem returns a problem while Codex asks how to sign in.
func signInProblem(screen vterm.Screen) seats.Problem {
	if screen.Cursor.Visible || !signInRow.MatchString(screen.String()) {
		return seats.Problem{}
	}
	return seats.Problem{Code: seats.ProblemSignIn, Cause: i18n.Errorf("Codex is not signed in."), Cure: signInCure}
}

// showsMenu reports whether a dialog or menu has taken the input box's place.
func showsMenu(screen vterm.Screen) bool {
	return !screen.Cursor.Visible && menuRow.MatchString(screen.String())
}

// readBox finds the input box: the indented rows around the cursor, of which the
// first has a sign in its margin. Past prompts have the same sign, but never the
// cursor. The frame is no guide: it is two rules or a shaded band, by whether the
// terminal has told its colours.
func readBox(screen vterm.Screen) seats.View {
	indented := func(y int) bool { return strings.TrimSpace(screen.Cell(0, y).Content) == "" }
	top, bottom := screen.Cursor.Y, screen.Cursor.Y+1
	for top > 0 && indented(top) {
		top--
	}
	for bottom < screen.Rows && indented(bottom) && screen.Row(bottom) != "" {
		bottom++
	}
	if sign := screen.Cell(0, top).Content; !screen.Cursor.Visible || sign != "›" && sign != "!" {
		return seats.View{}
	}
	// In shell mode the sign is "!", which stays in the text: it is a draft.
	text, prompt := strings.CutPrefix(adapt.Rows(screen, top, bottom), "›")
	showsHint := screen.Cell(margin, top).Style.Attrs&uv.AttrFaint != 0
	if prompt && showsHint && screen.Cursor.X == margin && screen.Cursor.Y == top {
		return seats.View{Box: seats.BoxEmpty}
	}
	return seats.View{Box: seats.BoxFilled, Text: text, Folded: placeholder.MatchString(text)}
}
