package commands

import (
	"fmt"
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
			err = checkOptionsFollowCommand(c.parsed.Path[i-1])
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
	name := c.parsed.Args[len(c.parsed.Args)-len(rest)-1]
	if step.Flag != nil {
		name = strings.TrimPrefix(name, fmt.Sprintf("--%s=", step.Flag.Name))
	}
	accounts, _ := call.Session.Accounts().List() // the command itself refuses a caller who may not read them
	for _, word := range rest {
		name += " " + word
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

// checkOptionsFollowCommand lets a CLI's options go without -- only just after --command.
func checkOptionsFollowCommand(before *kong.Path) error {
	if before.Flag != nil && before.Flag.Name == "command" {
		return nil
	}
	return i18n.Errorf("unexpected argument %q; put a name or value that has spaces in quotes, and options for the CLI after --", before.Remainder()[0])
}
