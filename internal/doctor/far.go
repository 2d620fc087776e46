package doctor

import (
	"context"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/far"
)

// machines reaches the machine of each far account, as a launch would.
func (c checker) machines(ctx context.Context) []finding {
	accounts := slices.DeleteFunc(config.InspectAccounts(c.Home), func(a config.Account) bool { return a.Via == "" })
	return atOnce(accounts, func(account config.Account) finding {
		_, ownPath := account.Env["PATH"]
		if ownPath { // doctor opens no secret, so it cannot look for the CLI as a launch would
			account.Command = "pullcept"
		}
		switch program, err := far.Check(ctx, account, c.Env); {
		case err != nil:
			return finding{level: failure, fact: account.Name + ": " + c.Tr.Error(err)} // which names its own cure
		case ownPath:
			return finding{level: good, fact: c.Tr.T("%s: %s answers", account.Name, account.Machine())}
		default:
			return finding{level: good, fact: c.Tr.T("%s: %s answers, and has %s", account.Name, account.Machine(), program)}
		}
	})
}
