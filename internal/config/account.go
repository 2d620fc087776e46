package config

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"pullcept/internal/i18n"
)

// The kinds of account that are not seats.
const (
	KindPerson = "person"
	KindMCP    = "mcp"
)

// The values of Account.Wake, Account.Mode and Account.Avatar that mean something.
const (
	WakeAll     = "all"
	WakeMention = "mention"
	ModeHooks   = "hooks"
	AvatarImage = "image" // the picture at Home.Avatar
)

// Limits on accounts.
const (
	MaxNameLength = 64   // characters
	maxBrief      = 8000 // characters
	maxAccounts   = 1000
	maxID         = 200 // bytes
)

// An Account is a participant's lasting identity: a person, a seat's CLI with
// its launch line, or a local MCP server.
type Account struct {
	ID       string   `toml:"id"`                  // never changes, and is safe as a file name
	Name     string   `toml:"name"`                // for speaking and addressing; may repeat
	FullName string   `toml:"full_name,omitempty"` // empty if the same as Name
	Kind     string   `toml:"kind"`
	Hue      *float64 `toml:"hue,omitempty"`    // OKLCH degrees; nil lets the screen choose
	Avatar   string   `toml:"avatar,omitempty"` // an emoji, AvatarImage or empty

	// Via is a command that runs its arguments on another machine, where Dir and Command then are.
	Via       string   `toml:"via,omitempty"`
	Dir       string   `toml:"dir,omitempty"`
	Command   string   `toml:"command,omitempty"` // empty for the kind's own
	Args      []string `toml:"args,omitempty"`
	Character string   `toml:"character,omitempty"`
	Worktree  bool     `toml:"worktree,omitempty"`
	Wake      string   `toml:"wake,omitempty"` // WakeMention, or empty for every post
	Mode      string   `toml:"mode,omitempty"` // ModeHooks, or empty for the kind's best way

	Brief   string `toml:"brief,omitempty"`   // added to the seat's instructions
	Project string `toml:"project,omitempty"` // the folder of the project that it belongs to, if any

	// For a CLI that has no adapter: the arguments that replace Args on a
	// resume, and regular expressions that recognise its screens. Preset names
	// ready-made ones, which the account's own add to or replace.
	Preset     string   `toml:"preset,omitempty"`
	ResumeArgs []string `toml:"resume_args,omitempty"`
	Ready      string   `toml:"ready,omitempty"`
	Busy       string   `toml:"busy,omitempty"`
	Dialog     string   `toml:"dialog,omitempty"`

	NoAutoResume bool `toml:"no_auto_resume,omitempty"` // stay stopped when a usage limit lifts
	ControlSeats bool `toml:"control_seats,omitempty"`  // may start and stop other seats
	// RemoteControl turns on the CLI's own remote control, for its maker's phone app.
	RemoteControl bool `toml:"remote_control,omitempty"`

	Server string `toml:"server,omitempty"` // for KindMCP, the key in mcp-servers.json
	Env    Env    `toml:"env,omitempty"`
}

// IsSeat reports whether the account runs in a pane.
func (a Account) IsSeat() bool { return a.Kind != KindPerson && a.Kind != KindMCP }

func (a Account) clone() Account {
	if a.Hue != nil {
		a.Hue = new(*a.Hue)
	}
	a.Args, a.ResumeArgs, a.Env = slices.Clone(a.Args), slices.Clone(a.ResumeArgs), maps.Clone(a.Env)
	return a
}

// SameName reports whether two names are one, apart from letter case, the kind of
// their spaces and the way that their accents are composed. It finds an account by its
// name. room.SameName is wider: it also matches names that only look alike.
func SameName(a, b string) bool { return strings.EqualFold(normalizeName(a), normalizeName(b)) }

// normalizeName gives a name the spelling that someone who mentions it would type.
func normalizeName(name string) string {
	words := strings.FieldsFunc(strings.TrimSpace(name), func(r rune) bool { return unicode.Is(unicode.Zs, r) })
	return norm.NFC.String(strings.Join(words, " "))
}

var (
	idPattern  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_%-]*$`)
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)`)
)

// ValidID reports whether id can name a file on every system.
func ValidID(id string) bool {
	return len(id) <= maxID && idPattern.MatchString(id) && !deviceName.MatchString(id)
}

// check normalizes the values, and returns the first that is wrong.
func (a *Account) check(seatKinds []string) error {
	a.Name, a.FullName = normalizeName(a.Name), normalizeName(a.FullName)
	a.Avatar, a.Character = strings.TrimSpace(a.Avatar), strings.TrimSpace(a.Character)
	a.Brief = strings.TrimSpace(strings.ReplaceAll(a.Brief, "\r\n", "\n"))
	a.Via = strings.TrimSpace(a.Via)
	if a.FullName == a.Name {
		a.FullName = ""
	}
	found := []error{
		atKey("name", CheckName(a.Name)),
		atKey("kind", checkKind(&a.Kind, seatKinds)),
		atKey("hue", checkHue(a.Hue)),
		atKey("avatar", checkAvatar(a.Avatar)),
		atKey("wake", oneOf(&a.Wake, WakeAll, WakeMention)),
		atKey("mode", oneOf(&a.Mode, "", ModeHooks)),
		atKey("ready", checkPattern(a.Ready)),
		atKey("busy", checkPattern(a.Busy)),
		atKey("dialog", checkPattern(a.Dialog)),
		atKey("via", a.checkVia()),
		a.Env.check(),
	}
	if a.Wake == WakeAll {
		a.Wake = ""
	}
	if a.ID != "" && !ValidID(a.ID) {
		found = append(found, atKey("id", i18n.Errorf("%q cannot be an id; use letters, digits, - and _, or leave the line out", a.ID)))
	}
	if utf8.RuneCountInString(a.Brief) > maxBrief {
		found = append(found, atKey("brief", i18n.Errorf("a brief has at most %d characters", maxBrief)))
	}
	if a.FullName != "" {
		found = append(found, atKey("full_name", CheckName(a.FullName)))
	}
	if a.Character != "" {
		found = append(found, atKey("character", checkCharacterName(a.Character)))
	}
	if a.Kind == KindMCP && a.Server == "" {
		found = append(found, atKey("server", i18n.Errorf("name an entry of mcp-servers.json")))
	}
	return cmp.Or(found...)
}

// CheckName refuses a name that is empty, too long, or could disturb a terminal.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return i18n.Errorf("a name is needed")
	case utf8.RuneCountInString(name) > MaxNameLength:
		return i18n.Errorf("a name has at most %d characters", MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, isControl):
		return i18n.Errorf("a name cannot hold line breaks, control or direction characters")
	}
	return nil
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func checkKind(kind *string, seatKinds []string) error {
	*kind = keyword(*kind)
	if *kind == "" {
		return i18n.Errorf("a kind is needed")
	}
	if seatKinds == nil {
		return nil
	}
	return oneOf(kind, append(slices.Clone(seatKinds), KindPerson, KindMCP)...)
}

func checkHue(hue *float64) error {
	if hue != nil && (math.IsNaN(*hue) || *hue < 0 || *hue > 360) {
		return i18n.Errorf("a colour is a number from 0 to 360")
	}
	return nil
}

func checkAvatar(avatar string) error {
	if avatar != AvatarImage && !IsEmoji(avatar) && avatar != "" {
		return i18n.Errorf("an avatar is one emoji or letter, or a picture")
	}
	return nil
}

// IsEmoji reports whether text is drawn as one character, as an avatar must be.
func IsEmoji(text string) bool {
	return len(text) <= MaxNameLength && utf8.ValidString(text) &&
		uniseg.GraphemeClusterCount(text) == 1 && !strings.ContainsFunc(text, isControl)
}

// checkPattern refuses a screen pattern that is not a regular expression.
func checkPattern(pattern string) error {
	if _, err := regexp.Compile(pattern); err != nil {
		return i18n.Errorf("this is not a regular expression: %w", err)
	}
	return nil
}
