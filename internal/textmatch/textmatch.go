// Package textmatch compares text as a person means it, whatever input method typed it:
// ＡＢＣ is abc, and ﾊﾟﾝ is パン.
package textmatch

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Normal gives each character its usual width, and joins letters with their accents.
func Normal(s string) string { return norm.NFC.String(width.Fold.String(s)) }

// Fold is Normal in one letter case.
func Fold(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, Normal(s))
}

// IsYes reports whether a typed line answers a question with yes.
func IsYes(line string) bool {
	return slices.Contains([]string{"y", "yes", "はい"}, Fold(strings.Trim(line, " \t\r\n\u3000\ufeff")))
}

// Query is the folded terms that a text must all hold, in any order.
type Query []string

var term = regexp.MustCompile(`["“”]([^"“”]+)["“”]|[^\s\pZ\v\x{85}]+`)

// Parse makes a term of each word, and of each phrase in double quotes.
func Parse(typed string) Query {
	var q Query
	for _, m := range term.FindAllStringSubmatch(Fold(typed), -1) {
		if strings.TrimSpace(m[1]) == "" {
			m[1] = m[0]
		}
		q = append(q, m[1])
	}
	slices.Sort(q)
	return slices.Compact(q)
}

// Matches reports whether text holds every term.
func (q Query) Matches(text string) bool {
	text = Fold(text)
	return !slices.ContainsFunc(q, func(term string) bool { return !strings.Contains(text, term) })
}

// Ranges returns the byte ranges of text that hold a term, in order and with no overlap.
func (q Query) Ranges(text string) (ranges [][]int) {
	if len(q) == 0 {
		return nil
	}
	folded := Fold(text)
	inTerm := make([]bool, len(folded))
	for _, term := range q {
		for from := 0; ; {
			i := strings.Index(folded[from:], term)
			if i < 0 {
				break
			}
			from += i
			for end := from + len(term); from < end; from++ {
				inTerm[from] = true
			}
		}
	}
	// Folding changes lengths, so walk both texts a character at a time.
	for start, at := 0, 0; start < len(text) && at < len(folded); {
		end := start + norm.NFKC.NextBoundaryInString(text[start:], true)
		if last := len(ranges) - 1; inTerm[at] && last >= 0 && ranges[last][1] == start {
			ranges[last][1] = end
		} else if inTerm[at] {
			ranges = append(ranges, []int{start, end})
		}
		start, at = end, at+len(Fold(text[start:end]))
	}
	return ranges
}
