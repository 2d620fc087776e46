package look

import (
	"strings"

	"pullcept/seats"
)

// DiffText returns a line of a file as a diff shows it: tabs are spaces, and
// characters that would not be seen are spelled out.
func DiffText(line string) string { return strings.ReplaceAll(seats.SpellOut(line), "\t", "    ") }
