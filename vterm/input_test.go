package vterm_test

import (
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/vterm"
)

const (
	appCursor = "\x1b[?1h"
	otherKeys = "\x1b[>4;2m"
	kitty     = "\x1b[>1u"
	win32     = "\x1b[?9001h"
)

func TestKeysArriveAsTheProgramAskedForThem(t *testing.T) {
	for modes, keys := range map[string]map[string]string{
		"": {
			"a": "a", "A": "A", "あ": "あ", "Space": " ", "enter": "\r", "Escape": "\x1b", "BSpace": "\x7f", "Tab": "\t",
			"C-c": "\x03", "^C": "\x03", "C-Space": "\x00", "C-_": "\x1f", "C-[": "\x1b", "M-x": "\x1bx", "M-X": "\x1bX", "C-M-a": "\x1b\x01",
			"Up": "\x1b[A", "C-Left": "\x1b[1;5D", "Home": "\x1b[H", "DC": "\x1b[3~", "S-PPage": "\x1b[5;2~", "BTab": "\x1b[Z",
			"F1": "\x1bOP", "F5": "\x1b[15~", "M-F12": "\x1b[24;3~", "KP7": "7", "KPEnter": "\r", "M--": "\x1b-",
			"S-Enter": "\n", "M-Enter": "\x1b\r",
		},
		appCursor:         {"Up": "\x1bOA", "End": "\x1bOF", "S-Up": "\x1b[1;2A"},
		"\x1b[>4;1m":      {"S-Enter": "\x1b[27;2;13~", "C-c": "\x03", "C-,": "\x1b[27;5;44~"},
		otherKeys:         {"S-Enter": "\x1b[27;2;13~", "C-c": "\x1b[27;5;99~", "A": "A", "Enter": "\r", "Escape": "\x1b"},
		kitty + otherKeys: {"S-Enter": "\x1b[13;2u", "Enter": "\r", "Escape": "\x1b[27u", "C-c": "\x1b[99;5u", "A": "A", "BTab": "\x1b[9;2u", "F3": "\x1b[13~", "Up": "\x1b[A"},
		"\x1b[>5u":        {"M-A": "\x1b[97:65;4u"},
		"\x1b[>24u":       {"a": "\x1b[97;;97u", "A": "\x1b[97;2;65u", "Enter": "\x1b[13u"},
		kitty + "\x1b[<u": {"Escape": "\x1b"},
		win32: {
			"a": "a", "S-Enter": "\x1b[13;0;10;1;24;1_\x1b[13;0;10;0;24;1_", "Escape": "\x1b[27;0;27;1;0;1_\x1b[27;0;27;0;0;1_",
			"C-c": "\x1b[67;0;3;1;8;1_\x1b[67;0;3;0;8;1_", "Up": "\x1b[38;0;0;1;256;1_\x1b[38;0;0;0;256;1_", "C-]": "\x1d",
		},
	} {
		e := play(10, 2, modes)
		for name, want := range keys {
			if key, ok := vterm.ParseKey(name); !ok || string(e.EncodeKey(key)) != want {
				t.Errorf("%s after %q: got %q, want %q", name, modes, e.EncodeKey(key), want)
			}
		}
	}
}

// TestKeysSurviveTheRoundTrip reads what we send with a decoder that shares no
// code with the encoder.
func TestKeysSurviveTheRoundTrip(t *testing.T) {
	for _, modes := range []string{otherKeys, kitty} {
		e := play(10, 2, modes)
		for _, mods := range []string{"", "C-", "M-", "C-M-", "C-S-"} {
			for name := range strings.FieldsSeq("Enter Tab BSpace Space Escape Up Home End IC DC NPage F1 F4 F9 1 /") {
				key, _ := vterm.ParseKey(mods + name)
				var decoder uv.EventDecoder
				sent := e.EncodeKey(key)
				n, event := decoder.Decode(sent)
				if got, ok := event.(uv.KeyPressEvent); !ok || n != len(sent) || got.Code != key.Code || got.Mod != key.Mod {
					t.Errorf("%s after %q: sent %q, read as %v", mods+name, modes, sent, event)
				}
			}
		}
	}
}

func TestKeysAsOuterTerminalsReportThem(t *testing.T) {
	for _, c := range []struct {
		name string
		key  uv.Key
		want string
	}{
		{"AltGr", uv.Key{Code: 'q', Text: "@", Mod: uv.ModCtrl | uv.ModAlt}, "@"},
		{"Caps Lock", uv.Key{Code: 'a', Text: "A", Mod: uv.ModCapsLock}, "A"},
		{"Num Lock", uv.Key{Code: uv.KeyUp, Mod: uv.ModNumLock}, "\x1b[A"},
		{"a cluster", uv.Key{Code: uv.KeyExtended, Text: "🇯🇵"}, "🇯🇵"},
		{"a Cyrillic layout", uv.Key{Code: 'с', BaseCode: 'c', Mod: uv.ModCtrl}, "\x03"},
		{"Home within tmux", uv.Key{Code: uv.KeyFind}, "\x1b[H"},
		{"Command and a letter", uv.Key{Code: 'c', Mod: uv.ModSuper}, ""},
		{"Command and Enter", uv.Key{Code: uv.KeyEnter, Mod: uv.ModSuper}, ""},
		{"a bare modifier", uv.Key{Code: uv.KeyLeftShift, Mod: uv.ModShift}, ""},
	} {
		if got := string(play(10, 2, "").EncodeKey(c.key)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCommandReachesOnlyAProgramThatCanTellIt(t *testing.T) {
	for modes, want := range map[string]string{win32: "", kitty: "\x1b[115;9u", "\x1b[>4;1m": "\x1b[27;9;115~"} {
		if got := string(play(10, 2, modes).EncodeKey(uv.Key{Code: 's', Mod: uv.ModSuper})); got != want {
			t.Errorf("after %q: got %q, want %q", modes, got, want)
		}
	}
}

func TestWordsAreNotKeyNames(t *testing.T) {
	for _, name := range []string{"", "hello", "12", "F0", "F13", "f+1", "C-", "C-hello", "\xff"} {
		if key, ok := vterm.ParseKey(name); ok {
			t.Errorf("%q was read as %v", name, key)
		}
	}
}

func FuzzParseKey(f *testing.F) {
	for _, name := range []string{"C-M-x", "^[", "S-F5", "あ", "KP*"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		key, ok := vterm.ParseKey(name)
		for _, modes := range []string{"", otherKeys, kitty, win32} {
			if ok && len(play(2, 1, modes).EncodeKey(key)) == 0 {
				t.Errorf("%q sends nothing after %q", name, modes)
			}
		}
	})
}

func TestPasteStaysText(t *testing.T) {
	const text = "一\r\ntwo\n\tthree\x1b[201~\x03\u009b"
	if got, want := string(play(10, 2, "\x1b[?2004h").EncodePaste(text)), "\x1b[200~一\rtwo\r\tthree[201~\x1b[201~"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := string(play(10, 2, "").EncodePaste("a\nb")), "a\rb"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFocusIsReportedOnlyOnRequest(t *testing.T) {
	e := play(10, 2, "\x1b[?1004h")
	if got := string(e.EncodeFocus(true)) + string(e.EncodeFocus(false)) + string(play(10, 2, "").EncodeFocus(true)); got != "\x1b[I\x1b[O" {
		t.Errorf("got %q", got)
	}
}

func TestMouse(t *testing.T) {
	left := uv.Mouse{Button: uv.MouseLeft}
	for _, c := range []struct {
		modes string
		event uv.MouseEvent
		want  string
	}{
		{"", uv.MouseClickEvent(left), ""},
		{"\x1b[?1000h", uv.MouseClickEvent(left), "\x1b[M \x85#"},
		{"\x1b[?1000h", uv.MouseReleaseEvent(left), "\x1b[M#\x85#"},
		{"\x1b[?1000;1006h", uv.MouseReleaseEvent(left), "\x1b[<0;101;3m"},
		{"\x1b[?1000;1006h", uv.MouseMotionEvent(left), ""},
		{"\x1b[?1000;1006h", uv.MouseWheelEvent{Button: uv.MouseWheelUp, Mod: uv.ModCtrl}, "\x1b[<80;101;3M"},
		{"\x1b[?1002;1006h", uv.MouseMotionEvent(left), "\x1b[<32;101;3M"},
		{"\x1b[?1002;1006h", uv.MouseMotionEvent{}, ""},
		{"\x1b[?1003;1006h", uv.MouseMotionEvent{}, "\x1b[<35;101;3M"},
		{"\x1b[?1003h\x1b[?1000l", uv.MouseClickEvent(left), ""},
		{"\x1b[?1049h", uv.MouseWheelEvent{Button: uv.MouseWheelDown}, "\x1b[B\x1b[B\x1b[B"},
		{"\x1b[?1049h\x1b[?1007l", uv.MouseWheelEvent{Button: uv.MouseWheelDown}, ""},
	} {
		if got := string(play(120, 5, c.modes).EncodeMouse(c.event, 100, 2)); got != c.want {
			t.Errorf("%T after %q: got %q, want %q", c.event, c.modes, got, c.want)
		}
	}
}
