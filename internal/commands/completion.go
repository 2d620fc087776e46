package commands

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"pullcept/internal/config"
	"pullcept/room"
)

// The scripts are thin: each hands the words typed so far to `pullcept
// __complete`, and falls back on file names when that offers nothing.
//
//go:embed shells
var shells embed.FS

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"bash, zsh, fish or powershell."`
}

func (*completionCmd) Help() string {
	return `Load it from your shell's start-up file:

	bash        source <(pullcept completion bash)
	zsh         source <(pullcept completion zsh)
	fish        pullcept completion fish | source
	PowerShell  pullcept completion powershell | Out-String | Invoke-Expression`
}

func (cmd *completionCmd) Run(c *Call) error {
	script, err := shells.ReadFile("shells/" + cmd.Shell)
	if err == nil {
		_, err = c.Out.Write(script)
	}
	return err
}

// completeCmd prints what the last word could become. That word has a colon
// before it, since Windows PowerShell drops an empty argument.
type completeCmd struct {
	Words []string `arg:""`
}

func (cmd *completeCmd) Run(c *Call) error {
	last := len(cmd.Words) - 1
	start := strings.ToLower(strings.TrimPrefix(cmd.Words[last], ":"))
	for _, word := range c.candidates(cmd.Words[:last], strings.HasPrefix(start, "-")) {
		word = room.OneLine(word)
		if word != "" && strings.HasPrefix(strings.ToLower(word), start) {
			fmt.Fprintln(c.Out, word)
		}
	}
	return nil
}

// candidates returns the flags, or else the other words, that may follow words.
func (c *Call) candidates(words []string, wantFlags bool) (found []string) {
	node, rest := findCommand(newParser(&grammar{}).Model.Node, words)
	flags := slices.Concat(node.AllFlags(true)...)
	if node.DefaultCmd != nil {
		flags = append(flags, node.DefaultCmd.Flags...)
	}
	var pending *kong.Flag // the flag that waits for its value
	position := 0
	for _, word := range rest {
		i := slices.IndexFunc(flags, func(f *kong.Flag) bool { return word == "--"+f.Name || word == "-"+string(f.Short) })
		switch {
		case pending != nil && word == "=": // bash makes three words of --kind=x
		case pending != nil:
			pending = nil
		case i >= 0 && !flags[i].IsBool():
			pending = flags[i]
		case !strings.HasPrefix(word, "-"):
			position++
		}
	}
	switch {
	case pending != nil:
		return c.values(pending.Value)
	case wantFlags:
		for _, flag := range flags {
			found = append(found, "--"+flag.Name)
		}
	case position < len(node.Positional):
		return c.values(node.Positional[position])
	case len(rest) == 0:
		for _, child := range node.Children {
			if !child.Hidden {
				found = append(found, child.Name)
			}
		}
	}
	return found
}

// values returns what a flag or an argument may be. Names come from a running host.
func (c *Call) values(value *kong.Value) (found []string) {
	switch {
	case value.Enum != "":
		return value.EnumSlice()
	case value.Name == "kind":
		return append(slices.Clone(c.kinds), config.KindPerson, config.KindMCP)
	case value.Name == "color":
		return config.ColourNames()
	case value.Name == "key" && value.Flag == nil && !value.IsSlice(): // neither invite's file nor keys to press
		for _, setting := range config.SettingTable {
			found = append(found, setting.Key)
		}
		return found
	case c.Session == nil:
		return nil
	}
	switch value.Name {
	case "name", "to", "seat", "in", "from", "owner":
		accounts, _ := c.Session.Accounts().List() // none for a caller who may not list them
		for _, account := range accounts {
			found = append(found, account.Name)
		}
	case "pane":
		for _, pane := range c.Session.Panes() {
			found = append(found, pane.ID)
		}
	case "topic":
		for _, info := range c.Session.Topics() {
			found = append(found, info.Title, info.ID)
		}
	}
	return found
}
