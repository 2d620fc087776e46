package config

import (
	"path/filepath"
	"testing"
)

func TestHomeIsExpandedWhateverTheInputMethod(t *testing.T) {
	for typed, same := range map[string]string{"～/src": "~/src", "〜／src／a": "~/src/a", "～": "~", "～notes": "～notes"} {
		if got, want := ExpandHome(typed), ExpandHome(same); got != want {
			t.Errorf("%s is %s, want %s", typed, got, want)
		}
	}
	if got := ExpandHome("～notes"); got != "～notes" {
		t.Errorf("a name became %s", got)
	}
}

func TestOnlyAPathWithinHomeIsShortened(t *testing.T) {
	inside, beside := filepath.Join("~", "blog"), ExpandHome("~")+"2"
	for path, want := range map[string]string{ExpandHome(inside): inside, beside: beside} {
		if got := ShortenHome(path); got != want {
			t.Errorf("%s is shown as %s, want %s", path, got, want)
		}
	}
}
