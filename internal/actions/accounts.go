package actions

import (
	"cmp"
	"context"
	"image"
	"maps"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
)

// Accounts makes, edits and deletes accounts, with their characters and avatars.
type Accounts struct{ *caller }

// Accounts returns the part of the session for accounts.
func (s *Session) Accounts() Accounts { return Accounts{&s.caller} }

// An AccountDraft is an account being made or edited, with all that is saved
// along with it. Nothing is written before Save.
type AccountDraft struct {
	config.Account
	// Picture, if set, becomes the avatar.
	Picture image.Image
	// Style, if set, is a new text for the character's file.
	Style *CharacterEdit

	// What the draft was made from. A server's command, arguments and environment
	// are edited in Account, as a seat's are, and saved in its entry.
	was      config.Account
	wasEntry config.Server
}

// List returns every account. How they are launched is left out for a
// caller who may not manage them.
func (s Accounts) List() ([]config.Account, error) {
	if err := s.Need(Read); err != nil {
		return nil, err
	}
	all := s.svc.Config.Accounts()
	for i, a := range all {
		if s.Can(ManageAccounts) {
			all[i], _ = s.withServerEntry(a)
		} else {
			all[i] = config.Account{ID: a.ID, Name: a.Name, FullName: a.FullName, Kind: a.Kind, Hue: a.Hue, Avatar: a.Avatar}
		}
	}
	return all, nil
}

// withServerEntry copies an MCP server's command, arguments and environment from its entry
// in mcp-servers.json into its account, where a seat has them. It returns the entry too.
func (s Accounts) withServerEntry(a config.Account) (config.Account, config.Server) {
	entry, ok := s.svc.Config.Server(a.Server)
	if !ok || a.Kind != config.KindMCP {
		return a, config.Server{}
	}
	a.Command, a.Args, a.Env = entry.Command, slices.Clone(entry.Args), maps.Clone(entry.Env)
	return a, entry
}

// Kinds returns the kinds of seat.
func (s *Session) Kinds() []seats.Kind { return s.svc.Seats.Kinds() }

// KindOf returns a kind of seat, or the zero Kind for a person or a server.
func (s *caller) KindOf(a config.Account) seats.Kind {
	kind, _ := s.svc.Seats.Kind(a.Kind)
	return kind
}

// mayEdit lets an admin edit anyone, and other people themselves.
func (s Accounts) mayEdit(id string) error {
	if id != "" && id == s.account {
		return s.Need(EditProfile)
	}
	return s.Need(ManageAccounts)
}

// DraftOf starts an edit of the account with this name or id. A zero
// AccountDraft makes a new account.
func (s Accounts) DraftOf(nameOrID string) (AccountDraft, error) {
	if err := s.Need(Read); err != nil {
		return AccountDraft{}, err
	}
	a, err := s.svc.Config.FindIn(nameOrID, project.Root(s.dir))
	if err == nil {
		err = s.mayEdit(a.ID)
	}
	if err != nil {
		return AccountDraft{}, err
	}
	var d AccountDraft
	d.was, _ = s.svc.Config.Account(a.ID)
	d.Account, d.wasEntry = s.withServerEntry(a)
	return d, nil
}

// Check returns the account as Save would store it, or why it
// would refuse. It touches no file.
func (s Accounts) Check(d AccountDraft) (config.Account, error) {
	if err := s.mayEdit(d.was.ID); err != nil {
		return config.Account{}, err
	}
	d.ID = d.was.ID
	if d.Picture != nil {
		d.Avatar = config.AvatarImage
	}
	if d.Kind == config.KindMCP {
		d.Server = cmp.Or(d.was.Server, d.Server, d.Name, "-") // with no name, that is the mistake to report
	}
	a, err := s.svc.Config.Check(d.Account)
	if err != nil {
		return a, err
	}
	a = leavePreset(a, d.was)
	profile := d.was // with only the changes that EditProfile allows
	profile.Name, profile.FullName, profile.Hue, profile.Avatar = a.Name, a.FullName, a.Hue, a.Avatar
	if !reflect.DeepEqual(a, profile) || d.Picture != nil || d.Style != nil {
		if err := s.Need(ManageAccounts); err != nil {
			return a, err
		}
	}
	return a, cmp.Or(s.checkNameIsFree(a, d.was), s.checkKindFits(a, d.was), s.checkFollowsFile(a, d.was))
}

// leavePreset takes an account's old preset, and that preset's command, off it once it
// has another preset or another kind.
func leavePreset(a, was config.Account) config.Account {
	if was.Preset == "" || a.Preset == was.Preset && a.Kind == was.Kind {
		return a
	}
	if old, _ := preset.Find(was.Preset); a.Command == old.Command { // an unknown one has none
		a.Command = ""
	}
	if a.Kind != preset.Kind {
		a.Preset = ""
	}
	return a
}

func mistakeIn(key string, err error) error { return &config.Mistake{Key: key, Err: err} }

// checkNameIsFree keeps anyone from taking a name that addresses someone else.
// Names that repeat already, as imported ones may, can stay.
func (s Accounts) checkNameIsFree(a, was config.Account) error {
	for _, other := range s.svc.Config.Accounts() {
		apart := other.Project != a.Project && a.IsSeat() && other.IsSeat() // each project may have its own Ada
		takesItsName := config.SameName(other.Name, a.Name) && !config.SameName(was.Name, a.Name)
		if other.ID != was.ID && !apart && takesItsName {
			return mistakeIn("name", i18n.Errorf("there is already an account named %s; choose another name", other.Name))
		}
	}
	taken := []string{room.App().Name}
	if !s.Can(ManageAccounts) {
		taken = append(taken, s.svc.namesOfOthers(was.ID)...)
	}
	isTaken := func(name, old string) bool {
		return !room.SameName(name, old) && name != "" && slices.ContainsFunc(taken, func(t string) bool { return room.SameName(t, name) })
	}
	switch {
	case isTaken(a.Name, was.Name):
		return mistakeIn("name", i18n.Errorf("%s would be taken for someone else; choose another name", a.Name))
	case isTaken(a.FullName, was.FullName):
		return mistakeIn("full_name", i18n.Errorf("%s would be taken for someone else; choose another name", a.FullName))
	}
	return nil
}

// namesOfOthers returns all that addresses another account, or the holder of a token.
func (svc *Service) namesOfOthers(id string) (names []string) {
	for _, other := range svc.Config.Accounts() {
		if other.ID != id {
			names = append(names, other.Name, other.FullName, other.ID)
		}
	}
	for _, token := range svc.access.read().Tokens {
		if token.Account == "" {
			names = append(names, token.Name)
		}
	}
	return names
}

// checkKindFits refuses what the account's kind has no use for, so that nothing
// is accepted and then ignored.
func (s Accounts) checkKindFits(a, was config.Account) error {
	kind := s.KindOf(a)
	_, entryTaken := s.svc.Config.Server(a.Server)
	isNewServer := a.Kind == config.KindMCP && was.ID == ""
	kindHasNoCommand := kind.Name != "" && kind.Command == "" && !kind.BuiltIn
	switch {
	case was.ID != "" && a.Kind != was.Kind && !(a.IsSeat() && was.IsSeat()):
		return mistakeIn("kind", i18n.Errorf("a person, a server and a seat cannot become one another; add a new account"))
	case a.Kind == config.KindPerson && (a.Command != "" || len(a.Args)+len(a.Env) > 0):
		return mistakeIn("command", i18n.Errorf("a person has no command, options or environment"))
	case !a.IsSeat() && (a.Dir != "" || a.Worktree || a.Wake != ""):
		return mistakeIn("dir", i18n.Errorf("only a seat has a working folder, a worktree or a rule for waking"))
	case !a.IsSeat() && a.Brief != "":
		return mistakeIn("brief", i18n.Errorf("only a seat has a brief"))
	case isNewServer && entryTaken:
		return mistakeIn("name", i18n.Errorf("mcp-servers.json already has an entry %q; edit its account", a.Server))
	case a.Command == "" && a.Preset == "" && (isNewServer || kindHasNoCommand):
		return mistakeIn("command", i18n.Errorf("an account of kind %s needs a command", a.Kind))
	case a.Mode != "" && a.Mode != was.Mode && !kind.HookMode:
		return mistakeIn("mode", i18n.Errorf("an account of kind %s has only one way to be given posts", a.Kind))
	case a.RemoteControl && !kind.RemoteControl:
		return mistakeIn("remote_control", i18n.Errorf("an account of kind %s has no remote control", a.Kind))
	case a.RemoteControl && a.Mode == config.ModeHooks:
		return mistakeIn("remote_control", i18n.Errorf("remote control needs the CLI's own server, and so does not work in hook mode"))
	case a.Character != "" && kind.Styles == "" && (kind.Name != "" || !a.IsSeat()):
		return mistakeIn("character", i18n.Errorf("an account of kind %s cannot wear a character", a.Kind))
	}
	return nil
}

// Save stores a draft, unless the account has changed since the draft was
// made. A running seat keeps its launch line until it is next started; a server
// whose entry changed is restarted.
func (s Accounts) Save(d AccountDraft) (config.Account, error) {
	s.svc.editing.Lock()
	defer s.svc.editing.Unlock()
	store := s.svc.Config
	_ = store.Reload() // a mistake in a file that is about to be written is reported by the write
	d.Character = s.characterName(d)
	a, err := s.Check(d)
	if err != nil {
		return a, err
	}
	now, _ := store.Account(d.was.ID)
	if _, entry := s.withServerEntry(now); !reflect.DeepEqual(now, d.was) || !reflect.DeepEqual(entry, d.wasEntry) {
		return a, i18n.Errorf("%s was changed meanwhile, so nothing was saved; open it again", d.was.Name)
	}
	if err := store.CheckAccountsFile(); err != nil {
		return a, err
	}
	if d.Style != nil {
		if err := d.Style.styles.Save(d.Style.Was, d.Style.Text); err != nil {
			return a, err
		}
	}
	if a.Kind == config.KindMCP {
		a, err = s.saveServerEntry(a, d.wasEntry)
		if err != nil {
			return a, err
		}
	}
	a.ID = cmp.Or(a.ID, uuid.NewString())
	if d.Picture != nil {
		if err := s.svc.Home.SaveAvatar(a.ID, d.Picture); err != nil {
			return a, err
		}
	}
	a, err = store.Save(a)
	if err == nil && a.Avatar != config.AvatarImage {
		err = s.svc.Home.RemoveAvatar(a.ID)
	}
	return a, err
}

// Delete ends an account's seats or its server, and deletes it with its keys
// and tokens. Its posts stay. The error may wrap ErrKept, as DismissSeat's.
func (s Accounts) Delete(id string) error {
	if err := s.Need(ManageAccounts); err != nil {
		return err
	}
	if id == s.svc.OwnerID() || id == s.account {
		return i18n.Errorf("your own account and the owner's cannot be deleted")
	}
	if err := s.svc.Config.Remove(id); err != nil {
		return err
	}
	whyKept := s.svc.Seats.EndAccount(context.Background(), id)
	// Its keys and tokens must not work again if an import brings the same id back.
	err := s.svc.access.change(func(file *accessFile) error {
		file.drop(func(c credential) bool { return c.Account == id })
		return nil
	})
	return cmp.Or(err, wrapKept(whyKept))
}

// Preview returns the line that would launch an account, with no secret in it.
// Its error says why a launch would fail.
func (s Accounts) Preview(a config.Account) (string, error) {
	if err := s.Need(ManageAccounts); err != nil {
		return "", err
	}
	switch a.Kind {
	case config.KindPerson:
		return "", nil
	case config.KindMCP:
		return config.JoinArgs(append([]string{a.Command}, a.Args...)), nil
	}
	line, err := s.svc.Seats.PreviewIn(a, s.svc.Projects.Environ("", s.env))
	if err != nil {
		return "", err
	}
	return config.JoinArgs(line), nil
}

// ReadPicture reads a file of the host's as an avatar.
func (s Files) ReadPicture(path string) (image.Image, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	return config.ReadAvatar(config.ExpandHome(path))
}

// Avatar returns an account's picture, or nil if it has none.
func (s *Session) Avatar(id string) (image.Image, error) {
	if err := s.Need(Read); err != nil {
		return nil, err
	}
	if a, _ := s.svc.Config.Account(id); a.Avatar != config.AvatarImage {
		return nil, nil
	}
	return config.ReadAvatar(s.svc.Home.Avatar(id))
}
