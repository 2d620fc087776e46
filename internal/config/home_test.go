package config

import "testing"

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
