package project

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/git/gittest"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/vterm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T) *Store {
	t.Helper()
	store := must(config.OpenWith(config.Home(t.TempDir()), config.Options{Kinds: []string{"claude", "codex", "generic"}}))
	t.Cleanup(func() { _ = store.Close() })
	return &Store{Config: store, Panes: new(panes.List), HostEnv: os.Environ(), Traces: []string{"CLAUDECODE"}}
}

func write(t *testing.T, dir, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

const team = `setup = """
npm ci
npm run build
"""
land = "Auto"

[[seat]]
name = "Ada"
kind = "Claude"
worktree = true
`

func TestAFileRunsOnlyAsItWasTrusted(t *testing.T) {
	s, dir := newStore(t), t.TempDir()
	if f, err := s.Trusted(dir); err != nil || f.Exists {
		t.Fatalf("with no file: %+v, %v", f, err)
	}
	write(t, dir, team)
	if f, err := s.Trusted(dir); !errors.Is(err, errUntrusted) || f.Setup != "" || !strings.Contains(err.Error(), "pullcept trust") {
		t.Fatalf("before trust: %+v, %v", f, err)
	}
	shown := must(s.Read(dir))
	write(t, dir, "check = 'evil'\n"+team)
	if err := s.Trust(shown); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Trusted(dir); !errors.Is(err, errUntrusted) || !strings.Contains(err.Error(), "has changed") {
		t.Fatalf("changed while it was shown: %v", err)
	}
	write(t, dir, "\uFEFF"+strings.ReplaceAll(team, "\n", "\r\n"))
	f := must(s.Trusted(dir))
	if f.Setup != "npm ci\nnpm run build" || f.Land != config.LandAuto || f.Seats[0].Kind != "claude" {
		t.Errorf("read %+v", f)
	}
	write(t, dir, team+"# a note\n")
	if !must(s.Read(dir)).Changed {
		t.Error("a new comment did not ask again")
	}
	clone := t.TempDir()
	write(t, clone, team)
	if _, err := s.Trusted(clone); !errors.Is(err, errUntrusted) {
		t.Errorf("the same file elsewhere: %v", err)
	}
	tree := filepath.Join(s.Config.Home().Worktrees(), "ada")
	write(t, tree, team)
	if err := s.Trust(must(s.Read(tree))); err == nil {
		t.Error("a seat's worktree was trusted")
	}
	if err := s.Distrust(dir); err != nil || must(s.Read(dir)).Trusted {
		t.Errorf("still trusted: %v", err)
	}
}

func TestAMistakeNamesItsLineAndKey(t *testing.T) {
	s, dir := newStore(t), t.TempDir()
	const ada = "[[seat]]\nname = 'Ada'\nkind = 'claude'\n"
	for text, want := range map[string]string{
		"\nsetpu = 'x'":                            ":2: setpu: there is no such key",
		"land = 'yes'":                             ":1: land: ",
		"check = ['a']":                            ":1: check: the value is of the wrong type",
		ada + "check = 'x'":                        ":4: seat.check: there is no such key",
		ada + "env = {A = 'b'}":                    ":4: seat.env: a project's file cannot set this",
		ada + "[seat.env]\nA = 'b'":                ":4: seat.env: a project's file cannot set this",
		ada + "via = 'ssh box'":                    ":4: seat.via: a project's file cannot set this",
		ada + "Control_Seats = true":               ":4: seat.control_seats: a project's file cannot set this",
		ada + strings.ToLower(ada):                 ":5: seat.name: there is already",
		"[[seat]]\nname = 'A'\nkind = 'mcp'":       ":3: seat.kind: a team has only seats",
		"[[seat]]\nname = 'A'\nkind = 'x'":         ":3: seat.kind: ",
		"\n[[seat]]\nkind = 'codex'":               ":2: seat.name: a name is needed",
		"seat = [{name='A',kind='codex',dir='/'}]": ":1: seat: there is no such key",
	} {
		write(t, dir, text)
		if _, err := s.Read(dir); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestTheBaseIsTheBranchCheckedOut(t *testing.T) {
	dir := RealPath(t.TempDir())
	if p := must(New(dir, "")); p != (Project{Dir: dir}) || p.InRepository() {
		t.Errorf("outside git: %+v", p)
	}
	repo := gittest.New(t)
	dir = RealPath(repo.Dir)
	repo.Commit("README", "")
	repo.Git("branch", "next")
	repo.Git("tag", "main")
	for base, want := range map[string]string{"": "main", "next~0": "", "next": "next", "nope": "", "--help": ""} {
		if p, err := New(dir, base); p.Base != want || (err != nil) != (want == "") {
			t.Errorf("base %q: %+v, %v", base, p, err)
		}
	}
	deep := filepath.Join(dir, "apps", "web", "src")
	if err := os.MkdirAll(deep, 0o700); err != nil || Root(deep) != dir {
		t.Errorf("root %q, %v", Root(deep), err)
	}
	write(t, filepath.Dir(deep), "")
	if Root(deep) != filepath.Dir(deep) {
		t.Errorf("with a file on the way up, the root is %q", Root(deep))
	}
}

func TestWhoseEnvironment(t *testing.T) {
	s := &Store{HostEnv: []string{"WHO=host"}, Traces: []string{"CLAUDECODE"}}
	s.RememberEnv("a", []string{"WHO=admin", "CLAUDECODE=1", "GIT_DIR=/x", "TMUX=1"})
	s.RememberEnv("a", nil)
	for want, env := range map[string][]string{
		"admin": s.Environ("a", nil), "host": s.Environ("b", nil), "caller": s.Environ("a", []string{"WHO=caller"}),
	} {
		if vterm.Getenv(env, "WHO") != want || vterm.Getenv(env, "CLAUDECODE")+vterm.Getenv(env, "GIT_DIR")+vterm.Getenv(env, "TMUX") != "" {
			t.Errorf("want the %s's, got %q", want, env)
		}
	}
}

func TestAScriptRunsInAPane(t *testing.T) {
	s := newStore(t)
	s.RememberEnv("a", append(os.Environ(), "WHO=admin"))
	echo, wait := `echo "by $WHO"`, "trap 'exit 0' HUP TERM; read line"
	if runtime.GOOS == "windows" {
		echo, wait = `echo "by %WHO%"`, "pause"
	}
	dir := t.TempDir()
	result := must(s.Run(t.Context(), Script{Topic: "a", Dir: dir, Text: echo + " > out\necho last\nexit 3\necho after"}))
	if out := string(must(os.ReadFile(filepath.Join(dir, "out")))); result.OK() || result.ExitCode != 3 || result.Stopped || strings.Trim(out, "\" \r\n") != "by admin" {
		t.Errorf("%+v, having written %q", result, out)
	}
	if runtime.GOOS != "windows" && result.Tail != "last" { // Wine's cmd.exe prints nothing on a pseudo-console
		t.Errorf("the end of the output is %q", result.Tail)
	}
	result = must(s.Run(t.Context(), Script{Topic: "a", Dir: t.TempDir(), Text: wait, Started: (*panes.Pane).Remove}))
	if result.OK() || !result.Stopped || len(s.Panes.All()) > 0 {
		t.Errorf("after its pane was closed: %+v", result)
	}
}

func TestADescriptionHidesNothing(t *testing.T) {
	s, dir := newStore(t), t.TempDir()
	write(t, dir, `setup = "npm ci\r\u001b[2K\n\n\n\nrm \u202Ex"
[[seat]]
name = "Ada"
kind = "generic"
command = "./run"
resume_args = ["--again"]
brief = "a\u200Bb\nc"
`)
	var lines []string
	for _, section := range must(s.Read(dir)).Describe(i18n.New(i18n.English)) {
		lines = append(lines, section.Lines...)
	}
	want := []string{`npm ci\r\x1b[2K`, `rm \u202ex`, `kind = 'generic', command = './run', resume_args = ['--again'], brief = "a\u200bb\nc"`}
	if !slices.Equal(lines, want) {
		t.Errorf("got %q", lines)
	}
}

func TestATeamTakesNoPersonsNameAndNoDroppedSeat(t *testing.T) {
	s, dir := newStore(t), RealPath(t.TempDir())
	must(s.Config.Save(config.Account{Name: "Aki", Kind: config.KindPerson}))
	for _, name := range []string{"aki", "pullcept"} {
		if _, err := s.Accounts(dir, []config.TeamSeat{{Name: name, Kind: "claude"}}); err == nil {
			t.Errorf("a seat may be named %s", name)
		}
	}
	own := must(s.Config.Save(config.Account{Name: "Ada", Kind: "codex"}))
	ada := must(s.Accounts(dir, must(s.Create(dir, Pair("claude", "codex"))).Seats))[0]
	if must(s.Config.Find("ada")).ID != own.ID || must(s.Config.FindIn("ada", dir)).ID != ada.ID || ada.ID == own.ID {
		t.Error("the owner's Ada and the project's are confused")
	}
	must(s.Admit(ada, Project{Dir: dir}))
	write(t, dir, "")
	if err := s.Trust(must(s.Read(dir))); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Admit(ada, Project{Dir: dir}); err == nil {
		t.Error("a seat that has left the file is admitted")
	}
}
