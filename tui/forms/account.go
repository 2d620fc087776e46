package forms

import (
	"errors"
	"image"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/tui/theme"
)

// avatarCols is the width of a picture in the form.
const avatarCols = 12

// accountForm makes or edits an account of any kind.
type accountForm struct {
	*Form
	original actions.AccountDraft
	main     *page
	// apply has, for each field, what an edit of it does to a draft.
	apply map[*row]func(d *actions.AccountDraft, text string) error

	kind, avatar, variables *row

	secrets  config.Env // what the masked lines stand for
	style    *actions.CharacterEdit
	styleFor string // the character, kind and folder that style was opened for

	// What refresh last found. refreshes counts its calls, so that a late result is dropped.
	refreshes int
	preview   string
	blocked   error
	picture   image.Image
}

// NewAccount is the form for a new account.
func NewAccount(env Env) *Form {
	if _, err := env.Session.Settings(); err != nil {
		return newForm(env).errorPage(env.Tr.T("New account"), err)
	}
	return newAccountForm(env, env.Tr.T("New account"), actions.AccountDraft{}).Form
}

// Account is the form for the account with this id. People who may not manage
// accounts get their own, with only the name, colour and emoji.
func Account(env Env, id string) *Form {
	d, err := env.Session.Accounts().DraftOf(id)
	if err != nil {
		return newForm(env).errorPage(env.Tr.T("Account"), err)
	}
	return newAccountForm(env, env.Tr.T("Account: %s", d.Name), d).Form
}

// CopyAccount is the form for a new account that starts as a copy of the one with this id.
func CopyAccount(env Env, id string) *Form {
	d, err := env.Session.Accounts().CopyOf(id)
	if err != nil {
		return newForm(env).errorPage(env.Tr.T("New account"), err)
	}
	return newAccountForm(env, env.Tr.T("New account"), d).Form
}

// DeleteAccount asks whether to delete the account with this id.
func DeleteAccount(env Env, id string) *Form {
	d, err := env.Session.Accounts().DraftOf(id)
	if err != nil {
		return newForm(env).errorPage(env.Tr.T("Account"), err)
	}
	f := newForm(env)
	f.askToDelete(d.Account)
	return f
}

func (f *Form) askToDelete(a config.Account) tea.Cmd {
	tr := f.env.Tr
	return f.push(&page{
		title: tr.T("Account: %s", a.Name),
		rows:  []*row{f.textRow(tr.T("Delete the account %s and its secrets? Its posts stay.", a.Name))},
		buttons: []*row{button(tr.T("Keep it"), f.pop), button(tr.T("Delete"), func() tea.Cmd {
			note := tr.T("Deleted %s.", a.Name)
			return f.await(func() error {
				err := f.env.Session.Accounts().Delete(a.ID)
				if errors.Is(err, actions.ErrKept) {
					note, err = tr.Error(err), nil
				}
				return err
			}, func() tea.Cmd { return f.finish(ClosedMsg{Note: note}) })
		})},
	})
}

func newAccountForm(env Env, title string, d actions.AccountDraft) *accountForm {
	a := &accountForm{Form: newForm(env), original: d, secrets: d.Env, apply: map[*row]func(*actions.AccountDraft, string) error{}}
	session, tr := env.Session, env.Tr
	state := &row{label: tr.T("State"), shown: a.isServer, text: a.stateLines}
	a.main = &page{title: title, onChange: a.refresh, rows: slices.Concat([]*row{state}, a.identityRows(), a.launchRows(), a.seatRows())}
	a.main.rows = append(a.main.rows, &row{label: tr.T("Launch line"), text: a.previewLines, shown: a.launches})
	a.main.unsaved = func() bool { return a.style != nil || !maps.Equal(a.secrets, a.original.Env) }
	a.main.buttons = []*row{
		button(tr.T("Save"), a.review),
		{label: tr.T("Edit character"), press: a.editCharacter, shown: a.hasCharacter},
		a.pairButton(),
		{label: tr.T("Log"), press: a.showLog, shown: a.isServer},
		{label: tr.T("Restart"), press: a.restart, shown: a.isServer},
		{label: tr.T("Delete"), press: func() tea.Cmd { return a.askToDelete(d.Account) }, shown: func() bool {
			return d.ID != "" && d.ID != session.Account().ID
		}},
	}
	a.start = func() tea.Cmd { return tea.Batch(a.refresh(), a.followServer()) }
	a.push(a.main)
	return a
}

// draft applies the fields that were edited, and no others, so that what a field
// cannot show, such as an option with a line break, survives untouched.
func (a *accountForm) draft() (actions.AccountDraft, error) {
	d := a.original
	d.Kind = a.kindNow()
	if d.Kind == presetKind {
		d.Account = actions.ServerPreset()
	}
	if d.IsSeat() && !a.hasCharacter() {
		d.Character = ""
	}
	if !a.seatKind().HookMode {
		d.Mode = ""
	}
	if !a.seatKind().RemoteControl {
		d.RemoteControl = false
	}
	var first error
	for _, r := range a.main.rows {
		if apply := a.apply[r]; apply != nil && r.edited() {
			if err := apply(&d, strings.TrimSpace(r.field.value())); err != nil && first == nil {
				first = &config.Mistake{Key: r.key, Err: err}
			}
		}
	}
	if a.variables.visible() && !a.variables.edited() {
		d.Env = a.secrets // its lines read the same after a value was replaced
	}
	if a.styleFor == styleKey(d.Account) {
		d.Style = a.style
	}
	return d, first
}

// pictureFile is the path in the avatar's field, if it holds one.
func (a *accountForm) pictureFile() string {
	text := unquote(a.avatar.field.value())
	if text == config.AvatarImage || config.IsEmoji(text) {
		return ""
	}
	return text
}

// unquote drops the quotes that a terminal puts round a path dropped on it.
func unquote(path string) string { return strings.Trim(strings.TrimSpace(path), `"'`) }

// refresh works out the launch line and the picture, both of which read files.
func (a *accountForm) refresh() tea.Cmd {
	d, _ := a.draft()
	a.refreshes++
	asked, file, session, launches := a.refreshes, a.pictureFile(), a.env.Session, a.launches()
	return a.inBackground(func() func() tea.Cmd {
		var (
			line    string
			blocked error
			picture image.Image
		)
		if launches {
			line, blocked = session.Accounts().Preview(d.Account)
		}
		if file != "" {
			picture, _ = session.Files().ReadPicture(file) // review says what is wrong with it
		} else if d.Avatar == config.AvatarImage {
			picture, _ = session.Avatar(d.ID)
		}
		return func() tea.Cmd {
			if asked == a.refreshes {
				a.preview, a.blocked, a.picture = line, blocked, picture
			}
			return nil
		}
	})
}

func (a *accountForm) previewLines(width int) []theme.Line {
	env := a.env
	if a.blocked != nil {
		return wrap(env.Tr.Error(a.blocked), env.Theme.Warn, width)
	}
	// Not by words, which would separate an option from its dashes.
	return wrap(ansi.Hardwrap(theme.Clean(a.preview), width, true), env.Theme.Text, width)
}

// review checks the draft and asks whether to save it.
func (a *accountForm) review() tea.Cmd {
	a.main.moveTo(a.main.focus) // masks what has just been typed
	d, err := a.draft()
	if err != nil {
		return a.fail(err)
	}
	var (
		session, tr, file = a.env.Session, a.env.Tr, a.pictureFile()
		launches          = a.launches()
		line              string
		blocked           error
	)
	return a.await(func() (err error) {
		if file != "" {
			d.Picture, err = session.Files().ReadPicture(file)
			if err != nil {
				return &config.Mistake{Key: a.avatar.key, Err: err}
			}
		}
		_, err = session.Accounts().Check(d)
		if err == nil && launches {
			line, blocked = session.Accounts().Preview(d.Account)
		}
		return err
	}, func() tea.Cmd {
		a.refreshes++
		a.preview, a.blocked = line, blocked
		rows := []*row{a.textRow(tr.T("Save %s?", d.Name))}
		if d.Style != nil {
			rows = append(rows, a.textRow(tr.T("This also writes %s.", d.Style.Was.Path)), a.sharedCharacterWarning(d.Style))
		} else if a.style != nil {
			rows = append(rows, a.warningRow(tr.T("Your text for %s will not be saved, as the character, kind or folder has changed. Go back and press Edit character to keep it.", a.style.Was.Name)))
		}
		if launches {
			rows = append(rows, a.textRow(""), a.textRow(d.Env.Masked()), &row{text: a.previewLines})
			rows[len(rows)-2].shown = func() bool { return len(d.Env) > 0 }
		}
		return a.push(&page{title: a.main.title, rows: rows, buttons: []*row{
			button(tr.T("Save"), func() tea.Cmd { return a.save(d) }), button(tr.T("Back"), a.pop),
		}})
	})
}

func (a *accountForm) save(d actions.AccountDraft) tea.Cmd {
	var saved config.Account
	return a.await(func() (err error) {
		saved, err = a.env.Session.Accounts().Save(d)
		return err
	}, func() tea.Cmd {
		return a.finish(ClosedMsg{Note: a.env.Tr.T("Saved %s.", saved.Name), Account: saved.ID})
	})
}
