package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/vterm"
)

// margin is the width of the prompt sign, and so the column where text starts.
const margin = 3

var (
	hints       = []string{"Type your message or @path/to/file", "Press 'Esc' for NORMAL mode."}
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[PastedText:\d+(lines|chars)(#\d+)?\]$`) }) // it may wrap
	choice      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(●\s*)?(\d)\. (.*)`) })
)

// readBox finds the input box: the rows between the two lowest rules, if they
// start with a prompt sign and no dialog is below them.
func readBox(screen vterm.Screen) seats.View {
	var rules []int
	for y := screen.Rows - 1; y >= 0 && len(rules) < 2; y-- {
		if seats.IsRule(screen, y) {
			rules = append(rules, y)
		} else if strings.HasPrefix(strings.TrimSpace(screen.Row(y)), "╰") && len(rules) == 0 {
			return seats.View{}
		}
	}
	if len(rules) < 2 {
		return seats.View{}
	}
	first := rules[1] + 1
	var rows []string
	for y := first; y < rules[0]; y++ {
		rows = append(rows, screen.Row(y))
	}
	text := strings.Join(rows, "\n")
	switch {
	case strings.HasPrefix(text, " !"), strings.HasPrefix(text, " (r:)"): // a shell command or a search is begun
		return seats.View{Box: seats.BoxFilled, Text: text}
	case !strings.HasPrefix(text, " >") && !strings.HasPrefix(text, " *"):
		return seats.View{}
	}
	text = text[2:]
	isHint := func(hint string) bool { return strings.HasPrefix(text, "   ") && squeeze(text) == squeeze(hint) }
	if slices.ContainsFunc(hints, isHint) && !caretMoved(screen, first, rules[0]) {
		return seats.View{Box: seats.BoxEmpty}
	}
	return seats.View{Box: seats.BoxFilled, Text: text, Folded: placeholder().MatchString(squeeze(text))}
}

// caretMoved reports whether the caret, an inverse cell, stands anywhere in a box but
// at its start. Gemini draws none once it is told that its pane has lost the focus.
func caretMoved(screen vterm.Screen, first, end int) bool {
	for y := first; y < end; y++ {
		for x := range screen.Cols {
			if screen.Cell(x, y).Style.Attrs&uv.AttrReverse != 0 {
				return x != margin || y != first
			}
		}
	}
	return false
}

// dialog is a frame with numbered choices.
type dialog struct {
	// text is all that it shows, heading its first row, and command what its inner
	// frame holds, each without white space.
	text, heading, command string
	// keys pick the choices of a permission request.
	keys map[seats.Decision]string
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
		d.text += squeeze(row)
		d.heading = cmp.Or(d.heading, d.text)
		if inside, framed := strings.CutPrefix(row, "│"); framed {
			d.command += squeeze(strings.TrimSuffix(inside, "│"))
		}
		found := choice().FindStringSubmatch(row)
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
		}
	}
	if !chosen {
		return dialog{}
	}
	return d
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
