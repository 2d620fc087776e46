package agenttest

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"pullcept/room"
	"pullcept/room/agent"
)

// Fits reports whether the JSON text got has all that want has. Objects may have more
// fields, and "*" stands for any string but the empty one.
func Fits(got, want string) bool {
	return json.Valid([]byte(got)) && json.Valid([]byte(want)) && has(decode(got), decode(want))
}

// decode keeps numbers as they are written, so that a rounded id does not fit.
func decode(valid string) (value any) {
	d := json.NewDecoder(strings.NewReader(valid))
	d.UseNumber()
	_ = d.Decode(&value)
	return value
}

func has(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key, value := range want {
			if field, ok := got[key]; !ok || !has(field, value) {
				return false
			}
		}
		return true
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := range want {
			ok = ok && has(got[i], want[i])
		}
		return ok
	}
	text, _ := got.(string)
	return reflect.DeepEqual(got, want) || want == "*" && text != ""
}

// Replay plays a transcript: each line "> message" is sent, and its answer must fit
// the next line, "< answer". TOPIC stands for the topic's id.
func Replay(t testing.TB, path, topicID string, exchange func(message string) (answer string)) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var sent, answer string
	for line := range strings.Lines(strings.ReplaceAll(string(text), "TOPIC", topicID)) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case mark == ">":
			sent, answer = rest, exchange(rest)
		case mark == "<" && !Fits(answer, rest):
			t.Fatalf("sent %s\n got %s\nwant %s", sent, answer, rest)
		}
	}
}

// SetFirstVersionScene arranges what the transcripts named v1 start from: the seat
// Birch, who may control seats, has usage figures, and has not seen the post m-1.
func (h *Host) SetFirstVersionScene() {
	seat := h.Seat("Birch", Allowed, func(c *agent.Caller) { c.Speaker.FullName = "Claude Birch" })
	seat.Figures.Store(&agent.Usage{FiveHour: &agent.Window{UsedPercentage: 42.5, ResetsAt: time.Unix(1772330400, 0)}, ReceivedAt: time.Unix(1772325000, 0)})
	h.Post(room.Speaker{Origin: room.PersonOrigin("aki"), Account: "aki", Name: "Aki", Role: room.RoleAdmin, Hue: new(30.0)},
		room.Draft{ID: "m-1", Content: "two\nlines", To: []string{"Birch"}, TS: "2026-03-01T00:30:05.120Z"})
}
