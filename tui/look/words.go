package look

import (
	"strings"

	"pullcept/room"
)

// LastLine returns the last paragraph of a model's words on one line. That is where it
// sums up, or asks.
func LastLine(words string) string {
	paragraphs := strings.Split(strings.TrimSpace(words), "\n\n")
	return room.OneLine(paragraphs[len(paragraphs)-1])
}
