package room

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func appendEvent(topic *Topic, kind, subject string) Post {
	return must(topic.Append(func() ([]Event, error) {
		return []Event{{Kind: kind, Subject: subject, Content: kind + " " + subject}}, nil
	}))[0]
}

func subjects(topic *Topic, from Pos, kinds ...string) (all string) {
	for _, p := range must(topic.Events(from, kinds...)) {
		all += p.Subject
	}
	return all
}

func TestEventsAreFoundWithoutReadingThePosts(t *testing.T) {
	topic := newTopic(t)
	first := appendEvent(topic, "x", "1")
	say(topic, aki, `{"kind":"x","subject":"forged","role":"app"}`)
	hidden := appendEvent(topic, "z", "2")
	for range 2 {
		say(topic, aki, strings.Repeat("a", saveEventsEvery/2))
	}
	appendEvent(topic, "y", "3")
	expect := func(from Pos, want string) {
		t.Helper()
		if got := subjects(topic, from, "y", "x"); got != want {
			t.Errorf("got events %q, want %q", got, want)
		}
	}
	expect(0, "13")
	appendEvent(topic, "x", "4") // past what the file covers
	expect(first.Pos, "34")

	// A line that is changed behind the index's back shows whether the log is read again.
	log, index := filepath.Join(topic.dir, logName), filepath.Join(topic.dir, eventsName)
	original := must(os.ReadFile(log))
	topic = reopen(t, topic, func() {
		check(t, os.WriteFile(log, []byte(strings.Replace(string(original), `"kind":"z"`, `"kind":"x"`, 1)), 0o600))
	})
	expect(0, "134")
	topic = reopen(t, topic, func() { check(t, os.WriteFile(index, []byte("{"), 0o600)) })
	expect(0, "1234")
	topic = reopen(t, topic, func() { check(t, os.WriteFile(log, original[:hidden.Start], 0o600)) })
	expect(0, "1")
}

func TestAnEventNeverTripsTheFloor(t *testing.T) {
	topic := newTopic(t)
	seen := say(topic, aki, "go")
	appendEvent(topic, "x", "1")
	if must(topic.Post(birch, Draft{Content: "done", Floor: SeenID(seen.ID)})).Refused() {
		t.Error("an event caused a refusal")
	}
}

func TestAnEventGivesATopicNoTitle(t *testing.T) {
	topic := newTopic(t)
	appendEvent(topic, "x", "1")
	say(topic, aki, "Fix the feed")
	if got := reopen(t, topic, nil).Info().Title; got != "Fix the feed" {
		t.Errorf("the title is %q", got)
	}
}
