package copilot

import (
	"regexp"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	escapeKey = "\x1b"
	endKey    = "\x1b[F"
	// maxPaste is under the 20 KiB from which Copilot saves a paste to a file, and shows
	// the model only that file's name.
	maxPaste = 20_000
)

var typing = &seats.Typing{
	Escape: func(text string, _ vterm.Screen) string { return escape(text) },
	// Copilot waits 200 ms for more of a paste, unless a key with no text follows.
	Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) + endKey },
	Submit: "\r",
	Limit:  func(vterm.Screen) int { return maxPaste },
}

var fileMention = regexp.MustCompile(`(^|[^A-Za-z0-9@])(@+)([^\s@])`)

// escape puts a space after each @ that starts a word, where Copilot would attach the
// file of that name. A backslash before the @ does not stop it.
func escape(text string) string {
	for fileMention.MatchString(text) { // twice at most: the matches in "@.@x" overlap
		text = fileMention.ReplaceAllString(text, "$1$2 $3")
	}
	return text
}
