package config

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pullcept/internal/i18n"
)

// Mask stands for a secret wherever one would be shown.
const Mask = "********"

// MaxEnvValue bounds one environment value, in bytes.
const MaxEnvValue = 32 << 10

// reservedNames are those that the host gives every seat.
var reservedNames = []string{"PULLCEPT_HOME", "PULLCEPT_ROOM_ID", "PULLCEPT_ACCOUNT_ID", "PULLCEPT_MCP_URL", "PULLCEPT_TOKEN"}

var envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.()-]*$`)

// A Secret is an environment value: sealed once it has been saved, and in the
// clear until then. Printed, logged or written as JSON, it is Mask.
type Secret string

func (Secret) String() string { return Mask }

// GoString hides the value from %#v.
func (Secret) GoString() string { return Mask }

// MarshalJSON hides the value.
func (Secret) MarshalJSON() ([]byte, error) { return json.Marshal(Mask) }

// Env maps the names of environment variables to their values.
type Env map[string]Secret

// Names returns the names in order.
func (e Env) Names() []string { return slices.Sorted(maps.Keys(e)) }

// Merge sets the variables of more. On Windows, whose names ignore letter case,
// each replaces its other spellings, one of which might otherwise win.
func (e Env) Merge(more Env) {
	for name, value := range more {
		if onWindows {
			maps.DeleteFunc(e, func(old string, _ Secret) bool { return strings.EqualFold(old, name) })
		}
		e[name] = value
	}
}

// Masked returns a line NAME=Mask for each variable. ParseEnv reads it back.
func (e Env) Masked() string {
	lines := e.Names()
	for i := range lines {
		lines[i] += "=" + Mask
	}
	return strings.Join(lines, "\n")
}

func (e Env) sealed() bool {
	for _, value := range e {
		if !value.sealed() {
			return false
		}
	}
	return true
}

func (e Env) check() error {
	for _, name := range e.Names() {
		if !envName.MatchString(name) {
			return at("env", errEnvName)
		}
		if err := CheckEnv(name, e[name]); err != nil {
			return at("env."+name, err)
		}
	}
	return nil
}

// errEnvName does not quote the name, which may be a secret pasted in the wrong place.
var errEnvName = i18n.Errorf("write each variable as NAME=value, with letters, digits and _ in the name")

// CheckEnv refuses a variable that an account may not or cannot set.
func CheckEnv(name string, value Secret) error {
	switch {
	case !envName.MatchString(name):
		return errEnvName
	case slices.Contains(reservedNames, strings.ToUpper(name)):
		return i18n.Errorf("pullcept sets %s itself; remove it", name)
	case !value.sealed() && (len(value) > MaxEnvValue || strings.ContainsRune(string(value), 0)):
		return i18n.Errorf("the value of %s must be text of at most %d KiB", name, MaxEnvValue>>10)
	}
	return nil
}

// envPrefix is what a shell needs before an assignment, and people paste with it.
var envPrefix = regexp.MustCompile(`(?i)^(export\s+|set\s+|\$env:)`)

// ParseEnv reads NAME=value lines as people paste them: with quotes, comments,
// "export", "set" or "$env:". Nothing in a value is expanded, and a backslash is
// only special before a quote within double quotes. A value that is Mask keeps
// what old has under that name. No error quotes a value.
func ParseEnv(text string, old Env) (Env, error) {
	env := Env{}
	rest := plainLines.Replace(strings.TrimPrefix(text, byteOrderMark))
	for number := 1; rest != ""; number++ {
		line, after, _ := strings.Cut(rest, "\n")
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			rest = after
			continue
		}
		name, value, after, err := cutAssignment(rest)
		if err == nil {
			err = env.add(name, Secret(value), old)
		}
		if err != nil {
			return nil, i18n.Errorf("line %d: %w", number, err)
		}
		number += strings.Count(value, "\n")
		rest = after
	}
	return env, nil
}

func (e Env) add(name string, value Secret, old Env) error {
	if err := CheckEnv(name, value); err != nil {
		return err
	}
	if _, twice := e[name]; twice {
		return i18n.Errorf("%s is set twice; keep one", name)
	}
	if kept, ok := old[name]; ok && value == Mask {
		value = kept
	} else if strings.Contains(string(value), Mask) {
		return i18n.Errorf("%s holds the mask and not a value; type its whole value", name)
	}
	e[name] = value
	return nil
}

// cutAssignment reads the assignment that text starts with. A quoted value may
// span lines.
func cutAssignment(text string) (name, value, rest string, err error) {
	line, rest, _ := strings.Cut(text, "\n")
	name, value, found := strings.Cut(line, "=")
	if !found {
		return "", "", "", errEnvName
	}
	start := len(line) - len(strings.TrimLeft(value, " \t"))
	name = strings.TrimSpace(envPrefix.ReplaceAllString(strings.TrimSpace(name), ""))
	value = strings.TrimSpace(value)
	if inner, ok := strings.CutPrefix(name, `"`); ok { // cmd's set "NAME=value"
		return inner, strings.TrimSuffix(value, `"`), rest, nil
	}
	if !strings.HasPrefix(text[start:], `"`) && !strings.HasPrefix(text[start:], "'") {
		value, _, _ = strings.Cut(value, " #")
		return name, strings.TrimSpace(value), rest, nil
	}
	m := quotedValue().FindStringSubmatch(text[start:])
	if m == nil {
		return "", "", "", i18n.Errorf("a quote is not closed, or text follows it")
	}
	return name, m[1] + strings.ReplaceAll(m[2], `\"`, `"`), text[start+len(m[0]):], nil
}

// quotedValue ends at the first quote that also ends its line, so that both
// "C:\tools\" and "say \"hi\"" are read as meant.
var quotedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:'([^']*)'|"((?:[^"]|\\")*?)")[ \t]*;?[ \t]*(?:#.*)?(?:\n|$)`)
})

// Environ opens the account's secrets and returns them as NAME=value.
func (s *Store) Environ(a Account) ([]string, error) { return s.Reveal(a.Env) }

// Reveal opens env and returns it as NAME=value. It names a value that will not open.
func (s *Store) Reveal(env Env) ([]string, error) {
	var environ []string
	for _, name := range env.Names() {
		value, err := s.vault.open(env[name])
		if err != nil {
			return nil, i18n.Errorf("cannot decrypt %s: %w; edit the account and enter its value again", name, err)
		}
		environ = append(environ, name+"="+value)
	}
	return environ, nil
}
