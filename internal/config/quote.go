package config

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\pN\pM_./:+-]+$`)

// QuoteWord returns text as one word of a command that people will paste. Double
// quotes come first, since sh, PowerShell and cmd all take them.
func QuoteWord(text string) string {
	expands := strings.ContainsAny(text, "\"“”$`!%") || !onWindows && strings.Contains(text, `\`)
	switch {
	case plainWord.MatchString(text):
		return text
	case !expands:
		return `"` + text + `"`
	case onWindows:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Argument returns the word that names a in a command that people will paste: its
// quoted name, or its id if the name is shared or would be read as a flag.
func (s *Store) Argument(a Account) string {
	found, _ := s.Find(a.Name)
	if a.ID != "" && (found.ID != a.ID || strings.HasPrefix(a.Name, "-")) {
		return QuoteWord(a.ID)
	}
	return QuoteWord(a.Name)
}
