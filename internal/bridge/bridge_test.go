package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/bridge/bridgetest"
	"pullcept/internal/config"
	"pullcept/room"
)

func TestMain(m *testing.M) {
	if script := os.Getenv(bridgetest.ScriptVariable); script != "" {
		bridgetest.Serve(script)
	}
	os.Exit(m.Run())
}

type step = bridgetest.Step

type fixture struct {
	*testing.T
	*Manager
	store  *config.Store
	topics []*room.Topic
	seated atomic.Bool
	script string
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func start(t *testing.T, steps ...step) *fixture {
	t.Parallel()
	f := &fixture{T: t, store: must(config.Open(config.Home(t.TempDir()))), script: filepath.Join(t.TempDir(), "script")}
	rooms := must(room.Open(f.store.Home().Topics()))
	f.topics = []*room.Topic{must(rooms.Create("one")), must(rooms.Create("two"))}
	f.seated.Store(true)
	f.Manager = Start(f.store, Options{Env: os.Environ(), Topics: func() []*room.Topic {
		if f.seated.Load() {
			return f.topics
		}
		return nil
	}})
	t.Cleanup(func() {
		f.Close()
		f.ok(rooms.Close())
		f.ok(f.store.Close())
	})
	f.play(steps...)
	f.ok(f.store.SaveServer(config.Server{Key: "feed", Command: must(os.Executable()), Env: config.Env{
		bridgetest.ScriptVariable: config.Secret(f.script), "TOKEN": "hunter2-hunter2",
	}}, nil))
	return f
}

func (f *fixture) play(steps ...step) { f.ok(bridgetest.Append(f.script, steps...)) }

func (f *fixture) logged(text string) (n int) {
	for _, line := range f.Status("feed").Log {
		n += strings.Count(line.Text, text)
	}
	return n
}

func (f *fixture) await(done func() bool) {
	f.Helper()
	wake := make(chan struct{}, 1)
	defer f.Watch(wake)()
	for deadline := time.After(time.Minute); !done(); {
		select {
		case <-wake:
		case <-deadline:
			f.Fatalf("gave up: %+v", f.Status("feed"))
		}
	}
}

func (f *fixture) posts(n int) []room.Post {
	f.Helper()
	f.await(func() bool { return f.topics[1].Info().Posts >= n })
	return must(f.topics[1].After(0, 0))
}

const mark = "If you caused this event, call mark_processed for it now: event_id="

func TestEventsBecomeNoticesInOrderInEveryRoom(t *testing.T) {
	f := start(t,
		step{Raw: "listening on port 1"},
		step{Raw: strings.Repeat("x", maxFrame+1)},
		step{Raw: `{"jsonrpc":"2.0","method":"notifications/message","params":{"content":"other","meta":{"message_id":"0"}}}`},
		step{ID: "", Content: "no id"},
		step{ID: "blank", Content: " \n"},
		step{ID: "1", Content: "[issues] a/b\naction: opened", Payload: "silent"},
		step{ID: "2", Content: "[issue_comment] a/b\naction: created\n#1 @Ada\nhttps://example.com/1", Payload: `{"comment":{"body":"Done.\r\n\r\n— Ada Byron\r\n"}}`},
		step{ID: "3", Content: "[issues] a/b\naction: closed\x1b", Payload: `{"issue":{"body":"— Ada"}}`},
		step{ID: "4", Content: "[pull_request] a/b\naction: opened"},
		step{Raw: `{"jsonrpc":"2.0","method":"notifications/claude/channel","params":{"content":"[push] a/b","meta":{"event_id":12345678901234567891}}}`},
	)
	defer f.topics[1].Join(room.Speaker{Origin: "seat:ada", Name: "Ada"})()
	want := []string{
		"[issues] a/b\naction: opened\n" + mark + "1",
		"署名: Ada Byron\n[issue_comment] a/b\naction: created\n#1 @Ada\n" + mark + "2\nhttps://example.com/1",
		"[issues] a/b\naction: closed\n" + mark + "3",
		"[pull_request] a/b\naction: opened\n" + mark + "4",
		"[push] a/b\n" + mark + "12345678901234567891",
	}
	for i, p := range f.posts(len(want)) {
		if p.Content != want[i] || !p.Notice() || p.Account != "mcp-feed" || p.Speaker != "feed" || len(p.To) > 0 {
			t.Errorf("post %d: %+v", i, p)
		}
	}
	f.await(func() bool { return f.logged("called") >= 3 }) // the server's stderr can trail its answers
	if f.topics[0].Info().Posts != len(want) || f.logged("hello pullcept 2025-06-18") != 1 || f.logged("called get_event") != 3 || f.logged("called") != 3 {
		t.Errorf("log: %v", f.Status("feed").Log)
	}
}

func TestWithNoSeatAnEventIsOnlyLogged(t *testing.T) {
	f := start(t)
	f.seated.Store(false)
	f.play(step{ID: "early", Content: "early"}, step{Stderr: strings.Repeat("x", maxLogLine-10) + "$TOKEN"},
		step{Stderr: "hunter2-\x1b[1mhunter2"}, step{Stderr: "\x1b[31mtoken is $TOKEN"})
	f.await(func() bool { return f.logged("no topic has a seat") == 1 && f.logged("token is "+config.Mask) == 1 })
	if f.logged("hunter2") > 0 {
		t.Errorf("a part of a secret is in the log: %v", f.Status("feed").Log)
	}
	f.seated.Store(true)
	f.play(step{ID: "late", Content: "late"})
	if posts := f.posts(1); len(posts) != 1 || !strings.HasPrefix(posts[0].Content, "late") {
		t.Errorf("posts: %+v", posts)
	}
}

func TestACrashingServerBacksOffAndItsLastEventIsKept(t *testing.T) {
	f := start(t, step{ID: "last", Content: "last"}, step{Stderr: "out of luck"}, step{Exit: 3})
	f.await(func() bool { return f.logged("code 3; starting again in 2s") == 1 })
	if f.posts(1); f.logged("again in 1s") != 1 || f.logged("out of luck") < 2 {
		t.Errorf("log: %v", f.Status("feed").Log)
	}
	var waits []time.Duration
	for wait := time.Duration(0); wait < maxBackoff; waits = append(waits, wait) {
		wait = nextBackoff(wait, time.Second)
	}
	if len(waits) != 10 || nextBackoff(maxBackoff, 0) != maxBackoff || nextBackoff(maxBackoff, time.Hour) != firstBackoff {
		t.Errorf("waits: %v", waits)
	}
}

func TestAnEditWaitsForARestartAndRemovalStops(t *testing.T) {
	f := start(t)
	f.await(func() bool { return f.Status("feed").State == Running })
	good, _ := f.store.Server("feed")
	f.ok(f.store.SaveServer(config.Server{Key: "feed", Command: "no-such-program"}, nil))
	if status := f.Status("feed"); !status.Edited || status.State != Running {
		t.Errorf("after an edit: %+v", status)
	}
	f.ok(f.Restart("feed"))
	f.await(func() bool { return f.Status("feed").State == Failed && f.logged("cannot start no-such-program") > 0 })
	f.ok(f.store.SaveServer(good, nil))
	f.await(func() bool { return f.Status("feed").State == Running })
	f.ok(f.store.Remove("mcp-feed"))
	f.await(func() bool { return f.Status("feed").State == Stopped })
}

func TestAFloodIsCoalescedAndEveryEventAccountedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		q, done := newQueue(), make(chan []batch)
		go func() {
			var posted []batch
			q.drain(ctx, func(b batch) { posted = append(posted, b) })
			done <- posted
		}()
		for i := range 600 { // one a second for ten minutes
			q.add(event{id: fmt.Sprint(i), summary: "push"})
			time.Sleep(time.Second)
		}
		time.Sleep(time.Hour)
		for range 5000 { // then all at once
			q.add(event{id: "x", summary: "push"})
		}
		time.Sleep(time.Second)
		q.add(event{id: "last", summary: "push"})
		cancel()
		posted := <-done
		steady, flood := posted[:len(posted)-2], posted[len(posted)-2]
		next := 0
		for _, b := range steady {
			for _, e := range b.events {
				if e.id != fmt.Sprint(next) {
					t.Fatalf("event %s came in place of %d", e.id, next)
				}
				next++
			}
		}
		if next != 600 || len(steady) != burst+20 || posted[len(posted)-1].events[0].id != "last" {
			t.Errorf("%d events in %d posts", next, len(steady))
		}
		text := flood.text(make([]string, maxShown))
		for _, part := range []string{"5000 events", "180 more, by", "4800 more are not listed"} {
			if !strings.Contains(text, part) || strings.Count(text, mark) != maxShown {
				t.Errorf("no %q in:\n%s", part, text)
			}
		}
	})
}

func TestOnlyALastLineSigns(t *testing.T) {
	for body, want := range map[string]string{
		`— Ada`: "Ada", `ok\n— 小林\n\n`: "小林", `— Ada\nmore`: "", `- Ada`: "", `—Ada`: "", `x\n> — Ada`: "", `x\n— `: "",
	} {
		if got := signer(`{"payload":{"action":"x","review":{"body":"`+body+`"}}}`, "review"); got != want {
			t.Errorf("%q is signed by %q, want %q", body, got, want)
		}
	}
}

func FuzzEachLine(f *testing.F) {
	f.Add("one\r\n\ntwo\n"+strings.Repeat("x", 9000)+"\nlast", uint16(3))
	f.Add(strings.Repeat("x", 4096), uint16(5000)) // fills the reader's buffer, and has no end
	f.Fuzz(func(t *testing.T, input string, limit uint16) {
		var got, want []string
		eachLine(strings.NewReader(input), int(limit), func(line []byte, whole bool) { got = append(got, fmt.Sprint(whole, string(line))) })
		for line := range strings.Lines(input) {
			if text, ended := strings.CutSuffix(line, "\n"); ended {
				line = strings.TrimSuffix(text, "\r")
			}
			want = append(want, fmt.Sprint(len(line) <= int(limit), line[:min(len(line), int(limit))]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %.40q, want %.40q", got, want)
		}
	})
}

func FuzzEvent(f *testing.F) {
	f.Add("[issues] a/b\naction: opened\nhttps://x", "id\n2", `{"payload":{"issue":{"body":"— A"}}}`)
	f.Fuzz(func(t *testing.T, content, id, payload string) {
		e, _ := readEvent(fmt.Appendf(nil, `{"params":{"content":%s,"meta":{"message_id":%s}}}`, must(json.Marshal(content)), must(json.Marshal(id))))
		if !e.usable() {
			return
		}
		text := e.notice(signer(payload, e.bodyField()))
		if text != room.Plain(text) || !slices.Contains(strings.Split(text, "\n"), mark+e.id) {
			t.Errorf("notice: %q", text)
		}
	})
}
