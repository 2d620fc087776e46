package push

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a Service with an inbox that the test fills.
type fixture struct {
	*testing.T
	*Service
	settings *config.Store
	watchers wake.Set

	mu      sync.Mutex
	items   []inbox.Item
	looks   int // at the inbox
	answers []string
}

func newFixture(t *testing.T, settings *config.Store) *fixture {
	f := &fixture{T: t, settings: settings}
	f.Service = Start(settings, f, f.take)
	t.Cleanup(func() { f.Close() })
	return f
}

// openSettings returns a store that follows no file, so that it can be used under fake time.
func openSettings(t *testing.T, toml string) *config.Store {
	home := config.Home(t.TempDir())
	if err := disk.WriteFile(home.Settings(), []byte(toml)); err != nil {
		t.Fatal(err)
	}
	store := must(config.Open(home))
	_ = store.Close()
	return store
}

func (f *fixture) restart() {
	f.Close()
	f.Service = Start(f.settings, f, f.take)
}

func (f *fixture) Refresh()                       {}
func (f *fixture) Watch(c chan<- struct{}) func() { return f.watchers.Watch(c) }

func (f *fixture) Items() []inbox.Item {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.looks++
	return slices.Clone(f.items)
}

func (f *fixture) add(kind inbox.Kind, id, text string, options ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items = append(f.items, inbox.Item{ID: id, Kind: kind, Name: "Ada", Text: inbox.Verbatim(text), Options: options, Since: time.Now()})
	f.watchers.Notify()
}

func (f *fixture) remove(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items = slices.DeleteFunc(f.items, func(item inbox.Item) bool { return item.ID == id })
	f.watchers.Notify()
}

func (f *fixture) take(item inbox.Item, choice Choice) error {
	f.remove(item.ID)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answers = append(f.answers, fmt.Sprint(item.ID, " ", choice))
	return nil
}

func (f *fixture) answered() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.answers)
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %v, want %v", got, want)
	}
}

func (f *fixture) problems() (text string) {
	for _, p := range f.store.problems() {
		text += p.In(event.Reader{})
	}
	return text
}

// fakeServer stands in for the network, for the tests that need fake time.
type fakeServer struct {
	mu        sync.Mutex
	fault     func(message) (status int, keep bool) // status 0 loses the reply
	messages  []message
	tries     []time.Time // to publish
	requests  int
	replyFeed *io.PipeWriter
}

func (s *fakeServer) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}
	switch {
	case r.URL.Query().Has("poll"):
		var lines strings.Builder
		for _, m := range s.messages {
			_ = json.NewEncoder(&lines).Encode(m)
		}
		response.Body = io.NopCloser(strings.NewReader(lines.String()))
	case strings.HasSuffix(r.URL.Path, "/json"):
		reader, writer := io.Pipe()
		response.Body, s.replyFeed = reader, writer
		go func() { <-r.Context().Done(); writer.CloseWithError(r.Context().Err()) }()
	case r.URL.Path == "/":
		var m message
		_ = json.NewDecoder(r.Body).Decode(&m)
		s.tries = append(s.tries, time.Now())
		keep := true
		if s.fault != nil {
			response.StatusCode, keep = s.fault(m)
		}
		if keep {
			s.messages = append(s.messages, m)
		}
		if response.StatusCode == 0 {
			return nil, io.ErrUnexpectedEOF
		}
	}
	return response, nil
}

func (s *fakeServer) fail(fault func(message) (int, bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// after lets time pass, and returns the texts that have been published so far.
func (s *fakeServer) after(d time.Duration) (texts []string) {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		texts = append(texts, m.Text)
	}
	return texts
}

func withFakeTime(t *testing.T, answers bool, test func(*fixture, *fakeServer)) {
	settings, server, network := openSettings(t, ""), &fakeServer{}, client.Transport
	client.Transport = server
	defer func() { client.Transport = network }()
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, settings)
		f.equal(must(f.Set(t.Context(), Setup{Server: "http://127.0.0.1:1", Answers: answers})), nil)
		test(f, server)
	})
}

func TestABurstIsOneMessageWithNoContentAndComesOnce(t *testing.T) {
	withFakeTime(t, false, func(f *fixture, server *fakeServer) {
		f.add(inbox.Dialog, "flash", "secret")
		server.after(50 * time.Millisecond)
		f.remove("flash")
		f.add(inbox.Approval, "a", "secret")
		server.after(time.Second)
		f.add(inbox.Question, "q1", "secret", "secret")
		f.add(inbox.Question, "q2", "secret")
		want := []string{"Ada waits for an approval\nAda has a question (2)"}
		f.equal(server.after(burstWait), want)
		f.equal(strings.Contains(fmt.Sprint(server.messages), "secret"), false)
		f.equal(len(server.messages[0].Buttons), 0)

		server.after(3 * rememberSent)
		f.restart()
		f.add(inbox.Finished, "f", "secret")
		f.equal(server.after(time.Hour), append(want, "Ada has finished"))
		f.restart()
		f.equal(len(server.after(time.Hour)), 2)

		f.equal(f.Busy(), true)
		f.remove("q1")
		f.remove("q2")
		f.equal(f.Busy(), false)
	})
}

func TestNothingIsPushedWhileAnAdminTouchesAScreen(t *testing.T) {
	withFakeTime(t, false, func(f *fixture, server *fakeServer) {
		detach := f.Screens.Attach()
		f.add(inbox.Failed, "1", "")
		f.add(inbox.Question, "dealt with", "")
		for range 10 {
			f.Screens.Touch()
			f.equal(len(server.after(119*time.Second)), 0)
		}
		f.remove("dealt with")
		f.equal(server.after(time.Second), []string{"Ada has failed or cannot go on"})

		f.Screens.Touch()
		f.add(inbox.Review, "2", "")
		f.equal(len(server.after(time.Minute)), 1)
		detach()
		f.equal(len(server.after(0)), 2)
	})
}

func TestAFailingServerIsTriedLessAndLessOften(t *testing.T) {
	withFakeTime(t, false, func(f *fixture, server *fakeServer) {
		server.fail(func(message) (int, bool) { return http.StatusTooManyRequests, false })
		f.add(inbox.Question, "1", "")
		server.after(20 * time.Minute)
		var pauses []float64
		for i, at := range server.tries[1:] {
			pauses = append(pauses, at.Sub(server.tries[i]).Seconds())
		}
		f.equal(pauses, []float64{5, 10, 20, 40, 80, 160, 300, 300})
		_, found := Diagnose(f.Context(), f.settings.Home())
		f.equal(len(found) == 1 && strings.Contains(found[0].In(event.Reader{}), "limits our rate"), true)

		server.fail(nil)
		f.equal(len(server.after(longestSendRetry)), 1)
		f.equal(f.problems(), "")
	})
}

func TestAMessageWhoseReplyWasLostIsSentAgainOnlyIfItDidNotArrive(t *testing.T) {
	for _, arrived := range []bool{true, false} {
		withFakeTime(t, false, func(f *fixture, server *fakeServer) {
			server.fail(func(message) (int, bool) { return 0, arrived })
			f.add(inbox.Question, "1", "")
			server.after(burstWait)
			server.fail(nil)
			f.restart()
			f.equal(len(server.after(time.Hour)), 1)
		})
	}
}

func TestAServerWithALowLimitOnSizeGetsTheBareMessage(t *testing.T) {
	withFakeTime(t, true, func(f *fixture, server *fakeServer) {
		server.fail(func(m message) (int, bool) {
			if len(m.Text) > 100 {
				return http.StatusRequestEntityTooLarge, false
			}
			return http.StatusOK, true
		})
		f.add(inbox.Approval, "1", strings.Repeat("x", 200))
		f.equal(server.after(burstWait), []string{"Ada waits for an approval"})
	})
}

func TestAnIdleHostWakesOnlyForTheKeepAlive(t *testing.T) {
	withFakeTime(t, true, func(f *fixture, server *fakeServer) {
		f.add(inbox.Question, "1", "pushed, and left open", "yes")
		server.after(burstWait)
		counts := func() (looks, requests int) {
			f.mu.Lock()
			defer f.mu.Unlock()
			server.mu.Lock()
			defer server.mu.Unlock()
			return f.looks, server.requests
		}
		looks, requests := counts()
		saved := must(os.Stat(f.store.path))
		for range 2000 {
			fmt.Fprintln(server.replyFeed, `{"event":"keepalive"}`)
			server.after(45 * time.Second)
		}
		looksNow, requestsNow := counts()
		f.equal([]any{looksNow, requestsNow, must(os.Stat(f.store.path)).ModTime()}, []any{looks, requests, saved.ModTime()})

		server.after(silenceTimeout - 45*time.Second + firstListenRetry) // a connection that has died unnoticed is replaced
		_, requestsNow = counts()
		f.equal(requestsNow, requests+1)
		fmt.Fprintf(server.replyFeed, "not JSON\n%s\n{\"event\":\"message\",\"message\":%q}\n", strings.Repeat("x", 3*maxEventLine), server.messages[0].Buttons[0].Body)
		server.after(0)
		f.equal(f.answered(), []string{"1 {false yes}"})
	})
}

func TestOnlyARequestThatShowsWholeCanBeAllowed(t *testing.T) {
	l := must(newLink(Setup{Server: "127.0.0.1:1", Answers: true}))
	for text, whole := range map[string]bool{
		"Bash: ls": true, strings.Repeat("あ", 300): true,
		strings.Repeat("x", 1001): false, strings.Repeat("&", 200): false, "ls" + strings.Repeat("\n", 40) + "rm x": false,
		"e" + strings.Repeat("\u0301", 1<<20): false,
	} {
		item := inbox.Item{ID: "1", Kind: inbox.Approval, Text: inbox.Verbatim(text)}
		m := l.compose([]inbox.Item{item}, i18n.Translator{})
		mayAllow := slices.Contains(choices(item), Choice{Allow: true})
		if (m.Text == text) != whole || (m.Buttons[0].Label == "Allow") != whole || mayAllow != whole || len(m.Text) > 2000 {
			t.Errorf("%.20q gave %d bytes and %v", text, len(m.Text), m.Buttons)
		}
	}
}

func TestServersAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"": DefaultServer, " ntfy.example/ ": "https://ntfy.example", "HTTP://me:pw@127.0.0.1:8080/": "http://127.0.0.1:8080",
		"https://ntfy.example/mytopic": "", "ftp://ntfy.example": "", "https://": "", "https://ntfy.example?auth=pw": "", "http://me:pw@a b": "",
	} {
		l, err := newLink(Setup{Server: typed})
		if l.Server != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "pw") {
			t.Errorf("%q gave %q, %v", typed, l.Server, err)
		}
	}
	if _, err := newLink(Setup{Token: "tk_a\r\nX-Other: b"}); err == nil {
		t.Error("a token of two lines was taken")
	}
}

func TestAFileThatCannotBeReadIsReportedAndANewerOneIsKept(t *testing.T) {
	for text, isNewer := range map[string]bool{`{"version":2}`: true, `{"link":`: false} {
		settings := openSettings(t, "")
		path := settings.Home().Path("push.json")
		if err := disk.WriteFile(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		f := newFixture(t, settings)
		_, found := Diagnose(t.Context(), settings.Home())
		f.equal([]any{f.IsOn(), len(found), errors.Is(f.Off(), disk.ErrNewer)}, []any{false, 1, isNewer})
		f.equal(string(must(os.ReadFile(path))) == text, isNewer)
	}
}

func TestAGoodTokenThatIsRefusedOnceIsNoProblem(t *testing.T) {
	withFakeTime(t, false, func(f *fixture, server *fakeServer) {
		f.equal(must(f.Set(context.Background(), Setup{Server: "http://127.0.0.1:1", Token: "tk_good"})), nil)
		statuses := []int{http.StatusForbidden, http.StatusOK}
		server.fail(func(message) (int, bool) {
			status := statuses[0]
			statuses = statuses[1:]
			return status, status == http.StatusOK
		})
		f.add(inbox.Finished, "f", "secret")
		f.equal(server.after(burstWait), []string{"Ada has finished"})
		f.equal(f.problems(), "")
	})
}
