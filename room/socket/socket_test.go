package socket

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"pullcept/internal/agenttest"
	"pullcept/internal/question"
	"pullcept/room"
	"pullcept/room/agent"
)

type stage struct {
	*agenttest.Host
	t   *testing.T
	url string
}

func setUp(t *testing.T) stage {
	h := agenttest.New(t)
	s := New(h, h.Control)
	listener := httptest.NewServer(s)
	t.Cleanup(func() { s.Close(); listener.Close() })
	h.Guest("Bot")
	return stage{h, t, listener.URL}
}

type client struct {
	t  *testing.T
	ws *websocket.Conn
}

func (s stage) dial(token string) (client, error) {
	//nolint:bodyclose // Dial closes it
	ws, _, err := websocket.Dial(s.t.Context(), s.url, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
	if err == nil {
		ws.SetReadLimit(-1)
		s.t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return client{s.t, ws}, err
}

func (s stage) connect(token string) client {
	s.t.Helper()
	c, err := s.dial(token)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// joinedAt returns a client whose hello has been taken in.
func (s stage) joinedAt(token string) client {
	s.t.Helper()
	c := s.connect(token)
	c.send(`{"type":"hello","protocol":10,"name":"Aki","account_id":"aki","hue":-30,"room":%q}`, s.Topic.ID())
	c.send(`{"type":"history","request_id":"sync"}`)
	c.expect(`{"type":"history_result"}`)
	return c
}

func (c client) send(format string, args ...any) {
	c.t.Helper()
	if err := c.ws.Write(c.t.Context(), websocket.MessageText, fmt.Appendf(nil, format, args...)); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) read() ([]byte, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	_, data, err := c.ws.Read(ctx)
	return data, err
}

// expect checks that the next frame has the fields given.
func (c client) expect(format string, args ...any) {
	c.t.Helper()
	data, err := c.read()
	if err != nil || !agenttest.Fits(string(data), fmt.Sprintf(format, args...)) {
		c.t.Fatalf("got %.1000s (%v), want %s", data, err, fmt.Sprintf(format, args...))
	}
}

func (c client) expectClose(status websocket.StatusCode) {
	c.t.Helper()
	if data, err := c.read(); websocket.CloseStatus(err) != status {
		c.t.Fatalf("got %s, %v", data, err)
	}
}

func TestTheFloorTellsConnectionsApartAndARetryPostsOnce(t *testing.T) {
	s := setUp(t)
	s.Say("before they sat down")
	one, two := s.joinedAt("Bot"), s.joinedAt("Bot")
	for _, id := range []string{"a", "b"} {
		one.send(`{"type":"post","message_id":%q,"content":"hi","ts":"2026-03-01T00:00:00.000Z"}`, id)
		one.expect(`{"type":"post_result","message_id":%q,"delivered":true,"missed":[]}`, id)
	}
	two.send(`{"type":"post","message_id":"c","content":"hi","last_seen":"a"}`)
	two.expect(`{"delivered":false,"missed_count":1,"missed":[{"message_id":"b","speaker":"Bot","hue":330,"to":[],"ts":"2026-03-01T00:00:00.000Z"}]}`)
	two.send(`{"type":"post","message_id":"a","content":"hi"}`)
	two.expect(`{"message_id":"a","delivered":true,"missed":[]}`)
	two.send(`{"type":"post","content":"new","last_seen":"b"}`)
	two.expect(`{"message_id":"*","delivered":true}`)
	two.send(`{"type":"history","request_id":"h","limit":2,"before":"b"}`)
	two.expect(`{"request_id":"h","has_more":false,"posts":[{"speaker":"Aki"},{"message_id":"a"}]}`)
	two.send(`{"type":"history","request_id":"h","limit":0,"before":"unknown"}`)
	two.expect(`{"has_more":true,"posts":[{"content":"new"}]}`)
}

func TestFramesOfTheFirstVersionStillHold(t *testing.T) {
	s := setUp(t)
	s.SetFirstVersionScene()
	c := s.connect("Birch")
	agenttest.Replay(t, "testdata/v1.txt", s.Topic.ID(), c.exchange)
}

func TestFramesOfTheSecondVersionStillHold(t *testing.T) {
	s := setUp(t)
	s.SetFirstVersionScene()
	if _, err := question.Ask(s.Topic, room.Speaker{Origin: "token:CI", Name: "CI"}, "Which?", []string{"red", "blue"}); err != nil {
		t.Fatal(err)
	}
	s.Seat("Birch", func(c *agent.Caller) {
		c.Send = func(topic *room.Topic, from room.Speaker, d room.Draft) (room.Result, error) {
			result, err := topic.Post(from, d)
			result.Warnings = []error{fmt.Errorf("nobody is named %s", d.To[0])}
			return result, err
		}
	})
	agenttest.Replay(t, "testdata/v2.txt", s.Topic.ID(), s.connect("Birch").exchange)
}

// exchange sends one frame as it is written, and returns the next that comes.
func (c client) exchange(frame string) string {
	c.send("%s", frame)
	answer, _ := c.read()
	return string(answer)
}

func TestTheTokenDecidesNameAndRole(t *testing.T) {
	s := setUp(t)
	s.Guest("Owner", func(c *agent.Caller) { c.Speaker.Role = room.RoleAdmin })
	for i, want := range [][2]string{{"Bot", "cli"}, {"Owner", room.RoleUnknown}} {
		c := s.joinedAt(want[0])
		c.send(`{"type":"post","content":"x","role":"admin","speaker":"Aki","from_app":true}`)
		c.expect(`{"delivered":true}`)
		if p := s.Log()[i]; p.Speaker != want[0] || p.Account != want[0] || p.Role != want[1] || p.Notice() {
			t.Fatalf("got %+v", p)
		}
	}
}

func TestBadFramesGetAnErrorAndTheConnectionGoesOn(t *testing.T) {
	s := setUp(t)
	c := s.connect("Bot")
	for _, step := range [][2]string{
		{`{"type":"post","message_id":"1","content":"x"}`, `{"type":"post_result","message_id":"1","delivered":false,"missed":[],"error":"*"}`},
		{`{"type":"history","request_id":"2"}`, `{"type":"history_result","request_id":"2","error":"*"}`},
		{`{"type":"hello","room":"nowhere"}`, `{"type":"error","error":"*"}`},
		{`{"type":"hello","protocol":11}`, `{"type":"identity","name":"Bot","nickname":null}`},
		{`{"type":"hello","after":"unknown"}`, `{"type":"error","error":"*"}`},
		{`{"type":`, `{"type":"error","error":"*"}`},
		{`[]`, `{"type":"error","error":"*"}`},
		{strings.Repeat("[", 100_000), `{"type":"error","error":"*"}`},
		{`{"type":"dance","request_id":"3"}`, `{"type":"error","request_id":"3","error":"*"}`},
		{`{"to":"Aki","type":"post","message_id":"4","content":"x"}`, `{"type":"post_result","message_id":"4","error":"*"}`},
		{`{"type":"history","request_id":"5","limit":-1}`, `{"type":"history_result","error":"*"}`},
		{`{"type":"usage","request_id":"6"}`, `{"type":"usage_result","error":"*"}`},
		{`{"type":"session_list","request_id":"7"}`, `{"type":"session_result","request_id":"7","error":"*"}`},
		{`{"type":"history","request_id":"8"}`, `{"posts":[],"has_more":false}`},
	} {
		c.send("%s", step[0])
		c.expect("%s", step[1])
	}
	_ = c.ws.Write(t.Context(), websocket.MessageBinary, []byte(`{"type":"post","content":"x"}`))
	c.expect(`{"type":"error","error":"*"}`)
}

func TestASeatReadsItsUsageAndControlsSeats(t *testing.T) {
	s := setUp(t)
	s.Seat("Boss", agenttest.Allowed).Figures.Store(&agent.Usage{SevenDay: &agent.Window{ResetsAt: time.Unix(99, 0)}, ReceivedAt: time.Unix(7, 0)})
	c := s.joinedAt("Boss")
	c.send(`{"type":"usage","request_id":"1"}`)
	if got, _ := c.read(); string(got) != `{"type":"usage_result","request_id":"1","seven_day":{"used_percentage":0,"resets_at":99},"received_at":7}` {
		t.Fatalf("got %s", got)
	}
	c.send(`{"type":"session_control","request_id":"2","operation":{"operation_id":"o","account_id":"lin","topic_id":%q,"action":"start","mode":"resume"}}`, s.Topic.ID())
	c.expect(`{"type":"session_result","request_id":"2","result":{"status":"accepted","requester_name":"Boss"}}`)
	s.Until(func() bool { return len(s.Log()) == 2 })
	c.send(`{"type":"session_status","request_id":"3","operation_id":"o"}`)
	c.expect(`{"result":{"status":"process_started","new_pty_id":"pty-1"}}`)
	c.send(`{"type":"session_list","request_id":"4"}`)
	c.expect(`{"result":{"seats":[{"account_id":"lin","resumed_from":null}]}}`)
	c.send(`{"type":"room_status","request_id":"5"}`)
	c.expect(`{"result":{"participants":[{"name":"Boss","doing":"working","you":true}]}}`)
}

func TestPushesLeaveNoGapAcrossReconnects(t *testing.T) {
	s := setUp(t)
	const posts = 300
	posted := make(chan struct{})
	go func() {
		defer close(posted)
		for i := range posts {
			s.Post(room.App(), room.Draft{ID: fmt.Sprint(i), Content: "x"})
		}
	}()
	for next, after := 0, ""; next < posts; {
		c := s.connect("Bot")
		c.send(`{"type":"hello","after":%q}`, after)
		c.expect(`{"type":"subscribed","after":%q}`, after)
		for range 30 {
			after = fmt.Sprint(next)
			c.expect(`{"type":"post","message_id":%q,"from_app":true}`, after)
			next++
		}
		_ = c.ws.CloseNow()
	}
	<-posted
}

func TestAClientThatReadsNothingHoldsUpNobody(t *testing.T) {
	s := setUp(t)
	frozen := s.connect("Bot")
	frozen.send(`{"type":"hello","subscribe":true}`)
	frozen.expect(`{"type":"subscribed"}`)
	frozen.send(`{"type":"post","content":"its own is not pushed"}`)
	frozen.expect(`{"type":"post_result"}`)
	var ids []string
	for range 16 {
		ids = append(ids, s.Say(strings.Repeat("x", room.MaxContent)).ID)
	}
	for _, id := range ids {
		frozen.expect(`{"message_id":%q}`, id)
	}
	if err := s.Rooms.Delete(s.Topic.ID()); err != nil {
		t.Fatal(err)
	}
	frozen.expect(`{"type":"error"}`)
	frozen.expectClose(websocket.StatusPolicyViolation)
}

func TestADeletedTopicEndsConnectionsThatAskedForNoPosts(t *testing.T) {
	s := setUp(t)
	c := s.joinedAt("Bot")
	if err := s.Rooms.Delete(s.Topic.ID()); err != nil {
		t.Fatal(err)
	}
	c.expect(`{"type":"error","error":%q}`, room.ErrClosed)
	c.expectClose(websocket.StatusPolicyViolation)
}

func TestARevokedTokenEndsItsConnections(t *testing.T) {
	s := setUp(t)
	c := s.joinedAt("Bot")
	s.Revoke("Bot")
	c.expectClose(websocket.StatusPolicyViolation)
	s.Until(func() bool { return len(s.Topic.Roster()) == 0 })
	if _, err := s.dial("Bot"); err == nil || !strings.Contains(err.Error(), "401") {
		t.Fatalf("got %v", err)
	}
}

func TestFramesAndConnectionsPastTheirLimitsAreRefused(t *testing.T) {
	s := setUp(t)
	c := s.joinedAt("Bot")
	for range MaxConnections - 1 {
		s.connect("Bot")
	}
	if _, err := s.dial("Bot"); err == nil || !strings.Contains(err.Error(), "503") {
		t.Fatalf("got %v", err)
	}
	c.send("%s", strings.Repeat("x", 4*maxFrame))
	c.expectClose(websocket.StatusMessageTooBig)
}

func TestFramesPastTheRateAreRefused(t *testing.T) {
	s := setUp(t)
	caller, _ := s.SignIn("Bot")
	c := &conn{server: New(s, s.Control), topic: s.Topic, frames: rate.NewLimiter(0, 1), leave: func() {}}
	for _, want := range []bool{true, false} {
		if got := c.respond(caller, []byte(`{"type":"post","content":"x"}`)).(postResult); got.Delivered != want {
			t.Fatalf("got %+v", got)
		}
	}
}

// Any frame but hello gets one answer, which is JSON with a type.
func FuzzFrames(f *testing.F) {
	f.Add([]byte(`{"type":"post","message_id":"1","content":"@Bot x","to":["a"],"last_seen":"0"}`))
	f.Add([]byte(`{"type":"history","limit":9999999999,"before":" "}`))
	f.Add([]byte(`{"type":"session_control","operation":{"action":"stop","operation_id":"../x"}}`))
	h := agenttest.New(f)
	caller := h.Guest("Bot", agenttest.Allowed)
	c := &conn{server: New(h, h.Control), topic: h.Topic, frames: rate.NewLimiter(rate.Inf, 0), leave: func() {}}
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, _ := parse(data); r.Type == "hello" {
			return
		}
		answer, err := json.Marshal(c.respond(caller, data))
		if err != nil || !strings.HasPrefix(string(answer), `{"type":"`) {
			t.Fatalf("got %s, %v", answer, err)
		}
	})
}
