package config

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pullcept/internal/i18n"
)

// The values of ProjectFile.Land.
const (
	LandAsk  = "ask"
	LandAuto = "auto"
)

// Limits on a project's file, all of which a person has to read before agreeing to it.
const (
	maxProjectFile = 256 << 10
	maxTeam        = 32
)

// A ProjectFile is what a .pullcept.toml says. It may be a stranger's work.
type ProjectFile struct {
	Version int        `toml:"version,omitempty"`
	Setup   string     `toml:"setup,omitempty"` // runs in each new worktree
	Check   string     `toml:"check,omitempty"` // must pass on the merged code
	Land    string     `toml:"land,omitempty"`  // LandAuto, or empty to ask
	Seats   []TeamSeat `toml:"seat,omitempty"`
}

// A TeamSeat has the keys of an Account that a project's file may set. A key that
// is added to Account stays out of a stranger's reach until it is added here.
type TeamSeat struct {
	Name         string   `toml:"name"`
	FullName     string   `toml:"full_name,omitempty"`
	Kind         string   `toml:"kind"`
	Hue          *float64 `toml:"hue,omitempty"`
	Avatar       string   `toml:"avatar,omitempty"`
	Command      string   `toml:"command,omitempty"`
	Args         []string `toml:"args,omitempty"`
	Character    string   `toml:"character,omitempty"`
	Worktree     bool     `toml:"worktree,omitempty"`
	Wake         string   `toml:"wake,omitempty"`
	Mode         string   `toml:"mode,omitempty"`
	Preset       string   `toml:"preset,omitempty"`
	ResumeArgs   []string `toml:"resume_args,omitempty"`
	Ready        string   `toml:"ready,omitempty"`
	Busy         string   `toml:"busy,omitempty"`
	Dialog       string   `toml:"dialog,omitempty"`
	NoAutoResume bool     `toml:"no_auto_resume,omitempty"`
	Brief        string   `toml:"brief,omitempty"`
}

// ownerKeys are the keys of an account that only its owner sets.
var ownerKeys = []string{"id", "dir", "env", "via", "control_seats", "remote_control", "server", "project"}

// TeamSeatOf returns the part of an account that a project's file can hold.
func TeamSeatOf(a Account) TeamSeat {
	if a.Avatar == AvatarImage { // the picture lies in the home folder
		a.Avatar = ""
	}
	return TeamSeat{
		Name: a.Name, FullName: a.FullName, Kind: a.Kind, Hue: a.Hue, Avatar: a.Avatar,
		Command: a.Command, Args: orNil(a.Args), Character: a.Character, Worktree: a.Worktree, Wake: a.Wake, Mode: a.Mode, Preset: a.Preset,
		ResumeArgs: orNil(a.ResumeArgs), Ready: a.Ready, Busy: a.Busy, Dialog: a.Dialog, NoAutoResume: a.NoAutoResume, Brief: a.Brief,
	}
}

func orNil(words []string) []string { return append([]string(nil), words...) }

// Apply returns a with the seat's keys. Those that only an owner sets are kept, and
// so is a picture.
func (t TeamSeat) Apply(a Account) Account {
	if a.Avatar != AvatarImage {
		a.Avatar = t.Avatar
	}
	a.Name, a.FullName, a.Kind, a.Preset, a.Hue = t.Name, t.FullName, t.Kind, t.Preset, t.Hue
	a.Command, a.Args, a.Character, a.Worktree, a.Wake, a.Mode = t.Command, t.Args, t.Character, t.Worktree, t.Wake, t.Mode
	a.ResumeArgs, a.Ready, a.Busy, a.Dialog, a.NoAutoResume, a.Brief = t.ResumeArgs, t.Ready, t.Busy, t.Dialog, t.NoAutoResume, t.Brief
	return a.clone()
}

// ReadProjectFile reads and checks a .pullcept.toml. A mistake names its line and key.
// It also returns the text that it read, with LF line ends.
func (s *Store) ReadProjectFile(path string) (ProjectFile, string, error) {
	text, err := ReadText(path)
	if err != nil {
		return ProjectFile{}, "", err
	}
	if len(text) > maxProjectFile {
		return ProjectFile{}, "", tooLarge(path, maxProjectFile)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // a shell takes a CR for part of a word
	var file ProjectFile
	if err := decodeTOML(path, text, &file); err != nil {
		return ProjectFile{}, "", explainOwnerKey(err)
	}
	file.Version, file.Setup, file.Check = 0, strings.TrimSpace(file.Setup), strings.TrimSpace(file.Check)
	if err := oneOf(&file.Land, LandAsk, LandAuto); err != nil {
		return ProjectFile{}, "", locate(atKey("land", err), path, text, "")
	}
	if file.Land == LandAsk {
		file.Land = ""
	}
	for i := range file.Seats {
		if err := s.checkTeamSeat(&file.Seats[i], file.Seats[:i]); err != nil {
			return ProjectFile{}, "", locate(err, path, text, "seat."+strconv.Itoa(i))
		}
	}
	return file, string(text), nil
}

func explainOwnerKey(err error) error {
	if m, ok := errors.AsType[*Mistake](err); ok {
		rest, inSeat := strings.CutPrefix(m.Key, "seat.")
		if key, _, _ := strings.Cut(rest, "."); inSeat && slices.Contains(ownerKeys, key) {
			m.Err = i18n.Errorf("a project's file cannot set this; remove the line")
		}
	}
	return err
}

// checkTeamSeat normalizes a seat's values, and returns the first that is wrong.
func (s *Store) checkTeamSeat(seat *TeamSeat, earlier []TeamSeat) error {
	a := seat.Apply(Account{})
	a.Kind = keyword(a.Kind)
	if !a.IsSeat() {
		return atKey("kind", i18n.Errorf("a team has only seats; name a kind of CLI"))
	}
	if a.Kind != "" && s.opts.Kinds != nil {
		if err := oneOf(&a.Kind, s.opts.Kinds...); err != nil {
			return atKey("kind", err)
		}
	}
	if err := a.check(nil); err != nil {
		return err
	}
	switch {
	case len(earlier) >= maxTeam:
		return atKey("name", i18n.Errorf("a team has at most %d seats; remove some", maxTeam))
	case slices.ContainsFunc(earlier, func(other TeamSeat) bool { return SameName(other.Name, a.Name) }):
		return atKey("name", i18n.Errorf("there is already an account named %s; choose another name", a.Name))
	}
	*seat = TeamSeatOf(a)
	return nil
}

// TOML returns the file's text, with no comments.
func (f ProjectFile) TOML() []byte {
	text, _ := toml.Marshal(f) // no value of these types fails
	return text
}
