// Package look is what the panels, panes and dialogs of one terminal share:
// its colours, language and keys, and the way in which they all put a seat's
// state, a time or a key into words.
package look

import (
	"fmt"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// Look belongs to one terminal. Parts keep the pointer, and so follow a change
// of settings.
type Look struct {
	*theme.Theme
	Tr   i18n.Translator
	Keys *keys.Map
	Zone *time.Location // nil means the host's
}

// Reader is whom events and times are worded for.
func (l *Look) Reader() event.Reader { return event.Reader{Translator: l.Tr, Zone: l.Zone} }

// Kind names an account's kind. That of a CLI is what people type, and so is not translated.
func (l *Look) Kind(a config.Account) string {
	if a.Kind == config.KindPerson {
		return l.Tr.T("person")
	}
	return a.Kind
}

// Hint is a key and what it does.
type Hint struct{ Key, Text string }

// Hint returns the hint of an action, in the table's words.
func (l *Look) Hint(a keys.Action) Hint {
	return Hint{l.Keys.Label(a), l.Tr.T(l.Keys.Binding(a).Hint)}
}

// Hints returns the hints of a context.
func (l *Look) Hints(c keys.Context) []Hint {
	var hints []Hint
	for _, b := range l.Keys.Bindings(c) {
		if b.Hint != "" {
			hints = append(hints, l.Hint(b.Action))
		}
	}
	return hints
}

// HintLine writes as many whole hints as fit in width. One whose action has no
// key is left out.
func (l *Look) HintLine(hints []Hint, width int) theme.Line {
	var line theme.Line
	used := 0
	for _, h := range hints {
		part := theme.Line{{Text: h.Key, Style: l.Key}, {Text: " " + h.Text, Style: l.Muted}}
		if used > 0 {
			part = append(theme.Line{{Text: "  "}}, part...)
		}
		if h.Key == "" {
			continue
		}
		used += part.Width()
		if used > width {
			break
		}
		line = append(line, part...)
	}
	return line
}

// Span says how long something took, in its two largest units.
func (l *Look) Span(d time.Duration) string {
	minutes := int(d.Minutes())
	switch hours := minutes / 60; {
	case hours >= 24:
		return l.Tr.T("%d d %d h", hours/24, hours%24)
	case hours > 0:
		return l.Tr.T("%d h %d min", hours, minutes%60)
	}
	return l.Tr.T("%d min", max(minutes, 0))
}

// Clock writes a time, with its date unless that is today.
func (l *Look) Clock(t time.Time) string {
	t = l.Reader().In(t)
	if t.Format(time.DateOnly) == l.Reader().In(time.Now()).Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format(l.Tr.T("Jan 2 15:04"))
}

// Weekday names the day of a time briefly.
func (l *Look) Weekday(t time.Time) string {
	return strings.Fields(l.Tr.T("Sun Mon Tue Wed Thu Fri Sat"))[l.Reader().In(t).Weekday()]
}

// Clock is Look.Clock in English and the host's zone.
func Clock(t time.Time) string { return new(Look).Clock(t) }

// Tokens writes a count of tokens briefly: 82k.
func Tokens(n int) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%dk", n/1000)
	}
	return fmt.Sprint(n)
}
