package claude

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"pullcept/seats"
	"pullcept/vterm"
)

func (a *adapter) typing() *seats.Typing {
	return &seats.Typing{
		Escape: func(text string, _ vterm.Screen) string { return escape(text) },
		Paste:  func(text string, _ vterm.Screen) string { return paste(text) },
		// A lone Enter approves a permission dialog that opened in the instant after
		// our last look. After a paste it does not: the paste takes the focus to the
		// input box under the dialog.
		SubmitKeys: func() string { return seats.Bracketed(" ") + a.submitKeys() },
		// It draws its box anew for every paste, and a paste is three lines at most.
		MaxLines: 2000, PerLine: 20 * time.Millisecond,
	}
}

// keyword matches the words that switch on a costly mode when they are in a prompt.
// The model is then told that its user asked for that mode.
var keyword = regexp.MustCompile(`(?i)\b(ultra)(code|plan|think)\b`)

// invisible matches the format characters, but for the joiner of emoji.
var invisible = regexp.MustCompile(`[^\P{Cf}\x{200d}]`)

// escape disarms file mentions and keywords. It also drops the invisible characters,
// for which Claude Code stops to warn and wants a second Enter. It would drop them itself.
func escape(text string) string {
	text = invisible.ReplaceAllString(text, "")
	return seats.EscapeMentions(keyword.ReplaceAllString(text, `$1\$2`))
}

// A larger paste is folded, and reaches the model in a wrapper that marks it as
// something other than its user's words.
const (
	maxPasteUnits  = 780 // UTF-16 units, under the 800 that fold
	maxPasteBreaks = 2
)

var imageEnding = regexp.MustCompile(`(?i)^\.(png|jpe?g|gif|webp)\b`)

// paste cuts text into pastes that are each taken as plain text. A cut also falls
// inside the ending of an image's path, which would else become an attachment.
func paste(text string) string {
	var out strings.Builder
	start, units, breaks := 0, 0, 0
	cut := func(at int) {
		out.WriteString(seats.Bracketed(text[start:at]))
		start, units, breaks = at, 0, 0
	}
	for i, r := range text {
		size := utf16.RuneLen(r)
		if r == '\t' {
			size = 4 // it becomes four spaces
		}
		isFull := units+size > maxPasteUnits || r == '\n' && breaks == maxPasteBreaks
		inImageEnding := i > start && text[i-1] == '.' && imageEnding.MatchString(text[i-1:min(len(text), i+5)])
		if isFull || inImageEnding {
			cut(i)
		}
		units += size
		if r == '\n' {
			breaks++
		}
	}
	cut(len(text))
	return out.String()
}
