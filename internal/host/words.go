package host

import (
	"regexp"
	"strings"

	"pullcept/internal/i18n"
)

var (
	// A line is made of quoted text, escaped characters, bare text and blanks. The
	// last choice is a quote or a backslash that is left open.
	linePiece = regexp.MustCompile(`(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\]+|\s|.`)

	inDoubleQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`", "\\\n", "")

	errOpenQuote = i18n.Errorf("the command has a quote that is not closed; ssh joins its arguments, so quote text twice, as in \"'it is done'\"")
)

// splitWords reads a line's quotes as a POSIX shell does, and expands nothing.
// go-shlex would drop an empty word, so that a flag took the next one as its
// value, and its time grows with the square of a word's length.
func splitWords(line string) ([]string, error) {
	var (
		words []string
		word  strings.Builder
		begun bool
	)
	for _, piece := range append(linePiece.FindAllString(line, -1), " ") {
		switch {
		case piece == `'` || piece == `"` || piece == `\`:
			return nil, errOpenQuote
		case piece == "\\\n":
			continue
		case strings.Trim(piece, " \t\n\f\r") == "":
			if begun {
				words, begun = append(words, word.String()), false
				word.Reset()
			}
			continue
		case piece[0] == '\'':
			piece = piece[1 : len(piece)-1]
		case piece[0] == '"':
			piece = inDoubleQuotes.Replace(piece[1 : len(piece)-1])
		case piece[0] == '\\':
			piece = piece[1:]
		}
		word.WriteString(piece)
		begun = true
	}
	return words, nil
}
