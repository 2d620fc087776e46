package config

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVariablesAreReadAsPeoplePasteThem(t *testing.T) {
	for text, want := range map[string]Env{
		"\ufeffA=1\r\n\r\n# note\r\n  export B = two words \r\n": {"A": "1", "B": "two words"},
		`A="x # y"  # note`:              {"A": "x # y"},
		"A='it \"is\"'\nB=a#b # note":    {"A": `it "is"`, "B": "a#b"},
		`A="say \"hi\""`:                 {"A": `say "hi"`},
		"A=\"C:\\new\\\"\nB=\"$HOME\"":   {"A": `C:\new\`, "B": "$HOME"},
		"KEY=\"one\r\ntwo=2\"\r\nB=":     {"KEY": "one\ntwo=2", "B": ""},
		"$env:A = \"1\";\nset B=x=y==":   {"A": "1", "B": "x=y=="},
		"export B=two;\n$env:C=3 ; # c":  {"B": "two", "C": "3"},
		"DB=a=1;b=2;\nset P=C:\\x;":      {"DB": "a=1;b=2;", "P": `C:\x;`},
		"A= # none\nB=#fff\t# white":     {"A": "", "B": "#fff"},
		"OLD=**/*.go\nB='***x'":          {"OLD": "**/*.go", "B": "***x"},
		`set "A=1 2"`:                    {"A": "1 2"},
		"OLD=" + Mask + "\nexporter=yes": {"OLD": "kept", "exporter": "yes"},
	} {
		if got, err := ParseEnv(text, Env{"OLD": "kept", "GONE": "x"}); !maps.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, slices.Collect(maps.Values(got)), err)
		}
	}
}

func TestAMistakeInVariablesNamesItsLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"A='1\n2'\nhunter2":                       "line 3: write each",
		"hunter2 x=1":                             "line 1: write each",
		`A="hunter2`:                              "quote is not closed",
		"A=hunter2\nA=2":                          "line 2: A is set twice",
		"Pullcept_Home=hunter2":                   "sets Pullcept_Home itself",
		"RENAMED=" + Mask:                         "holds the mask",
		"OLD=" + Mask + "hunter2":                 "holds the mask",
		"OLD=*******hunter2":                      "edited mask",
		"NEW=hunter2****x****":                    "edited mask",
		"export A=hunter2; export B=2":            "more than one",
		"export A=hunter2 B=2":                    "more than one",
		"A=hunter2; export A":                     "more than one",
		"A=“hunter2”":                             "curly",
		"A=hunter2\x00":                           "must be text",
		"A=" + strings.Repeat("x", MaxEnvValue+1): "at most 32 KiB",
	} {
		_, err := ParseEnv(text, Env{"OLD": "kept"})
		if refused(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the value", err)
		}
	}
}

func TestWhatIsLeftOfAMaskIsNeverSaved(t *testing.T) {
	for left := 1; left < len(Mask); left++ {
		for _, value := range []string{Mask[:left], Mask[:left] + "x", "x" + Mask[:left]} {
			_, err := ParseMaskedEnv("TOK="+value, Env{"TOK": "kept"})
			refused(t, err, "edited mask")
		}
	}
	if got := must(ParseMaskedEnv("TOK='*'\nDEBUG=*", Env{"TOK": "kept"})); !maps.Equal(got, Env{"TOK": "*", "DEBUG": "*"}) {
		t.Errorf("got %q", got.Names())
	}
}

func TestANewValueReplacesWhatTheSystemTakesForItsName(t *testing.T) {
	env, want := Env{"api_key": "old"}, Env{"API_KEY": "new"}
	if env.Merge(maps.Clone(want)); !onWindows {
		want["api_key"] = "old"
	}
	if !maps.Equal(env, want) {
		t.Errorf("got %q", env.Names())
	}
}

func TestASecretDoesNotPrint(t *testing.T) {
	a := Account{Env: Env{"A": "hunter2"}}
	if text := fmt.Sprintf("%v %+v %#v %s", a, a, a, must(json.Marshal(a))); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

type fakeKeyring struct {
	key    string
	locked bool
}

func (k *fakeKeyring) Key() (string, error) {
	if k.locked {
		return "", errors.New("locked")
	}
	if k.key == "" {
		return "", fs.ErrNotExist
	}
	return k.key, nil
}

func (k *fakeKeyring) SetKey(key string) error {
	k.key = key
	return nil
}

func TestSecretsAreSealedInTheSystemsOwnWay(t *testing.T) {
	s := open(t)
	a := must(s.Save(Account{Name: "Ada", Kind: "robot", Env: Env{"TOKEN": "合言葉", "EMPTY": ""}}))
	scheme := map[bool]string{true: schemeDPAPI, false: schemeKeyFile}[onWindows]
	if text := read(s.Home().Accounts()); strings.Contains(text, "合言葉") || strings.Count(text, scheme+":") != 2 || s.Home().UsesKeyFile() == onWindows {
		t.Errorf("stored as:\n%s", text)
	}
	if got := must(openAt(t, s.Home(), testOptions).Reveal(a.Env)); !slices.Equal(got, []string{"EMPTY=", "TOKEN=合言葉"}) {
		t.Errorf("opened as %q", got)
	}
	a.Env["TOKEN"] = a.Env["TOKEN"][:len(a.Env["TOKEN"])-8]
	_, err := s.Reveal(a.Env)
	refused(t, err, "cannot decrypt TOKEN")
}

func TestTheKeyringIsPreferredAndItsKeyNeverReplaced(t *testing.T) {
	home, ring := Home(t.TempDir()), &fakeKeyring{}
	seal := func() Secret {
		scheme, blob, err := (&vault{home: home, keyring: ring}).encrypt([]byte("x"))
		ok(t, err)
		return Secret(fmt.Sprintf("%s:%x", scheme, blob))
	}
	first := seal()
	if !strings.HasPrefix(string(first), schemeKeyring) || home.UsesKeyFile() {
		t.Fatal("the keyring was not used")
	}
	ring.locked = true
	second := seal()
	_, err := (&vault{home: home, keyring: ring}).open(first)
	refused(t, err, "locked")
	if info := must(os.Stat(home.KeyFile())); !onWindows && info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v", info.Mode())
	}
	ring.locked = false
	for _, value := range []Secret{first, second, seal()} {
		if got := must((&vault{home: home, keyring: ring}).open(value)); got != "x" {
			t.Errorf("opened as %q", got)
		}
	}
	write(t, home.KeyFile(), "damaged")
	_, _, err = (&vault{home: home}).encrypt(nil)
	if refused(t, err, "damaged"); read(home.KeyFile()) != "damaged" {
		t.Error("a damaged key was replaced")
	}
	if SystemKeyring(func(string) string { return "off" }) != nil {
		t.Error("the keyring cannot be turned off")
	}
}

func TestOptionsSurviveTheirLine(t *testing.T) {
	if got := must(SplitArgs(`-a　"b c" C:\d\ e='{"f": 1}' ''`)); !slices.Equal(got, []string{"-a", "b c", `C:\d\`, `e={"f": 1}`, ""}) {
		t.Errorf("got %q", got)
	}
	_, err := SplitArgs(`it's`)
	refused(t, err, "not closed")
	ok(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a'\" \\\n　日")))).Draw(t, "args")
		if got := must(SplitArgs(JoinArgs(args))); !slices.Equal(got, args) {
			t.Errorf("%q came back as %q", args, got)
		}
	})
}

func FuzzTypedText(f *testing.F) {
	f.Add("export A=\"b\\\"\nc\"\nB='d' # e")
	f.Add("---\nname: 'a'\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		if env, err := ParseEnv(text, nil); err == nil {
			if again, err := ParseEnv(env.Masked(), env); !maps.Equal(again, env) {
				t.Errorf("masked lines lose values: %v", err)
			}
		}
		if args, err := SplitArgs(text); err == nil && !slices.Equal(must(SplitArgs(JoinArgs(args))), args) {
			t.Errorf("%q does not come back", args)
		}
		if _, body := splitFrontMatter(text); !strings.HasSuffix(text, body) {
			t.Errorf("body %q", body)
		}
		_, _ = ParseHue(text)
	})
}
