package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// checkStrayWords refuses a line in which a value with spaces seems to lack its
// quotes. Where a command takes any number of words, the parser cannot tell, and
// the command would act on the account that the first word names.
func (c *Command) checkStrayWords(call *Call) error {
	for i, step := range c.parsed.Path {
		var err error
		switch {
		case takesName(step) && call.Session != nil:
			err = c.checkWholeName(call, step)
		case step.Positional != nil && step.Positional.Name == "args" && c.Name() == "account" && !c.followsDashes(step):
			err = c.checkBareOptions(call, c.parsed.Path[i-1])
		}
		if err != nil {
			return exitError{err, ExitUsage}
		}
	}
	return nil
}

func takesName(step *kong.Path) bool {
	return step.Positional != nil && step.Positional.Name == "name" || step.Flag != nil && step.Flag.PlaceHolder == "NAME"
}

// checkWholeName refuses a name which, with the words after it, is an account's.
func (c *Command) checkWholeName(call *Call, step *kong.Path) error {
	rest := step.Remainder()
	if len(rest) == 0 || len(rest) >= len(c.parsed.Args) {
		return nil
	}
	words := []string{c.valueOf(step)}
	accounts, _ := call.Session.Accounts().List() // the command itself refuses a caller who may not read them
	for _, word := range rest {
		words = append(words, word)
		name := strings.Join(words, " ")
		if len(name) > 4*config.MaxNameLength {
			break
		}
		if slices.ContainsFunc(accounts, func(a config.Account) bool {
			return config.SameName(a.Name, name) || config.SameName(a.FullName, name)
		}) {
			return i18n.Errorf("%s is one name, so write it as %s; if you meant its first word alone, put -- after that", name, config.QuoteWord(name))
		}
	}
	return nil
}

// followsDashes reports whether every word of step comes after --.
func (c *Command) followsDashes(step *kong.Path) bool {
	dashes := slices.Index(c.parsed.Args, "--")
	return dashes >= 0 && len(c.parsed.Args)-dashes > c.parsed.Value(step).Len()
}

// valueOf returns the value of a flag or an argument as it was typed.
func (c *Command) valueOf(step *kong.Path) string {
	value := c.parsed.Args[max(0, len(c.parsed.Args)-len(step.Remainder())-1)]
	if step.Flag != nil {
		value = strings.TrimPrefix(value, fmt.Sprintf("--%s=", step.Flag.Name))
	}
	return value
}

// checkBareOptions takes a CLI's options that have no -- before them. It refuses them
// if they seem to be the rest of the value before, and says what it did if they may be.
func (c *Command) checkBareOptions(call *Call, before *kong.Path) error {
	word, field := before.Remainder()[0], "name"
	if before.Flag != nil {
		field = before.Flag.Name
	}
	var continuesValue bool
	switch field {
	case "name", "character":
		continuesValue = nameWord.MatchString(word)
	case "full-name":
		continuesValue = nameWord.MatchString(strings.ToUpper(word)) // as in "van"
	case "brief":
		continuesValue = true
	case "dir", "avatar", "env-file":
		continuesValue = startsPath(call.Path(c.valueOf(before) + " " + word))
	case "env", "ready", "busy", "dialog", "resume-args":
	default:
		return nil // its value is one word, or a program
	}
	if continuesValue {
		return i18n.Errorf("unexpected argument %q; put a name or value that has spaces in quotes, and options for the CLI after --", word)
	}
	call.Warn(i18n.Errorf("%q is taken as an option for the CLI; if it belongs to the value before it, put that value in quotes", word))
	return nil
}

// nameWord matches a word of a person's name, and no subcommand or file.
var nameWord = regexp.MustCompile(`^[\p{Lu}\p{Lo}][\pL\pM'-]*$`)

// startsPath reports whether path exists, or would with more words after it.
func startsPath(path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a missing folder has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name()+" ", filepath.Base(path)+" ") })
}
