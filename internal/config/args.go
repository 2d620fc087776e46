package config

import (
	"regexp"
	"strings"

	"pullcept/internal/i18n"
)

var (
	// argOrQuote matches one argument, or a quote that has no partner.
	argOrQuote = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s\p{Zs}"'])+|["']`)
	quotedPart = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	bareArg    = regexp.MustCompile(`^[^\s\p{Zs}"']+$`)
)

// SplitArgs splits a line of options at white space outside quotes. A backslash
// is an ordinary character, unlike in a shell's parser, so Windows paths survive.
func SplitArgs(line string) (args []string, _ error) {
	for _, arg := range argOrQuote.FindAllString(line, -1) {
		if arg == `"` || arg == "'" {
			return nil, i18n.Errorf("a quote is not closed")
		}
		args = append(args, quotedPart.ReplaceAllString(arg, "$1$2"))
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
