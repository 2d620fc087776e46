package config

import (
	"regexp"
	"strings"

	"pullcept/internal/i18n"
)

var (
	argPiece = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s\p{Zs}"']+|[\s\p{Zs}]+|["']`)
	bareArg  = regexp.MustCompile(`^[^\s\p{Zs}"']+$`)
)

// SplitArgs splits a line of options at white space outside quotes. A backslash
// is an ordinary character, unlike in a shell's parser, so Windows paths survive.
func SplitArgs(line string) ([]string, error) {
	var (
		args []string
		word strings.Builder
		open bool
	)
	for _, piece := range argPiece.FindAllString(line+" ", -1) {
		switch {
		case piece == `"` || piece == "'":
			return nil, i18n.Errorf("a quote is not closed")
		case piece[0] == '"' || piece[0] == '\'':
			word.WriteString(piece[1 : len(piece)-1])
			open = true
		case bareArg.MatchString(piece):
			word.WriteString(piece)
			open = true
		case open:
			args, open = append(args, word.String()), false
			word.Reset()
		}
	}
	return args, nil
}

// JoinArgs writes a line that SplitArgs reads back as args. So does a POSIX shell,
// except for a backslash, which is left bare as in a Windows path.
func JoinArgs(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		special := strings.ContainsAny(arg, "$`;&|<>()*?[#~!")
		if special || !bareArg.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(words, " ")
}
