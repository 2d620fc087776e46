package opencode

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/seats"
)

// seat notes what it is told.
type seat struct {
	seats.Link
	told  []string
	usage seats.Usage
}

func (*seat) Changed()                          {}
func (*seat) Answered()                         {}
func (s *seat) Receipt(text string)             { s.told = append(s.told, "receipt "+text) }
func (s *seat) TurnEnded()                      { s.told = append(s.told, "ended") }
func (s *seat) Limited(time.Time, bool)         { s.told = append(s.told, "limited") }
func (s *seat) Failed(f seats.Failure)          { s.told = append(s.told, "failed "+string(f.Kind)) }
func (s *seat) Edited(paths []string)           { s.told = append(s.told, "edited "+paths[0]) }
func (s *seat) Planned(plan []seats.Todo)       { s.told = append(s.told, fmt.Sprint("plan ", plan)) }
func (s *seat) Usage(change func(*seats.Usage)) { change(&s.usage) }

// start returns an adapter that is connected, and in the conversation "own".
func start(t *testing.T, launch seats.Launch) (*adapter, *seat) {
	t.Helper()
	s := &seat{}
	launch.Link, launch.Log, launch.Session.ID = s, slog.New(slog.DiscardHandler), "own"
	made, err := Kind.New(launch)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(made.Close)
	a := made.(*adapter)
	a.connected, a.drawn = true, true
	return a, s
}

// feed hands over events, each written as its type, a space and its properties.
func feed(a *adapter, events ...string) {
	for _, text := range events {
		eventType, properties, _ := strings.Cut(text, " ")
		a.take(event{eventType, json.RawMessage(properties)})
	}
}

const (
	busy = `session.status {"sessionID":"own","status":{"type":"busy"}}`
	idle = `session.status {"sessionID":"own","status":{"type":"idle"}}`
)

func failed(name string) string {
	return `session.error {"sessionID":"own","error":{"name":"` + name + `"}}`
}

func response(id, session string) string {
	return fmt.Sprintf(`message.updated {"info":{"id":%q,"sessionID":%q,"role":"assistant","finish":"stop","providerID":"p","modelID":"m","cost":0.5,`+
		`"time":{"completed":%d},"tokens":{"input":10,"output":5,"reasoning":5,"cache":{"read":80}}}}`, id, session, time.Now().Add(time.Hour).UnixMilli())
}

func TestWhatATurnTellsTheSeat(t *testing.T) {
	for _, c := range []struct {
		name         string
		events, want []string
	}{
		{"an interrupt is no failure", []string{busy, failed("MessageAbortedError"), idle, idle}, []string{"ended"}},
		{"nor is an error that it gets over", []string{busy, failed("ContextOverflowError"), response("1", "own"), idle}, []string{"ended"}},
		{"no sign-in", []string{busy, failed("ProviderAuthError"), idle}, []string{"failed sign-in", "ended"}},
		{"a usage limit", []string{`session.status {"sessionID":"own","status":{"type":"retry","action":{},"next":1}}`}, []string{"limited"}},
		{"an edit", []string{`file.edited {"file":"/src/a.go"}`}, []string{"edited /src/a.go"}},
		{"its plan, and not a subagent's", []string{
			`todo.updated {"sessionID":"own","todos":[{"content":"read","status":"completed"},{"content":"write","status":"in_progress"}]}`,
			`todo.updated {"sessionID":"child","todos":[{"content":"search","status":"in_progress"}]}`,
		}, []string{"plan [{read false} {write true}]"}},
		{"the model's words are no receipt", []string{
			`message.part.updated {"sessionID":"own","part":{"type":"text","text":"post"}}`,
			`message.part.updated {"sessionID":"own","part":{"type":"text","text":"words","time":{}}}`,
		}, []string{"receipt post"}},
	} {
		a, s := start(t, seats.Launch{})
		if feed(a, c.events...); !slices.Equal(s.told, c.want) {
			t.Errorf("%s: the seat was told %q, want %q", c.name, s.told, c.want)
		}
	}
}

func TestASubagentIsCountedAndBilledButEndsNoTurn(t *testing.T) {
	a, s := start(t, seats.Launch{})
	a.contextSizes = map[model]int{{"p", "m"}: 400}
	feed(a, busy, response("1", "own"), response("1", "own"),
		`message.part.updated {"sessionID":"own","part":{"type":"tool","tool":"task","callID":"c","state":{"status":"running"}}}`,
		`session.created {"info":{"id":"child","parentID":"own"}}`, strings.Replace(busy, "own", "child", 1), response("2", "child"))
	if view := a.Look(seats.Sight{}); view.Activity != (seats.Activity{Tool: "task", Subagents: 1}) {
		t.Errorf("%+v", view)
	}
	feed(a, strings.Replace(idle, "own", "child", 1))
	if view := a.Look(seats.Sight{}); view.State != seats.Working || view.Activity.Subagents != 0 {
		t.Errorf("%+v", view)
	}
	input, output, _ := a.Tokens()
	if cost, _ := a.Cost(); input != 180 || output != 20 || cost != 1 || s.usage.Model != "m" || *s.usage.Context != 25 {
		t.Errorf("%d in, %d out, $%v, %+v", input, output, cost, s.usage)
	}
}

func TestAPostKeepsTheConversationsAgentAndModel(t *testing.T) {
	args := []string{"--agent=review", "-m", "p/family/m"}
	if got := promptFor(session{}, args, ""); got.Agent != "review" || got.Model != (model{"p", "family/m"}) {
		t.Errorf("the first prompt is %+v", got)
	}
	s := decode[session](json.RawMessage(`{"agent":"plan","model":{"id":"n","providerID":"q","variant":"high"}}`))
	if got := promptFor(s, args, ""); got.Agent != "plan" || got.Model != (model{"q", "n"}) || got.Variant != "high" {
		t.Errorf("a later prompt is %+v", got)
	}
}

func TestTheLaunchKeepsTheUsersSettingsAndHidesThePassword(t *testing.T) {
	a, _ := start(t, seats.Launch{Files: t.TempDir(), Env: []string{settingsVariable + "={}"}})
	plan, err := a.Plan()
	if err == nil {
		err = a.Prepare(t.Context(), &plan)
	}
	args, env := strings.Join(plan.Args, " "), strings.Join(plan.Env, " ")
	if err != nil || strings.Contains(env, settingsVariable) || strings.Contains(args, a.api.password) || !strings.Contains(env, a.api.password) {
		t.Errorf("%s, with %s: %v", args, env, err)
	}
	a.Env = append(a.Env, settingsFileVariable+"=mine.json")
	if _, err := a.Plan(); err == nil {
		t.Error("one of the user's two variables would be replaced")
	}
	if _, err := Kind.New(seats.Launch{Account: config.Account{Args: []string{"--hostname=0.0.0.0"}}}); err == nil {
		t.Error("the server could be moved off loopback")
	}
}
