package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"pullcept/internal/i18n"
)

// Settings are the contents of config.toml.
type Settings struct {
	Version  int    `toml:"version"`
	Language string `toml:"language"` // auto, en or ja
	Theme    string `toml:"theme"`    // auto, dark or light
	Notify   string `toml:"notify"`   // bell, desktop, both or off
	Mouse    bool   `toml:"mouse"`
	SSH      string `toml:"ssh"` // where invited people connect; empty for nowhere
	Keys     Keys   `toml:"keys"`
	Guards   Guards `toml:"guards"`

	// PushAfter is how long the admins' screens go untouched before what waits is pushed.
	PushAfter     Duration `toml:"push_after"`
	NotifyCommand string   `toml:"notify_command"` // for the system's shell; empty for none
}

// Keys are a person's changes to the key bindings.
type Keys struct {
	Prefix string `toml:"prefix"`
	// Bind maps an action's name to its keys. An empty list leaves it with none.
	Bind map[string][]string `toml:"bind,omitempty"`
}

// Guards keep an unattended room from spending its owner's quota. A zero
// duration or LoopPosts turns that guard off.
type Guards struct {
	ColdAfter    Duration `toml:"cold_after"`
	ColdTokens   int      `toml:"cold_tokens"`
	LoopPosts    int      `toml:"loop_posts"`
	LoopWindow   Duration `toml:"loop_window"`
	ArchiveAfter Duration `toml:"archive_after"`
	AutoResume   bool     `toml:"auto_resume"`
}

// Defaults returns the settings of a home folder with no config.toml.
func Defaults() Settings {
	return Settings{
		Version: formatVersion, Language: "auto", Theme: "auto", Notify: "bell", Mouse: true,
		Keys: Keys{Prefix: "ctrl+q"}, PushAfter: Duration{2 * time.Minute},
		Guards: Guards{
			ColdAfter: Duration{time.Hour}, ColdTokens: 50000,
			LoopPosts: 40, LoopWindow: Duration{10 * time.Minute}, AutoResume: true,
		},
	}
}

func (s Settings) clone() Settings {
	s.Keys.Bind = maps.Clone(s.Keys.Bind)
	return s
}

// check normalizes the values, and returns the first that is wrong.
func (s *Settings) check(opts Options) error {
	s.Version = formatVersion
	s.Keys.Prefix = keyword(s.Keys.Prefix)
	s.SSH, s.NotifyCommand = strings.TrimSpace(s.SSH), strings.TrimSpace(s.NotifyCommand)
	return cmp.Or(
		atKey("language", oneOf(&s.Language, languages...)),
		atKey("theme", oneOf(&s.Theme, themes...)),
		atKey("notify", oneOf(&s.Notify, notifications...)),
		atKey("ssh", checkAddress(s.SSH)),
		atKey("guards.cold_tokens", checkCount(s.Guards.ColdTokens)),
		atKey("guards.loop_posts", checkCount(s.Guards.LoopPosts)),
		s.Keys.check(opts.CheckKeys),
	)
}

func (k Keys) check(checkKeys func(prefix string, bind map[string][]string) error) error {
	if k.Prefix == "" {
		return atKey("keys.prefix", i18n.Errorf("name a key, such as ctrl+q"))
	}
	if checkKeys == nil {
		return nil
	}
	whole := checkKeys(k.Prefix, k.Bind)
	if whole == nil {
		return nil
	}
	// Try the lines one by one, to say which of them is at fault.
	if err := checkKeys(k.Prefix, nil); err != nil {
		return atKey("keys.prefix", err)
	}
	for _, action := range slices.Sorted(maps.Keys(k.Bind)) {
		if err := checkKeys(k.Prefix, map[string][]string{action: k.Bind[action]}); err != nil && err.Error() == whole.Error() {
			return atKey("keys.bind."+action, err)
		}
	}
	return atKey("keys.bind", whole)
}

// keyword normalizes a typed word or number: lower case, no full-width letters.
func keyword(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }

// oneOf makes *value a keyword and checks that it is among choices. An empty
// value becomes the first of them.
func oneOf(value *string, choices ...string) error {
	word := keyword(*value)
	if word == "" {
		word = choices[0]
	}
	if !slices.Contains(choices, word) {
		return i18n.Errorf("%q is not one of: %s", *value, strings.TrimPrefix(strings.Join(choices, ", "), ", "))
	}
	*value = word
	return nil
}

func checkCount(n int) error {
	if n < 0 {
		return i18n.Errorf("write a whole number, 0 or more")
	}
	return nil
}

func checkAddress(addr string) error {
	if addr == "" {
		return nil
	}
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return i18n.Errorf("%q is not an address; write it as HOST:PORT, such as 0.0.0.0:2222", addr)
	}
	return nil
}

// Duration is a length of time written as "90s", "60m", "12h", "30d" or "0".
type Duration struct{ time.Duration }

const day = 24 * time.Hour

// UnmarshalText refuses a bare number other than 0, whose unit would be a guess.
func (d *Duration) UnmarshalText(text []byte) error {
	word := strings.ReplaceAll(keyword(string(text)), " ", "")
	scale := int64(1)
	if days, ok := strings.CutSuffix(word, "d"); ok {
		word, scale = days+"h", 24
	}
	n, err := time.ParseDuration(word)
	if err != nil || n < 0 || int64(n) > int64(100*365*day)/scale {
		return i18n.Errorf("%q is not a length of time such as 90s, 60m, 12h, 30d or 0", string(text))
	}
	d.Duration = time.Duration(int64(n) * scale)
	return nil
}

// MarshalText writes what String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String uses the one unit that a person would.
func (d Duration) String() string {
	switch {
	case d.Duration == 0:
		return "0"
	case d.Duration%day == 0:
		return fmt.Sprintf("%dd", d.Duration/day)
	case d.Duration%time.Hour == 0 && d.Duration > time.Hour:
		return fmt.Sprintf("%dh", d.Duration/time.Hour)
	case d.Duration%time.Minute == 0:
		return fmt.Sprintf("%dm", d.Duration/time.Minute)
	}
	return d.Duration.String()
}

// keyList is a list of keys that may also be written as one string.
type keyList []string

func (l *keyList) UnmarshalText(text []byte) error {
	*l = keyList{string(text)}
	return nil
}

func parseSettings(path string, text []byte, opts Options) (Settings, error) {
	var file struct {
		Settings
		Keys struct {
			Prefix string             `toml:"prefix"`
			Bind   map[string]keyList `toml:"bind"`
		} `toml:"keys"`
	}
	file.Settings, file.Keys.Prefix = Defaults(), Defaults().Keys.Prefix
	if err := decodeTOML(path, text, &file); err != nil {
		return Settings{}, err
	}
	s := file.Settings
	s.Keys.Prefix = file.Keys.Prefix
	if len(file.Keys.Bind) > 0 {
		s.Keys.Bind = map[string][]string{}
	}
	for action, keys := range file.Keys.Bind {
		s.Keys.Bind[action] = keys
	}
	err := s.check(opts)
	return s, locate(err, path, text, "")
}
