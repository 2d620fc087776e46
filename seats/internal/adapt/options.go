package adapt

import (
	"slices"
	"strings"

	"pullcept/internal/i18n"
)

// RefuseOptions returns an error if args has one of the options that would take the
// choice of conversation, or the way to reach it, out of pullcept's hands.
func RefuseOptions(args []string, refused ...string) error {
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); slices.Contains(refused, name) {
			return i18n.Errorf("%s has no place in a seat, where pullcept chooses the conversation; take it out of the account's options", name)
		}
	}
	return nil
}

// Option returns the last value that args gives an option with one of these names.
func Option(args []string, names ...string) (value string) {
	for i, arg := range args {
		name, rest, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			value = rest
		case i+1 < len(args):
			value = args[i+1]
		}
	}
	return value
}
