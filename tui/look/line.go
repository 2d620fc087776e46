package look

import (
	"strings"

	"pullcept/tui/theme"
)

// Spread puts left and right at the two ends of a line, and cuts left if they
// do not both fit.
func Spread(left, right theme.Line, width int) theme.Line {
	right = right.Truncate(max(width*2/3, width-left.Width()-1))
	room := width - right.Width()
	left = left.Truncate(room - min(right.Width(), 1))
	line := append(append(theme.Line{}, left...), theme.Span{Text: strings.Repeat(" ", max(room-left.Width(), 0))})
	return append(line, right...)
}
