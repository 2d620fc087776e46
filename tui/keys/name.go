package keys

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
)

const locks = uv.ModCapsLock | uv.ModNumLock | uv.ModScrollLock

// Name spells a key press the way the table does. A press that produces text
// is named by that text whatever was held, so AltGr+Q is "@" and never a
// shortcut.
func Name(k uv.Key) string {
	if Types(k) && k.Text != " " {
		return k.Text
	}
	k.Mod &^= locks
	if unicode.IsUpper(k.Code) {
		k.Code, k.Mod = unicode.ToLower(k.Code), k.Mod|uv.ModShift
	}
	return k.Keystroke()
}

// Types reports whether a key press stands for text.
func Types(k uv.Key) bool {
	const altGr = uv.ModCtrl | uv.ModAlt
	held := k.Mod &^ (locks | uv.ModShift)
	return k.Text != "" && (held == 0 || held == altGr)
}

var (
	modifiers = []string{"ctrl", "alt", "shift", "meta", "hyper", "super"}
	named     = strings.Fields("enter tab backspace esc space up down left right insert delete pgup pgdown home end " +
		"f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12")
	aliases = map[string]string{
		"control": "ctrl", "option": "alt", "escape": "esc", "return": "enter",
		"pageup": "pgup", "pagedown": "pgdown", "del": "delete",
	}
)

// canonical turns a key as a user writes it ("Ctrl+A", "shift+g") into the
// name that Name gives the press.
func canonical(written string) (string, error) {
	base, held := written, []string(nil)
	if i := strings.LastIndex(written[:max(len(written)-1, 0)], "+"); i >= 0 {
		base, held = written[i+1:], strings.Split(written[:i], "+")
	}
	word := func(s string) string {
		s = strings.ToLower(s)
		if a, ok := aliases[s]; ok {
			return a
		}
		return s
	}
	unknown := i18n.Errorf("%q is not a key; write it like ctrl+a, alt+enter, f2 or G", written)
	for i := range held {
		held[i] = word(held[i])
		if !slices.Contains(modifiers, held[i]) {
			return "", unknown
		}
	}
	r, size := utf8.DecodeRuneInString(base)
	switch single := base != "" && size == len(base) && unicode.IsPrint(r); {
	case single && len(held) == 0:
		return base, nil
	case single && len(held) == 1 && held[0] == "shift":
		return strings.ToUpper(base), nil
	case !single && !slices.Contains(named, word(base)):
		return "", unknown
	}
	var name strings.Builder
	for _, m := range modifiers {
		if slices.Contains(held, m) {
			name.WriteString(m + "+")
		}
	}
	return name.String() + word(base), nil
}

var labels = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgup": "PgUp", "pgdown": "PgDn"}

// Label writes a key's name as it is printed on a keyboard: "Ctrl+Q".
func Label(name string) string {
	if utf8.RuneCountInString(name) == 1 {
		return name
	}
	parts := strings.SplitAfter(name, "+")
	for i, p := range parts {
		if l, ok := labels[p]; ok {
			parts[i] = l
		} else if r, size := utf8.DecodeRuneInString(p); size > 0 {
			parts[i] = string(unicode.ToUpper(r)) + p[size:]
		}
	}
	return strings.Join(parts, "")
}
