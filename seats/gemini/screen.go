package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// margin is the width of the prompt sign, and so the column where text starts.
const margin = 3

// statusRows is how far above the input box the status line can be, when it wraps
// and the rows of the footer are stacked.
const statusRows = 8

// These match text that has had its white space removed, since it may wrap.
var (
	hint        = regexp.MustCompile(`^(Typeyourmessageor(@path/to/file|.*totalk.*)|Press'\w+'for(NORMAL|INSERT)mode\.)$`)
	placeholder = regexp.MustCompile(`\[PastedText:\d+(lines|chars)(#\d+)?\]$`)
	timer       = regexp.MustCompile(`\(esctocancel,[\dhms]+\)`)
)

var choice = regexp.MustCompile(`^(●\s*)?(\d)\. (.*)`)

// titleState is what the window's title says.
type titleState string

const (
	titleReady   titleState = "ready"
	titleWorking titleState = "working"
	titleAsking  titleState = "asking"
	titleOther   titleState = "other"
)

func readTitle(screen vterm.Screen) titleState {
	switch sign, _ := utf8.DecodeRuneInString(screen.Title); sign {
	case '◇':
		return titleReady
	case '✦', '⏲':
		return titleWorking
	case '✋':
		return titleAsking
	}
	return titleOther
}

// findBox returns the rows between the two lowest borders, from first up to end, if
// no dialog is below them. A border is a rule, or a row of half blocks in a project
// whose settings turn the box's background on.
func findBox(screen vterm.Screen) (first, end int, found bool) {
	end = -1
	for y := screen.Rows - 1; y >= 0; y-- {
		row := screen.Row(y)
		isBorder := seats.IsRule(screen, y) || strings.HasPrefix(row, "▄▄▄▄") || strings.HasPrefix(row, "▀▀▀▀")
		switch {
		case isBorder && end >= 0:
			return y + 1, end, true
		case isBorder:
			end = y
		case end < 0 && strings.HasPrefix(strings.TrimSpace(row), "╰"):
			return 0, 0, false
		}
	}
	return 0, 0, false
}

// readBox says what the input box holds.
func readBox(screen vterm.Screen) seats.View {
	first, end, found := findBox(screen)
	if !found {
		return seats.View{}
	}
	text := adapt.Rows(screen, first, end)
	switch {
	case strings.HasPrefix(text, " !"), strings.HasPrefix(text, " (r:)"): // a shell command or a search is begun
		return seats.View{Box: seats.BoxFilled, Text: text}
	case !strings.HasPrefix(text, " >") && !strings.HasPrefix(text, " *"):
		return seats.View{}
	}
	text = text[2:]
	showsHint := strings.HasPrefix(text, "   ") && hint.MatchString(adapt.WithoutSpace(text))
	caret, hasCaret := adapt.DrawnCaret(screen, first, end) // it draws none in a pane that has lost the focus
	if showsHint && (!hasCaret || caret == uv.Pos(margin, first)) {
		return seats.View{Box: seats.BoxEmpty}
	}
	return seats.View{Box: seats.BoxFilled, Text: text, Folded: placeholder.MatchString(adapt.WithoutSpace(text))}
}

// readStatus returns the spinner and the timer that Gemini shows above its input box
// during a turn, or the hint that replaces them while a command has the keyboard.
// It returns "" if there is none.
func readStatus(screen vterm.Screen) string {
	const shellHasFocus = "Tabtounfocus)"
	boxTop, _, found := findBox(screen)
	if !found {
		boxTop = screen.Rows
	}
	from := max(0, boxTop-statusRows)
	parts := []string{timer.FindString(adapt.WithoutSpace(adapt.Rows(screen, from, boxTop)))}
	for y := from; y < boxTop; y++ {
		if row := screen.Row(y); adapt.StartsWithSpinner(row) {
			parts = append(parts, row)
		}
	}
	status := strings.Join(parts, "")
	if status == "" && strings.Contains(adapt.WithoutSpace(adapt.Rows(screen, 0, boxTop)), shellHasFocus) {
		return shellHasFocus
	}
	return status
}

// dialog is a frame with numbered choices.
type dialog struct {
	// text is all that it shows, heading its first row, and command what its inner
	// frame holds, each without white space.
	text, heading, command string
	// keys pick the choices of a permission request.
	keys map[seats.Decision]string
	// overloadStopKey picks Stop, if the dialog is the one about an overloaded model.
	overloadStopKey string
}

// readDialog reads the lowest frame on the screen, if it offers a choice. Its
// choices are its last rows, so a command that looks like one is not mistaken.
func readDialog(screen vterm.Screen) dialog {
	var rows []string
	for y := screen.Rows - 1; y >= 0; y-- {
		row := strings.TrimSpace(screen.Row(y))
		if inside, framed := strings.CutPrefix(row, "│"); framed {
			rows = append(rows, strings.TrimSpace(strings.TrimSuffix(inside, "│")))
		} else if len(rows) > 0 {
			break
		}
	}
	slices.Reverse(rows)
	d, chosen := dialog{keys: map[seats.Decision]string{}}, false
	for _, row := range rows {
		d.text += adapt.WithoutSpace(row)
		d.heading = cmp.Or(d.heading, d.text)
		if inside, framed := strings.CutPrefix(row, "│"); framed {
			d.command += adapt.WithoutSpace(strings.TrimSuffix(inside, "│"))
		}
		found := choice.FindStringSubmatch(row)
		if found == nil {
			continue
		}
		chosen = chosen || found[1] != ""
		switch label := found[3]; {
		case label == "Allow once":
			d.keys = map[seats.Decision]string{seats.Once: found[2], seats.Always: found[2]}
		case strings.HasPrefix(label, "Allow for this s"), strings.HasPrefix(label, "Allow tool for this"): // session
			d.keys[seats.Always] = found[2]
		case strings.HasPrefix(label, "No, "):
			d.keys[seats.Deny] = found[2]
		case label == "Stop" && strings.HasPrefix(d.text, "Wearecurrentlyexperiencinghighdemand"):
			d.overloadStopKey = found[2]
		}
	}
	if !chosen {
		return dialog{}
	}
	return d
}

// inInsertMode reports whether the input box or the footer shows vim's insert mode.
func inInsertMode(screen vterm.Screen) bool {
	first, _, _ := findBox(screen)
	text := adapt.WithoutSpace(adapt.Rows(screen, first, screen.Rows))
	return strings.Contains(text, "[INSERT]") || strings.Contains(text, "forNORMALmode.")
}
