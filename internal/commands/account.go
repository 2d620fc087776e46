package commands

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/room"
)

type accountCmd struct {
	Add     accountAddCmd     `cmd:"" help:"Create an account, and print its id."`
	List    accountListCmd    `cmd:"" help:"List accounts: seats, people and local MCP servers."`
	Preview accountPreviewCmd `cmd:"" help:"Print the line that launches an account."`
	Edit    accountEditCmd    `cmd:"" help:"Change an account. What you leave out stays, and an empty value clears."`
	Copy    accountCopyCmd    `cmd:"" aliases:"duplicate" help:"Create an account like a seat's, with its secrets, and print its id."`
	Rm      accountRmCmd      `cmd:"" help:"Delete an account and end its seats. Its posts stay."`
}

// accountFlags are shared by add and edit. A nil one was not given.
type accountFlags struct {
	FullName  *string  `placeholder:"NAME" help:"A longer name, with which a seat signs on GitHub."`
	Color     *string  `aliases:"colour,hue" placeholder:"COLOR" help:"A name such as blue, #rrggbb, a hue from 0 to 360, or auto."`
	Avatar    *string  `placeholder:"EMOJI|FILE" help:"An emoji, or a PNG, JPEG, WebP or GIF."`
	Dir       *string  `placeholder:"DIR" help:"The working folder. Default: the topic's, else the one that the seat is started from."`
	Via       *string  `placeholder:"COMMAND" help:"Run it on another machine, through a command such as 'ssh box'. --dir and --command are then paths there."`
	Command   *string  `placeholder:"PATH" help:"The program. Default: the kind's own."`
	Env       []string `sep:"none" placeholder:"NAME=VALUE" help:"Set an environment variable. It is stored encrypted."`
	EnvFile   string   `placeholder:"FILE|-" help:"Read NAME=value lines, which keeps them out of your shell's history."`
	Character *string  `placeholder:"NAME" help:"The output style to wear."`
	Brief     *string  `placeholder:"TEXT" help:"Its job, which is added to the seat's instructions."`
	Worktree  *bool    `negatable:"" help:"Work in a git worktree and branch of its own in each topic."`
	Wake      *string  `enum:"all,mention" help:"Which posts wake it: all, or with mention only those that name it or nobody."`
	Mode      *string  `enum:"auto,hooks" help:"With hooks, type posts even into a CLI that has a protocol for them."`

	ResumeArgs *string `placeholder:"LINE" help:"For a generic CLI, the options that resume {session_id}, as in --resume-args='-r {session_id}'."`
	Ready      *string `placeholder:"REGEXP" help:"For a generic CLI, what its screen shows when it can take a post."`
	Busy       *string `placeholder:"REGEXP" help:"The same for when it works."`
	Dialog     *string `placeholder:"REGEXP" help:"The same for when it asks a question."`

	AutoResume    *bool `negatable:"" help:"Go on when a usage limit lifts. On unless turned off."`
	ControlSeats  *bool `negatable:"" help:"Let it start and stop other seats."`
	RemoteControl *bool `negatable:"" help:"Turn on Codex's or Claude Code's own remote control, for its maker's phone app."`
	DryRun        bool  `help:"Print the launch line, and save nothing."`
}

func set[T any](field, flag *T) {
	if flag != nil {
		*field = *flag
	}
}

func (f *accountFlags) apply(c *Call, d *actions.AccountDraft) (err error) {
	set(&d.FullName, f.FullName)
	set(&d.Character, f.Character)
	set(&d.Brief, f.Brief)
	set(&d.Worktree, f.Worktree)
	set(&d.Wake, f.Wake)
	set(&d.Ready, f.Ready)
	set(&d.Busy, f.Busy)
	set(&d.Dialog, f.Dialog)
	set(&d.ControlSeats, f.ControlSeats)
	set(&d.RemoteControl, f.RemoteControl)
	if f.Mode != nil {
		d.Mode = strings.TrimPrefix(*f.Mode, "auto")
	}
	if f.AutoResume != nil {
		d.NoAutoResume = !*f.AutoResume
	}
	set(&d.Via, f.Via)
	set(&d.Dir, f.Dir)
	set(&d.Command, f.Command)
	if f.Dir != nil && d.Via == "" {
		d.Dir = c.Path(d.Dir)
	}
	// A bare name is looked for on PATH at each launch.
	if f.Command != nil && d.Via == "" && filepath.Base(d.Command) != d.Command {
		d.Command = c.Path(d.Command)
	}
	if f.Color != nil {
		d.Hue, err = config.ParseHue(*f.Color)
		if err != nil {
			return exitError{err, ExitUsage}
		}
	}
	if f.ResumeArgs != nil {
		d.ResumeArgs, err = config.SplitArgs(*f.ResumeArgs)
		if err != nil {
			return exitError{err, ExitUsage}
		}
	}
	if f.Avatar != nil {
		d.Avatar = *f.Avatar
		if d.Avatar != "" && !config.IsEmoji(d.Avatar) {
			d.Picture, err = c.Session.Files().ReadPicture(c.Path(d.Avatar))
			if err != nil {
				return err
			}
		}
	}
	return f.applyEnv(c, d)
}

// pastedLine matches an --env that was pasted from a file, with its export, quotes
// or line end. Any other has been through a shell, and is taken literally.
var pastedLine = regexp.MustCompile(`(?s)^export\s|^[^=]*=(".*"|'.*')\s*$|\r\n?$`)

func (f *accountFlags) applyEnv(c *Call, d *actions.AccountDraft) error {
	env := config.Env{}
	maps.Copy(env, d.Env)
	if f.EnvFile != "" {
		text, err := c.readText(f.EnvFile)
		if err != nil {
			return err
		}
		more, err := config.ParseEnv(string(text), env)
		if err != nil {
			return i18n.Errorf("%s: %w", f.EnvFile, err)
		}
		env.Merge(more)
	}
	for _, entry := range f.Env {
		name, value, found := strings.Cut(entry, "=")
		more, err := config.Env{name: config.Secret(value)}, config.CheckEnv(name, config.Secret(value))
		if !found || config.LooksMasked(name, value, env) || pastedLine.MatchString(entry) {
			more, err = config.ParseEnv(entry, env)
		}
		if err != nil {
			return i18n.Errorf("%s: %w", "--env", err)
		}
		env.Merge(more)
	}
	if len(env) > 0 {
		d.Env = env
	}
	return nil
}

// save stores the draft. That it could not be launched now is only a warning,
// since the folder or the CLI may be made next.
func (f *accountFlags) save(c *Call, d actions.AccountDraft) (config.Account, error) {
	if err := f.apply(c, &d); err != nil {
		return config.Account{}, err
	}
	if f.DryRun {
		a, err := c.Session.Accounts().Check(d)
		if err != nil {
			return a, err
		}
		return a, c.printLaunch(a)
	}
	a, err := c.Session.Accounts().Save(d)
	if err == nil && a.IsSeat() {
		if _, problem := c.Session.Accounts().Preview(a); problem != nil {
			c.Warn(i18n.Errorf("%s is saved, but cannot start yet: %w", a.Name, problem))
		}
	}
	return a, err
}

// create is save for a new account, whose id it prints.
func (f *accountFlags) create(c *Call, d actions.AccountDraft) error {
	a, err := f.save(c, d)
	if err == nil && !f.DryRun {
		err = c.println(a.ID)
	}
	return err
}

type accountAddCmd struct {
	Name   string   `arg:"" help:"The name that it speaks and is addressed by."`
	Args   []string `arg:"" optional:"" help:"After --, options for the CLI or server, passed as they are."`
	Kind   string   `xor:"kind" required:"" placeholder:"KIND" help:"${kinds}, person or mcp."`
	Preset *string  `xor:"kind" required:"" enum:"${presets},github-webhook-mcp" help:"In place of --kind, a ready-made generic seat (${presets}) or server (github-webhook-mcp)."`
	accountFlags
}

func (cmd *accountAddCmd) Run(c *Call) error {
	a := config.Account{Kind: strings.ToLower(cmd.Kind)}
	if cmd.Preset != nil {
		var err error
		a, err = presetAccount(*cmd.Preset)
		if err != nil {
			return err
		}
	}
	a.Name, a.Args = cmd.Name, append(a.Args, cmd.Args...)
	if _, err := c.Session.Config().Check(config.Account{Name: "-", Server: "-", Kind: a.Kind}); err != nil {
		return exitError{err, ExitUsage}
	}
	return cmd.create(c, actions.AccountDraft{Account: a})
}

type accountCopyCmd struct {
	accountArg
	NewName string `arg:"" help:"The name of the copy."`
	accountFlags
}

func (cmd *accountCopyCmd) Run(c *Call) error {
	d, err := c.Session.Accounts().CopyOf(cmd.Name)
	if err != nil {
		return err
	}
	d.Name = cmd.NewName
	return cmd.create(c, d)
}

func presetAccount(name string) (config.Account, error) {
	if !slices.Contains(preset.Names(), name) {
		return actions.ServerPreset(), nil
	}
	p, err := preset.Find(name)
	return config.Account{Kind: preset.Kind, Preset: name, Command: p.Command}, err
}

type accountEditCmd struct {
	Account string   `arg:"" name:"name" help:"The account, by name or id."`
	Args    []string `arg:"" optional:"" help:"After --, options that replace the CLI's or the server's."`
	Name    *string  `placeholder:"NAME" help:"A new name. The id stays."`
	Kind    *string  `xor:"kind" placeholder:"KIND" help:"Another kind of seat."`
	Preset  *string  `xor:"kind" placeholder:"NAME" help:"In place of --kind, a ready-made generic seat (${presets})."`
	accountFlags
	Unset  []string `placeholder:"NAME" help:"Remove an environment variable."`
	NoArgs bool     `help:"Remove the CLI's or the server's options."`
}

func (cmd *accountEditCmd) Run(c *Call) error {
	d, err := c.Session.Accounts().DraftOf(cmd.Account)
	if err != nil {
		return err
	}
	set(&d.Name, cmd.Name)
	set(&d.Kind, cmd.Kind)
	set(&d.Preset, cmd.Preset)
	if cmd.Preset != nil && d.Preset != "" {
		if _, err := preset.Find(d.Preset); err != nil {
			return exitError{err, ExitUsage}
		}
		d.Kind = preset.Kind
	}
	if len(cmd.Args) > 0 || cmd.NoArgs {
		d.Args = cmd.Args
	}
	for _, name := range cmd.Unset {
		if _, ok := d.Env[name]; !ok {
			return i18n.Errorf("%s has no variable %s", d.Name, name)
		}
		delete(d.Env, name)
	}
	saved, err := cmd.save(c, d)
	if err == nil && saved.Dir != d.Dir && !cmd.DryRun {
		c.note(c.Tr.T("topics in which %s has worked keep their folder; to move one, start a new conversation there with `pullcept seat start %s --fresh`",
			saved.Name, c.Session.Config().Argument(saved)))
	}
	return err
}

type accountListCmd struct{ jsonArrayFlag }

// accountJSON has the names of the environment, and never its values.
type accountJSON struct {
	Name      string   `json:"name"`
	Kind      string   `json:"kind"`
	ID        string   `json:"id"`
	Preset    string   `json:"preset,omitempty"`
	FullName  string   `json:"full_name,omitempty"`
	Me        bool     `json:"me,omitempty"`
	Hue       *float64 `json:"hue,omitempty"`
	Avatar    string   `json:"avatar,omitempty"`
	Via       string   `json:"via,omitempty"`
	Dir       string   `json:"dir,omitempty"`
	Command   string   `json:"command,omitempty"`
	Args      []string `json:"args,omitempty"`
	Env       []string `json:"env,omitempty"`
	Character string   `json:"character,omitempty"`
	Worktree  bool     `json:"worktree,omitempty"`
	Wake      string   `json:"wake,omitempty"`
	Brief     string   `json:"brief,omitempty"`
	Project   string   `json:"project,omitempty"`

	RemoteControl bool `json:"remote_control,omitempty"`
}

func (cmd *accountListCmd) Run(c *Call) error {
	all, err := c.Session.Accounts().List()
	if err != nil {
		return err
	}
	list, rows := []accountJSON{}, [][]string{c.headings("NAME", "KIND", "ID", "FOLDER")}
	for _, a := range all {
		me := a.ID == c.Session.Account().ID
		list = append(list, accountJSON{
			Name: a.Name, Kind: a.Kind, Preset: a.Preset, ID: a.ID, FullName: a.FullName, Me: me, Hue: a.Hue, Avatar: a.Avatar, Dir: a.Dir,
			Command: a.Command, Args: a.Args, Env: a.Env.Names(), Character: a.Character, Worktree: a.Worktree, Wake: a.Wake,
			Brief: a.Brief, Project: a.Project, RemoteControl: a.RemoteControl, Via: a.Via,
		})
		rows = append(rows, []string{a.Name, a.Kind + when(me, " "+c.Tr.T("(you)")), a.ID, when(a.Via != "", a.Machine()+":") + cmp.Or(a.Dir, a.Project)})
	}
	return c.list(cmd.JSON, list, rows)
}

type accountArg struct {
	Name string `arg:"" help:"The account, by name or id."`
}

func (arg *accountArg) ProvideAccount(c *Call) (actions.AccountDraft, error) {
	return c.Session.Accounts().DraftOf(arg.Name)
}

type accountPreviewCmd struct{ accountArg }

func (cmd *accountPreviewCmd) Run(c *Call, d actions.AccountDraft) error {
	return c.printLaunch(d.Account)
}

func (c *Call) printLaunch(a config.Account) error {
	line, err := c.Session.Accounts().Preview(a)
	if err != nil {
		return err
	}
	words := append(strings.Fields(a.Env.Masked()), line)
	return c.println(room.Plain(strings.Join(words, " ")))
}

type accountRmCmd struct {
	accountArg
	Yes bool `short:"y" help:"Do not ask. Without a terminal nothing is asked."`
}

func (cmd *accountRmCmd) Run(c *Call, d actions.AccountDraft) error {
	if !cmd.Yes && !c.confirm(c.Tr.T("Delete the account %s and its secrets? Its posts stay.", d.Name)) {
		return i18n.Errorf("nothing was deleted")
	}
	return c.Session.Accounts().Delete(d.ID)
}
