package theme

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markWidth is the cells of a mark: two letters, or one wide character.
const markWidth = 2

// marksFor returns what may stand for a name, best first. Claude is Cl, Claude
// Birch is CB and worker-2 is W2. Copilot is Co, or else Cp, and 田村 is 田, or else 村.
func marksFor(name string) []string {
	words := strings.FieldsFunc(Clean(name), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	letters := lettersOf(strings.Join(words, ""))
	if len(letters) == 0 { // a name of emoji or signs
		words, letters = nil, lettersOf(name)
	}
	if len(letters) == 0 {
		letters = []string{"?"}
	}
	first, last := strings.ToUpper(letters[0]), letters[len(letters)-1]

	var seconds []string
	if len(letters) > 1 && strings.ContainsAny(last, "0123456789") {
		seconds = append(seconds, last)
	}
	if len(words) > 1 {
		initial, _ := firstGrapheme(words[len(words)-1])
		seconds = append(seconds, strings.ToUpper(initial))
	}
	for _, letter := range letters[1:] {
		seconds = append(seconds, strings.ToLower(letter))
	}
	spares := strings.Split("23456789abcdefghijklmnopqrstuvwxyz", "")
	if Width(first) >= markWidth {
		return slices.Concat([]string{first}, seconds, spares)
	}
	var marks []string
	for _, second := range slices.Concat(seconds, []string{""}, spares) {
		if Width(second) < markWidth {
			marks = append(marks, first+second)
		}
	}
	return marks
}

// lettersOf returns the graphemes of s that mean something alone, which a space,
// 々 and ー do not.
func lettersOf(s string) (letters []string) {
	for g := range Graphemes(s) {
		if r, _ := utf8.DecodeRuneInString(g); !unicode.In(r, unicode.Lm, unicode.White_Space) {
			letters = append(letters, g)
		}
	}
	return letters
}

func firstGrapheme(s string) (string, int) {
	for g, w := range Graphemes(s) {
		return g, w
	}
	return "", 0
}
