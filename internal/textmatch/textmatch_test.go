package textmatch

import (
	"slices"
	"testing"
)

func TestAQueryFindsWhatWasMeant(t *testing.T) {
	for _, c := range []struct {
		typed, text string
		lit         []string // nil if it does not match
	}{
		{"abc", "型番はＡＢＣです", []string{"ＡＢＣ"}},
		{"ＡＢＣ", "see abc", []string{"abc"}},
		{"パスワード", "新しいﾊﾟｽﾜｰﾄﾞは", []string{"ﾊﾟｽﾜｰﾄﾞ"}},
		{"zoë", "Zoe\u0308 said", []string{"Zoe\u0308"}},
		{"slugs ascii", "slugs are ASCII only", []string{"slugs", "ASCII"}},
		{"検索　速い", "速い検索", []string{"速い検索"}},
		{"slugs utf", "slugs are ASCII only", nil},
		{`"are ascii"`, "slugs are ASCII only", []string{"are ASCII"}},
		{`“slugs ascii”`, "slugs are ASCII only", nil},
		{`5"`, `a 5" disk`, []string{`5"`}},
	} {
		q := Parse(c.typed)
		var lit []string
		if q.Matches(c.text) {
			for _, r := range q.Ranges(c.text) {
				lit = append(lit, c.text[r[0]:r[1]])
			}
		}
		if !slices.Equal(lit, c.lit) {
			t.Errorf("%q in %q lights %q, want %q", c.typed, c.text, lit, c.lit)
		}
	}
}

func TestYes(t *testing.T) {
	for line, want := range map[string]bool{"y\r\n": true, "Ｙ": true, "ｙｅｓ　": true, "はい": true, "": false, "ｎ": false, "yesterday": false} {
		if IsYes(line) != want {
			t.Errorf("IsYes(%q) is not %v", line, want)
		}
	}
}
