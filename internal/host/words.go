package host

import (
	"regexp"
	"strings"

	"pullcept/internal/i18n"
)

var (
	quoted = regexp.MustCompile(`(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.`)
	// A word is made of quoted text, escaped characters and bare text. The last choice is
	// a quote or a backslash that is left open.
	lineWord = regexp.MustCompile(`(?:` + quoted.String() + `|[^\s'"\\])+|\S`)

	inDoubleQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`", "\\\n", "")

	errOpenQuote = i18n.Errorf("the command has a quote that is not closed; ssh joins its arguments, so quote text twice, as in \"'it is done'\"")
)

// splitWords reads a line's quotes as a POSIX shell does, and expands nothing.
// go-shlex would drop an empty word, so that a flag took the next one as its
// value, and its time grows with the square of a word's length.
func splitWords(line string) (words []string, _ error) {
	for _, word := range lineWord.FindAllString(line, -1) {
		if word == `'` || word == `"` || word == `\` {
			return nil, errOpenQuote
		}
		if strings.ReplaceAll(word, "\\\n", "") != "" { // a line's continuation is no word
			words = append(words, quoted.ReplaceAllStringFunc(word, unquote))
		}
	}
	return words, nil
}

func unquote(piece string) string {
	switch piece[0] {
	case '\'':
		return piece[1 : len(piece)-1]
	case '"':
		return inDoubleQuotes.Replace(piece[1 : len(piece)-1])
	}
	return strings.TrimSuffix(piece[1:], "\n")
}
