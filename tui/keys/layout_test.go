package keys

import (
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
)

func TestKeysWorkWhateverTheInputMethodOrLayout(t *testing.T) {
	typed := func(text string) uv.Key { return uv.Key{Code: []rune(text)[0], Text: text} }
	for _, c := range []struct {
		text    string
		context Context
		want    Action
	}{
		{"ｙ", Card, AllowOnce}, {"Ａ", Card, AllowAlways}, {"ん", Card, Deny}, {"т", Card, Deny}, {"Т", Card, DenyWithReason},
		{"н", Card, ""}, {"é", Card, ""}, {"２", Question, Option(2)}, {"・", Transcript, SearchTopic},
		{"　", People, PersonDetails}, {"？", Room, Help}, {"ｙ", Composer, ""}, {"　", Composer, ""},
	} {
		if got, _ := Default().Lookup(typed(c.text), c.context); got != c.want {
			t.Errorf("%s in %s is %q, want %q", c.text, c.context, got, c.want)
		}
	}
	for text, want := range map[string]Action{"あ": Jump, "い": FocusComposer, "「": CopyMode, "в": Detach, "ｚ": Zoom} {
		if got, _ := Default().AfterPrefix(typed(text)); got != want {
			t.Errorf("%s after the prefix is %q, want %q", text, got, want)
		}
	}
	if !Default().IsPrefix(uv.Key{Code: 'й', Mod: uv.ModCtrl}) {
		t.Error("Ctrl+Й is not the prefix")
	}
	own, _ := New("", map[string][]string{"deny": {"ф"}, "allow-always": {"a"}})
	if got, _ := own.Lookup(typed("ф"), Card); got != Deny {
		t.Errorf("a user's own binding lost to %q", got)
	}
}
