package forms

import (
	"cmp"
	"path/filepath"
	"strconv"

	"charm.land/huh/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/seats"
	"pullcept/tui/theme"
)

// presetKind is the entry among the kinds that fills in GitHub's webhook bridge.
const presetKind = "preset"

type draft = actions.AccountDraft

// kindNow is the kind that the form shows fields for.
func (a *accountForm) kindNow() string {
	if a.kind.visible() {
		return a.kind.field.value()
	}
	return a.original.Kind
}

func (a *accountForm) seatKind() seats.Kind {
	return a.env.Session.KindOf(config.Account{Kind: a.kindNow()})
}

func (a *accountForm) launches() bool     { return a.kindNow() != config.KindPerson }
func (a *accountForm) isSeat() bool       { return a.seatKind().Name != "" }
func (a *accountForm) isServer() bool     { return a.original.Kind == config.KindMCP }
func (a *accountForm) hasCharacter() bool { return a.seatKind().Styles != "" }
func (a *accountForm) hasCommand() bool {
	return a.launches() && a.kindNow() != presetKind && !a.seatKind().BuiltIn
}

// hasNoAdapter reports whether the CLI is known only by what the person says of it.
func (a *accountForm) hasNoAdapter() bool {
	return a.isSeat() && a.hasCommand() && a.seatKind().Command == ""
}

func (a *accountForm) add(r *row, shown func() bool, apply func(d *draft, text string) error) *row {
	r.shown, a.apply[r] = shown, apply
	return r
}

// bind adds a field whose text is its value.
func (a *accountForm) bind(r *row, shown func() bool, value func(*draft) *string) *row {
	return a.add(r, shown, func(d *draft, text string) error {
		*value(d) = text
		return nil
	})
}

// text adds a field of one line.
func (a *accountForm) text(key, label, help string, shown func() bool, value func(*draft) *string) *row {
	return a.bind(fieldRow(key, label, help, newTextLine(*value(&a.original))), shown, value)
}

// words adds a field for a list of options.
func (a *accountForm) words(key, label, help string, shown func() bool, value func(*draft) *[]string) *row {
	return a.add(fieldRow(key, label, help, newTextLine(config.JoinArgs(*value(&a.original)))), shown, func(d *draft, text string) (err error) {
		*value(d), err = config.SplitArgs(text)
		return err
	})
}

func yesOrNo(tr i18n.Translator, yes bool) *choice {
	return newChoice(strconv.FormatBool(yes), huh.NewOption(tr.T("no"), "false"), huh.NewOption(tr.T("yes"), "true"))
}

// toggle adds a field for a seat's switch. An edit of it can only be a change.
func (a *accountForm) toggle(label, help string, now bool, value func(*draft) *bool) *row {
	return a.add(fieldRow("", label, help, yesOrNo(a.env.Tr, now)), a.isSeat, func(d *draft, _ string) error {
		*value(d) = !*value(d)
		return nil
	})
}

// pick adds a field with a usual value, which is stored as none, and one other.
func (a *accountForm) pick(label, help, usual string, other huh.Option[string], shown func() bool, value func(*draft) *string) *row {
	return a.bind(fieldRow("", label, help, newChoice(*value(&a.original), huh.NewOption(usual, ""), other)), shown, value)
}

func (a *accountForm) identityRows() []*row {
	tr, isNew := a.env.Tr, a.original.ID == ""
	var kinds []huh.Option[string]
	for _, kind := range a.env.Session.Kinds() {
		kinds = append(kinds, huh.NewOption(tr.T(kind.Title), kind.Name))
	}
	if isNew || len(kinds) == 0 {
		kinds = append(kinds, huh.NewOption(tr.T("Person"), config.KindPerson), huh.NewOption(tr.T("Local MCP server"), config.KindMCP),
			huh.NewOption(tr.T("GitHub webhooks"), presetKind))
	}
	a.kind = fieldRow("kind", tr.T("Kind"), tr.T("Left and Right change a choice."), newChoice(cmp.Or(a.original.Kind, kinds[0].Value), kinds...))
	a.kind.shown = func() bool { return isNew || a.env.Session.KindOf(a.original.Account).Name != "" }
	a.avatar = a.add(fieldRow("avatar", tr.T("Avatar"), tr.T("An emoji, or the path of a PNG, JPEG, WebP or GIF."), newTextLine(a.original.Avatar)), nil,
		func(d *draft, text string) error {
			d.Avatar = text
			if a.pictureFile() != "" {
				d.Avatar = config.AvatarImage
			}
			return nil
		})
	colour := a.add(fieldRow("hue", tr.T("Colour"), tr.T("A name such as blue, #rrggbb, or a hue from 0 to 360. Empty picks a free one."), newTextLine(config.FormatHue(a.original.Hue))), nil,
		func(d *draft, text string) (err error) {
			d.Hue, err = config.ParseHue(text)
			return err
		})
	return []*row{
		a.text("name", tr.T("Name"), tr.T("What it speaks as, and what follows @."), nil, func(d *draft) *string { return &d.Name }),
		a.kind,
		a.text("full_name", tr.T("Full name"), tr.T("Optional. A seat signs with it on GitHub."), nil, func(d *draft) *string { return &d.FullName }),
		colour, a.avatar,
		{label: " ", text: a.appearance},
	}
}

// appearance shows how the account will look in the room, and its picture.
func (a *accountForm) appearance(width int) []theme.Line {
	d, _ := a.draft()
	t, lines := a.env.Theme, []theme.Line{nil}
	if d.Name != "" {
		lines[0] = theme.Line{t.Badge(d.Name, d.Avatar, d.Hue), {Text: " " + d.Name, Style: t.Speaker(d.Name, d.Hue)}}
	}
	return append(lines, Avatar(t, a.picture, min(avatarCols, width))...)
}

func (a *accountForm) presetRow() *row {
	tr := a.env.Tr
	options := append([]huh.Option[string]{huh.NewOption(tr.T("no preset"), "")}, huh.NewOptions(preset.Names()...)...)
	r := fieldRow("preset", tr.T("Preset"), tr.T("The command, options and patterns for a known CLI."), newChoice(a.original.Preset, options...))
	return a.bind(r, func() bool { return a.kindNow() == preset.Kind }, func(d *draft) *string { return &d.Preset })
}

func (a *accountForm) launchRows() []*row {
	tr := a.env.Tr
	variables := newTextArea(a.original.Env.Masked(), 4)
	variables.tidy = func(text string) string {
		env, err := config.ParseMaskedEnv(text, a.secrets)
		if err != nil {
			return text
		}
		if len(env)+len(a.secrets) > 0 {
			a.secrets = env
		}
		return env.Masked()
	}
	a.variables = a.add(fieldRow("env", tr.T("Environment"), tr.T("NAME=value lines, stored encrypted. A masked line keeps its value."), variables), a.launches,
		func(d *draft, text string) (err error) {
			d.Env, err = config.ParseMaskedEnv(text, a.secrets)
			return err
		})
	via := newTextLine(a.original.Via)
	isFar := func() bool { return unquote(via.value()) != "" }
	path := func(text string) string {
		if isFar() { // only that machine knows what ~ is
			return unquote(text)
		}
		return config.ExpandHome(unquote(text))
	}
	return []*row{
		a.presetRow(),
		a.add(fieldRow("dir", tr.T("Folder"), tr.T("Where it works. Empty is the folder that it is started from."), newTextLine(a.original.Dir)), a.isSeat,
			func(d *draft, text string) error {
				d.Dir = path(text)
				if d.Dir != "" && !isFar() && !filepath.IsAbs(d.Dir) {
					return i18n.Errorf("write the folder's whole path, or one that starts with ~")
				}
				return nil
			}),
		a.add(fieldRow("command", tr.T("Command"), tr.T("The program alone, by name or path. Empty is the kind's own."), newTextLine(a.original.Command)), a.hasCommand,
			func(d *draft, text string) error {
				d.Command = path(text)
				return nil
			}),
		a.words("args", tr.T("Options"), tr.T("Separated by spaces. Put quotes round one that has spaces in it."), a.hasCommand, func(d *draft) *[]string { return &d.Args }),
		a.variables,
		a.bind(fieldRow("via", tr.T("Machine"), tr.T("A command that reaches another machine, such as ssh box. Empty is this one."), via), a.isSeat,
			func(d *draft) *string { return &d.Via }),
	}
}

func (a *accountForm) seatRows() []*row {
	tr := a.env.Tr
	return []*row{
		a.bind(fieldRow("brief", tr.T("Brief"), tr.T("Its job, which is added to its instructions."), newTextArea(a.original.Brief, 4)), a.isSeat,
			func(d *draft) *string { return &d.Brief }),
		a.text("character", tr.T("Character"), tr.T("The name of an output style. The button below creates or edits it."), a.hasCharacter, func(d *draft) *string { return &d.Character }),
		a.toggle(tr.T("Worktree"), tr.T("Work in a git worktree and branch of its own in each topic."), a.original.Worktree, func(d *draft) *bool { return &d.Worktree }),
		a.pick(tr.T("Woken by"), tr.T("With mentions, posts for others wait for its next turn."), tr.T("every post"), huh.NewOption(tr.T("mentions"), config.WakeMention),
			a.isSeat, func(d *draft) *string { return &d.Wake }),
		a.pick(tr.T("Delivery"), tr.T("Through the CLI's own server, or typed in and confirmed by hooks."), tr.T("its server"), huh.NewOption(tr.T("hooks"), config.ModeHooks),
			func() bool { return a.seatKind().HookMode }, func(d *draft) *string { return &d.Mode }),
		a.toggle(tr.T("Auto-resume"), tr.T("Tell a seat to go on when its usage limit lifts."), !a.original.NoAutoResume, func(d *draft) *bool { return &d.NoAutoResume }),
		a.toggle(tr.T("Runs seats"), tr.T("Let it start and stop other seats."), a.original.ControlSeats, func(d *draft) *bool { return &d.ControlSeats }),
		a.remoteControlRow(),
		a.words("resume_args", tr.T("On resume"), tr.T("The options that resume the conversation {session_id}."), a.hasNoAdapter, func(d *draft) *[]string { return &d.ResumeArgs }),
		a.text("ready", tr.T("Ready when"), tr.T("A regular expression for its screen when it can take a post."), a.hasNoAdapter, func(d *draft) *string { return &d.Ready }),
		a.text("busy", tr.T("Busy when"), tr.T("A regular expression for its screen while it works."), a.hasNoAdapter, func(d *draft) *string { return &d.Busy }),
		a.text("dialog", tr.T("Asks when"), tr.T("A regular expression for its screen when it asks a question."), a.hasNoAdapter, func(d *draft) *string { return &d.Dialog }),
	}
}
