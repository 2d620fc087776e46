package generic

import (
	"regexp"
	"strings"

	"pullcept/seats"
	"pullcept/vterm"
)

var (
	// question matches the cursor's row at the prompts that every kind of program has.
	question = regexp.MustCompile(`(?i)([\[(]y(es)?[/,]no?([/,]\S+)?[\])]( ?[\[(]\w+[\])])?|\(y\)es\b.*|pass(word|phrase)[^:]*:|` +
		`^(rm|cp|mv|ln): .*\?|^#\?|(press|hit) \W?(enter|return)\W? to (continue|proceed))\W*$`)
	// dialogRow matches a row of the dialogs that agent CLIs commonly draw.
	dialogRow = regexp.MustCompile(`(?i)permission required|allow (once|execution)|waiting for user|press any key|` +
		`\benter (to )?(confirm|select)\b|\besc (to )?(cancel|dismiss)\b|^[\s│┃]*[❯›>●▶→]\s*\d[.)] (yes|no|allow)\b`)
)

const (
	// dialogRows is how many rows with text, from the bottom, are searched for a dialog.
	dialogRows = 12
	// maxPastedText bounds what is remembered of our pastes. It is several screens.
	maxPastedText = 64 << 10
)

// dialogGuess finds dialogs for an account that has no pattern for them.
type dialogGuess struct {
	pasted string // the letters of our last pastes, whose echo is no dialog
	// cursorRow is the cursor's row at the last look, and answeredRow that at a
	// person's last key into a dialog. Both count from the start of the scrollback.
	cursorRow, answeredRow int64
}

var notLetters = regexp.MustCompile(`[^\pL\p{Nd}]+`)

func lettersOf(text string) string { return notLetters.ReplaceAllString(text, "") }

func (g *dialogGuess) notePaste(text string) {
	g.pasted += lettersOf(text)
	g.pasted = g.pasted[max(0, len(g.pasted)-maxPastedText):]
}

func (g *dialogGuess) noteAnswer() { g.answeredRow = g.cursorRow + 1 }

func (g *dialogGuess) shown(screen vterm.Screen) bool {
	g.cursorRow = screen.Top + int64(screen.Cursor.Y)
	// A program that only prints lines leaves an answered dialog on the screen.
	first := 0
	if screen.Cursor.Visible && !screen.Modes.AltScreen && g.cursorRow >= g.answeredRow {
		first = int(max(0, g.answeredRow-screen.Top))
	}
	for y, left := screen.Rows-1, dialogRows; y >= first && left > 0; y-- {
		row := screen.Row(y)
		letters := lettersOf(row)
		if letters == "" {
			continue
		}
		left--
		if dialogRow.MatchString(row) && !strings.Contains(g.pasted, letters) {
			return true
		}
	}
	return false
}

// pasteEcho notices a paste that a program has ignored. A dialog that no pattern
// knows does that, and would take the Enter after it for a yes.
type pasteEcho struct {
	echoes bool   // the program has shown text that was typed to it
	keys   string // the last paste
	before string // the screen's text just before it
	// ignored is set while the screen is as it was before. answered is set by a
	// person's key meanwhile, after which the paste has to be made again.
	ignored, answered bool
}

// isIgnored reports whether the paste should have changed the screen by now, and has not.
// No change is expected of a program that has never echoed and does not draw its own input.
func (p *pasteEcho) isIgnored(sight seats.Sight, text string) bool {
	if !sight.Typing {
		p.ignored, p.answered = false, false
		return false
	}
	drawsItsInput := sight.Screen.Modes.BracketedPaste && !sight.Screen.Cursor.Visible
	unchanged := text == p.before
	p.echoes = p.echoes || !unchanged
	p.ignored = unchanged && sight.Wrote >= echoWait && (p.echoes || drawsItsInput)
	return p.ignored
}
