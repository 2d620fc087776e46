package room

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pullcept/internal/textmatch"
)

// SameName reports whether a reader would take two names for one. They may differ in letter
// case, width, spaces, invisible characters and the way that their accents are composed.
func SameName(a, b string) bool { return nameKey(a) == nameKey(b) }

func nameKey(name string) string { return strings.Join(strings.Fields(foldName(name)), " ") }

func foldName(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, textmatch.Fold(norm.NFKC.String(s)))
}

// directory is who can be addressed in a topic. Its values are names for Post.To.
type directory struct {
	accounts map[string]string   // by id
	names    map[string][]string // by the nameKey of a name or a full name
	keys     []string            // of names, sorted
}

func newDirectory(who []Participant, bareNames []string) directory {
	d := directory{accounts: map[string]string{}, names: map[string][]string{}}
	holders := map[string]map[string]bool{} // the accounts that have each name
	for _, p := range who {
		key := nameKey(p.Name)
		if holders[key] == nil {
			holders[key] = map[string]bool{}
		}
		holders[key][p.Account] = true
		d.names[key] = addNames(d.names[key], p.Name)
	}
	for _, name := range bareNames {
		d.names[nameKey(name)] = addNames(d.names[nameKey(name)], name)
	}
	for _, p := range who {
		address := p.Name
		if shared := len(holders[nameKey(p.Name)]) > 1; shared && p.FullName != "" {
			address = p.FullName // a shared name would call all who have it
		}
		d.accounts[p.Account] = address
		if key := nameKey(p.FullName); holders[key] == nil { // one's name comes before another's full name
			d.names[key] = addNames(d.names[key], address)
		}
	}
	delete(d.accounts, "")
	delete(d.names, "")
	d.keys = slices.Sorted(maps.Keys(d.names))
	return d
}

func (d directory) hasPrefix(key string) bool {
	i, _ := slices.BinarySearch(d.keys, key)
	return i < len(d.keys) && strings.HasPrefix(d.keys[i], key)
}

// resolve returns whom an account's id, a name or a full name addresses. What fits
// nobody is kept, since they may yet come.
func (d directory) resolve(ref string) []string {
	ref = strings.TrimSpace(ref)
	if name, ok := d.accounts[ref]; ok {
		return []string{name}
	}
	for _, key := range []string{nameKey(ref), strings.TrimPrefix(nameKey(ref), "@")} {
		if names := d.names[key]; names != nil {
			return names
		}
	}
	return []string{ref}
}

// addNames adds those that are neither empty nor there already.
func addNames(names []string, more ...string) []string {
	for _, name := range more {
		if name != "" && !containsFold(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// IsFor reports whether a participant is one of the post's addressees. One who shares a
// name with another is addressed by their full name.
func (p Post) IsFor(who Participant) bool {
	return p.Addresses(who.Name) || who.FullName != "" && p.Addresses(who.FullName)
}

// Addresses reports whether name is one of the post's addressees, in any letter case.
func (p Post) Addresses(name string) bool { return containsFold(p.To, name) }
