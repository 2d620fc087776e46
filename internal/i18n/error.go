package i18n

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// message is an error that remembers how its text was made, so that each
// reader can have it in their own language.
type message struct {
	english error
	format  string
	args    []any
}

func (m *message) Error() string { return m.english.Error() }
func (m *message) Unwrap() error { return m.english }

// Errorf is fmt.Errorf for an error that Translator.Error can translate.
func Errorf(format string, args ...any) error {
	return &message{english: fmt.Errorf(format, args...), format: format, args: args}
}

// Error returns an error's text with every part that Errorf made translated.
// An error from a package that cannot import this one is looked up by its text.
func (t Translator) Error(err error) string {
	if t.localizer == nil {
		return err.Error()
	}
	var causes []error
	switch e := err.(type) { //nolint:errorlint // each layer is translated on its own
	case Worded:
		if t.Lang() == Japanese {
			return e.Japanese
		}
	case *message:
		args := slices.Clone(e.args)
		for i, arg := range args {
			if cause, ok := arg.(error); ok {
				args[i] = errors.New(t.Error(cause)) // still an error, for %w
			}
		}
		return fmt.Errorf(t.lookup(e.format), args...).Error()
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	text := t.lookup(err.Error())
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), t.Error(cause), 1)
		}
	}
	return text
}
