package keys

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
)

// defaultPrefix is neither tmux's prefix nor screen's, so that pullcept can run inside both.
const defaultPrefix = "ctrl+q"

const (
	afterPrefix = "prefix "
	always      = "always "
)

// Map is the table with one user's changes. It never changes once made.
type Map struct {
	prefix   string
	groups   []Group
	actions  map[stroke]Action
	bindings map[Action]Binding
}

type stroke struct {
	context Context
	key     string
}

// Default returns the table as it is without settings.
func Default() *Map { return defaults() }

var defaults = sync.OnceValue(func() *Map {
	m, _ := New("", nil)
	return m
})

// New applies a user's prefix and bindings to the table. An entry of bind
// replaces all keys of its action, and takes those keys from any other action
// of the same context. The Map is usable even when the error reports entries
// that had to be left out.
func New(prefix string, bind map[string][]string) (*Map, error) {
	m := &Map{prefix: defaultPrefix, groups: table(), actions: map[stroke]Action{}, bindings: map[Action]Binding{}}
	var problems []error
	if prefix != "" {
		if err := m.setPrefix(prefix); err != nil {
			problems = append(problems, err)
		}
	}
	contexts := map[Action]Context{}
	for _, g := range m.groups {
		for _, b := range g.Bindings {
			contexts[b.Action] = g.Context
		}
	}
	chosen := map[Action][]string{}
	for _, name := range slices.Sorted(maps.Keys(bind)) {
		action := Action(strings.ToLower(name))
		context, ok := contexts[action]
		if !ok {
			problems = append(problems, i18n.Errorf("there is no action %q; the help lists their names", name))
			continue
		}
		list, err := m.bindAll(context, action, bind[name])
		if err != nil {
			problems = append(problems, i18n.Errorf("%s: %w", name, err))
			continue
		}
		chosen[action] = list
	}
	for i, g := range m.groups {
		m.groups[i].Bindings = slices.Clone(g.Bindings)
		for j, b := range g.Bindings {
			if list, ok := chosen[b.Action]; ok {
				b.Keys = list
			} else {
				b.Keys = slices.DeleteFunc(slices.Clone(b.Keys), func(k string) bool { return !m.bindIfFree(g.Context, k, b.Action) })
			}
			m.groups[i].Bindings[j], m.bindings[b.Action] = b, b
		}
	}
	return m, errors.Join(problems...)
}

func (m *Map) setPrefix(written string) error {
	key, err := canonical(strings.TrimSpace(written))
	if err != nil {
		return err
	}
	if utf8.RuneCountInString(key) == 1 || key == "space" {
		return i18n.Errorf("%q is needed for typing; add a modifier, as in ctrl+a", written)
	}
	m.prefix = key
	return nil
}

// bindAll gives action the keys that a user wrote for it: all of them or none.
func (m *Map) bindAll(context Context, action Action, written []string) ([]string, error) {
	var list []string
	for _, w := range written {
		words := strings.Fields(w)
		if len(words) == 0 {
			continue
		}
		mode := ""
		first := strings.ToLower(words[0]) + " "
		if hasMode := len(words) == 2 && (first == afterPrefix || first == always); hasMode && context == Room {
			mode, words = first, words[1:]
		}
		key, err := canonical(strings.Join(words, " "))
		if err != nil {
			return nil, err
		}
		if other, taken := m.actions[stroke{context, mode + key}]; taken {
			return nil, i18n.Errorf("%q is bound to %s as well; keep one of the two", w, other)
		}
		list = append(list, mode+key)
	}
	for _, key := range list {
		m.bindIfFree(context, key, action)
	}
	return list, nil
}

func (m *Map) bindIfFree(context Context, key string, action Action) bool {
	if _, taken := m.actions[stroke{context, key}]; taken || key == m.prefix {
		return false
	}
	m.actions[stroke{context, key}] = action
	return true
}

// Hiding returns a Map that lists and labels no key for some actions. Their keys are still
// looked up, so that whoever presses one can be told why it does nothing.
func (m *Map) Hiding(hidden []Action) *Map {
	shown := &Map{prefix: m.prefix, groups: slices.Clone(m.groups), actions: m.actions, bindings: maps.Clone(m.bindings)}
	for i, g := range m.groups {
		shown.groups[i].Bindings = slices.DeleteFunc(slices.Clone(g.Bindings), func(b Binding) bool { return slices.Contains(hidden, b.Action) })
	}
	for _, action := range hidden {
		b := shown.bindings[action]
		b.Keys = nil
		shown.bindings[action] = b
	}
	return shown
}

// Lookup returns the action of a key in the first of the contexts that binds it.
func (m *Map) Lookup(k uv.Key, contexts ...Context) (Action, bool) {
	for _, name := range []string{Name(k), PlainName(k)} {
		for _, c := range contexts {
			if a, ok := m.actions[stroke{c, name}]; ok {
				return a, true
			}
		}
	}
	return "", false
}

// IsPrefix reports whether k is the prefix key.
func (m *Map) IsPrefix(k uv.Key) bool { return Name(k) == m.prefix || PlainName(k) == m.prefix }

// AfterPrefix returns the action of the key that followed the prefix. It
// ignores a Ctrl that is still held.
func (m *Map) AfterPrefix(k uv.Key) (Action, bool) {
	for _, name := range []string{Name(k), PlainName(k), strings.TrimPrefix(PlainName(k), "ctrl+")} {
		if a, ok := m.actions[stroke{Room, afterPrefix + name}]; ok {
			return a, true
		}
	}
	return "", false
}

// Always returns the action of a key that a user took away from the panes.
func (m *Map) Always(k uv.Key) (Action, bool) {
	a, ok := m.actions[stroke{Room, always + Name(k)}]
	return a, ok
}

// Groups returns the table in the order in which the help shows it.
func (m *Map) Groups() []Group { return m.groups }

// Bindings returns the rows of one context.
func (m *Map) Bindings(c Context) []Binding {
	for _, g := range m.groups {
		if g.Context == c {
			return g.Bindings
		}
	}
	return nil
}

// Binding returns the row of an action.
func (m *Map) Binding(a Action) Binding { return m.bindings[a] }

// Prefix returns the prefix key, written for people.
func (m *Map) Prefix() string { return Label(m.prefix) }

// Labels returns every key of an action, written for people: "Ctrl+Q z".
func (m *Map) Labels(a Action) []string { return m.LabelsOf(m.bindings[a]) }

// LabelsOf is Labels for the keys of one row.
func (m *Map) LabelsOf(b Binding) []string {
	var all []string
	for _, key := range b.Keys {
		if rest, ok := strings.CutPrefix(key, afterPrefix); ok {
			all = append(all, m.Prefix()+" "+Label(rest))
		} else {
			all = append(all, Label(strings.TrimPrefix(key, always)))
		}
	}
	return all
}

// Label returns the best key of an action, or "" if it has none.
func (m *Map) Label(a Action) string {
	if all := m.Labels(a); len(all) > 0 {
		return all[0]
	}
	return ""
}
