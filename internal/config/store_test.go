package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"pullcept/internal/disk"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got error %v, want one with %q", err, word)
		}
	}
}

var testOptions = Options{
	Kinds: []string{"robot"},
	CheckKeys: func(_ string, bind map[string][]string) error {
		if bind["fly"] != nil {
			return errors.New("no such action")
		}
		return nil
	},
}

func openAt(t *testing.T, home Home, opts Options) *Store {
	t.Helper()
	s, err := OpenWith(home, opts)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

func open(t *testing.T) *Store { return openAt(t, Home(t.TempDir()), testOptions) }

func write(t *testing.T, path, text string) {
	t.Helper()
	ok(t, disk.WriteFile(path, []byte(text)))
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// editByHand saves a file and waits until the store reports that done holds.
func editByHand(t *testing.T, s *Store, path, text string, done func() bool) {
	t.Helper()
	wake := make(chan struct{}, 1)
	defer s.Watch(wake)()
	ok(t, os.WriteFile(path, []byte(text), 0o600))
	for !done() {
		select {
		case <-wake:
		case <-time.After(30 * time.Second):
			t.Fatalf("the edit was not picked up; problem: %v", s.Problem())
		}
	}
}

func TestAMistakeKeepsTheLastGoodSettings(t *testing.T) {
	s := open(t)
	path := s.Home().Settings()
	editByHand(t, s, path, "language = 'ja'\n", func() bool { return s.Settings().Language == "ja" })
	const broken = "language = 'en'\n[guards]\ncold_after = 'soon'\n"
	editByHand(t, s, path, broken, func() bool { return s.Problem() != nil })
	refused(t, s.Problem(), "config.toml:3", "guards.cold_after", "60m")
	if s.Settings().Language != "ja" {
		t.Error("half of a broken file came into force")
	}
	refused(t, s.SaveSettings(Defaults()), "config.toml:3")
	if read(path) != broken {
		t.Error("an unfinished edit was overwritten")
	}
	editByHand(t, s, path, "language = 'en'\n", func() bool { return s.Problem() == nil && s.Settings().Language == "en" })
}

func TestMistakesNameFileLineAndKey(t *testing.T) {
	const first = "[[account]]\nname = 'a'\nkind = 'robot'\nid = 'a'\n[[account]]\n"
	for _, c := range [][3]string{
		{"config.toml", "\nlanguage = 'fr'", `config.toml:2: language: "fr" is not one of: auto, en, ja`},
		{"config.toml", "[guards]\ncold_aftr = '1m'", "config.toml:2: guards.cold_aftr: there is no such key"},
		{"config.toml", "[guards]\ncold_after = 60", "config.toml:2: guards.cold_after:"},
		{"config.toml", "[guards]\n\nloop_posts = 'many'", "config.toml:3: guards.loop_posts: the value is of the wrong type"},
		{"config.toml", "theme =　'dark'", "full-width or no-break space"},
		{"config.toml", "guards = {loop_posts = -1}", "config.toml:1: guards.loop_posts:"},
		{"config.toml", "[keys.bind]\nzoom = 'z'\nfly = ['f']", "config.toml:3: keys.bind.fly: no such action"},
		{"config.toml", "# mine\nlanguage = ja", "config.toml:2: language:"},
		{"config.toml", "ssh = '2222'", "config.toml:1: ssh:"},
		{"config.toml", "version = 2\nnew = true", "config.toml:1: version: version 2 was written by a newer"},
		{"config.toml", "\n# \x93\xfa\x96\x7b", "config.toml:2: the text is not UTF-8"},
		{"config.toml", strings.Repeat("#", maxFileSize+1), "config.toml: the file is larger"},
		{"accounts.toml", first + "name = 'b'\nkind = 'robto'", "accounts.toml:7: account.kind:"},
		{"accounts.toml", first + "kind = 'robot'", "accounts.toml:5: account.name: a name is needed"},
		{"accounts.toml", first + "name = 'b'\nkind = 'robot'\nid = 'A'", "accounts.toml:8: account.id: another account"},
		{"accounts.toml", first + "name = 'b'\nkind = 'robot'\nid = '../x'", "accounts.toml:8: account.id:"},
		{"accounts.toml", first + "name = 'b'\nkind = 'robot'\nready = '('", "accounts.toml:8: account.ready:"},
		{"accounts.toml", first + `name = "b\u001b[2J"`, "accounts.toml:6: account.name:"},
		{"accounts.toml", first + `dir = "C:\Users\me"`, "single quotes"},
		{"accounts.toml", first + "name = 'b'\nkind = 'robot'\n[account.env]\nA = 'x'\npullcept_token = 'x'", "accounts.toml:10: account.env.pullcept_token:"},
		{"mcp-servers.json", "{\n\"mcpServers\": {},\n}", "mcp-servers.json:3:"},
		{"mcp-servers.json", "{\"mcpServers\": {\"a\":\n{\"args\": \"x\"}}}", "mcp-servers.json:2: mcpServers."},
		{"mcp-servers.json", `{"version": 2, "mcpServers": []}`, "newer"},
	} {
		home := Home(t.TempDir())
		write(t, home.Path(c[0]), c[1])
		_, err := OpenWith(home, testOptions)
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80q: got %v, want %s", c[1], err, c[2])
			continue
		}
		refused(t, Inspect(home, testOptions), c[2])
		if read(home.Path(c[0])) != c[1] {
			t.Errorf("%.80q was changed", c[1])
		}
	}
}

func TestFilesSavedByNotepadReadTheSame(t *testing.T) {
	const text = "Language = 'ＪA' # 日本語\n\n[keys.bind]\nzoom = 'z'\nhelp = ['f1', '?']\n[Guards]\ncold_after = 0\narchive_after = '30d'\n"
	want := Defaults()
	want.Language, want.Guards.ColdAfter.Duration, want.Guards.ArchiveAfter.Duration = "ja", 0, 30*day
	want.Keys.Bind = map[string][]string{"zoom": {"z"}, "help": {"f1", "?"}}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for _, saved := range []string{
		text, crlf, byteOrderMark + crlf,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)),
	} {
		home := Home(t.TempDir())
		write(t, home.Settings(), saved)
		s := openAt(t, home, testOptions)
		if got := s.Settings(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", saved, got)
		}
		ok(t, s.SaveSettings(s.Settings()))
		if got := s.Settings(); !reflect.DeepEqual(got, want) || !strings.Contains(read(home.Settings()), "# 日本語") {
			t.Errorf("saved again as %q", read(home.Settings()))
		}
	}
}

func TestAHandWrittenAccountGetsAnIDAndLosesItsPlainSecret(t *testing.T) {
	s := open(t)
	const typed = "# my reviewer\n[[account]]\nname = 'Lin' # short\nkind = 'Robot'\nhue = 150\nenv = {TOKEN = 'hunter2'}\n"
	editByHand(t, s, s.Home().Accounts(), typed, func() bool { return len(s.Accounts()) == 1 })
	lin := must(s.Find("LIN"))
	text := read(s.Home().Accounts())
	if !strings.Contains(text, lin.ID) || strings.Contains(text, "hunter2") || !strings.Contains(text, "# my reviewer\n[[account]]") || !strings.Contains(text, "# short") {
		t.Errorf("the file became:\n%s", text)
	}
	if got := must(s.Reveal(lin.Env)); !slices.Equal(got, []string{"TOKEN=hunter2"}) {
		t.Errorf("environment: %q", got)
	}
	editByHand(t, s, s.Home().Accounts(), typed+"worktree = true\n", func() bool { return s.Accounts()[0].Worktree })
	if s.Accounts()[0].ID != lin.ID {
		t.Error("saving the editor's buffer again changed the id")
	}
}

func TestCommentsFollowTheirAccount(t *testing.T) {
	s := open(t)
	write(t, s.Home().Accounts(), "[[account]]\nid='a'\nname='a'\nkind='robot'\n# about b\n[[account]]\nid='b'\nname='b' # keep\nkind='robot'\n# the end\n")
	ok(t, s.Reload())
	ok(t, s.Remove("a"))
	if got, want := read(s.Home().Accounts()), "version = 1\n\n# about b\n[[account]]\nid = 'b'\nname = 'b'  # keep\nkind = 'robot'\n\n# the end\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestTheIDOutlivesTheNameAndTellsTwinsApart(t *testing.T) {
	s := open(t)
	ada := must(s.Save(Account{Name: "Ada", Kind: "robot"}))
	lin := must(s.Save(Account{Name: "Lin", FullName: "Lin Wu", Kind: KindPerson}))
	if must(s.Find("lin\u00a0wu")).ID != lin.ID {
		t.Error("not found by full name")
	}
	ada.Name = "LIN"
	must(s.Save(ada))
	_, err := s.Find("lin")
	refused(t, err, ada.ID, lin.ID)
	if _, err := s.Find("Ada"); !errors.Is(err, ErrNoAccount) {
		t.Errorf("the old name gives %v", err)
	}
	if again := openAt(t, s.Home(), testOptions); must(again.Find(ada.ID)).Name != "LIN" {
		t.Error("the new name was not stored")
	}
}

func TestSavesAtOnceAndAnUnnoticedEditAreAllKept(t *testing.T) {
	s := open(t)
	write(t, s.Home().Accounts(), "[[account]]\nid='hand'\nname='hand'\nkind='robot'\n")
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { must(s.Save(Account{Name: "twin", Kind: "robot"})) })
	}
	all.Wait()
	if n := len(s.Accounts()); n != 9 {
		t.Errorf("%d accounts, want 9", n)
	}
}

func TestServersKeepUnknownFieldsAndGetAccounts(t *testing.T) {
	s := open(t)
	editByHand(t, s, s.Home().Servers(),
		`{"shortcut":"a&b","mcpServers":{"my feed":{"command":"old","big":12345678901234567890,"env":{"A":"plain"}},"far":{"url":"x"}}}`,
		func() bool { return len(s.Servers()) == 2 })
	account := must(s.Find("my feed"))
	if account.ID != "mcp-my%20feed" || account.Kind != KindMCP {
		t.Errorf("account: %+v", account)
	}
	server, _ := s.Server("my feed")
	server.Command = "new"
	ok(t, s.SaveServer(server, nil))
	text := read(s.Home().Servers())
	for _, kept := range []string{`"a&b"`, "12345678901234567890", `"url"`, `"new"`} {
		if !strings.Contains(text, kept) || strings.Contains(text, "plain") {
			t.Errorf("want %s and no plain value in:\n%s", kept, text)
		}
	}
	account.Name = "Feed"
	must(s.Save(account))
	if a, _ := s.ServerAccount("my feed"); a.Name != "Feed" || len(s.Accounts()) != 2 {
		t.Errorf("after renaming: %+v", s.Accounts())
	}
	ok(t, s.Remove(account.ID))
	if len(s.Servers()) != 1 || len(s.Accounts()) != 1 {
		t.Errorf("after removing: %+v", s.Accounts())
	}
}

func TestServersAreReadAsOtherProgramsWriteThem(t *testing.T) {
	s := open(t)
	write(t, s.Home().Servers(), `{"inputs": [], "servers": {"a": {"command": "feed", "cwd": "work"},
		"b": {"command": "feed", "disabled": true}, "c": {"command": "feed", "enabled": false}, "e": {"type": "http"}}}`)
	ok(t, s.Reload())
	servers := s.Servers()
	if servers[0].Dir != "work" || servers[0].IsOff() || !servers[1].IsOff() || !servers[2].IsOff() {
		t.Errorf("read as %+v", servers)
	}
	ok(t, s.Remove(ServerAccountID("e")))
	if !reflect.DeepEqual(s.Servers(), servers[:3]) {
		t.Errorf("after a removal:\n%s", read(s.Home().Servers()))
	}
	for text, want := range map[string]string{
		`{"feed": {"command": "x"}}`:                      "not where pullcept looks",
		`{"mcpServers": {"a": {}}, "servers": {"a": {}}}`: `two entries are named "a"`,
	} {
		write(t, s.Home().Servers(), text)
		refused(t, s.Reload(), want)
	}
}

func TestTheHomeIsClosedToOthers(t *testing.T) {
	home := Home(filepath.Join(t.TempDir(), "open"))
	ok(t, os.Mkdir(string(home), 0o777))
	ok(t, home.Ensure())
	if !must(home.Private()) {
		t.Error("the home folder is still open")
	}
	write(t, home.Path("file"), "")
	refused(t, Home(home.Path("file")).Ensure(), "PULLCEPT_HOME")
}

func TestWriteFileOutwaitsAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "held")
	write(t, path, "old")
	scanner := must(os.Open(path)) // on Windows, this forbids replacing the file
	time.AfterFunc(100*time.Millisecond, func() { _ = scanner.Close() })
	write(t, path, "new")
	if read(path) != "new" || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Error("the file was not replaced cleanly")
	}
}

func FuzzFiles(f *testing.F) {
	f.Add("language = 'ja' # x\n[keys.bind]\nzoom = ['z']\n")
	f.Add("# a\n[[account]]\nname = 'a'\nkind = 'robot'\n[account.env]\nA = '''\n# b\n'''\n")
	f.Add(`{"mcpServers":{"a":{"command":"x"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseServers("f", []byte(text))
		_, _ = parseAccounts("f", []byte(text), testOptions)
		settings, err := parseSettings("f", []byte(text), testOptions)
		if err != nil {
			return
		}
		saved := must(encodeTOML(settings, []byte(text), func(path string) string { return path }))
		if again, err := parseSettings("f", saved, testOptions); err != nil || again.Guards != settings.Guards {
			t.Errorf("saved as %q: %v", saved, err)
		}
	})
}

func TestARemovalThatIsRefusedRemovesNothing(t *testing.T) {
	s := open(t)
	ok(t, s.SaveServer(Server{Key: "feed", Command: "node"}, nil))
	write(t, s.Home().Accounts(), "[[account]\n")
	refused(t, s.Remove("mcp-feed"), "accounts.toml:1")
	if _, kept := s.Server("feed"); !kept {
		t.Error("the server's entry is gone")
	}
}

func TestAnAccountPastTheLimitIsRefused(t *testing.T) {
	home := Home(t.TempDir())
	write(t, home.Accounts(), strings.Repeat("[[account]]\nname = 'Ada'\nkind = 'robot'\n", maxAccounts))
	s := openAt(t, home, testOptions)
	_, err := s.Save(Account{Name: "Bo", Kind: "robot"})
	refused(t, err, "at most 1000 accounts")
	if n := len(s.Accounts()); n != maxAccounts {
		t.Errorf("%d accounts are left", n)
	}
}
