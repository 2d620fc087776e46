package host

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestALineIsSplitAsAShellWould(t *testing.T) {
	for line, want := range map[string][]string{
		" \t":                     nil,
		`a '' "" b`:               {"a", "", "", "b"},
		`it\'s 'a "b'"c 'd"e\ f`:  {"it's", `a "bc 'de f`},
		`"\$x \" \\ \n" '\' $y *`: {`$x " \ \n`, `\`, "$y", "*"},
		"a\\\nb \\\n '1\n2' 日　本":  {"ab", "1\n2", "日　本"},
	} {
		if got, err := splitWords(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q (%v), want %q", line, got, err, want)
		}
	}
	for _, line := range []string{`it's`, `"a\"`, `a\`} {
		if got, err := splitWords(line); !errors.Is(err, errOpenQuote) {
			t.Errorf("%q gave %q (%v)", line, got, err)
		}
	}
}

func FuzzSplitWords(f *testing.F) {
	for _, seed := range []string{"", `say 'a b' "" c\ d`, `"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		_, _ = splitWords(line)
		quoted := "'" + strings.ReplaceAll(line, "'", `'\''`) + "'"
		if got, err := splitWords(quoted); err != nil || !slices.Equal(got, []string{line}) {
			t.Errorf("%q gave %q (%v)", quoted, got, err)
		}
	})
}
