package copilot

import (
	"regexp"
	"strings"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

var (
	foldedPaste = regexp.MustCompile(`\[Paste#\d+(-\d+lines)?\]$`)
	// busyFooter matches the spinner, or the hint that a narrow pane shows in its place.
	busyFooter = regexp.MustCompile(`(?m)^\s*(-- \w+ --\W*)?[●◉◎○∙∘] |esc (esc|again to) (interrupt|edit prompt|cancel)`)
	// dialogHint matches the last line of a dialog or a menu, with no white space.
	dialogHint = regexp.MustCompile(`(?i)enter(to)?(select|confirm|submit)|esc(to)?(cancel|close|back)`)
	// choiceRow matches a choice in a dialog. The one in focus has a pointer.
	choiceRow = regexp.MustCompile(`^(❯ +)?(\d)\. (.*)`)
)

// inputArea is the input box and the footer under it.
type inputArea struct {
	box    seats.Box
	text   string
	footer string
}

func (in inputArea) busy() bool { return busyFooter.MatchString(in.footer) }

// isBorder reports whether a row is the top or the bottom of the input box. The box has
// half blocks where the terminal has told its colours, and else plain lines.
func isBorder(screen vterm.Screen, y int, corner, edge string) bool {
	return seats.IsRule(screen, y) || screen.Cell(0, y).Content == corner && screen.Cell(1, y).Content == edge
}

// readInput finds the lowest box on the screen. It counts only with the cursor in it.
func readInput(screen vterm.Screen) (in inputArea) {
	bottom := screen.Rows - 1
	for bottom >= 0 && !isBorder(screen, bottom, "╹", "▀") {
		bottom--
	}
	top := bottom - 1
	for top >= 0 && !isBorder(screen, top, "╻", "▄") {
		top--
	}
	cursor := screen.Cursor
	if top < 0 || cursor.Y <= top || cursor.Y >= bottom {
		return in
	}
	for y := top + 1; y < bottom; y++ {
		in.text += strings.TrimLeft(screen.Row(y), "┃❯") + "\n"
	}
	for y := bottom + 1; y < screen.Rows; y++ {
		in.footer += screen.Row(y) + "\n"
	}
	// What an empty box shows is a placeholder. The footer offers help only then.
	atStart := cursor.Y == top+1 && cursor.X <= 2
	empty := atStart && (strings.TrimSpace(in.text) == "" || strings.Contains(in.footer, "? help"))
	inShellMode := strings.Contains(in.footer, "Shell ·") || strings.Contains(in.footer, "shell mode")
	if empty && !inShellMode {
		in.box, in.text = seats.BoxEmpty, ""
	} else {
		in.box = seats.BoxFilled
	}
	return in
}

// dialog is what is on the screen in place of the input box.
type dialog struct {
	shown bool
	// text is all inside its frame, with no white space. whole is set if its top is in view.
	text  string
	whole bool
	// yesKey chooses its plain "Yes". It is empty if there is none, or if the focus is
	// on the choice that takes keys as text.
	yesKey string
	// takesFeedback is set if it has that choice, as only a permission request does.
	takesFeedback bool
}

func readDialog(screen vterm.Screen) (d dialog) {
	var typesText bool
	for y := screen.Rows - 1; y >= 0 && !d.whole; y-- {
		d.whole = screen.Cell(0, y).Content == "╭"
		if screen.Cell(0, y).Content != "│" {
			continue
		}
		row := strings.Trim(screen.Row(y), "│ ")
		d.text = adapt.WithoutSpace(row) + d.text
		choice := choiceRow.FindStringSubmatch(row)
		if choice == nil || d.yesKey != "" { // what is above the choices is the model's text
			continue
		}
		typesText = typesText || choice[1] != "" && !strings.HasPrefix(choice[3], "Yes")
		d.takesFeedback = d.takesFeedback || strings.HasPrefix(choice[3], "No, and tell")
		if choice[3] == "Yes" {
			d.yesKey = choice[2]
		}
	}
	if typesText {
		d.yesKey = ""
	}
	var last strings.Builder
	for y := max(0, screen.Rows-5); y < screen.Rows; y++ {
		last.WriteString(strings.Trim(screen.Row(y), "│ "))
	}
	d.shown = d.yesKey != "" || dialogHint.MatchString(d.text+adapt.WithoutSpace(last.String()))
	return d
}
