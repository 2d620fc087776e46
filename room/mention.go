package room

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/text"
)

// Mentions returns those of names that content mentions, in order and once each.
// A mention is @name or ＠name at the start of a word and outside Markdown code,
// followed by a space, punctuation or the end. The longest name wins, in any case.
func Mentions(content string, names []string) []string {
	found, _ := splitMentions(content, names)
	return found
}

// splitMentions also returns what content says besides its mentions.
func splitMentions(content string, names []string) (found []string, rest string) {
	var (
		others strings.Builder
		code   []text.Index
		parsed bool
		copied int
	)
	for i, r := range content {
		if r != '@' && r != '＠' || i < copied {
			continue
		}
		if before, _ := utf8.DecodeLastRuneInString(content[:i]); continuesWord(before) {
			continue
		}
		from := i + utf8.RuneLen(r)
		name := longestName(content[from:], names)
		if name == "" {
			continue
		}
		if !parsed {
			code, parsed = codeSegments(content), true
		}
		for len(code) > 0 && code[0].Stop <= i {
			code = code[1:]
		}
		if len(code) > 0 && code[0].Start <= i {
			continue
		}
		if !containsFold(found, name) {
			found = append(found, name)
		}
		others.WriteString(content[copied:i])
		copied = from + len(name)
	}
	return found, others.String() + content[copied:]
}

// continuesWord tells an e-mail address or a URL from a mention. Chinese and
// Japanese put no space between words, so a word may start after any of theirs.
func continuesWord(r rune) bool {
	if r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/' || r == '\\'
}

func longestName(s string, names []string) (best string) {
	for _, name := range names {
		if len(name) <= len(best) || len(name) > len(s) || !strings.EqualFold(s[:len(name)], name) {
			continue
		}
		next, size := utf8.DecodeRuneInString(s[len(name):])
		if size == 0 || unicode.IsSpace(next) || unicode.IsPunct(next) {
			best = name
		}
	}
	return best
}
