package room

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func write(t testing.TB, path, text string) string {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestATopicIsTitledByItsFirstPost(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, " 来週の\n\u3000"+strings.Repeat("あ", 50))
	say(topic, aki, "second")
	if got, want := reopen(t, topic, nil).Info().Title, "来週の "+strings.Repeat("あ", 36)+"…"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestATitleLeavesOutWhomTheFirstPostIsFor(t *testing.T) {
	for content, want := range map[string]string{
		"@Lin ＠Ada add a feed": "add a feed", "ask @Lin first": "ask @Lin first", "@Lin": "@Lin", "@Lin's idea": "@Lin's idea", "@media rules": "@media rules",
	} {
		if got := autoTitle(Post{Content: content, To: []string{"Lin", "Ada"}}); got != want {
			t.Errorf("%q gives %q, want %q", content, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	s := openStore(t, t.TempDir())
	for id, title := range map[string]string{"ab1": "Release", "ab2": "Twin", "c3": "Twin", "d4": "c"} {
		must(s.Ensure(id, title, time.Now()))
	}
	for ref, want := range map[string]string{"ab2": "ab2", "RELEASE": "ab1", "D": "d4", "c": "d4"} {
		if got := must(s.Find(ref)).ID(); got != want {
			t.Errorf("%q found %s, want %s", ref, got, want)
		}
	}
	for ref, want := range map[string]error{"ab": errAmbiguous, "twin": errAmbiguous, "": ErrNoTopic, "../x": ErrNoTopic} {
		if _, err := s.Find(ref); !errors.Is(err, want) {
			t.Errorf("%q: got %v", ref, err)
		}
	}
	for _, id := range []string{"", "..", "a/b", "NUL", indexName} {
		if _, err := s.Ensure(id, "", time.Now()); err == nil {
			t.Errorf("%q was taken as an id", id)
		}
	}
}

func TestAnyOneLostOrBrokenFileIsRebuilt(t *testing.T) {
	for _, name := range []string{"../" + indexName, metaName, idsName} {
		for how, harm := range map[string]func(path string){
			"lost":      func(path string) { check(t, os.Remove(path)) },
			"garbled":   func(path string) { write(t, path, strings.Repeat("{\x00", 400)) },
			"shortened": func(path string) { check(t, os.Truncate(path, 60)) },
		} {
			t.Run(filepath.Base(name)+" "+how, func(t *testing.T) {
				topic := newTopic(t)
				fill(topic, 0, 1500)
				s := topic.store
				check(t, errors.Join(s.Rename(topic.id, "Plan"), s.Pin(topic.id, true), s.Archive(topic.id, true)))
				want := topic.Info()
				topic = reopen(t, topic, func() { harm(filepath.Join(topic.dir, name)) })
				if got := topic.store.Topics(); len(got) != 1 || got[0] != want {
					t.Fatalf("got %+v, want %+v", got, want)
				}
				wantContents(t, []Post{must(topic.Locate("m-7"))}, "post 7")
			})
		}
	}
}

func TestALogAloneIsATopic(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "found"), 0o700))
	// As Notepad would save it.
	write(t, filepath.Join(dir, "found", logName), "\uFEFF"+`{"message_id":"1","speaker":"Aki","content":"one","ts":"2026-03-01T00:30:00.000Z"}`+
		"\r\n\r\n"+`{"message_id":"2","speaker":"Aki","content":"two","ts":"?"}`)
	s := openStore(t, dir)
	if info := s.Topics()[0]; info.Title != "one" || info.Posts != 2 || info.Created.Month() != time.March {
		t.Fatalf("got %+v", info)
	}
	topic := must(s.Topic("found"))
	say(topic, aki, "three")
	wantContents(t, must(topic.After(0, 0)), "one", "two", "three")
	if problems := s.Problems(); problems != nil {
		t.Fatal(problems)
	}
}

func TestABlankEndOfALogIsNoDamage(t *testing.T) {
	for _, log := range []string{"\uFEFF", `{"message_id":"1","content":"one"}` + "\r\n\t "} {
		topic := newTopic(t)
		topic = reopen(t, topic, func() { write(t, topic.log.path, log) })
		say(topic, aki, "next")
		topic = reopen(t, topic, nil)
		wantContents(t, must(topic.Before(topic.End(), 1)), "next")
		check(t, topic.Problem())
	}
}

func TestALogEditedByHandIsIndexedAgainAndOldCursorsFindALine(t *testing.T) {
	topic := newTopic(t)
	fill(topic, 0, 2000)
	cursor := must(topic.Locate("m-9")).Pos
	topic = reopen(t, topic, func() {
		path := filepath.Join(topic.dir, logName)
		write(t, path, strings.Replace(string(must(os.ReadFile(path))), `"post 3"`, `"3"`, 1))
	})
	wantContents(t, []Post{must(topic.Locate("m-1999"))}, "post 1999")
	wantContents(t, must(topic.After(cursor, 1)), "post 10")
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	topic := newTopic(t)
	dir := topic.store.dir
	check(t, topic.store.Close())
	const newer, torn = `{"version":2,"title":[]}`, "half a li"
	meta, log := write(t, filepath.Join(topic.dir, metaName), newer), write(t, filepath.Join(topic.dir, logName), torn)
	s := openStore(t, dir)
	if _, err := s.Topic(topic.id); !errors.Is(err, ErrNewer) || len(s.Problems()) != 1 {
		t.Fatalf("got %v and %v", err, s.Problems())
	}
	check(t, s.Close())
	index := write(t, filepath.Join(dir, indexName), newer)
	if _, err := Open(dir); !errors.Is(err, ErrNewer) {
		t.Fatalf("got %v", err)
	}
	for path, want := range map[string]string{meta: newer, index: newer, log: torn} {
		if got := string(must(os.ReadFile(path))); got != want {
			t.Errorf("%s became %q", path, got)
		}
	}
}

func TestDeleteRemovesTheFilesAndWakesReaders(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, "x")
	wake := make(chan struct{}, 1)
	topic.Watch(wake)
	check(t, topic.store.Delete(topic.id))
	<-wake
	_, readErr := topic.After(0, 1)
	_, postErr := topic.Post(aki, Draft{Content: "y"})
	if left := must(os.ReadDir(topic.store.dir)); len(left) != 1 || !errors.Is(readErr, ErrClosed) || !errors.Is(postErr, ErrClosed) {
		t.Fatalf("left %v; %v; %v", left, readErr, postErr)
	}
}

func TestOpeningReadsOnlyWhatTheIndexDoesNotCover(t *testing.T) {
	work := func(posts int) float64 {
		topic := newTopic(t)
		fill(topic, 0, posts)
		check(t, topic.store.Close())
		n := 0
		return testing.AllocsPerRun(3, func() {
			s := must(Open(topic.store.dir))
			again := must(s.Topic(topic.id))
			must(again.Before(again.End(), 50))
			n++
			must(again.Post(aki, Draft{ID: fmt.Sprint("new-", n), Content: "x", Floor: SeenID(fmt.Sprint("m-", posts-1))}))
			check(t, s.Close())
		})
	}
	if small, large := work(1000), work(50_000); large > small*1.2 {
		t.Fatalf("%.0f allocations for the long topic, %.0f for the short", large, small)
	}
}

func TestImportCanBeRunTwice(t *testing.T) {
	topic := newTopic(t)
	file := write(t, filepath.Join(t.TempDir(), "list.txt"), "items")
	posts := []Post{{ID: "1", Speaker: "Aki", Content: "@Birch", Attachments: []string{file}}, {ID: "1", Speaker: "Aki", Content: "same id"}}
	for _, want := range []int{2, 0} {
		if _, added, err := topic.ImportAttachment(file); err != nil || added != (want > 0) {
			t.Fatalf("the file was added: %v, %v", added, err)
		}
		if added := must(topic.Import(posts)); added != want {
			t.Fatalf("added %d, want %d", added, want)
		}
		topic = reopen(t, topic, nil)
	}
	got := must(topic.After(0, 0))
	wantContents(t, got, "@Birch", "same id")
	if got[1].ID != "1~2" || string(must(os.ReadFile(got[0].Attachments[0]))) != "items" || len(must(os.ReadDir(topic.AttachmentsDir()))) != 1 {
		t.Fatalf("got %+v", got)
	}
}

func TestAttachmentsAreCopiedOnceAndMoveWithTheHome(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	topic := must(openStore(t, from).Create(""))
	file := write(t, filepath.Join(t.TempDir(), "me@2x.png"), "picture")
	draft := Draft{ID: "1", Attachments: []string{file, file}}
	must(topic.Post(aki, draft))
	if !must(topic.Post(birch, Draft{Attachments: []string{file}, Floor: SeenUpTo(0)})).Refused() {
		t.Fatal("not refused")
	}
	huge := write(t, filepath.Join(t.TempDir(), "huge"), "")
	check(t, os.Truncate(huge, maxAttachmentSize+1))
	for _, bad := range []string{huge, t.TempDir(), file + ".gone"} {
		if _, err := topic.Post(aki, Draft{Attachments: []string{file, bad}}); err == nil || !strings.Contains(err.Error(), bad) {
			t.Fatalf("attaching %s: %v", bad, err)
		}
	}
	check(t, os.Remove(file))
	if !must(topic.Post(aki, draft)).Repeat {
		t.Fatal("the retry was not a repeat")
	}
	check(t, errors.Join(topic.store.Close(), os.Rename(from, to)))

	topic = must(openStore(t, to).Topic(topic.id))
	p := must(topic.Locate("1"))
	if filepath.Base(p.Attachments[1]) != "me_2x (2).png" || string(must(os.ReadFile(p.Attachments[1]))) != "picture" ||
		len(must(os.ReadDir(topic.AttachmentsDir()))) != 2 || !strings.HasSuffix(Body(p), p.Attachments[1]) {
		t.Fatalf("got %+v", p)
	}
}

func FuzzSafeName(f *testing.F) {
	for _, name := range []string{"", "..", `..\..\x`, "nul.txt", "COM1 .", strings.Repeat("語", 200) + ".png", "a\u202egnp.exe"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		safe := safeName(name)
		if safe != safeName(safe) || !filepath.IsLocal(safe) || filepath.Base(safe) != safe || len(safe) > maxNameBytes ||
			!utf8.ValidString(safe) || deviceName.MatchString(safe) {
			t.Fatalf("%q became %q", name, safe)
		}
	})
}

// testdata/v1 was written by the first version. Never write it again.
func TestAFolderOfTheFirstVersionStillReads(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	topic := must(openStore(t, dir).Find("来週の予定"))
	first, reply := must(topic.Locate("m-1")), must(topic.Locate("m-2"))
	if info := topic.Info(); !info.Pinned || info.Posts != 3 || *first.Hue != 30 || !first.Addresses("Birch") || first.Role != RoleAdmin ||
		string(must(os.ReadFile(first.Attachments[0]))) != "items\n" || reply.LastSeen != "m-1" || reply.FullName != birch.FullName {
		t.Fatalf("%+v\n%+v\n%+v", info, first, reply)
	}
	wantContents(t, must(topic.Post(aki, Draft{Content: "x", Floor: SeenUpTo(0)})).Missed, "Read it.")
}
