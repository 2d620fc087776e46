package gemini

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// newSeat returns an adapter, and the user's own folder of Gemini's files.
func newSeat(t *testing.T) (*adapter, string) {
	users := t.TempDir()
	launch := seats.Launch{Env: []string{homeVariable + "=" + users}, Keep: t.TempDir(), Files: t.TempDir(), Dir: t.TempDir(), Self: "pullcept", MCPURL: "http://127.0.0.1:1/mcp"}
	return &adapter{Launch: launch}, filepath.Join(users, folder)
}

func TestTheUsersSettingsAreKeptAsTheySaveThem(t *testing.T) {
	a, users := newSeat(t)
	const own = "\ufeff{\r\n// mine\r\n\"mcpServers\": {\"x\": {\"timeout\": 12345678901234567890}}, \"mcp\": {\"allowed\": [\"x\"]},\r\n" +
		`"hooks": {"BeforeAgent": [{"matcher": "mine"}]}, "ui": {"theme": "a//b"}, "security": null} // the end`
	write(t, filepath.Join(users, settingsFile), own)
	if err := a.writeSettings(); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(a.Keep, folder, settingsFile))
	var got struct {
		MCPServers map[string]json.RawMessage
		MCP        struct{ Allowed []string }
		Hooks      map[string][]struct{ Matcher string }
		UI         struct{ Theme string }
	}
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	if string(got.MCPServers["x"]) != `{"timeout":12345678901234567890}` || got.MCPServers[seats.ServerName] == nil || got.UI.Theme != "a//b" ||
		!slices.Equal(got.MCP.Allowed, []string{"x", seats.ServerName}) || len(got.Hooks["BeforeAgent"]) != 2 || got.Hooks["BeforeAgent"][0].Matcher != "mine" {
		t.Errorf("the seat's settings are %s", text)
	}
	if after, _ := os.ReadFile(filepath.Join(users, settingsFile)); string(after) != own {
		t.Errorf("the user's file now reads %s", after)
	}
}

func TestSettingsThatCannotServeNameTheirFile(t *testing.T) {
	for _, text := range []string{`{"ui":`, `[]`} {
		a, users := newSeat(t)
		write(t, filepath.Join(users, settingsFile), text)
		if err := a.writeSettings(); err == nil || !strings.Contains(err.Error(), users) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestTheMirrorKeepsTheNewerOfTwoFiles(t *testing.T) {
	a, users := newSeat(t)
	theirs, ours := filepath.Join(users, "state.json"), filepath.Join(a.Keep, folder, "state.json")
	expect := func(want string) {
		t.Helper()
		err := mirror(a.userHome(), a.Keep)
		if got, _ := os.ReadFile(ours); err != nil || string(got) != want {
			t.Fatalf("the seat reads %q, want %q; %v", got, want, err)
		}
	}
	replace := func(path, text string, age time.Duration) {
		write(t, path+".new", text)
		if err := errors.Join(os.Chtimes(path+".new", time.Time{}, time.Now().Add(-age)), os.Rename(path+".new", path)); err != nil {
			t.Fatal(err)
		}
	}
	replace(theirs, "first", 3*time.Hour)
	expect("first")
	replace(ours, "renewed in the seat", 2*time.Hour)
	expect("renewed in the seat")
	replace(theirs, "renewed outside", time.Hour)
	expect("renewed outside")
}

func TestFoldersAreSharedAndOutliveTheSeatsHome(t *testing.T) {
	a, users := newSeat(t)
	write(t, filepath.Join(users, "tmp", "old"), "")
	for range 2 {
		if err := mirror(a.userHome(), a.Keep); errors.Is(err, errors.ErrUnsupported) {
			t.Skip("no junctions here, as under Wine")
		} else if err != nil {
			t.Fatal(err)
		}
	}
	write(t, filepath.Join(a.Keep, folder, "tmp", "new"), "")
	if err := os.RemoveAll(a.Keep); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(filepath.Join(users, "tmp")); len(left) != 2 {
		t.Errorf("the user has %v, %v", left, err)
	}
}

func TestOnlyAConversationWithAPromptInThisFolderIsResumed(t *testing.T) {
	const opening = `{"type":"user","content":[{"text":"<session_context>x"}]}` + "\n"
	a, users := newSeat(t)
	a.Session.ID = "11111111-1111-4111-8111-111111111111"
	for _, c := range []struct {
		chat, project string
		resumed       bool
	}{
		{opening, a.Dir, false},
		{opening + `{"type":"user","content":[{"text":"hi"}]}`, users, false},
		{opening + `{"type":"user","content":[{"text":"hi"}]}`, a.Dir, true},
	} {
		write(t, filepath.Join(users, "tmp", "work", "chats", "session-2026-03-01T09-00-11111111.jsonl"), c.chat+"\n")
		write(t, filepath.Join(users, "tmp", "work", ".project_root"), c.project)
		if plan, err := a.Plan(); err != nil || plan.Resumed != c.resumed || (plan.Session.ID == a.Session.ID) != c.resumed {
			t.Errorf("%+v: %q, %v", c, plan.Args, err)
		}
	}
}

func FuzzOverlayStaysJSON(f *testing.F) {
	f.Add(`{"ui":{"a":[1]},"hooks":null}`, `{"ui":{"a":[2],"b":false},"hooks":{"x":[]}}`)
	f.Fuzz(func(t *testing.T, base, top string) {
		if json.Valid([]byte(base)) && json.Valid([]byte(top)) && !json.Valid(overlay([]byte(base), []byte(top))) {
			t.Errorf("got %s", overlay([]byte(base), []byte(top)))
		}
	})
}

func TestARenewedLoginDoesNotOutliveASignOut(t *testing.T) {
	a, users := newSeat(t)
	theirs, ours := filepath.Join(users, "oauth_creds.json"), filepath.Join(a.Keep, folder, "oauth_creds.json")
	expect := func(want string) {
		t.Helper()
		err := mirror(a.userHome(), a.Keep)
		if got, _ := os.ReadFile(ours); err != nil || string(got) != want {
			t.Fatalf("the seat reads %q, want %q; %v", got, want, err)
		}
	}
	write(t, theirs, "the user's")
	expect("the user's")
	write(t, ours+".new", "renewed")
	if err := errors.Join(os.Rename(ours+".new", ours), os.Remove(theirs)); err != nil {
		t.Fatal(err)
	}
	expect("")
	write(t, ours, "signed in in the seat")
	a.Close()
	expect("signed in in the seat")
}

func TestACopyThatStandsForALinkFollowsTheUsersFile(t *testing.T) {
	theirs, ours := filepath.Join(t.TempDir(), "GEMINI.md"), filepath.Join(t.TempDir(), "GEMINI.md")
	write(t, theirs, "first")
	if err := os.Chtimes(theirs, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(theirs)
	err := copyFile(theirs, ours, info)
	if got, _ := os.ReadFile(ours); err != nil || string(got) != "first" {
		t.Fatalf("the copy reads %q; %v", got, err)
	}
	write(t, theirs, "second")
	err = errors.Join(os.Chtimes(theirs, time.Time{}, time.Now().Add(-time.Minute)), relink(theirs, ours))
	if got, _ := os.ReadFile(ours); err != nil || string(got) != "second" {
		t.Errorf("at the next launch it reads %q; %v", got, err)
	}
}

func TestPathsAndPoliciesOfTheUserHoldInTheSeatsHome(t *testing.T) {
	a, users := newSeat(t)
	home := a.userHome()
	write(t, filepath.Join(users, settingsFile), `{"context": {"includeDirectories": ["~/a", "%UserProfile%/b", "~c", "~"]}, "policyPaths": ["~/p"]}`)
	if err := a.writeSettings(); err != nil {
		t.Fatal(err)
	}
	var got userSettings
	text, _ := os.ReadFile(filepath.Join(a.Keep, folder, settingsFile))
	if json.Unmarshal(text, &got) != nil || !slices.Equal(got.Context.IncludeDirectories, []string{home + "/a", home + "/b", "~c", home}) ||
		!slices.Equal(got.PolicyPaths, []string{home + "/p", a.policyPath()}) {
		t.Errorf("the seat's settings are %s", text)
	}
	a.Account.Args = []string{"--policy=~/p", "--include-directories", "x,~/y", "~/prompt"}
	want := []string{"--policy=" + a.policyPath(), "--policy=" + home + "/p", "--include-directories", "x," + home + "/y", "~/prompt"}
	if options := a.options(); !slices.Equal(options, want) {
		t.Errorf("the options are %q", options)
	}
}

func TestASubmitKeyIsBoundOnlyForAUserWhoRebindsTheInputKeys(t *testing.T) {
	for own, submit := range map[string]string{
		`[{"command": "edit.clear", "key": "cmd+l"}]`:                              "\r",
		`[{"command": "-input.submit", "key":`:                                     "\r",
		"\ufeff[\r\n// mine\r\n" + `{"command": "-input.submit", "key": "enter"}]`: f11,
	} {
		a, users := newSeat(t)
		theirs, ours := filepath.Join(users, keybindingsFile), filepath.Join(a.Keep, folder, keybindingsFile)
		write(t, theirs, own)
		// An earlier version linked the file.
		if err := errors.Join(mirror(a.userHome(), a.Keep), relink(theirs, ours), a.writeKeybindings()); err != nil {
			t.Fatal(err)
		}
		copied, _ := os.ReadFile(ours)
		if after, _ := os.ReadFile(theirs); string(after) != own || a.typing().Submit != submit || strings.Contains(string(copied), "f11") != (submit == f11) {
			t.Errorf("%s: the user's file reads %s, the seat's %s, and the key is %q", own, after, copied, a.typing().Submit)
		}
	}
}

func TestAWorktreeIsTrustedOnlyAsTheAccountsFolderIs(t *testing.T) {
	a, users := newSeat(t)
	repo := t.TempDir()
	base := filepath.Join(repo, "sub")
	write(t, filepath.Join(base, "file"), "")
	a.Launch.Base = base
	for _, c := range []struct {
		rules map[string]string
		want  bool
	}{
		{map[string]string{repo: "TRUST_FOLDER"}, true},
		{map[string]string{filepath.Join(repo, "other"): "TRUST_PARENT"}, true},
		{map[string]string{repo: "TRUST_FOLDER", base: "DO_NOT_TRUST"}, false},
		{map[string]string{users: "TRUST_FOLDER"}, false},
	} {
		write(t, filepath.Join(users, "trustedFolders.json"), string(adapt.JSON(c.rules)))
		if plan, err := a.Plan(); err != nil || slices.Contains(plan.Env, trustVariable+"=true") != c.want {
			t.Errorf("%v: %q, %v", c.rules, plan.Env, err)
		}
	}
}

func TestLastWordsAreTheLastAnswerThatCalledNoTool(t *testing.T) {
	a, users := newSeat(t)
	write(t, filepath.Join(users, "tmp", "work", "chats", "session-2026-03-01T09-00-11111111.jsonl"),
		`{"type":"gemini","content":"all done"}`+"\n"+`{"type":"gemini","content":"let me look","toolCalls":[{"name":"ls"}]}`+"\n")
	if words, err := a.LastWords(t.Context(), seats.Session{ID: "11111111-1111-4111-8111-111111111111"}); words != "all done" || err != nil {
		t.Errorf("%q, %v", words, err)
	}
}
