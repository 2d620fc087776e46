// Package i18n translates what people read. A message's id is its English
// text, so English needs no catalogue and a missing translation still reads.
// Text for models and for scripts never passes through here.
package i18n

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	goi18n "github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// The languages that pullcept speaks.
const (
	English  = "en"
	Japanese = "ja"
)

//go:embed ja/*.toml
var catalogues embed.FS

// Translator speaks one language. The zero value speaks English.
type Translator struct {
	localizer *goi18n.Localizer
}

// New returns the translator for a language that Choose returned.
func New(lang string) Translator {
	if lang == Japanese {
		return Translator{japanese()}
	}
	return Translator{}
}

// Choose picks the language: the setting unless it is "auto", else the first
// of LC_ALL, LC_MESSAGES and LANG that is set, else the system's.
func Choose(setting string, getenv func(string) string) string {
	for _, name := range []string{setting, getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG"), getenv(SystemLanguage)} {
		switch name = strings.ToLower(name); {
		case name == "" || name == "auto":
		case strings.HasPrefix(name, Japanese):
			return Japanese
		default:
			return English
		}
	}
	return English
}

// SystemLanguage names the variable in which a client passes on its system's
// language, as a tag such as ja-JP, where the locale variables do not tell it.
const SystemLanguage = "PULLCEPT_SYSTEM_LANG"

// Lang returns English or Japanese.
func (t Translator) Lang() string {
	if t.localizer != nil {
		return Japanese
	}
	return English
}

// T translates a message and, given arguments, formats it as fmt.Sprintf does.
// A translation may reorder them with %[n]s.
func (t Translator) T(message string, args ...any) string {
	text := t.lookup(message)
	if len(args) == 0 {
		return text
	}
	return fmt.Sprintf(text, args...)
}

// N is T for a message that depends on a count. Japanese has one form, whose
// id is the plural.
func (t Translator) N(n int, one, other string, args ...any) string {
	if n == 1 && t.localizer == nil {
		return t.T(one, args...)
	}
	return t.T(other, args...)
}

// Msg marks a string in a table as one that T will be given later.
func Msg(message string) string { return message }

func (t Translator) lookup(message string) string {
	if t.localizer == nil {
		return message
	}
	text, err := t.localizer.Localize(&goi18n.LocalizeConfig{MessageID: message, TemplateParser: template.IdentityParser{}})
	if err != nil {
		return message
	}
	return text
}

var japanese = sync.OnceValue(func() *goi18n.Localizer {
	bundle := goi18n.NewBundle(language.Japanese)
	messages, err := readCatalogues()
	if err != nil {
		panic(err) // the catalogues are compiled in, and a test reads them
	}
	for id, text := range messages {
		bundle.MustAddMessages(language.Japanese, &goi18n.Message{ID: id, Other: text})
	}
	return goi18n.NewLocalizer(bundle, Japanese)
})

// readCatalogues reads the files as plain tables of text, because go-i18n's
// own file format reserves keys such as "id", "left" and "other".
func readCatalogues() (map[string]string, error) {
	messages := map[string]string{}
	names, _ := fs.Glob(catalogues, "ja/*.toml") // fails only for a bad pattern
	for _, name := range names {
		data, err := catalogues.ReadFile(name)
		if err == nil {
			err = toml.Unmarshal(data, &messages)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return messages, nil
}
