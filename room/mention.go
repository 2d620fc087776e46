package room

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/text/unicode/norm"
)

// Mentions returns those of names that content mentions, in order and once each.
// A mention is @name or ＠name at the start of a word and outside Markdown code, where
// the name ends as a word does. Names are compared by SameName, and the longest wins.
func Mentions(content string, names []string) []string {
	return newDirectory(nil, names).read(content).to
}

// Addressees is Mentions for participants, who may also be mentioned by their full names.
func Addressees(content string, who []Participant) []string {
	return newDirectory(who, nil).read(content).to
}

// MentionSpans returns the start and end in bytes of each mention of names in plain text.
func MentionSpans(text string, names []string) (spans [][]int) {
	if !hasAtSign(text) {
		return nil
	}
	for m := range newDirectory(nil, names).mentions(text) {
		if m.to != nil {
			spans = append(spans, []int{m.start, m.end})
		}
	}
	return spans
}

func hasAtSign(text string) bool { return strings.Contains(text, "@") || strings.Contains(text, "＠") }

// maxUnknown is how many mentions of nobody a writer is told of, and maxUnknownBytes
// how much of each.
const maxUnknown, maxUnknownBytes = 5, 60

// mentioned is the result of reading a post's mentions.
type mentioned struct {
	to      []string
	unknown []string // the words after an @ that are nobody's name
	rest    string   // what the post says besides addressing someone
}

func (d directory) read(content string) (found mentioned) {
	var (
		rest   strings.Builder
		code   []text.Index
		parsed bool
		copied int
	)
	for m := range d.mentions(content) {
		if !parsed {
			code, parsed = codeSegments(content), true
		}
		for len(code) > 0 && code[0].Stop <= m.start {
			code = code[1:]
		}
		switch inCode := len(code) > 0 && code[0].Start <= m.start; {
		case inCode:
		case m.to != nil:
			found.to = addNames(found.to, m.to...)
			rest.WriteString(content[copied:m.start])
			copied = m.end
		case len(found.unknown) < maxUnknown:
			found.unknown = addNames(found.unknown, strings.TrimLeft(content[m.start:m.end], "@＠"))
		}
	}
	found.rest = rest.String() + content[copied:]
	return found
}

// mention is an @ and the name or word after it.
type mention struct {
	start, end int
	to         []string // nil if it names nobody
}

func (d directory) mentions(content string) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		var last mention
		for i, r := range content {
			if r != '@' && r != '＠' || i < last.end {
				continue
			}
			before, _ := utf8.DecodeLastRuneInString(content[:i])
			inAddress := scriptOf(before) == spaced || before == '/' || before == '\\' // of e-mail, or a URL
			nextInList := last.to != nil && (i == last.end || content[last.end:i] == "/")
			if inAddress && !nextInList {
				continue
			}
			from := i + utf8.RuneLen(r)
			length, to := d.nameAt(content[from:])
			if length == 0 {
				continue
			}
			last = mention{i, from + length, to}
			if !yield(last) {
				return
			}
		}
	}
}

// nameAt returns the length of the longest name that s starts with, and whom it addresses.
// Failing that, it returns the length of a word that may have been meant as a name.
func (d directory) nameAt(s string) (length int, to []string) {
	key, startsWithName := "", false
	for end := 0; end < min(len(s), MaxName*utf8.UTFMax) && d.hasPrefix(key); {
		next := end + norm.NFKC.NextBoundaryInString(s[end:], true)
		part := foldName(s[end:next])
		key, end = key+part, next
		if names := d.names[key]; names != nil {
			startsWithName = true
			if endsWord(key, s[end:]) {
				length, to = end, names
			}
		}
	}
	if to != nil {
		return length, to
	}
	word := firstWord(s)
	if isPath := strings.ContainsAny(word, "/."); isPath && !startsWithName { // such as @types/node
		return 0, nil
	}
	return len(word), nil
}

// firstWord returns the start of s up to a space or a mark, keeping the joiners within it.
func firstWord(s string) string {
	for i, r := range s {
		inWord := scriptOf(r) != noScript || i > 0 && joinsOn(s[i:])
		if !inWord || i >= maxUnknownBytes {
			return s[:i]
		}
	}
	return s
}

// joinsOn reports whether s goes on with a longer name, as "-db" does after "rev".
func joinsOn(s string) bool {
	joiner, size := utf8.DecodeRuneInString(s)
	next, _ := utf8.DecodeRuneInString(s[size:])
	return strings.ContainsRune("-_./－＿‐", joiner) && scriptOf(next) == spaced
}

// suffixes are the honorifics and particles that follow a name with no space in Japanese,
// Chinese and Korean. Within one script, nothing else shows where a name ends.
var suffixes = strings.Fields(`さん さま くん ちゃん たち へ に は も の と が を から って お願 おねが ありがと
	様 君 氏 殿 先生 先輩 達 宛 你 您 请 請 老师 님 씨 에게 한테`)

// endsWord reports whether a name that is followed by rest is a whole word.
func endsWord(name, rest string) bool {
	last, _ := utf8.DecodeLastRuneInString(name)
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case scriptOf(next) == noScript:
		return !joinsOn(rest)
	case scriptOf(next) != scriptOf(last):
		return !unicode.IsDigit(next)
	}
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasPrefix(rest, suffix) })
}

// script is a kind of letter. Where the script changes, a word may end with no space.
type script int

const (
	noScript script = iota // not a letter or digit
	spaced                 // of a language that puts spaces around a name
	han
	hiragana
	katakana
	hangul
	thai
)

func scriptOf(r rune) script {
	switch {
	case !unicode.In(r, unicode.L, unicode.Nd, unicode.M) || unicode.Is(unicode.Variation_Selector, r):
		return noScript
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || strings.ContainsRune("ーｰﾞﾟ", r):
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Thai, r):
		return thai
	}
	return spaced
}
