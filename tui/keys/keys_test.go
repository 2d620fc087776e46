package keys

import (
	"slices"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
)

func text(s string) uv.Key { return uv.Key{Code: []rune(s)[0], Text: s} }
func ctrl(r rune) uv.Key   { return uv.Key{Code: r, Mod: uv.ModCtrl} }

func TestTableHasNoClash(t *testing.T) {
	actions := map[Action]bool{}
	for _, g := range table() {
		taken := map[string]Action{defaultPrefix: "the prefix"}
		for _, b := range g.Bindings {
			if actions[b.Action] || b.Help == "" {
				t.Errorf("%s occurs twice or has no help", b.Action)
			}
			actions[b.Action] = true
			for _, key := range b.Keys {
				if other, ok := taken[key]; ok {
					t.Errorf("%s: %s is also the key of %s", b.Action, key, other)
				}
				taken[key] = b.Action
				bare := strings.TrimPrefix(key, afterPrefix)
				if name, err := canonical(bare); name != bare {
					t.Errorf("%s: %q should be spelled %q (%v)", b.Action, bare, name, err)
				}
			}
		}
	}
}

// An action may list such a key for other terminals, but never as its first.
func TestNoActionDependsOnAKeyThatWindowsTerminalTakes(t *testing.T) {
	taken := strings.Fields("alt+enter f11 ctrl+v shift+insert ctrl+insert ctrl+tab ctrl+, ctrl+0 ctrl+- ctrl+= alt+space alt+f4 " +
		"alt+left alt+right alt+up alt+down")
	for _, g := range table() {
		for _, b := range g.Bindings {
			if len(b.Keys) == 0 {
				continue
			}
			key := strings.TrimPrefix(b.Keys[0], afterPrefix)
			if slices.Contains(taken, key) || strings.HasPrefix(key, "ctrl+shift+") || strings.HasPrefix(key, "alt+shift+") ||
				strings.HasPrefix(key, "ctrl+alt+") {
				t.Errorf("%s needs %s", b.Action, key)
			}
		}
	}
}

func TestAltGrTypes(t *testing.T) {
	at := uv.Key{Code: 'q', Text: "@", Mod: uv.ModCtrl | uv.ModAlt}
	if m := Default(); m.IsPrefix(at) || Name(at) != "@" || !Types(at) {
		t.Errorf("AltGr+Q is %q", Name(at))
	}
}

func TestKeyAfterPrefix(t *testing.T) {
	m := Default()
	for _, k := range []uv.Key{text("z"), text("ｚ"), ctrl('z')} {
		if a, _ := m.AfterPrefix(k); a != Zoom {
			t.Errorf("%v gives %q", k, a)
		}
	}
	if !m.IsPrefix(uv.Key{Code: 'q', Mod: uv.ModCtrl | uv.ModNumLock}) {
		t.Error("Num Lock hides the prefix")
	}
}

func TestRebinding(t *testing.T) {
	m, err := New(" Ctrl+A ", map[string][]string{"Zoom": {"Prefix d", "always F9"}, "quit": {}, "copy-top": {"shift+t"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Labels(Zoom); !slices.Equal(got, []string{"Ctrl+A d", "F9"}) {
		t.Errorf("zoom is on %q", got)
	}
	if a, _ := m.Always(uv.Key{Code: uv.KeyF9}); a != Zoom || m.Label(Detach) != "" || m.Label(Quit) != "" {
		t.Errorf("F9 gives %q; detach is on %q and quit on %q", a, m.Label(Detach), m.Label(Quit))
	}
	if a, _ := m.Lookup(text("T"), Copy); a != CopyTop {
		t.Errorf("T gives %q", a)
	}
	if _, ok := m.AfterPrefix(text("z")); ok || Default().Label(Zoom) != "Ctrl+Q z" {
		t.Error("the old key stayed, or the defaults changed")
	}
}

func TestMistakesAreNamedAndLeaveTheDefaults(t *testing.T) {
	for want, c := range map[string]struct {
		prefix string
		bind   map[string][]string
	}{
		"needed for typing": {"a", nil},
		`"C-a" is not`:      {"C-a", nil},
		`no action "zom"`:   {"", map[string][]string{"zom": {"z"}}},
		"zoom: \"ctl+z\"":   {"", map[string][]string{"zoom": {"ctl+z"}}},
		"bound to help":     {"", map[string][]string{"zoom": {"f9"}, "help": {"f9"}}},
	} {
		m, err := New(c.prefix, c.bind)
		if err == nil || !strings.Contains(err.Error(), want) || m.Label(Zoom) != "Ctrl+Q z" {
			t.Errorf("want %q, got %v with zoom on %q", want, err, m.Label(Zoom))
		}
	}
}

func FuzzCanonical(f *testing.F) {
	for _, s := range []string{"ctrl++", "Shift+G", "+", "", "alt+ctrl+PageUp", "あ"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if name, err := canonical(written); err == nil {
			if again, _ := canonical(name); again != name || Label(name) == "" {
				t.Errorf("%q became %q, then %q", written, name, again)
			}
		}
	})
}
