package config

import (
	"fmt"

	"pullcept/internal/i18n"
)

// A Mistake says where a file is wrong, and what to do about it.
type Mistake struct {
	File string
	Line int    // from 1; 0 if the whole file is at fault
	Key  string // dotted, such as "guards.cold_after"; may be empty
	Err  error
}

// explain is the mistake as an error that i18n can translate.
func (m *Mistake) explain() error {
	where := m.File
	if m.Line > 0 {
		where = fmt.Sprintf("%s:%d", where, m.Line)
	}
	switch {
	case where == "":
		where = m.Key
	case m.Key != "":
		where += ": " + m.Key
	}
	return i18n.Errorf("%s: %w", where, m.Err)
}

func (m *Mistake) Error() string { return m.explain().Error() }

// Unwrap returns the whole message in a form that can be translated.
func (m *Mistake) Unwrap() error { return m.explain() }

// atKey ties err, if there is one, to a key.
func atKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return &Mistake{Key: key, Err: err}
}
