package config

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
			return atKey("env", errEnvName)
		}
		if err := CheckEnv(name, e[name]); err != nil {
			return atKey("env."+name, err)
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

// ParseEnv reads NAME=value lines as people paste them: with quotes, comments,
// "export", "set" or "$env:". Nothing in a value is expanded, and a backslash is
// only special before a quote within double quotes. A value that is Mask keeps
// what old has under that name. No error quotes a value.
func ParseEnv(text string, old Env) (Env, error) { return parseEnv(text, old, partOfMask) }

// ParseMaskedEnv is ParseEnv for text that began as old.Masked(), where even one
// asterisk may be what is left of a mask.
func ParseMaskedEnv(text string, old Env) (Env, error) { return parseEnv(text, old, "*") }

// partOfMask is a run of asterisks that real values, such as **/*.go, do not have.
const partOfMask = "***"

func parseEnv(text string, old Env, maskRemnant string) (Env, error) {
	env := Env{}
	rest := toLF.Replace(strings.TrimPrefix(text, byteOrderMark))
	for number := 1; rest != ""; number++ {
		line, after, _ := strings.Cut(rest, "\n")
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			rest = after
			continue
		}
		a, after, err := cutAssignment(rest)
		if err == nil {
			err = env.add(a, old, maskRemnant)
		}
		if err != nil {
			return nil, i18n.Errorf("line %d: %w", number, err)
		}
		number += strings.Count(a.value, "\n")
		rest = after
	}
	return env, nil
}

// LooksMasked reports whether value may be a mask, whole or edited, where old has
// the variables that were shown.
func LooksMasked(name, value string, old Env) bool {
	_, existed := old[name]
	renamed := len(old) > 0 && strings.Count(value, "*") >= len(Mask)-1
	return value == Mask || renamed || existed && strings.Contains(value, partOfMask)
}

type assignment struct {
	name, value string
	quoted      bool
}

func (e Env) add(a assignment, old Env, maskRemnant string) error {
	if err := CheckEnv(a.name, Secret(a.value)); err != nil {
		return err
	}
	_, twice := e[a.name]
	kept, existed := old[a.name]
	editedMask := LooksMasked(a.name, a.value, old) || existed && strings.Contains(a.value, maskRemnant)
	switch {
	case twice:
		return i18n.Errorf("%s is set twice; keep one", a.name)
	case existed && a.value == Mask:
		e[a.name] = kept
	case strings.Contains(a.value, Mask):
		return i18n.Errorf("%s holds the mask and not a value; type its whole value", a.name)
	case editedMask && !a.quoted:
		return i18n.Errorf("%s looks like an edited mask; type its whole value, in quotes if it really has these asterisks", a.name)
	default:
		e[a.name] = Secret(a.value)
	}
	return nil
}

var (
	// shellPrefix is what sh and PowerShell need before an assignment. After it, a ; ends the value.
	shellPrefix = regexp.MustCompile(`(?i)^(export\s+|declare\s+-x\s+|\$env:)`)
	cmdPrefix   = regexp.MustCompile(`(?i)^set\s+`)
	// secondCommand follows a shell's assignment on the same line.
	secondCommand = regexp.MustCompile(`;|&&|\s\w+=`)
	lineComment   = regexp.MustCompile(`[ \t]#.*`)
	// quotedValue ends at the first quote that also ends its line, so that both
	// "C:\tools\" and "say \"hi\"" are read as meant.
	quotedValue = regexp.MustCompile(`^(?:'([^']*)'|"((?:[^"]|\\")*?)")[ \t]*;?[ \t]*(?:#.*)?(?:\n|$)`)
)

// cutAssignment reads the assignment that text starts with. A quoted value may
// span lines.
func cutAssignment(text string) (a assignment, rest string, err error) {
	line, rest, _ := strings.Cut(text, "\n")
	name, value, found := strings.Cut(line, "=")
	if !found {
		return a, "", errEnvName
	}
	name = strings.TrimSpace(name)
	forShell := shellPrefix.MatchString(name)
	a.name = cmdPrefix.ReplaceAllString(shellPrefix.ReplaceAllString(name, ""), "")
	if inner, ok := strings.CutPrefix(a.name, `"`); ok { // cmd's set "NAME=value"
		return assignment{inner, strings.TrimSuffix(strings.TrimSpace(value), `"`), true}, rest, nil
	}
	fromValue := text[len(line)-len(strings.TrimLeftFunc(value, unicode.IsSpace)):]
	if !strings.HasPrefix(fromValue, `"`) && !strings.HasPrefix(fromValue, "'") {
		a.value, err = bareValue(value, forShell)
		return a, rest, err
	}
	m := quotedValue.FindStringSubmatch(fromValue)
	if m == nil {
		return a, "", i18n.Errorf("a quote is not closed, or text follows it")
	}
	a.value, a.quoted = m[1]+strings.ReplaceAll(m[2], `\"`, `"`), true
	return a, fromValue[len(m[0]):], nil
}

// bareValue reads a value that has no quotes. Outside a shell's line a ; is part
// of it, as in a connection string or a Windows PATH.
func bareValue(text string, forShell bool) (string, error) {
	value := strings.TrimSpace(lineComment.ReplaceAllString(text, ""))
	if forShell {
		value = strings.TrimSpace(strings.TrimSuffix(value, ";"))
	}
	switch {
	case forShell && secondCommand.MatchString(value), strings.Contains(value, "; export "):
		return "", i18n.Errorf("the line holds more than one assignment or command; give each variable its own line, or put the value in quotes")
	case strings.IndexAny(value, "“”‘’") == 0:
		return "", i18n.Errorf("the value is in curly quotes; type plain ones")
	}
	return value, nil
}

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
