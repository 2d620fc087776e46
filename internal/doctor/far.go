package doctor

import (
	"context"
	"slices"
	"sync"

	"pullcept/internal/config"
	"pullcept/internal/far"
)

// machines reaches the machine of each far account, as a launch would.
func (c checker) machines(ctx context.Context) []finding {
	accounts := slices.DeleteFunc(config.InspectAccounts(c.Home), func(a config.Account) bool { return a.Via == "" })
	found := make([]finding, len(accounts))
	var checks sync.WaitGroup
	for i, account := range accounts {
		checks.Go(func() {
			_, ownPath := account.Env["PATH"]
			if ownPath { // doctor opens no secret, so it cannot look for the CLI as a launch would
				account.Command = "pullcept"
			}
			switch program, err := far.Check(ctx, account, c.Env); {
			case err != nil:
				found[i] = finding{level: failure, fact: account.Name + ": " + c.Tr.Error(err)} // which names its own cure
			case ownPath:
				found[i] = finding{level: good, fact: c.Tr.T("%s: %s answers", account.Name, account.Machine())}
			default:
				found[i] = finding{level: good, fact: c.Tr.T("%s: %s answers, and has %s", account.Name, account.Machine(), program)}
			}
		})
	}
	checks.Wait()
	return found
}
