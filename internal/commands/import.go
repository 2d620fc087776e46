package commands

import (
	"fmt"
	"strconv"
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/desktop"
	"pullcept/internal/i18n"
	"pullcept/internal/textmatch"
	"pullcept/room"
)

type importCmd struct {
	Dir string `arg:"" optional:"" help:"The desktop app's data folder. Default: the one on this machine."`
	Me  string `placeholder:"NAME" help:"Which of its people you are. Without it a terminal is asked, and a script stays who it is."`
}

func (cmd *importCmd) Run(c *Call) error {
	dir := c.Path(cmd.Dir)
	if dir == "" {
		dir, _ = c.Session.Importer().Offer()
		if dir == "" {
			return exitError{i18n.Errorf("name the desktop app's data folder, or a copy of it"), ExitUsage}
		}
	}
	source, err := c.Session.Importer().Open(dir)
	if err != nil {
		return err
	}
	me, err := cmd.whoAmI(c, source.People())
	if err != nil {
		return err
	}
	report, err := c.Session.Importer().Run(c.Ctx, dir, me.ID, showProgress(c))
	fmt.Fprintln(c.Out, actions.ImportSummary(c.Tr, report))
	if len(report.Left) > 0 {
		fmt.Fprintln(c.Out, c.Tr.T("Not brought, or in need of your hand:"))
	}
	for _, left := range report.Left {
		fmt.Fprintln(c.Out, "-", room.OneLine(c.Tr.Error(left)))
	}
	if err == nil && me.ID != "" {
		c.note(c.Tr.T("You are %s in each terminal that you attach from now on.", me.Name))
	}
	return err
}

// showProgress rewrites one line on a terminal, and gives a script a line for each tenth.
func showProgress(c *Call) func(desktop.Progress) {
	shown := -1
	return func(p desktop.Progress) {
		step, end := p.Percent()/10, "\n"
		if c.Terminal && p.Percent() < 100 {
			step, end = p.Percent(), "\r"
		}
		if step != shown {
			shown = step
			fmt.Fprint(c.Err, c.Tr.T("Importing topic %d of %d: %d%%", p.Topic, p.Topics, p.Percent()), end)
		}
	}
}

// whoAmI returns the zero account for someone who stays who they are.
func (cmd *importCmd) whoAmI(c *Call, people []config.Account) (config.Account, error) {
	answer, asked := cmd.Me, false
	if answer == "" && c.Terminal && len(people) > 0 {
		fmt.Fprintln(c.Err, c.Tr.T("Which of these people are you? Enter alone keeps you as %s.", c.Session.Account().Name))
		for i, person := range people {
			fmt.Fprintf(c.Err, "  %d  %s\n", i+1, person.Name)
		}
		answer, asked = c.answer("> "), true
	}
	if answer == "" {
		return config.Account{}, nil
	}
	var matching []config.Account
	var choices []string
	for i, person := range people {
		if person.ID == answer || asked && textmatch.Normal(answer) == strconv.Itoa(i+1) {
			return person, nil
		}
		if config.SameName(person.Name, answer) || config.SameName(person.FullName, answer) {
			matching = append(matching, person)
		}
		choices = append(choices, person.Name+" ("+person.ID+")")
	}
	if len(matching) != 1 {
		return config.Account{}, i18n.Errorf("%q does not name exactly one of that folder's people: %s; nothing was imported", answer, strings.Join(choices, ", "))
	}
	return matching[0], nil
}
