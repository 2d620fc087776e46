package commands

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"pullcept/internal/i18n"
	"pullcept/internal/textmatch"
)

// explainMistake words the parser's refusal of a line for its reader.
func explainMistake(err error, root *kong.Node, args []string, tr i18n.Translator) string {
	group, rest := findCommand(root, args)
	if len(group.Children) > 0 && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		if meant := suggest(group, rest[0]); len(meant) > 0 {
			return tr.T("unexpected argument %s; did you mean %s?", rest[0], "`"+strings.Join(meant, "`"+tr.T(" or ")+"`")+"`")
		}
	}
	if parse, ok := errors.AsType[*kong.ParseError](err); ok {
		err = parse.Unwrap()
	}
	return rewordKong(tr.Error(err), tr)
}

// otherNames are commands that other programs have, and what pullcept calls them.
var otherNames = map[string]string{
	"version": "--version", "list": "status", "ls": "status", "ps": "status", "start": "attach", "quit": "stop", "kill": "stop",
	"post": "say", "send": "say", "config": "settings",
	"seat list": "status", "seat ls": "status", "seat status": "status", "seat add": "account add", "seat new": "account add",
	"seat attach": "attach --seat NAME", "seat rm": "seat dismiss", "seat kill": "seat stop", "seat restart": "seat start",
	"pane rm": "pane close", "pane kill": "pane close", "task rm": "task drop",
}

// synonyms are words that people try for one another in any group of commands.
var synonyms = [][]string{{"list", "ls"}, {"rm", "remove", "delete", "del"}, {"add", "new", "create"}, {"edit", "set", "update"}}

// suggest returns the commands that someone may have meant by a word that is none in group.
func suggest(group *kong.Node, typed string) (meant []string) {
	word := textmatch.Fold(typed)
	if other, ok := otherNames[strings.TrimPrefix(pathOf(group)+" "+word, "pullcept ")]; ok {
		return []string{"pullcept " + other}
	}
	shown := slices.DeleteFunc(slices.Clone(group.Children), func(n *kong.Node) bool { return n.Hidden })
	for _, search := range []struct {
		among []*kong.Node
		fits  func(name string) bool
	}{
		{shown, func(name string) bool { return name == word || areSynonyms(name, word) }},
		{group.Leaves(true), func(name string) bool { return name == word }},
		{shown, func(name string) bool { return isTypo(word, name, 1) || len(word) > 1 && strings.HasPrefix(name, word) }},
		{shown, func(name string) bool { return len(word) > 4 && isTypo(word, name, 2) }},
	} {
		for _, node := range search.among {
			if search.fits(node.Name) {
				meant = append(meant, pathOf(node))
			}
		}
		if meant != nil {
			break
		}
	}
	return meant
}

func areSynonyms(a, b string) bool {
	return slices.ContainsFunc(synonyms, func(words []string) bool { return slices.Contains(words, a) && slices.Contains(words, b) })
}

// isTypo reports whether a becomes b by so many slips: a letter added, dropped or changed,
// or two swapped.
func isTypo(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return len(a)+len(b) <= slips
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isTypo(a[1:], b, slips-1) || isTypo(a, b[1:], slips-1) || isTypo(a[1:], b[1:], slips-1) || swapped && isTypo(a[2:], b[2:], slips-1)
}

// kongEndings are the advice that the parser adds to a message.
var kongEndings = []string{
	i18n.Msg("%s, did you mean one of %s?"),
	i18n.Msg("%s, did you mean %s?"),
	i18n.Msg("%s; perhaps try %s?"),
}

// kongMessages are the parser's messages, which it gives only as English text.
var kongMessages = []string{
	i18n.Msg("unexpected argument %s"),
	i18n.Msg("unexpected flag argument %s"),
	i18n.Msg("unknown flag %s"),
	i18n.Msg("missing flags: %s"),
	i18n.Msg("missing positional arguments %s"),
	i18n.Msg("%s must be one of %s but got %s"),
	i18n.Msg("%s and %s can't be used together"),
	i18n.Msg("%s: expected duration but got %s: time: %s"),
	i18n.Msg("%s: expected a valid %s bit %s but got %s"),
	i18n.Msg("%s: expected %s value but got \"EOL\" (<EOL>)"),
	i18n.Msg("%s: expected %s value but got %s"),
	i18n.Msg("%s: missing value, expecting %s"),
	i18n.Msg("%s: bool value must be true, 1, yes, false, 0 or no but got %s"),
	i18n.Msg("expected one of %s"),
	i18n.Msg("expected %s"),
}

func rewordKong(text string, tr i18n.Translator) string {
	if tr.Lang() == i18n.English {
		return text
	}
	if ending, parts := matchFormat(kongEndings, text); parts != nil {
		return tr.T(ending, rewordKongMessage(parts[0], tr), parts[1])
	}
	return rewordKongMessage(text, tr)
}

func rewordKongMessage(text string, tr i18n.Translator) string {
	message, parts := matchFormat(kongMessages, text)
	if parts == nil {
		return text
	}
	var args []any
	for _, part := range parts {
		args = append(args, part)
	}
	return tr.T(message, args...)
}

// matchFormat returns the first format that could have made text, and what stood for each %s.
func matchFormat(formats []string, text string) (format string, parts []string) {
	for _, format := range formats {
		pattern := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(format), "%s", "(.*)") + "$")
		if match := pattern.FindStringSubmatch(text); match != nil {
			return format, match[1:]
		}
	}
	return "", nil
}
