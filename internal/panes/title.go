package panes

import "pullcept/internal/i18n"

// A Title names a pane.
type Title struct {
	Name string // a command or an account's name, which is never translated
	// Message, if set, is translated, and has a %s for Name.
	Message string
}

// In returns the title in a reader's language.
func (t Title) In(tr i18n.Translator) string {
	if t.Message == "" {
		return t.Name
	}
	return tr.T(t.Message, t.Name)
}
