package desktop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/room"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type fixture struct {
	*testing.T
	Target
	sessions map[string]string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, sessions: map[string]string{}}
	f.Config = must(config.Open(config.Home(t.TempDir())))
	f.Rooms = must(room.Open(f.Config.Home().Topics()))
	f.AdoptSession = func(topic *room.Topic, account, session string) error {
		f.sessions[topic.Info().Title+"/"+account] = session
		return nil
	}
	t.Cleanup(func() { _, _ = f.Config.Close(), f.Rooms.Close() })
	return f
}

// bring imports dir, checks that each of left was said, and returns the counts.
func (f *fixture) bring(dir string, left ...string) Report {
	f.Helper()
	report := must(must(Open(dir)).Import(f.Context(), f.Target))
	said := fmt.Sprint(errors.Join(report.Left...))
	for _, words := range left {
		if !strings.Contains(said, words) {
			f.Errorf("%q is not among:\n%s", words, said)
		}
	}
	report.Left = nil
	return report
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := disk.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	})
	return files
}

func TestTheSampleComesWholeAndOnlyOnce(t *testing.T) {
	f, before := newFixture(t), contents("testdata/sample")
	dir := folder(t, before)
	var last Progress
	f.Progress = func(p Progress) { last = p }
	f.equal(f.bring(dir, "cannot decrypt WIDGETS_MODE", `C:\Users\demo\widgets is not on this machine`, "feed.mjs"),
		Report{Accounts: 3, Servers: 1, Avatars: 1, Topics: 2, Posts: 9, Attachments: 1, Sessions: 2})
	f.equal([]int{last.Topic, last.Topics, last.Percent()}, []int{2, 2, 100})
	f.equal(f.sessions["Parser bug/account-1"], "ae97ba94-d0ed-482f-8f6d-05584ef8aa38")

	birch := must(f.Config.Find("Birch"))
	f.equal([]any{birch.ID, birch.FullName, birch.Kind, *birch.Hue, birch.Character, birch.Args, birch.Avatar},
		[]any{"account-1", "Claude Birch", "claude", 150.0, "reviewer", []string{"--model", "sonnet"}, config.AvatarImage})
	must(config.ReadAvatar(f.Config.Home().Avatar(birch.ID)))
	feed, _ := f.Config.Server("feed")
	f.equal(must(f.Config.Reveal(feed.Env)), []string{"MODE=quiet"})

	topic := must(f.Rooms.Find("d23f0824"))
	post := must(topic.After(0, 0))[1]
	f.equal([]any{post.Content, post.To, *post.Hue}, []any{"この一覧を確認してください。", []string{"Birch"}, 25.0})
	f.equal(string(must(os.ReadFile(post.Attachments[0]))), before["logs/main/attachments/"+topic.ID()+"/list.txt"])

	birch.Name = "Renamed"
	must(f.Config.Save(birch))
	f.equal(f.bring(dir), Report{Sessions: 2})
	f.equal(must(f.Config.Find(birch.ID)).Name, "Renamed")
	if !maps.Equal(contents(dir), before) {
		t.Error("the source was changed")
	}
}

func TestOlderAccountsAndThoseThatCannotCome(t *testing.T) {
	f := newFixture(t)
	f.bring(folder(t, map[string]string{"config.json": "\ufeff" + `{"tabs":[
		{"id":"a","name":"Twin","kind":"user","hue":-10},
		{"id":"b","name":"Twin","kind":"ai","command":"C:\\bin\\Claude.CMD","args":["--session-id","x","-v","--session-id=y"],"resume_command":"claude --resume {session_id}"},
		{"id":"c","name":"Own","command":"codex","resume_command":"codex again \"a b\" {session_id}"},
		{"id":"../d","name":"Remote","kind":"codex_cli","codex_remote_control":true,"codex_app_server":false,"resume_notice":false,"avatar":true,
		 "env":[{"name":"pullcept_token","sealed":"dpapi:00"},{"name":"ODD","sealed":"clear"}]},
		{"id":"a","name":"Again"}, {"id":"e","name":"Future","kind":"hologram"}, {"id":"f","name":" "}]}`,
	}), "remote control", "its avatar was not brought", "pullcept_token", "cannot decrypt ODD", "Again: not brought", "hologram", "a name is needed", "ids: a, b")
	all := f.Config.Accounts()
	f.equal(len(all), 4)
	f.equal([]any{all[0].Kind, *all[0].Hue}, []any{"person", 350.0})
	f.equal([]any{all[1].Kind, all[1].Args, len(all[1].ResumeArgs)}, []any{"claude", []string{"-v"}, 0})
	f.equal([]any{all[2].Kind, all[2].ResumeArgs}, []any{"generic", []string{"again", "a b", "{session_id}"}})
	f.equal([]any{all[3].Mode, all[3].NoAutoResume, all[3].Avatar, all[3].Env.Names()}, []any{"hooks", true, "", []string{"ODD"}})
}

func TestCodexsRemoteControlComesAlong(t *testing.T) {
	f := newFixture(t)
	f.bring(folder(t, map[string]string{"config.json": `{"tabs":[{"id":"a","name":"Cody","kind":"codex_cli","codex_remote_control":true}]}`}))
	f.equal(f.Config.Accounts()[0].RemoteControl, true)
}

func post(id, fields string) string {
	return `{"message_id":"` + id + `","speaker":"webhook","ts":"2026-01-02T03:04:05.000Z",` + fields + "}"
}

func TestDamagedAndUnlistedLogsGiveWhatTheyHave(t *testing.T) {
	f := newFixture(t)
	dir := folder(t, map[string]string{
		"logs/main.jsonl":      post("old", `"content":"from before topics","to":"Aki"`),
		"logs/main/index.json": `{"topics":[{"topic_id":"../../x","title":"No file","sessions":{"gone":"1","account-1":"--help"}}]}`,
		"logs/main/メモ.jsonl": "\ufeff" + strings.Join([]string{
			post("1", `"content":"first","to":null`), "",
			`{"message_id":"2","content":"` + "\xe3\x81",
			post("3", `"content":"`+strings.Repeat("x", maxLine)+`"`),
			`{"message_id":"4"}`,
			post("1", `"content":"添付:\nC:\\logs\\main\\attachments\\t\\lost.txt"`),
		}, "\r\n"),
	})
	f.equal(f.bring(dir, "UTF-8: 3, the first at", "jsonl:3", `"lost.txt" was not brought`, "that account is gone", "no session id"),
		Report{Accounts: 1, Topics: 3, Posts: 3})
	old := must(must(f.Rooms.Find("from before topics")).After(0, 0))[0]
	f.equal([]any{old.To, old.Notice()}, []any{[]string{"Aki"}, true})
	f.equal(must(f.Rooms.Find("first")).Info().Created.Year(), 2026)
	f.equal(f.bring(dir), Report{})
}

func TestAnImportCutShortIsFinishedByTheNext(t *testing.T) {
	f := newFixture(t)
	var log strings.Builder
	for i := range 3000 {
		log.WriteString(post(fmt.Sprint(i), `"content":"`+strings.Repeat("x", 1000)+`"`) + "\n")
	}
	dir := folder(t, map[string]string{"logs/main/long-topic.jsonl": log.String()})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.Progress = func(Progress) { cancel() }
	part, err := must(Open(dir)).Import(ctx, f.Target)
	if !errors.Is(err, context.Canceled) || part.Posts == 0 || part.Posts == 3000 {
		t.Fatalf("%+v, %v", part, err)
	}
	f.equal(part.Posts+f.bring(dir).Posts, 3000)
	for i, p := range must(must(f.Rooms.Topic("long-topic")).After(0, 0)) {
		f.equal(p.ID, fmt.Sprint(i))
	}
}

func TestAFolderThatIsNotUnderstoodIsRefused(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"APPDATA":          {"readme.txt": ""},
		"config.json:2":    {"config.json": "{\n\"accounts\": [,]}"},
		"list of accounts": {"config.json": `{"theme": "dark"}`},
		"index.json:1":     {"logs/main/index.json": `{"topics":[`},
	} {
		if _, err := Open(folder(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOnlyATrueListIsAttachments(t *testing.T) {
	const file = `C:\Users\u\app\logs\main\attachments\t\a b.txt`
	for _, text := range []string{
		"x\n添付:\n" + file, "```\n\n添付:\n" + file, "````\n```\n\n添付:\n" + file, "x\n\n添付:\n" + file + "\nC:\\other.txt",
		"x\n\n添付:\n", `添付:` + "\n" + `C:\logs\main\attachments\..\..\config.json`,
	} {
		if got, paths := cutAttachments(text); got != text || paths != nil {
			t.Errorf("%q was cut into %q and %q", text, got, paths)
		}
	}
	got, paths := cutAttachments("```go\nx\n```\n\n添付:\n" + file + "\n/home/u/logs/main/attachments/t/b.png")
	if got != "```go\nx\n```" || !slices.Equal(paths, []string{filepath.Join("t", "a b.txt"), filepath.Join("t", "b.png")}) {
		t.Errorf("cut into %q and %q", got, paths)
	}
}

func FuzzPost(f *testing.F) {
	f.Add(post("1", `"to":"a","content":"x\n\n添付:\n/logs/main/attachments/t/a"`))
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := parsePost([]byte(text))
		if ok && p.ID == "" || slices.ContainsFunc(p.Attachments, func(path string) bool { return !filepath.IsLocal(path) }) {
			t.Errorf("%+v", p)
		}
	})
}

func BenchmarkImport(b *testing.B) {
	for _, posts := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(posts), func(b *testing.B) {
			var log strings.Builder
			for i := range posts {
				log.WriteString(post(fmt.Sprint(i), `"content":"`+strings.Repeat("word ", 40)+`"`) + "\n")
			}
			source := must(Open(folder(b, map[string]string{"logs/main/long-topic.jsonl": log.String()})))
			for b.Loop() {
				store := must(config.Open(config.Home(b.TempDir())))
				rooms := must(room.Open(store.Home().Topics()))
				must(source.Import(b.Context(), Target{Config: store, Rooms: rooms}))
				_, _ = store.Close(), rooms.Close()
			}
			b.ReportMetric(float64(posts*b.N)/b.Elapsed().Seconds(), "posts/s")
		})
	}
}
