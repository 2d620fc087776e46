package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"pullcept/internal/i18n"
)

// A Setting is one key of config.toml. The settings screen, the command and the
// manual's table all come from SettingTable.
type Setting struct {
	Key         string
	Title, Help string   // i18n message ids
	Choices     []string // nil for free text

	field func(*Settings) any // a pointer to a string, int, bool or Duration
}

var (
	languages     = []string{"auto", "en", "ja"}
	themes        = []string{"auto", "dark", "light"}
	notifications = []string{"bell", "desktop", "both", "off"}
	booleans      = []string{"true", "false"}
)

// SettingTable lists every setting but the key bindings.
var SettingTable = []Setting{
	{"language", i18n.Msg("Language"), i18n.Msg("The screen's language. auto follows each terminal's locale."),
		languages, func(s *Settings) any { return &s.Language }},
	{"theme", i18n.Msg("Theme"), i18n.Msg("The background that colours are chosen for. auto asks the terminal."),
		themes, func(s *Settings) any { return &s.Theme }},
	{"notify", i18n.Msg("Notify by"), i18n.Msg("How a mention or a permission request gets your attention."),
		notifications, func(s *Settings) any { return &s.Notify }},
	{"mouse", i18n.Msg("Mouse"), i18n.Msg("Whether pullcept takes the mouse. If not, the terminal selects text."),
		booleans, func(s *Settings) any { return &s.Mouse }},
	{"keys.prefix", i18n.Msg("Prefix key"), i18n.Msg("The key that reaches pullcept from inside a pane."),
		nil, func(s *Settings) any { return &s.Keys.Prefix }},
	{"ssh", i18n.Msg("ssh address"), i18n.Msg("HOST:PORT for invited people; empty for none. A change applies at once, and ends their connections."),
		nil, func(s *Settings) any { return &s.SSH }},
	{"push_after", i18n.Msg("Push after"), i18n.Msg("Push what waits once no admin has touched a screen for this long."),
		nil, func(s *Settings) any { return &s.PushAfter }},
	{"notify_command", i18n.Msg("Notify command"), i18n.Msg("A command that gets each such item as JSON on its input; empty for none."),
		nil, func(s *Settings) any { return &s.NotifyCommand }},
	{"guards.cold_after", i18n.Msg("Cold after"), i18n.Msg("Lock a seat that has been idle this long. 0 never does."),
		nil, func(s *Settings) any { return &s.Guards.ColdAfter }},
	{"guards.cold_tokens", i18n.Msg("Cold tokens"), i18n.Msg("A conversation with fewer tokens is never locked. 0 locks any."),
		nil, func(s *Settings) any { return &s.Guards.ColdTokens }},
	{"guards.loop_posts", i18n.Msg("Loop posts"), i18n.Msg("Pause deliveries after this many posts by seats alone. 0 never does."),
		nil, func(s *Settings) any { return &s.Guards.LoopPosts }},
	{"guards.loop_window", i18n.Msg("Loop window"), i18n.Msg("The time within which those posts are counted."),
		nil, func(s *Settings) any { return &s.Guards.LoopWindow }},
	{"guards.archive_after", i18n.Msg("Archive after"), i18n.Msg("Archive a topic that has been idle this long. 0 never does."),
		nil, func(s *Settings) any { return &s.Guards.ArchiveAfter }},
	{"guards.auto_resume", i18n.Msg("Auto-resume"), i18n.Msg("Tell a seat to go on when its usage limit lifts."),
		booleans, func(s *Settings) any { return &s.Guards.AutoResume }},
}

// FindSetting returns the setting with this key, with or without its table's name.
func FindSetting(key string) (Setting, error) {
	key = strings.ToLower(key)
	i := slices.IndexFunc(SettingTable, func(s Setting) bool { return s.Key == key || strings.HasSuffix(s.Key, "."+key) })
	if i < 0 {
		return Setting{}, i18n.Errorf("there is no setting %q; `pullcept settings` lists them", key)
	}
	return SettingTable[i], nil
}

// Get returns the setting's value as a person would type it.
func (s Setting) Get(from Settings) string {
	return fmt.Sprint(reflect.ValueOf(s.field(&from)).Elem().Interface())
}

// Set reads a value that a person typed. Its error is a Mistake with the key.
func (s Setting) Set(in *Settings, text string) (err error) {
	text = strings.TrimSpace(text)
	if s.Choices != nil {
		if err := oneOf(&text, s.Choices...); err != nil {
			return atKey(s.Key, err)
		}
	}
	switch field := s.field(in).(type) {
	case *int:
		*field, err = strconv.Atoi(keyword(text))
		if err != nil {
			err = checkCount(-1)
		}
	case *bool:
		*field = text == "true"
	case *Duration:
		err = field.UnmarshalText([]byte(text))
	case *string:
		*field = text
	}
	return atKey(s.Key, err)
}
