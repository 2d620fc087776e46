package commands

import (
	"fmt"
	"io"
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
)

type characterCmd struct {
	List  characterListCmd  `cmd:"" help:"List the characters in an account's working folder."`
	Show  characterShowCmd  `cmd:"" help:"Print the file of the character that an account wears."`
	Write characterWriteCmd `cmd:"" help:"Create or replace the file of the character that an account wears."`
}

type (
	characterListCmd struct{ accountArg }
	characterShowCmd struct{ accountArg }
)

func (cmd *characterListCmd) Run(c *Call, d actions.AccountDraft) error {
	names, err := c.Session.Accounts().Characters(d.Account)
	for _, name := range names {
		fmt.Fprintln(c.Out, name)
	}
	return err
}

func (cmd *characterShowCmd) Run(c *Call, d actions.AccountDraft) error {
	edit, err := c.Session.Accounts().OpenCharacter(d.Account)
	if err != nil {
		return err
	}
	if !edit.Was.Exists {
		return i18n.Errorf("%s does not exist yet; `pullcept character write` creates it", edit.Was.Path)
	}
	_, err = io.WriteString(c.Out, room.Plain(edit.Text))
	return err
}

type characterWriteCmd struct {
	accountArg
	File string `arg:"" help:"The new text, or - for standard input. Without front matter, the file keeps its own."`
}

func (cmd *characterWriteCmd) Run(c *Call, d actions.AccountDraft) (err error) {
	d.Style, err = c.Session.Accounts().OpenCharacter(d.Account)
	if err != nil {
		return err
	}
	text, err := c.readText(cmd.File)
	if err != nil {
		return err
	}
	d.Style.Text = d.Style.Was.WithBody(string(text))
	_, err = c.Session.Accounts().Save(d)
	if err == nil && len(d.Style.Wearers) > 0 {
		c.note(c.Tr.T("Also worn by: %s", strings.Join(d.Style.Wearers, ", ")))
	}
	return err
}
